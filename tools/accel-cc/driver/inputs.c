// SPDX-License-Identifier: MIT
/* Finds everything that a build's result depends on, for the cache. */
#include <glib/gstdio.h>
#include <zlib.h>

#include "build.h"
#include "cache.h"
#include "common/sysinfo.h"
#include "common/toolchain.h"
#include "link/link.h"
#include "rvaccel_build.h"

/* Stands for the digest of a file that changed during the build. It matches no contents. */
#define CHANGED "changed"

/* clang's options that name no file. */
static const char plain_option[] =
	"^-([Og][\\w-]*|w|pedantic.*|W[\\w+=-]*|"
	"(?!f(auto-profile|profile|module|(pass-)?plugin)|f[\\w-]*list|mllvm)[fm][\\w+,=.-]+)$";
static const char macro_option[] = "^-[DU](.*)$";
static const char directory_option[] = "^-(?:I|iquote|isystem|idirafter)(.*)$";
static const char header_option[] = "^-(?:include|imacros)(?!-pch)(.*)$";

/* Source text that reads files whose names cannot be found without preprocessing it. */
#define UNNAMED_FILES                                                                    \
	"define\\s+__has_include(*SKIP)(*FAIL)|__has_(include|embed)\\w*\\s*\\(\\s*\\w|" \
	"\\.(incbin\\b|include(?=\\s*\\\\?\"))(?!\\s*\\\\?\"[^\"\\\\\\n])|^!<thin>"
static const char unnamed_text[] = UNNAMED_FILES;
/* UNNAMED_FILES, or source text that reads the clock or files that clang does not report. */
static const char untracked_text[] = UNNAMED_FILES
	"|__(DATE|TIME|TIMESTAMP)__|\\.incbin\\b|\\.include\\s*\\\\?\"";
/* Captures the opening < or " and the header's name, unless the name comes from a macro. */
static const char header_text[] = "(?:#\\s*|__has_)(?:include|include_next|import|embed)\\b[\\s(]*"
				  "(?:([<\"])([^>\"\\n]+)|\\w)";
/* A file that the assembler reads, perhaps named within a C string. */
static const char assembly_text[] = "\\.(?:incbin|include)\\s*\\\\?\"([^\"\\\\\\n]+)";

struct scan {
	GHashTable *digests; /* by path */
	GPtrArray *directories; /* where the options say to look for headers */
	GPtrArray *reported; /* the files that clang read */
	gint64 start;
	bool is_reliable;
};

static GRegex *regex(const char *pattern)
{
	static GHashTable *compiled;

	if (!compiled)
		compiled = g_hash_table_new(NULL, NULL);
	if (!g_hash_table_contains(compiled, pattern))
		g_hash_table_insert(compiled, (char *)pattern,
				    g_regex_new(pattern, G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL));
	return g_hash_table_lookup(compiled, pattern);
}

static bool matches(const char *pattern, const void *text, gssize size)
{
	return g_regex_match_full(regex(pattern), text ?: "", size, 0, 0, NULL, NULL);
}

/* The value of the option at *word, which may be in the next word; NULL for another option. */
static char *take_option(const char *pattern, char ***word)
{
	GMatchInfo *match;
	char *value;

	if (!g_regex_match(regex(pattern), **word, 0, &match))
		return NULL;
	value = g_match_info_fetch(match, 1);
	return *value || !(*word)[1] ? value : *++*word;
}

/* Adds the paths that clang's options name. Returns false if any is not understood. */
static bool read_compiler_flags(const struct options *options, GPtrArray *directories,
				GPtrArray *headers)
{
	bool understood = true;

	for (char **word = (char **)options->compiler_flags->pdata; *word; word++) {
		char *value;

		if ((value = take_option(directory_option, &word)))
			g_ptr_array_add(directories, value);
		else if ((value = take_option(header_option, &word)))
			g_ptr_array_add(headers, value);
		else if ((value = take_option(macro_option, &word)))
			understood &= !matches(untracked_text, value, -1);
		else
			understood &= matches(plain_option, *word, -1);
	}
	return understood;
}

static bool can_track_options(const struct options *options)
{
	for (char **word = (char **)options->linker_flags->pdata; *word; word++)
		if (!g_regex_match_simple("^-[Ll].", *word, G_REGEX_RAW, 0))
			return false;
	return !options->verbose &&
	       read_compiler_flags(options, g_ptr_array_new(), g_ptr_array_new());
}

static char *digest(const void *data, size_t size)
{
	return g_strdup_printf("%zu:%s", size,
			       g_compute_checksum_for_data(G_CHECKSUM_SHA256, data, size));
}

/* NULL unless it is a regular file that can be read. */
static GByteArray *read_input(const char *path)
{
	char *contents;
	size_t size;

	if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
	    !g_file_get_contents(path, &contents, &size, NULL))
		return NULL;
	return g_byte_array_new_take((guint8 *)contents, size);
}

static const char *digest_file(const char *path)
{
	const GByteArray *contents = read_input(path);

	return contents ? digest(contents->data, contents->len) : "";
}

/* Identifies a toolchain file by size and time, since hashing it on every build would be slow. */
static char *stamp_file(const char *path)
{
	GStatBuf status = { 0 };

	g_stat(path, &status);
	return g_strdup_printf("%s %jd %jd.%ld", path, (intmax_t)status.st_size,
			       (intmax_t)status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

static void add_to_key(GChecksum *key, const char *text)
{
	g_checksum_update(key, (const guchar *)text, (gssize)strlen(text) + 1);
}

char *inputs_key(const struct options *options, char **arguments, const GByteArray *source)
{
	static const char *const system_files[] = { CLANG, LLD, LIBC, LIBGCC };
	GChecksum *key = g_checksum_new(G_CHECKSUM_SHA256);

	if (!can_track_options(options))
		return NULL;
	for (size_t i = 0; i < G_N_ELEMENTS(system_files); i++)
		add_to_key(key, stamp_file(system_files[i]));
	add_to_key(key, digest_file("/proc/self/exe"));
	add_to_key(key, stamp_file(path_beside_executable(PASSES_MODULE)));
	add_to_key(key, digest_file(runtime_path("libaccel-device.a")));
	add_to_key(key, digest_file(runtime_path("program.ld")));
	add_to_key(key, runtime_path("include"));

	/* Debugging information records the current directory, and any object input keeps it. */
	add_to_key(key, options->keep_debug || options->inputs->len > 1 ? g_get_current_dir() : "");
	add_to_key(key, digest(source->data, source->len));
	for (char **argument = arguments; *argument; argument++)
		add_to_key(key, *argument);
	return g_strdup(g_checksum_get_string(key));
}

/* Compares the size first, to avoid reading a file that has plainly changed. */
static GByteArray *read_if_unchanged(const char *path, const char *expected)
{
	GByteArray *contents;
	GStatBuf status;

	if (g_stat(path, &status) ||
	    !g_str_has_prefix(expected, g_strdup_printf("%jd:", (intmax_t)status.st_size)))
		return NULL;
	contents = read_input(path);
	return contents && g_str_equal(digest(contents->data, contents->len), expected) ? contents :
											  NULL;
}

bool inputs_are_unchanged(GVariant *inputs)
{
	const char *path, *expected;
	GVariantIter iterator;

	g_variant_iter_init(&iterator, inputs);
	while (g_variant_iter_next(&iterator, "(^&ay&s)", &path, &expected))
		if (*expected ? !read_if_unchanged(path, expected) :
				g_file_test(path, G_FILE_TEST_IS_REGULAR))
			return false;
	return true;
}

static struct rvaccel_build_input describe_input(const char *path, const char *expected)
{
	const GByteArray *contents = read_if_unchanged(path, expected);

	if (!contents)
		return (struct rvaccel_build_input){ .state = *expected ?
								      RVACCEL_BUILD_INPUT_CHANGED :
								      RVACCEL_BUILD_INPUT_ABSENT };
	return (struct rvaccel_build_input){ .state = RVACCEL_BUILD_INPUT_READ,
					     .crc = (uint32_t)crc32_z(0, contents->data,
								      contents->len),
					     .size = contents->len };
}

GByteArray *inputs_for_libaccel(GVariant *inputs)
{
	const char *own_headers = g_strconcat(runtime_path("include"), "/", NULL);
	GByteArray *list = g_byte_array_new();
	const char *path, *expected;
	GVariantIter iterator;

	g_variant_iter_init(&iterator, inputs);
	while (g_variant_iter_next(&iterator, "(^&ay&s)", &path, &expected)) {
		struct rvaccel_build_input input;

		if (g_str_has_prefix(path, own_headers) ||
		    g_str_has_prefix(path, LIBC_HEADERS "/") ||
		    g_str_has_prefix(path, LIBCXX_HEADERS "/") ||
		    g_str_has_prefix(path, CLANG_HEADERS "/"))
			continue;
		input = describe_input(path, expected);
		g_byte_array_append(list, (const guint8 *)&input, sizeof(input));
		g_byte_array_append(list, (const guint8 *)path, strlen(path) + 1);
	}
	return list;
}

/* The prerequisites of the rules for make that clang wrote. */
static GPtrArray *parse_rules(const char *rules)
{
	GRegex *escape = regex("\\\\([ #])|\\$(\\$)");
	GPtrArray *paths = g_ptr_array_new();
	GMatchInfo *match;

	g_regex_match(regex("(?m)^[^ :]+:(*SKIP)(*FAIL)|(?:\\\\[ #]|[^ \\n\\\\])+"), rules, 0,
		      &match);
	for (; g_match_info_matches(match); g_match_info_next(match, NULL))
		g_ptr_array_add(paths, g_regex_replace(escape, g_match_info_fetch(match, 0), -1, 0,
						       "\\1\\2", 0, NULL));
	return paths;
}

static bool changed_since(const char *path, gint64 start)
{
	GStatBuf status;

	return !g_stat(path, &status) && !S_ISDIR(status.st_mode) &&
	       status.st_ctim.tv_sec * G_USEC_PER_SEC + status.st_ctim.tv_nsec / 1000 >= start;
}

static void record_change(struct scan *scan, const char *path)
{
	g_hash_table_insert(scan->digests, (char *)path, CHANGED);
	scan->is_reliable = false;
}

/* The inputs are unknown, so record a change: libaccel then rebuilds for every launch. */
static void record_incomplete(struct scan *scan)
{
	record_change(scan, "");
}

static void record_text(struct scan *scan, const void *text, gssize size)
{
	if (matches(unnamed_text, text, size))
		record_incomplete(scan);
	else if (matches(untracked_text, text, size))
		scan->is_reliable = false;
}

/* Records a file that the build read. Returns its contents, or NULL if it cannot be reread. */
static GByteArray *record_read(struct scan *scan, const char *path)
{
	GByteArray *contents = read_input(path);

	if (contents)
		record_text(scan, contents->data, contents->len);
	else
		scan->is_reliable = false;
	if (contents && !changed_since(path, scan->start))
		g_hash_table_insert(scan->digests, (char *)path,
				    digest(contents->data, contents->len));
	else if (contents || !g_file_test(path, G_FILE_TEST_EXISTS))
		record_change(scan, path);
	return contents;
}

/* Records a path where a header that appeared later would change the result of a search. */
static void record_shadowing_path(struct scan *scan, const char *directory, const char *name)
{
	char *path = g_build_filename(g_path_is_absolute(name) ? "" : directory, name, NULL);

	if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
		g_hash_table_insert(scan->digests, path, "");
	else if (changed_since(path, scan->start))
		record_change(scan, path);
}

/* Records a file that the build may have read, or its absence. */
static void record_candidate(struct scan *scan, const char *directory, const char *name)
{
	char *path = g_build_filename(g_path_is_absolute(name) ? "" : directory, name, NULL);

	if (g_file_test(path, G_FILE_TEST_EXISTS))
		record_read(scan, path);
	else
		record_shadowing_path(scan, directory, name);
}

/* beside is the including file's directory, or NULL for a name in angle brackets. */
static void record_search(struct scan *scan, const char *beside, const char *name)
{
	if (beside || g_path_is_absolute(name))
		record_shadowing_path(scan, beside, name);
	for (guint i = 0; i < scan->directories->len; i++)
		record_shadowing_path(scan, scan->directories->pdata[i], name);
}

/* For a header named by a macro: the name must be a suffix of some path that clang read. */
static void record_any_search(struct scan *scan, const char *beside)
{
	for (guint i = 0; i < scan->reported->len; i++) {
		const char *name = scan->reported->pdata[i];

		for (record_search(scan, beside, name); (name = strchr(name, '/'));)
			record_search(scan, beside, ++name);
	}
}

static void record_searches(struct scan *scan, const char *directory, const GByteArray *text)
{
	GMatchInfo *match;

	if (!text || !text->len)
		return;
	g_regex_match_full(regex(header_text), (char *)text->data, text->len, 0, 0, &match, NULL);
	for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
		const char *sign = g_match_info_fetch(match, 1);

		if (sign && *sign)
			record_search(scan, *sign == '"' ? directory : NULL,
				      g_match_info_fetch(match, 2));
		else
			record_any_search(scan, directory);
	}
	g_regex_match_full(regex(assembly_text), (char *)text->data, text->len, 0, 0, &match, NULL);
	for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
		const char *name = g_match_info_fetch(match, 1);

		record_candidate(scan, ".", name);
		for (guint i = 0; i < scan->directories->len; i++)
			record_candidate(scan, scan->directories->pdata[i], name);
	}
}

/* Any part of an option may name a file, as in -Wl,--script=FILE. */
static void record_option_files(struct scan *scan, const GPtrArray *flags)
{
	for (guint i = 0; i < flags->len; i++)
		for (char **part = g_strsplit_set(flags->pdata[i], ",=@", -1); *part; part++)
			if (g_file_test(*part, G_FILE_TEST_IS_REGULAR))
				record_read(scan, *part);
}

static void record_options(struct scan *scan, const struct options *options)
{
	char *words = g_strjoinv("\n", (char **)options->compiler_flags->pdata);
	GPtrArray *headers = g_ptr_array_new();

	if (!read_compiler_flags(options, scan->directories, headers)) {
		if (!add_header_directories(options, scan->directories))
			record_incomplete(scan);
		/* In case one of the options stands for -include. */
		record_any_search(scan, ".");
		record_option_files(scan, options->compiler_flags);
	}
	record_option_files(scan, options->linker_flags);
	for (guint i = 0; i < headers->len; i++)
		record_search(scan, ".", headers->pdata[i]);
	/* A macro's value may look for a header. */
	record_text(scan, words, -1);
	record_searches(scan, ".", g_byte_array_new_take((guint8 *)words, strlen(words)));
}

static GVariant *pack_digests(GHashTable *digests)
{
	GVariantBuilder *inputs = g_variant_builder_new(G_VARIANT_TYPE(INPUTS_TYPE));
	GHashTableIter iterator;
	void *path, *value;

	g_hash_table_iter_init(&iterator, digests);
	while (g_hash_table_iter_next(&iterator, &path, &value))
		g_variant_builder_add(inputs, "(^ays)", path, value);
	return g_variant_builder_end(inputs);
}

GVariant *inputs_list(const struct options *options, const GByteArray *source, const char *rules,
		      gint64 start, bool *is_complete)
{
	struct scan scan = {
		.digests = g_hash_table_new(g_str_hash, g_str_equal),
		.directories = g_ptr_array_new(),
		.reported = parse_rules(rules),
		.start = start,
		.is_reliable = true,
	};

	record_options(&scan, options);
	record_text(&scan, source->data, source->len);
	record_searches(&scan, ".", source);
	for (guint i = 0; i < scan.reported->len; i++) {
		const char *path = scan.reported->pdata[i];

		record_searches(&scan, g_path_get_dirname(path), record_read(&scan, path));
	}
	/* Input 0 is the source itself. */
	for (guint i = 1; i < options->inputs->len; i++)
		record_read(&scan, g_array_index(options->inputs, struct input, i).path);
	for (char **path = linker_inputs((char **)options->linker_flags->pdata); *path; path++)
		record_candidate(&scan, "", *path);
	*is_complete = scan.is_reliable;
	return g_variant_ref_sink(pack_digests(scan.digests));
}
