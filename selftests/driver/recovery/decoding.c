// SPDX-License-Identifier: MIT
/* accelctl on the host: a dump that release 0.2 stored, whole, damaged and grown; and its options. */
#include <kselftest_harness.h>

#include "../../../tools/accelctl/dump/decode.h"
#include "process.h"
#include "planted.h"
#include "rvaccel_dump.h"

/* Release 0.2 wrote it. It is never changed or made again. */
#define STORED_DUMP SOURCE_ROOT "/selftests/driver/recovery/fault-0.2.dump"
#define HEADER_SIZE 32
#define REASON_SIZE 80

struct decoded {
	bool ok;
	char *text;
	char error[DUMP_ERROR_SIZE];
};

static struct decoded decode(const void *bytes, size_t size)
{
	struct decoded decoded;
	size_t length;
	FILE *out = open_memstream(&decoded.text, &length);

	decoded.ok = dump_decode(bytes, size, out, decoded.error);
	fclose(out);
	return decoded;
}

static bool is_plain(const char *text)
{
	for (; *text; text++)
		if (*text != '\n' && !g_ascii_isprint(*text))
			return false;
	return true;
}

/* Makes the header agree with what a test has changed. */
static void seal(GString *dump)
{
	struct rvaccel_dump_header *header = (void *)dump->str;

	header->size = dump->len;
	header->checksum =
		rvaccel_dump_checksum((uint8_t *)dump->str + HEADER_SIZE, dump->len - HEADER_SIZE);
}

FIXTURE(stored)
{
	GString *dump;
};

FIXTURE_SETUP(stored)
{
	char *bytes;
	gsize size;

	ASSERT_TRUE(g_file_get_contents(STORED_DUMP, &bytes, &size, NULL));
	self->dump = g_string_new_len(bytes, size);
}

NO_TEARDOWN(stored);

TEST_F(stored, it_still_opens)
{
	struct result result = process_run(ARGV(ACCELCTL, "dump", STORED_DUMP));

	EXPECT_SUCCEEDED(result);
	EXPECT_CONTAINS(result.out, "reason:  a queue failed\n");
	EXPECT_CONTAINS(result.out, "\"a\\x1b[2J\\x22\\xff\"");
	EXPECT_CONTAINS(result.out, "fault:  unmapped memory, writing 0x48, core 2, pc 0x");
	EXPECT_CONTAINS(result.out, "start at 0x");
	for (unsigned int core = 0; core < 3; core++) {
		EXPECT_CONTAINS(result.out, g_strdup_printf(" s2 %016llx", PLANTED_S2 + core));
		EXPECT_CONTAINS(result.out, g_strdup_printf(" fs3 %016llx", PLANTED_FS3 + core));
	}
}

TEST_F(stored, cut_short_it_gives_an_error_and_what_it_still_has)
{
	const char *whole = decode(self->dump->str, self->dump->len).text;

	for (size_t size = 0; size < self->dump->len; size++) {
		struct decoded part = decode(self->dump->str, size);

		ASSERT_FALSE(part.ok);
		ASSERT_TRUE(strstr(part.error, size < 8 ? "not an rvaccel" : "cut short"));
		ASSERT_TRUE(g_str_has_prefix(whole, part.text));
		free(part.text);
	}
	EXPECT_CONTAINS(decode(self->dump->str, self->dump->len - 1).text, "core 1: ");
}

TEST_F(stored, any_damaged_byte_is_noticed_and_none_reaches_the_terminal)
{
	for (size_t at = 0; at < self->dump->len; at++) {
		const bool in_flags = at / 4 == offsetof(struct rvaccel_dump_header, flags) / 4;
		struct decoded decoded;

		self->dump->str[at] ^= 0x9b;
		decoded = decode(self->dump->str, self->dump->len);
		self->dump->str[at] ^= 0x9b;
		ASSERT_TRUE(in_flags || !decoded.ok) TH_LOG("byte %zu", at);
		ASSERT_TRUE(is_plain(decoded.text));
		free(decoded.text);
	}
}

TEST_F(stored, later_records_and_members_are_passed_over)
{
	const uint32_t unknown[] = { 1000, 8, 1, 2 }, longer = REASON_SIZE + 8;
	const size_t reason_end = HEADER_SIZE + sizeof(struct rvaccel_dump_record) + REASON_SIZE;
	const char *before = decode(self->dump->str, self->dump->len).text;
	struct decoded after;

	memcpy(self->dump->str + HEADER_SIZE + offsetof(struct rvaccel_dump_record, size), &longer,
	       sizeof(longer));
	g_string_insert_len(self->dump, reason_end, "newfield", 8);
	g_string_append_len(self->dump, (const char *)unknown, sizeof(unknown));
	seal(self->dump);

	after = decode(self->dump->str, self->dump->len);
	EXPECT_TRUE(after.ok) TH_LOG("%s", after.error);
	EXPECT_STREQ(g_strconcat(before, "(a record of unknown type 1000, with 8 bytes)\n", NULL),
		     after.text);
}

TEST_F(stored, a_later_version_is_refused_by_number)
{
	((struct rvaccel_dump_header *)self->dump->str)->version = 7;
	EXPECT_CONTAINS(g_strdup(decode(self->dump->str, self->dump->len).error), "version 7");
}

TEST(the_checksum_is_fnv_1a)
{
	EXPECT_EQ(0x85944171f73967e8ULL, rvaccel_dump_checksum((const uint8_t *)"foobar", 6));
}

TEST(mistakes_are_named)
{
	const struct {
		const char *const *argv;
		int status;
		const char *message;
	} cases[] = {
		{ ARGV(ACCELCTL, "dump", "no such file"), 1, "cannot read no such file" },
		{ ARGV(ACCELCTL, "dump", "/"), 1, "Is a directory" },
		{ ARGV(ACCELCTL, "dump", "/dev/zero"), 1, "not an rvaccel crash dump" },
		{ ARGV(ACCELCTL, "dump", "a", "b"), 2, "also given 'b'" },
		{ ARGV(ACCELCTL, "dump", "--output"), 2, "--output needs a value" },
		{ ARGV(ACCELCTL, "dump", "--save", "a"), 2, "not for 'a'" },
		{ ARGV(ACCELCTL, "inject"), 2, "corrupt-completion" },
		{ ARGV(ACCELCTL, "inject", "melt"), 2, "no kind 'melt'" },
		{ ARGV(ACCELCTL, "inject", "wedge", "--frob"), 2, "no option '--frob'" },
		{ ARGV(ACCELCTL, "inject", "wedge", "--count", "256"), 2, "0 to 255, not '256'" },
		{ ARGV(ACCELCTL, "inject", "wedge", "--skip", "-1"), 2, "0 to 65535, not '-1'" },
		{ ARGV(ACCELCTL, "inject", "wedge", "--device", "9"), 1, "9" },
		{ ARGV(ACCELCTL, "inject", "fail-dma"), 1, "ACCEL_EMU_DEVICES=inject=" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
		EXPECT_FAILED(cases[i].status, cases[i].message, process_run(cases[i].argv));
}

TEST_HARNESS_MAIN
