// SPDX-License-Identifier: MIT
/* The mode in which libaccel runs accel-cc to compile at run time. See rvaccel_build.h. */
#include <stdio.h>
#include <unistd.h>

#include "build.h"
#include "cache.h"
#include "rvaccel_build.h"
#include "rvaccel_program.h"

enum {
	ARGUMENT_MODE = 1,
	ARGUMENT_NAME,
	ARGUMENT_LANGUAGE,
	ARGUMENT_OPTIONS
};

static const char output_name[] = "program";

bool is_libaccel_mode(int argc, char **argv)
{
	return argc >= ARGUMENT_OPTIONS &&
	       (g_str_equal(argv[ARGUMENT_MODE], RVACCEL_BUILD_CACHED) ||
		g_str_equal(argv[ARGUMENT_MODE], RVACCEL_BUILD_AFRESH));
}

static void read_options(char **argv, struct options *options)
{
	GStrvBuilder *builder = g_strv_builder_new();
	char **words;

	g_strv_builder_add_many(builder, argv[0], "-x", argv[ARGUMENT_LANGUAGE], "-", "-xnone",
				"-o", output_name, NULL);
	g_strv_builder_addv(builder, (const char **)argv + ARGUMENT_OPTIONS);
	words = g_strv_builder_end(builder);
	parse_options((int)g_strv_length(words), words, options);

	if (options->stop_flag)
		fail("%s cannot be used: a build makes a whole program", options->stop_flag);
	if (!g_str_equal(options->output, output_name) || options->embed_name ||
	    options->dependency_file)
		fail("-o, --embed, -MD and -MMD cannot be used: a build writes no files");
}

/* Settings for the host's compiler must not affect the device's code. */
static void isolate_compiler(struct options *options)
{
	static const char *const variables[] = { "CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH",
						 "CCC_OVERRIDE_OPTIONS" };

	for (size_t i = 0; i < G_N_ELEMENTS(variables); i++)
		g_unsetenv(variables[i]);
	g_ptr_array_add(options->compiler_flags, "--no-default-config");
}

/* Leaves the offset alone, which clang shares. */
static GByteArray *read_stream(int fd)
{
	GByteArray *contents = g_byte_array_new();
	guint8 block[BUFSIZ];
	ssize_t count;

	while ((count = pread(fd, block, sizeof(block), contents->len)) > 0)
		g_byte_array_append(contents, block, count);
	if (count < 0)
		fail_errno("cannot read a file from libaccel");
	return contents;
}

static GByteArray *build_isolated(struct options options, const char *name, GString *rules)
{
	options.compiler_flags = g_ptr_array_copy(options.compiler_flags, NULL, NULL);
	isolate_compiler(&options);
	g_ptr_array_add(options.compiler_flags, "-MD");
	options.dependency_file = "unwritten";
	g_array_index(options.inputs, struct input, 0).name = name;
	return compile_and_link(&options, rules);
}

static void send_file(int fd, const GByteArray *contents)
{
	FILE *file = fdopen(fd, "w");

	if (!file || (contents->len && !fwrite(contents->data, contents->len, 1, file)) ||
	    fclose(file))
		fail_errno("cannot pass the program to libaccel");
}

static void send_build(const struct build *build)
{
	const struct rvaccel_embedded_program header = { .size = build->program->len };

	if (build->inputs)
		send_file(RVACCEL_BUILD_INPUTS_FD, inputs_for_libaccel(build->inputs));
	send_file(RVACCEL_BUILD_PROGRAM_FD,
		  g_byte_array_prepend(build->program, (const guint8 *)&header, sizeof(header)));
}

void build_for_libaccel(char **argv)
{
	const bool may_cache = g_str_equal(argv[ARGUMENT_MODE], RVACCEL_BUILD_CACHED);
	const GByteArray *source = read_stream(fileno(stdin));
	GString *rules = g_string_new(NULL);
	bool is_complete = false;
	struct options options;
	struct build build;
	char *key = NULL;
	gint64 start;

	read_options(argv, &options);
	if (may_cache)
		key = inputs_key(&options, argv + ARGUMENT_NAME, source);
	if (key && cache_load(key, &build) && inputs_are_unchanged(build.inputs)) {
		fwrite(build.log->data, 1, build.log->len, stderr);
		send_build(&build);
		return;
	}

	start = g_get_real_time();
	build.program = build_isolated(options, argv[ARGUMENT_NAME], rules);
	build.log = read_stream(fileno(stderr));
	build.inputs = may_cache ? inputs_list(&options, source, rules->str, start, &is_complete) :
				   NULL;
	if (key && is_complete)
		cache_store(key, &build);
	send_build(&build);
}
