// SPDX-License-Identifier: MIT
/* The command line, which follows cc's conventions rather than getopt's. */
#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "link/link.h"
#include "options.h"

static const char usage[] =
	"Usage: accel-cc [OPTION...] FILE... -o OUT.elf\n"
	"Compile and link code for the cores of an rvaccel device.\n"
	"\n"
	"A FILE is C (.c), freestanding C++17 (.cc, .cpp, .cxx), assembly (.S, .s), LLVM IR\n"
	"(.ll, .bc), or an object made with -c. Code is optimised (-O2) unless an option says\n"
	"otherwise.\n"
	"\n"
	"  -o OUT          write OUT\n"
	"  --embed[=NAME]  write a host object that defines the program as NAME, or C source if\n"
	"                  OUT ends in .c (default NAME: from OUT's base name)\n"
	"  -c, -S, -E      stop after compiling, before assembling, or after preprocessing\n"
	"  -g              keep debugging information\n"
	"  -fblock-loops, -fno-block-loops\n"
	"                  run a block's threads as loops even with -O0 -g, or always on stacks\n"
	"  -Rpass-missed=block-loops\n"
	"                  say why each kernel that keeps its stacks does so\n"
	"  -v              show the commands that are run\n"
	"  --help          show this text\n"
	"  --version       show the version\n"
	"\n"
	"-L, -l, -Wl and -Xlinker go to the linker. All other options, such as -O, -D, -I, -W, -f,\n"
	"-std, -x and -MD, go to clang.\n";

#define ANY_OF(word, ...) g_strv_contains((const char *[]){ __VA_ARGS__, NULL }, word)

struct parser {
	struct options *options;
	char **next;
	const char *language;
	const char *dependency_file;
	bool wants_dependencies;
	bool embeds;
};

static G_NORETURN void print_and_exit(const char *text)
{
	fputs(text, stdout);
	flush_output();
	exit(EXIT_SUCCESS);
}

static char *take_word(struct parser *parser, const char *flag)
{
	if (!*parser->next)
		fail("%s needs an argument", flag);
	return *parser->next++;
}

/* The value of a flag that is written as -xVALUE or -x VALUE; NULL if the word is another flag. */
static char *take_value(struct parser *parser, char *word, const char *flag)
{
	if (!g_str_has_prefix(word, flag))
		return NULL;
	return word[strlen(flag)] ? word + strlen(flag) : take_word(parser, flag);
}

static enum language language_of(const char *path, const char *named)
{
	const char *suffix = strrchr(path, '.') ?: "";

	if (named ? ANY_OF(named, "c", "cpp-output") : ANY_OF(suffix, ".c", ".i"))
		return LANGUAGE_C;
	if (named ? ANY_OF(named, "c++", "c++-cpp-output") :
		    ANY_OF(suffix, ".cc", ".cpp", ".cxx", ".c++", ".C", ".ii"))
		return LANGUAGE_CXX;
	if (named ? ANY_OF(named, "assembler", "assembler-with-cpp") : ANY_OF(suffix, ".S", ".s"))
		return LANGUAGE_ASSEMBLY;
	if (named ? g_str_equal(named, "ir") : ANY_OF(suffix, ".ll", ".bc"))
		return LANGUAGE_IR;
	if (named)
		fail("the language '%s' is not c, c++, ir, assembler or assembler-with-cpp", named);
	if (!ANY_OF(suffix, ".o", ".obj", ".a"))
		fail("%s is not named like C, C++, assembly, IR or an object; -x names its language",
		     path);
	return LANGUAGE_OBJECT;
}

static void add_input(struct parser *parser, const char *path)
{
	struct input input = { .named_language = parser->language };

	if (!g_str_equal(path, "-")) {
		if (access(path, R_OK))
			fail_errno("cannot read %s", path);
		if (g_file_test(path, G_FILE_TEST_IS_DIR))
			fail("cannot read %s: %s", path, g_strerror(EISDIR));
		if (*g_path_get_basename(path) == '@')
			fail("cannot use %s: clang takes a name that begins with @ for a file of options",
			     path);
	}
	input.name = input.path = *path == '-' && path[1] ? g_strconcat("./", path, NULL) : path;
	input.language = language_of(path, parser->language);
	g_array_append_val(parser->options->inputs, input);
}

static bool parse_linker_flag(struct parser *parser, char *word)
{
	GPtrArray *flags = parser->options->linker_flags;
	char *value;

	if (g_str_has_prefix(word, "-Wl,")) {
		for (char **part = g_strsplit(word + strlen("-Wl,"), ",", -1); *part; part++)
			g_ptr_array_add(flags, *part);
	} else if (g_str_equal(word, "-Xlinker")) {
		g_ptr_array_add(flags, take_word(parser, word));
	} else if ((value = take_value(parser, word, "-L"))) {
		g_ptr_array_add(flags, g_strconcat("-L", value, NULL));
	} else if ((value = take_value(parser, word, "-l"))) {
		if (!ANY_OF(value, "c", "m", "gcc", "atomic")) /* which are always linked */
			g_ptr_array_add(flags, g_strconcat("-l", value, NULL));
	} else {
		return false;
	}
	return true;
}

static bool changes_target(const char *word)
{
	return g_regex_match_simple("^(-march=|-mabi=|-mcpu=|--?target)", word, 0, 0) &&
	       !ANY_OF(word, "-march=rv64gc", "-march=rv64imafdc", "-mabi=lp64d");
}

static unsigned int level_of(const char *suffix)
{
	if (g_ascii_isdigit(*suffix))
		return MIN(g_ascii_strtoull(suffix, NULL, 10), 3);
	return g_str_equal(suffix, "fast") ? 3 : ANY_OF(suffix, "", "g") ? 1 : 2;
}

/* Returns whether the flag is for passes/ alone. */
static bool parse_passes_flag(struct parser *parser, char *word)
{
	struct options *options = parser->options;

	if (g_str_equal(word, "-fblock-loops"))
		options->loops = PASSES_LOOPS;
	else if (g_str_equal(word, "-fno-block-loops"))
		options->loops = PASSES_NO_LOOPS;
	else if (g_str_equal(word, "-Rpass-missed=block-loops"))
		options->explain_stacks = true;
	else if (g_str_equal(word, "-mllvm"))
		g_ptr_array_add(options->llvm_flags, take_word(parser, word));
	else
		return false;
	return true;
}

static void parse_compiler_flag(struct parser *parser, char *word)
{
	struct options *options = parser->options;
	const char *lacking = g_str_has_prefix(word, "-march=") ?
				      unsupported_extensions(word + strlen("-march=")) :
				      NULL;

	if (lacking)
		fail("%s cannot be used: it needs extensions that the cores lack: %s", word,
		     lacking);
	if (changes_target(word))
		fail("%s cannot be used: cores run RV64GC with the lp64d ABI", word);
	if (g_str_has_prefix(word, "-g"))
		options->keep_debug = !g_str_equal(word, "-g0");
	if (g_str_has_prefix(word, "-O"))
		options->level = level_of(word + strlen("-O"));
	options->emits_ir |= g_str_equal(word, "-emit-llvm");
	parser->wants_dependencies |= ANY_OF(word, "-MD", "-MMD");
	options->names_dependency_target |= g_str_has_prefix(word, "-MT") ||
					    g_str_has_prefix(word, "-MQ");

	g_ptr_array_add(options->compiler_flags, word);
	if (ANY_OF(word, "-D", "-U", "-I", "-include", "-imacros", "-isystem", "-iquote",
		   "-idirafter", "-MT", "-MQ", "-MJ", "-Xclang", "-Xassembler", "-Xpreprocessor",
		   "--param"))
		g_ptr_array_add(options->compiler_flags, take_word(parser, word));
}

static void parse_flag(struct parser *parser, char *word)
{
	struct options *options = parser->options;
	char *value;

	if (ANY_OF(word, "--help", "-h")) {
		print_and_exit(usage);
	} else if (g_str_equal(word, "--version")) {
		print_and_exit("accel-cc " RVACCEL_VERSION "\n");
	} else if (g_str_equal(word, "--embed")) {
		parser->embeds = true;
	} else if (g_str_has_prefix(word, "--embed=")) {
		parser->embeds = true;
		options->embed_name = word + strlen("--embed=");
	} else if (g_str_equal(word, "-v")) {
		options->verbose = true;
	} else if (ANY_OF(word, "-c", "-S", "-E", "-M", "-MM", "-fsyntax-only")) {
		/* clang picks the earliest stop if there are several. */
		if (!options->stop_flag || g_str_equal(options->stop_flag, "-c") ||
		    !ANY_OF(word, "-c", "-S"))
			options->stop_flag = word;
		g_ptr_array_add(options->compiler_flags, word);
	} else if (g_str_has_prefix(word, "-std=")) {
		*(strstr(word, "++") ? &options->cxx_standard : &options->c_standard) = word;
	} else if ((value = take_value(parser, word, "-o"))) {
		options->output = value;
	} else if ((value = take_value(parser, word, "-x"))) {
		parser->language = g_str_equal(value, "none") ? NULL : value;
	} else if ((value = take_value(parser, word, "-MF"))) {
		parser->dependency_file = value;
	} else if (!parse_linker_flag(parser, word) && !parse_passes_flag(parser, word)) {
		parse_compiler_flag(parser, word);
	}
}

char *without_suffix(const char *path)
{
	const char *dot = strrchr(path, '.');

	return dot && !strchr(dot, '/') ? g_strndup(path, dot - path) : g_strdup(path);
}

static void choose_embed_name(struct options *options)
{
	static const char allowed[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_";
	const char *name = options->embed_name;

	if (options->stop_flag)
		fail("--embed needs a whole program, so it cannot go with %s", options->stop_flag);
	if (!name)
		name = g_strcanon(without_suffix(g_path_get_basename(options->output)), allowed,
				  '_');
	if (!*name || g_ascii_isdigit(*name) || name[strspn(name, allowed)])
		fail("'%s' is not a C identifier; give one with --embed=NAME", name);
	options->embed_name = name;
}

bool stops_at_machine_code(const struct options *options)
{
	return ANY_OF(options->stop_flag, "-c", "-S") && !options->emits_ir;
}

static void check_inputs(const struct options *options)
{
	struct stat output, status;
	bool output_exists = options->output && !stat(options->output, &output);

	if (!options->inputs->len)
		fail("no input files; see accel-cc --help");
	if (options->stop_flag && options->output && options->inputs->len > 1)
		fail("%s writes a file for each input, so -o cannot go with %u inputs",
		     options->stop_flag, options->inputs->len);

	for (guint i = 0; i < options->inputs->len; i++) {
		const struct input *input = &g_array_index(options->inputs, struct input, i);

		if (options->stop_flag &&
		    (input->language == LANGUAGE_OBJECT ||
		     (input->language == LANGUAGE_IR && !stops_at_machine_code(options))))
			fail("%s is already compiled, so it cannot go with %s", input->path,
			     options->stop_flag);
		if (output_exists && S_ISREG(output.st_mode) && !stat(input->path, &status) &&
		    status.st_dev == output.st_dev && status.st_ino == output.st_ino)
			fail("the output would overwrite the input %s", input->path);
	}
}

void parse_options(int argc, char **argv, struct options *options)
{
	struct parser parser = { .options = options, .next = argv + (argc > 0) };
	bool only_files = false;

	*options = (struct options){
		.inputs = g_array_new(false, false, sizeof(struct input)),
		.compiler_flags = g_ptr_array_new_null_terminated(1, NULL, true),
		.linker_flags = g_ptr_array_new_null_terminated(1, NULL, true),
		.llvm_flags = g_ptr_array_new_null_terminated(1, NULL, true),
		.level = 2,
		.c_standard = "-std=gnu17",
		.cxx_standard = "-std=gnu++17",
	};
	while (*parser.next) {
		char *word = *parser.next++;

		if (only_files || word[0] != '-' || !word[1])
			add_input(&parser, word);
		else if (g_str_equal(word, "--"))
			only_files = true;
		else
			parse_flag(&parser, word);
	}

	check_inputs(options);
	if (!options->stop_flag && !options->output)
		fail("no output file; name one with -o");
	if (parser.embeds)
		choose_embed_name(options);
	options->writes_dependencies = parser.wants_dependencies;
	options->names_dependency_file = parser.dependency_file;
	if (options->stop_flag && parser.dependency_file)
		g_ptr_array_add(options->compiler_flags,
				g_strconcat("-MF", parser.dependency_file, NULL));
	else if (!options->stop_flag && parser.wants_dependencies)
		options->dependency_file =
			parser.dependency_file ?:
				g_strconcat(without_suffix(options->output), ".d", NULL);
}
