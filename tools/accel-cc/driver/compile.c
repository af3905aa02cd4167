// SPDX-License-Identifier: MIT
/* Runs clang on each source, and hands the objects to link/. */
#include "build.h"
#include "common/toolchain.h"
#include "link/link.h"

static GStrvBuilder *clang_command(const struct options *options, const struct input *input)
{
	GStrvBuilder *command = g_strv_builder_new();

	g_strv_builder_add_many(command, CLANG, DEVICE_FLAGS, "-Qunused-arguments", "-isystem",
				runtime_path("include"), NULL);
	if (input->language == LANGUAGE_C)
		g_strv_builder_add(command, options->c_standard);
	if (input->language == LANGUAGE_CXX)
		g_strv_builder_add_many(command, options->cxx_standard, "-fno-exceptions",
					"-fno-rtti", "-fno-c++-static-destructors", NULL);
	g_strv_builder_addv(command, (const char **)options->compiler_flags->pdata);

	/* Whatever the user asks for, kernels' signatures must be readable from the object. */
	if (input->language != LANGUAGE_ASSEMBLY)
		g_strv_builder_add_many(command, "-g", "-fstandalone-debug", "-gno-split-dwarf",
					"-gno-simple-template-names", "-fno-debug-types-section",
					"-gz=none", "-fno-lto", NULL);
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
	bool asked[G_N_ELEMENTS(languages)] = { [LANGUAGE_OBJECT] = true };

	for (guint i = 0; i < options->inputs->len; i++) {
		const enum language language =
			g_array_index(options->inputs, struct input, i).language;

		if (!asked[language] && !add_directories_for(options, language, directories))
			return false;
		asked[language] = true;
	}
	return true;
}

void compile_only(const struct options *options, const struct input *input)
{
	GStrvBuilder *command = clang_command(options, input);

	if (options->output)
		g_strv_builder_add_many(command, "-o", options->output, NULL);
	if (!run(command, options->verbose))
		exit(EXIT_FAILURE);
}

/* Returns the object's path. */
static char *compile_object(const struct options *options, const struct input *input,
			    GString *dependencies)
{
	static unsigned int count;
	/* The linker's messages name the object, so it is named after its source. */
	char *object = temporary_path(
		g_strdup_printf("%u-%.100s.o", ++count, g_path_get_basename(input->path)));
	char *rules = g_strconcat(object, ".d", NULL);
	GStrvBuilder *command = clang_command(options, input);

	g_strv_builder_add_many(command, "-c", "-o", object, NULL);
	if (options->dependency_file) {
		g_strv_builder_add_many(command, "-MF", rules, NULL);
		if (!options->names_dependency_target)
			g_strv_builder_add_many(command, "-MQ", options->output, NULL);
	}
	if (!run(command, options->verbose))
		exit(EXIT_FAILURE);

	/* Assembly that is not preprocessed has no rules. */
	if (options->dependency_file && g_file_test(rules, G_FILE_TEST_EXISTS)) {
		GByteArray *text = read_file(rules);

		g_string_append_len(dependencies, (char *)text->data, text->len);
	}
	return object;
}

GByteArray *compile_and_link(const struct options *options, GString *dependencies)
{
	struct link_request request = {
		.objects = g_new0(char *, options->inputs->len + 1),
		.names = g_new0(char *, options->inputs->len + 1),
		.flags = (char **)options->linker_flags->pdata,
		.output = options->output,
		.keep_debug = options->keep_debug,
		.verbose = options->verbose,
	};

	for (guint i = 0; i < options->inputs->len; i++) {
		const struct input *input = &g_array_index(options->inputs, struct input, i);

		request.names[i] = g_strdup(input->name);
		if (input->language == LANGUAGE_OBJECT) {
			request.objects[i] = g_strdup(input->path);
			/* An object does not show whether its own compilation had -g. */
			request.keep_debug = true;
		} else {
			request.objects[i] = compile_object(options, input, dependencies);
		}
	}
	return link_program(&request);
}
