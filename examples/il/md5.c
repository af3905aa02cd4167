// SPDX-License-Identifier: MIT
/*
 * Generates MD5, with its 64 steps unrolled, and hashes the test suite of RFC 1321.
 *
 * Thread X takes the padded message in column X of i0, whose count of blocks is in i1.
 */
#include <accel-il.h>
#include <math.h>
#include <string.h>

#include "../example.h"

#define LANES 4
#define ELEMENT_SIZE (LANES * sizeof(uint32_t))
#define BLOCK_SIZE 64
#define BLOCK_ROWS 4 /* elements in a block */
#define MAX_BLOCKS 2

static const struct {
	const char *message, *digest;
} suite[] = {
	{ "", "d41d8cd98f00b204e9800998ecf8427e" },
	{ "a", "0cc175b9c0f1b6a831c399e269772661" },
	{ "abc", "900150983cd24fb0d6963f7d28e17f72" },
	{ "message digest", "f96b697d7cb7938d525a2f31aaf161d0" },
	{ "abcdefghijklmnopqrstuvwxyz", "c3fcd3d76192e4007dfb496cca67e13b" },
	{ "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789",
	  "d174ab98d277d9f5a5611c2c9f419d9f" },
	{ "1234567890123456789012345678901234567890"
	  "1234567890123456789012345678901234567890",
	  "57edf4a22be3c955ac49da2e2107b67a" },
};

/* Step i of a round takes word (first_word + i * word_stride) % 16. */
static const struct {
	int first_word, word_stride, rotations[4];
} rounds[] = {
	{ 0, 1, { 7, 12, 17, 22 } },
	{ 1, 5, { 5, 9, 14, 20 } },
	{ 5, 3, { 4, 11, 16, 23 } },
	{ 0, 7, { 6, 10, 15, 21 } },
};

/* Takes each bit from one of two registers: `one` where the mask is set, and else `zero`. */
static void emit_select(struct accel_il *code, const char *to, const char *mask, const char *one,
			const char *zero)
{
	accel_il_emit(code, "ixor %s.x, %s, %s", to, one, zero);
	accel_il_emit(code, "iand %s.x, %s, %s", to, to, mask);
	accel_il_emit(code, "ixor %s.x, %s, %s", to, to, zero);
}

/* The RFC's functions F, G, H and I. */
static void emit_mix(struct accel_il *code, int round, const char *to, const char *b, const char *c,
		     const char *d)
{
	switch (round) {
	case 0:
		emit_select(code, to, b, c, d);
		break;
	case 1:
		emit_select(code, to, d, b, c);
		break;
	case 2:
		accel_il_emit(code, "ixor %s.x, %s, %s", to, b, c);
		accel_il_emit(code, "ixor %s.x, %s, %s", to, to, d);
		break;
	default:
		accel_il_emit(code, "inot %s.x, %s", to, d);
		accel_il_emit(code, "ior %s.x, %s, %s", to, to, b);
		accel_il_emit(code, "ixor %s.x, %s, %s", to, to, c);
	}
}

static void emit_step(struct accel_il *code, int step, const char *const words[LANES],
		      const char *const block[BLOCK_ROWS])
{
	/* The four words change roles at each step, which costs no instruction. */
	const int turn = LANES - step % LANES, round = step / 16;
	const char *a = words[turn % LANES], *b = words[(turn + 1) % LANES];
	const char *c = words[(turn + 2) % LANES], *d = words[(turn + 3) % LANES];
	const int word = (rounds[round].first_word + step * rounds[round].word_stride) % 16;
	const int rotation = rounds[round].rotations[step % 4];
	const uint32_t sine = (uint32_t)(fabs(sin(step + 1)) * 0x1p32);
	const char *sum = accel_il_acquire(code);

	emit_mix(code, round, sum, b, c, d);
	accel_il_emit(code, "iadd %s.x, %s, %s", sum, sum, a);
	accel_il_emit(code, "iadd %s.x, %s, %s.%c", sum, sum, block[word / LANES],
		      "xyzw"[word % LANES]);
	accel_il_emit(code, "iadd %s.x, %s, %#x", sum, sum, sine);
	accel_il_emit(code, "ishl %s.x, %s, %d", a, sum, rotation);
	accel_il_emit(code, "ushr %s.x, %s, %d", sum, sum, 32 - rotation);
	accel_il_emit(code, "ior %s.x, %s, %s", a, a, sum);
	accel_il_emit(code, "iadd %s.x, %s, %s", a, a, b);
	accel_il_release(code, sum);
}

static void emit_md5(struct accel_il *code)
{
	const char *state = accel_il_acquire(code), *place = accel_il_acquire(code);
	const char *words[LANES], *block[BLOCK_ROWS];

	accel_il_emit(code, "dcl_resource_id(0)_type(2d, unnorm)_fmt(uint)\n"
			    "dcl_resource_id(1)_type(1d, unnorm)_fmt(uint)\n"
			    "dcl_output o0");
	accel_il_emit(code, "mov %s, (0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476)", state);
	accel_il_emit(code, "mov %s, vaTid", place);
	accel_il_emit(code, "loop i1.x0");
	for (int row = 0; row < BLOCK_ROWS; row++) {
		block[row] = accel_il_acquire(code);
		accel_il_emit(code, "load_resource(0)_offset(0, %d) %s, %s", row, block[row],
			      place);
	}
	for (int i = 0; i < LANES; i++) {
		words[i] = accel_il_acquire(code);
		accel_il_emit(code, "mov %s.x, %s.%c", words[i], state, "xyzw"[i]);
	}
	for (int step = 0; step < 64; step++)
		emit_step(code, step, words, block);
	for (int i = 0; i < LANES; i++)
		accel_il_emit(code, "iadd %s.%c, %s, %s.x", state, "xyzw"[i], state, words[i]);
	accel_il_emit(code, "iadd %s.y, %s, %d", place, place, BLOCK_ROWS);
	accel_il_emit(code, "endloop");
	accel_il_emit(code, "mov o0, %s", state);
}

/*
 * Pads a message into a column, and returns its count of blocks. MD5 is little-endian, like the
 * host.
 */
static uint32_t pad(const char *message, uint8_t (*column)[ELEMENT_SIZE], size_t pitch)
{
	const size_t length = strlen(message);
	const uint64_t bits = 8 * length;
	const uint32_t blocks = (length + sizeof(bits)) / BLOCK_SIZE + 1;
	uint8_t padded[MAX_BLOCKS * BLOCK_SIZE] = {};

	memcpy(padded, message, length + 1);
	padded[length] = 0x80;
	memcpy(padded + blocks * BLOCK_SIZE - sizeof(bits), &bits, sizeof(bits));
	for (size_t row = 0; row < blocks * BLOCK_ROWS; row++)
		memcpy(column[row * pitch], padded + row * ELEMENT_SIZE, ELEMENT_SIZE);
	return blocks;
}

int main(void)
{
	const size_t count = ACCEL_COUNT(suite);
	struct accel_buffer *message_buffer, *block_count_buffer, *digest_buffer;
	uint8_t(*messages)[ELEMENT_SIZE], (*digests)[ELEMENT_SIZE];
	struct accel_device *device;
	struct accel_il *code;
	uint32_t *block_counts;
	size_t wrong = 0;

	MUST(accel_device_open(NULL, &device));
	MUST(accel_il_alloc_remote(device, ACCEL_TYPE_U32, LANES, count, MAX_BLOCKS * BLOCK_ROWS,
				   &message_buffer, (void **)&messages));
	MUST(accel_il_alloc_remote(device, ACCEL_TYPE_U32, 1, count, 1, &block_count_buffer,
				   (void **)&block_counts));
	MUST(accel_il_alloc_remote(device, ACCEL_TYPE_U32, LANES, count, 1, &digest_buffer,
				   (void **)&digests));
	for (size_t i = 0; i < count; i++)
		block_counts[i] =
			pad(suite[i].message, messages + i, accel_buffer_pitch(message_buffer));

	MUST(accel_il_create(&code));
	emit_md5(code);
	accel_il_bind(code, "i0", message_buffer);
	accel_il_bind(code, "i1", block_count_buffer);
	accel_il_bind(code, "o0", digest_buffer);
	MUST(accel_il_run(code, device, ACCEL_IL_DOMAIN(0, 0, count, 1)));

	for (size_t i = 0; i < count; i++) {
		char digest[2 * ELEMENT_SIZE + 1];

		for (size_t byte = 0; byte < ELEMENT_SIZE; byte++)
			sprintf(digest + 2 * byte, "%02x", digests[i][byte]);
		printf("%s \"%s\"\n", digest, suite[i].message);
		wrong += strcmp(digest, suite[i].digest) != 0;
	}
	printf("%zu digests, %zu wrong\n", count, wrong);

	accel_il_free(code);
	accel_device_close(device);
	return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
