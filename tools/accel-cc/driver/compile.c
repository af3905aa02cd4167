// SPDX-License-Identifier: MIT
/* Runs clang on each source, and hands the results to passes/ and link/. */
#include <glib/gstdio.h>

#include "build.h"
#include "common/toolchain.h"
#include "link/link.h"

static GStrvBuilder *clang_command(const struct options *options, const struct input *input)
{
	GStrvBuilder *command = g_strv_builder_new();

	g_strv_builder_add_many(command, CLANG, DEVICE_FLAGS, "-Qunused-arguments", "-isystem",
				runtime_path("include"), NULL);
	/* As in keepPointersInPlace(), of passes/backend.cpp. */
	if (input->language == LANGUAGE_ASSEMBLY)
		g_strv_builder_add(command, "-mno-relax");
	if (input->language == LANGUAGE_C)
		g_strv_builder_add(command, options->c_standard);
	if (input->language == LANGUAGE_CXX)
		g_strv_builder_add_many(command, options->cxx_standard, "-fno-exceptions",
					"-fno-rtti", "-fno-c++-static-destructors", "-idirafter",
					runtime_path("include/libcxx"), "-idirafter",
					LIBCXX_HEADERS, NULL);
	g_strv_builder_addv(command, (const char **)options->compiler_flags->pdata);

	/* Whatever the user asks for, the IR must be unoptimised, and describe kernels' types. */
	if (input->language != LANGUAGE_ASSEMBLY)
		g_strv_builder_add_many(command, "-g", "-fstandalone-debug", "-gno-split-dwarf",
					"-gno-simple-template-names", "-fno-lto", "-Xclang",
					"-disable-llvm-passes", NULL);
	if (input->named_language)
		g_strv_builder_add_many(command, "-x", input->named_language, NULL);
	g_strv_builder_add(command, input->path);
	return command;
}

static const char *const languages[] = {
	[LANGUAGE_C] = "c",
	[LANGUAGE_CXX] = "c++",
	[LANGUAGE_ASSEMBLY] = "assembler-with-cpp",
};

static bool add_directories_for(const struct options *options, enum language language,
				GPtrArray *directories)
{
	GRegex *regex = g_regex_new("^ignoring \\w+ directory \"(.*)\"$|"
				    "(?:search starts here:|\\G)\\n (.*)",
				    G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
	const struct input input = { .path = "/dev/null",
				     .language = language,
				     .named_language = languages[language] };
	GStrvBuilder *command = clang_command(options, &input);
	GMatchInfo *match;
	char *log;

	g_strv_builder_add_many(command, "--no-default-config", "-E", "-v", NULL);
	if (!g_spawn_sync(NULL, g_strv_builder_end(command), NULL, G_SPAWN_STDOUT_TO_DEV_NULL, NULL,
			  NULL, NULL, &log, NULL, NULL))
		return false;
	for (g_regex_match(regex, log, 0, &match); g_match_info_matches(match);
	     g_match_info_next(match, NULL))
		g_ptr_array_add(directories, g_match_info_expand_references(match, "\\1\\2", NULL));
	return strstr(log, "End of search list.");
}

bool add_header_directories(const struct options *options, GPtrArray *directories)
{
	bool asked[] = { [LANGUAGE_OBJECT] = true, [LANGUAGE_IR] = true };

	for (guint i = 0; i < options->inputs->len; i++) {
		const enum language language =
			g_array_index(options->inputs, struct input, i).language;

		if (!asked[language] && !add_directories_for(options, language, directories))
			return false;
		asked[language] = true;
	}
	return true;
}

/* Makes bitcode of C or C++, and an object of assembly. Returns its path. */
static char *compile_source(const struct options *options, const struct input *input,
			    GStrvBuilder *command)
{
	static unsigned int count;
	const bool is_assembly = input->language == LANGUAGE_ASSEMBLY;
	/* The linker's messages name an object, so it is named after its source. */
	char *path = temporary_path(g_strdup_printf("%u-%.100s.%s", ++count,
						    g_path_get_basename(input->path),
						    is_assembly ? "o" : "bc"));

	g_strv_builder_add_many(command, "-c", "-o", path, is_assembly ? NULL : "-emit-llvm", NULL);
	start_command(command, options->verbose);
	ir_stage_load();
	if (!finish_command())
		exit(EXIT_FAILURE);
	return path;
}

static void add_for_passes(GArray *inputs, const struct options *options, const char *path,
			   const char *name, enum passes_input_kind kind)
{
	const struct passes_input input = { path, name, kind, options->level, false };

	g_array_append_val(inputs, input);
}

void compile_only(const struct options *options, const struct input *input)
{
	const bool is_object = g_str_equal(options->stop_flag, "-c");
	const char *output = options->output ?:
				     g_strconcat(without_suffix(g_path_get_basename(input->path)),
						 is_object ? ".o" : ".s", NULL);
	GArray *inputs = g_array_new(false, false, sizeof(struct passes_input));
	GStrvBuilder *command = clang_command(options, input);
	const char *path = input->path;

	if (input->language == LANGUAGE_ASSEMBLY || !stops_at_machine_code(options)) {
		if (options->output)
			g_strv_builder_add_many(command, "-o", options->output, NULL);
		if (!run(command, options->verbose))
			exit(EXIT_FAILURE);
		return;
	}

	/* clang would name the rules and their target after the temporary file. */
	if (options->writes_dependencies && !options->names_dependency_file)
		g_strv_builder_add_many(command, "-MF",
					g_strconcat(without_suffix(output), ".d", NULL), NULL);
	if (options->writes_dependencies && !options->names_dependency_target)
		g_strv_builder_add_many(command, "-MQ", output, NULL);
	if (input->language != LANGUAGE_IR)
		path = compile_source(options, input, command);
	add_for_passes(inputs, options, path, input->name, PASSES_IR);
	ir_stage_run(options, inputs, output, is_object ? PASSES_OBJECT : PASSES_ASSEMBLY);
}

static const char *compile_for_link(const struct options *options, const struct input *input,
				    GString *dependencies)
{
	const char *path = input->path, *rules;
	GStrvBuilder *command;

	if (input->language == LANGUAGE_OBJECT || input->language == LANGUAGE_IR)
		return path;
	command = clang_command(options, input);
	rules = temporary_path("rules");
	if (options->dependency_file) {
		g_strv_builder_add_many(command, "-MF", rules, NULL);
		if (!options->names_dependency_target)
			g_strv_builder_add_many(command, "-MQ", options->output, NULL);
	}
	path = compile_source(options, input, command);

	/* Assembly that is not preprocessed has no rules. */
	if (g_file_test(rules, G_FILE_TEST_EXISTS)) {
		GByteArray *text = read_file(rules);

		g_string_append_len(dependencies, (char *)text->data, text->len);
		g_unlink(rules);
	}
	return path;
}

/* With other flags, such as --whole-archive, only lld knows which members it will take. */
static bool only_name_libraries(char **flags)
{
	for (; *flags; flags++)
		if (!g_regex_match_simple("^-[Ll].", *flags, G_REGEX_RAW, 0))
			return false;
	return true;
}

static bool is_archive(const char *path)
{
	return g_str_has_suffix(path, ".a");
}

static GArray *gather_inputs(const struct options *options, GString *dependencies)
{
	char **flags = (char **)options->linker_flags->pdata;
	const enum passes_input_kind archive_kind = only_name_libraries(flags) ? PASSES_BINARY :
										 PASSES_NATIVE;
	GArray *inputs = g_array_new(false, false, sizeof(struct passes_input));

	for (guint i = 0; i < options->inputs->len; i++) {
		const struct input *input = &g_array_index(options->inputs, struct input, i);
		const char *path = compile_for_link(options, input, dependencies);

		if (input->language != LANGUAGE_OBJECT && input->language != LANGUAGE_ASSEMBLY) {
			add_for_passes(inputs, options, path, input->name, PASSES_IR);
			continue;
		}
		check_object(path, input->name);
		add_for_passes(inputs, options, path, input->name,
			       is_archive(path) ? archive_kind : PASSES_BINARY);
	}
	check_linker_inputs(flags);
	for (char **path = linker_inputs(flags); *path; path++)
		if (g_file_test(*path, G_FILE_TEST_IS_REGULAR))
			add_for_passes(inputs, options, *path, *path, archive_kind);
	return inputs;
}

GByteArray *compile_and_link(const struct options *given, GString *dependencies)
{
	struct options options = *given;
	GArray *inputs = gather_inputs(&options, dependencies);
	GPtrArray *merged = g_ptr_array_new_null_terminated(1, NULL, true);
	struct link_request request = {
		.objects = g_new0(char *, options.inputs->len + 2),
		.names = g_new0(char *, options.inputs->len + 2),
		.flags = (char **)options.linker_flags->pdata,
		.output = options.output,
		.verbose = options.verbose,
	};
	size_t count = 1;

	/* An object does not show whether its own compilation had -g. */
	for (guint i = 0; i < options.inputs->len; i++)
		options.keep_debug |= g_array_index(options.inputs, struct input, i).language ==
				      LANGUAGE_OBJECT;
	request.keep_debug = options.keep_debug;
	request.objects[0] = temporary_path("program.o");
	ir_stage_run(&options, inputs, request.objects[0], PASSES_PROGRAM);

	for (guint i = 0; i < options.inputs->len; i++) {
		const struct passes_input *input = &g_array_index(inputs, struct passes_input, i);

		if (input->is_merged) {
			g_ptr_array_add(merged, (char *)input->name);
		} else {
			request.objects[count] = (char *)input->path;
			request.names[count++] = (char *)input->name;
		}
	}
	request.names[0] = merged->len ? g_strjoinv(", ", (char **)merged->pdata) : "the program";
	return link_program(&request);
}
