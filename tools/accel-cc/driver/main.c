// SPDX-License-Identifier: MIT
/*
 * accel-cc runs clang on each source, as far as IR. passes/ merges the IR, gives each kernel its
 * entries and loops, and makes one object of it. link/ runs lld, and adds notes that describe the
 * linked code.
 */
#include <errno.h>
#include <stdio.h>

#include "build.h"
#include "link/link.h"

static void build_program(const struct options *options)
{
	GString *dependencies = g_string_new(NULL);
	GByteArray *output = compile_and_link(options, dependencies);

	if (options->embed_name && g_str_has_suffix(options->output, ".c"))
		output = embed_as_source(options->embed_name, output);
	else if (options->embed_name)
		output = embed_as_object(options->embed_name, output);

	if (options->dependency_file)
		write_file(options->dependency_file, dependencies->str, dependencies->len);
	write_file(options->output, output->data, output->len);
}

int main(int argc, char **argv)
{
	struct options options;

	program_invocation_short_name = "accel-cc";
	/* Keeps each message whole in a parallel build. */
	setlinebuf(stderr);
	if (is_libaccel_mode(argc, argv)) {
		build_for_libaccel(argv);
		return 0;
	}
	parse_options(argc, argv, &options);
	try_on_host(argv, &options);
	if (!options.stop_flag) {
		build_program(&options);
		return 0;
	}
	for (guint i = 0; i < options.inputs->len; i++)
		compile_only(&options, &g_array_index(options.inputs, struct input, i));
	return 0;
}
