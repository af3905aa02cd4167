// SPDX-License-Identifier: MIT
/*
 * The cache's files. File locks do not work between a guest and its host, so none are used: an
 * entry is written by an atomic rename, and is ignored if it does not match its digest.
 *
 * KEY.build holds a GVariant of ENTRY_TYPE, then the hexadecimal SHA-256 of the key and the
 * GVariant. The key covers accel-cc itself, and so the version of this format.
 */
#include <errno.h>
#include <glib/gstdio.h>
#include <utime.h>

#include "cache.h"
#include "common/cache_path.h"

#define ENTRY_TYPE "(" INPUTS_TYPE "ayay)"
#define ENTRY_SUFFIX ".build"
/* Matches entries and a killed writer's temporary files. No other file is ever removed. */
#define ENTRY_PATTERN "^[0-9a-f]{64}\\" ENTRY_SUFFIX
#define DIGEST_LENGTH 64

#define MIB (UINT64_C(1) << 20)
#define LIMIT_VARIABLE "ACCEL_KERNEL_CACHE_MIB"
#define DEFAULT_LIMIT (256 * MIB)
/* Each entry counts as at least this size, which also bounds the number of entries. */
#define MIN_ENTRY_SIZE (MIB / 16)

struct stored {
	char *path;
	uint64_t size;
	struct timespec used;
};

static uint64_t cache_limit(void)
{
	const char *text = g_getenv(LIMIT_VARIABLE);
	guint64 count;

	if (!text || !*text)
		return DEFAULT_LIMIT;
	if (!g_ascii_string_to_unsigned(text, 10, 0, G_MAXUINT32, &count, NULL))
		fail(LIMIT_VARIABLE " is '%s', not a whole number from 0 to %u", text, G_MAXUINT32);
	return count * MIB;
}

static char *entry_path(const char *key)
{
	return g_strconcat(cache_entry_path(CACHE_KERNELS), "/", key, ENTRY_SUFFIX, NULL);
}

static const char *entry_digest(const char *key, const void *body, size_t size)
{
	GChecksum *sum = g_checksum_new(G_CHECKSUM_SHA256);

	g_checksum_update(sum, (const guchar *)key, -1);
	g_checksum_update(sum, body, (gssize)size);
	return g_checksum_get_string(sum);
}

static GByteArray *unpack_bytes(GVariant *variant)
{
	return g_bytes_unref_to_array(g_variant_get_data_as_bytes(variant));
}

static GVariant *pack_bytes(const GByteArray *bytes)
{
	return g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, bytes->data, bytes->len, 1);
}

bool cache_load(const char *key, struct build *build)
{
	const uint64_t limit = cache_limit();
	const char *path = entry_path(key);
	GVariant *entry, *log, *program;
	GStatBuf status;
	char *contents;
	size_t size;

	if (g_stat(path, &status) || !S_ISREG(status.st_mode) || (uint64_t)status.st_size > limit ||
	    !g_file_get_contents(path, &contents, &size, NULL) || size < DIGEST_LENGTH)
		return false;
	size -= DIGEST_LENGTH;
	if (!g_str_equal(contents + size, entry_digest(key, contents, size)))
		return false;

	entry = g_variant_new_from_data(G_VARIANT_TYPE(ENTRY_TYPE), contents, size, false, NULL,
					NULL);
	g_variant_get(entry, "(@*@*@*)", &build->inputs, &log, &program);
	build->log = unpack_bytes(log);
	build->program = unpack_bytes(program);
	g_utime(path, NULL);
	return true;
}

static int compare_newest_first(const void *first, const void *second)
{
	const struct timespec *a = &((const struct stored *)first)->used;
	const struct timespec *b = &((const struct stored *)second)->used;

	if (a->tv_sec != b->tv_sec)
		return a->tv_sec > b->tv_sec ? -1 : 1;
	return (int)(b->tv_nsec - a->tv_nsec);
}

static GArray *list_entries(const char *directory)
{
	GArray *entries = g_array_new(false, false, sizeof(struct stored));
	GRegex *pattern = g_regex_new(ENTRY_PATTERN, G_REGEX_RAW, 0, NULL);
	GDir *listing = g_dir_open(directory, 0, NULL);
	const char *name;

	while (listing && (name = g_dir_read_name(listing))) {
		struct stored entry = { .path = g_build_filename(directory, name, NULL) };
		GStatBuf status;

		if (!g_regex_match(pattern, name, 0, NULL) || g_lstat(entry.path, &status))
			continue;
		entry.size = MAX((uint64_t)status.st_size, MIN_ENTRY_SIZE);
		entry.used = status.st_mtim;
		g_array_append_val(entries, entry);
	}
	return entries;
}

/* Removes the least recently used entries, until the rest fit. */
static void trim(const char *directory, uint64_t limit)
{
	GArray *entries = list_entries(directory);
	uint64_t total = 0;

	g_array_sort(entries, compare_newest_first);
	for (guint i = 0; i < entries->len; i++) {
		const struct stored *entry = &g_array_index(entries, struct stored, i);

		total += entry->size;
		if (total > limit)
			g_unlink(entry->path);
	}
}

static GString *pack_entry(const char *key, const struct build *build)
{
	GVariant *entry = g_variant_new("(@*@*@*)", build->inputs, pack_bytes(build->log),
					pack_bytes(build->program));
	GString *contents =
		g_string_new_len(g_variant_get_data(entry), (gssize)g_variant_get_size(entry));

	return g_string_append(contents, entry_digest(key, contents->str, contents->len));
}

void cache_store(const char *key, const struct build *build)
{
	const GString *contents = pack_entry(key, build);
	const char *directory = cache_entry_path(CACHE_KERNELS);
	const uint64_t limit = cache_limit();
	GError *error = NULL;

	if (contents->len > limit)
		return;
	if (g_mkdir_with_parents(directory, 0777))
		warnx("note: the program is not cached: cannot create %s: %s", directory,
		      g_strerror(errno));
	else if (!g_file_set_contents_full(entry_path(key), contents->str, (gssize)contents->len,
					   G_FILE_SET_CONTENTS_CONSISTENT |
						   G_FILE_SET_CONTENTS_ONLY_EXISTING,
					   0666, &error))
		warnx("note: the program is not cached: %s", error->message);
	else
		trim(directory, limit);
}
