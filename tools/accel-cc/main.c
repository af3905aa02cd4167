// SPDX-License-Identifier: MIT
#include "accel-cc.h"

char **compile_inputs(const struct options *options, GString *dependencies)
{
	char **objects = g_new(char *, options->inputs->len);

	for (guint i = 0; i < options->inputs->len; i++) {
		const struct input *input = &g_array_index(options->inputs, struct input, i);

		if (input->language == LANGUAGE_OBJECT)
			objects[i] = g_strdup(input->path);
		else
			objects[i] = compile_object(options, input, dependencies);
	}
	return objects;
}

static void build_program(const struct options *options)
{
	GString *dependencies = g_string_new(NULL);
	GByteArray *output = link_program(options, compile_inputs(options, dependencies));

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

	elf_version(EV_CURRENT);
	if (is_called_by_library(argc, argv)) {
		build_for_library(argv);
		return 0;
	}
	parse_options(argc, argv, &options);
	if (!options.stop_flag) {
		build_program(&options);
		return 0;
	}
	for (guint i = 0; i < options.inputs->len; i++)
		compile_only(&options, &g_array_index(options.inputs, struct input, i));
	return 0;
}
