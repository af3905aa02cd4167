// SPDX-License-Identifier: MIT
/* A cryptographic hash, a checksum and a hash table. */
#include <math.h>
#include <string.h>

#include "workloads.h"

#define MESSAGE_SIZE 65536
#define BLOCK_SIZE 64
#define SHA_STEPS 64
#define SLOTS 65536
#define KEYS 40000

struct sha256 {
	uint32_t state[8];
	uint32_t constants[SHA_STEPS];
};

struct slot {
	uint32_t key; /* or zero, if it is free */
	uint32_t count;
};

static void make_message(uint8_t *message, uint64_t seed)
{
	for (int i = 0; i < MESSAGE_SIZE; i++)
		message[i] = (uint8_t)next_random(&seed);
}

static int prime_after(int number)
{
	for (;;) {
		int divisor = 2;

		number++;
		while (number % divisor)
			divisor++;
		if (divisor == number)
			return number;
	}
}

static uint32_t fraction_bits(double value)
{
	return (uint32_t)ldexp(value - floor(value), 32);
}

/* SHA-256 takes its constants from the roots of the first primes. */
static void sha256_init(struct sha256 *sha)
{
	int prime = 1;

	for (int i = 0; i < SHA_STEPS; i++) {
		prime = prime_after(prime);
		if (i < 8)
			sha->state[i] = fraction_bits(sqrt(prime));
		sha->constants[i] = fraction_bits(cbrt(prime));
	}
}

static uint32_t rotate(uint32_t x, int bits)
{
	return x >> bits | x << (32 - bits);
}

static void sha256_block(struct sha256 *sha, const uint8_t *block)
{
	uint32_t *state = sha->state;
	uint32_t a = state[0], b = state[1], c = state[2], d = state[3];
	uint32_t e = state[4], f = state[5], g = state[6], h = state[7];
	uint32_t w[SHA_STEPS];

	for (int i = 0; i < 16; i++, block += 4)
		w[i] = (uint32_t)block[0] << 24 | block[1] << 16 | block[2] << 8 | block[3];
	for (int i = 16; i < SHA_STEPS; i++) {
		const uint32_t s0 = rotate(w[i - 15], 7) ^ rotate(w[i - 15], 18) ^ w[i - 15] >> 3;
		const uint32_t s1 = rotate(w[i - 2], 17) ^ rotate(w[i - 2], 19) ^ w[i - 2] >> 10;

		w[i] = w[i - 16] + s0 + w[i - 7] + s1;
	}
	for (int i = 0; i < SHA_STEPS; i++) {
		const uint32_t t1 = h + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) +
				    ((e & f) ^ (~e & g)) + sha->constants[i] + w[i];
		const uint32_t t2 = (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) +
				    ((a & b) ^ (a & c) ^ (b & c));

		h = g;
		g = f;
		f = e;
		e = d + t1;
		d = c;
		c = b;
		b = a;
		a = t1 + t2;
	}
	state[0] += a;
	state[1] += b;
	state[2] += c;
	state[3] += d;
	state[4] += e;
	state[5] += f;
	state[6] += g;
	state[7] += h;
}

double workload_sha256(void *memory, uint64_t rounds)
{
	uint8_t *message = memory;
	uint64_t checksum = 0;
	struct sha256 sha;

	make_message(message, 6);
	sha256_init(&sha);
	for (uint64_t round = 0; round < rounds; round++) {
		for (int at = 0; at < MESSAGE_SIZE; at += BLOCK_SIZE)
			sha256_block(&sha, message + at);
	}
	for (int i = 0; i < 8; i++)
		checksum = add_to_checksum(checksum, sha.state[i]);
	return exact_checksum(checksum);
}

double workload_crc32(void *memory, uint64_t rounds)
{
	static uint32_t table[256];
	uint8_t *message = memory;
	uint32_t crc = UINT32_MAX;

	make_message(message, 7);
	for (uint32_t byte = 0; byte < 256; byte++) {
		uint32_t value = byte;

		for (int bit = 0; bit < 8; bit++)
			value = value & 1 ? value >> 1 ^ 0xedb88320 : value >> 1;
		table[byte] = value;
	}
	for (uint64_t round = 0; round < rounds; round++) {
		for (int i = 0; i < MESSAGE_SIZE; i++)
			crc = table[(crc ^ message[i]) & 0xff] ^ crc >> 8;
	}
	return ~crc;
}

/* Returns the key's slot, or the free one where it belongs. */
static struct slot *find_slot(struct slot *slots, uint32_t key)
{
	uint32_t hash = key * 0x9e3779b1;

	hash ^= hash >> 15;
	while (slots[hash % SLOTS].key && slots[hash % SLOTS].key != key)
		hash++;
	return &slots[hash % SLOTS];
}

double workload_hashtable(void *memory, uint64_t rounds)
{
	struct slot *slots = memory;
	uint64_t seed = 8, checksum = 0;

	for (uint64_t round = 0; round < rounds; round++) {
		memset(slots, 0, SLOTS * sizeof(*slots));
		for (int i = 0; i < KEYS; i++) {
			const uint32_t key = next_random(&seed) % (3 * KEYS) + 1;
			struct slot *slot = find_slot(slots, key);

			slot->key = key;
			slot->count++;
		}
		for (uint32_t key = 1; key <= KEYS; key++)
			checksum = add_to_checksum(checksum, find_slot(slots, key)->count);
	}
	return exact_checksum(checksum);
}
