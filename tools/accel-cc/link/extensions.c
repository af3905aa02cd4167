// SPDX-License-Identifier: MIT
/* Which RISC-V extensions a file needs, by the attributes that the psABI defines. */
#include "checks.h"
#include "link.h"

#define ATTRIBUTES_SECTION ".riscv.attributes"

enum {
	TAG_FILE = 1,
	TAG_ARCH = 5
};

/* RV64GC, its named subsets, and the extensions that need no further instructions. */
static const char *const supported[] = {
	"i",	 "m",	  "a",	    "f",   "d",	  "g",	       "c",	      "zicsr",	 "zifencei",
	"zmmul", "zaamo", "zalrsc", "zca", "zcd", "zihintntl", "zihintpause", "zicclsm", NULL,
};

char *unsupported_extensions(const char *architecture)
{
	/* A long name runs to the next underscore. Any name may have a version, such as 2p1. */
	GRegex *regex = g_regex_new("(?|([sxz][a-z0-9]*?)(?:\\d+(?:p\\d+)?)?(?:_|$)|"
				    "([a-z])(?:\\d+(?:p\\d+)?)?)",
				    G_REGEX_RAW, 0, NULL);
	GString *names = g_string_new(NULL);
	GMatchInfo *match;

	if (!g_str_has_prefix(architecture, "rv64"))
		return NULL;
	g_regex_match(regex, architecture + strlen("rv64"), 0, &match);
	for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
		const char *name = g_match_info_fetch(match, 1);

		if (!g_strv_contains(supported, name))
			g_string_append_printf(names, "%s%s", names->len ? ", " : "", name);
	}
	return names->len ? names->str : NULL;
}

struct reader {
	const uint8_t *at, *end;
};

static uint64_t read_uleb128(struct reader *reader)
{
	uint64_t value = 0;

	for (unsigned int shift = 0; reader->at < reader->end; shift += 7) {
		value |= (uint64_t)(*reader->at & 0x7f) << MIN(shift, 63);
		if (!(*reader->at++ & 0x80))
			break;
	}
	return value;
}

static const char *read_string(struct reader *reader)
{
	const char *text = g_strndup((const char *)reader->at, reader->end - reader->at);

	reader->at += MIN(strlen(text) + 1, (size_t)(reader->end - reader->at));
	return text;
}

/* Reads a block's size, which counts from start. Skips the block's contents and returns them. */
static struct reader read_block(struct reader *reader, const uint8_t *start)
{
	struct reader block = { reader->end, reader->end };
	uint32_t size;

	if ((size_t)(reader->end - reader->at) >= sizeof(size)) {
		memcpy(&size, reader->at, sizeof(size));
		block.at = reader->at + sizeof(size);
		block.end = start + CLAMP(size, block.at - start, reader->end - start);
	}
	reader->at = block.end;
	return block;
}

static const char *find_architecture(struct reader vendor)
{
	while (vendor.at < vendor.end) {
		const uint8_t *start = vendor.at;
		const uint64_t scope = read_uleb128(&vendor);
		struct reader attributes = read_block(&vendor, start);

		while (scope == TAG_FILE && attributes.at < attributes.end) {
			const uint64_t tag = read_uleb128(&attributes);

			if (tag == TAG_ARCH)
				return read_string(&attributes);
			/* Odd tags have strings, and even ones numbers. */
			if (tag & 1)
				read_string(&attributes);
			else
				read_uleb128(&attributes);
		}
	}
	return "";
}

static char *unsupported_in_file(const struct elf_file *file)
{
	const Elf64_Shdr *section = elf_file_find_section(file, ATTRIBUTES_SECTION);
	struct reader reader;

	if (!section || !section->sh_size)
		return NULL;
	/* The first byte is the format's version. */
	reader.at = elf_file_contents(file, section) + 1;
	reader.end = reader.at + section->sh_size - 1;
	while (reader.at < reader.end) {
		struct reader vendor = read_block(&reader, reader.at);

		if (g_str_equal(read_string(&vendor), "riscv"))
			return unsupported_extensions(find_architecture(vendor));
	}
	return NULL;
}

static G_NORETURN void fail_unsupported(const char *culprit, const char *extensions)
{
	fail("%s needs extensions that the cores lack: %s; compile it for RV64GC, with accel-cc -c",
	     culprit, extensions);
}

/* The linked file's attributes merge those of every input, including archive members. */
void check_extensions(const struct elf_file *linked, const GPtrArray *objects)
{
	const char *lacking = unsupported_in_file(linked);

	if (!lacking)
		return;
	for (guint i = 0; i < objects->len; i++) {
		const struct elf_file *object = objects->pdata[i];
		const char *own = unsupported_in_file(object);

		if (own)
			fail_unsupported(object->name, own);
	}
	fail_unsupported("a file that the linker's options name", lacking);
}
