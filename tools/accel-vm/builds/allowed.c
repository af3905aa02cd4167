// SPDX-License-Identifier: MIT
/* The options and variables that a guest may give the host's accel-cc. None of them loads code. */
#include "builds.h"

/* libaccel's mode, the source's name and its language come before the options. */
#define LIBACCEL_ARGUMENTS 3

/* Options with a value, which is the rest of the word or else the next word. */
static const char valued_option[] =
	"^-(?:[DUILlox]|M[FTQ]|include|imacros|isystem|iquote|idirafter)(.*)$";

/*
 * Any -f or -m option whose value is a plain word, unless it names a plugin or passes options on.
 * A few take the next word, which is safe because that word is checked too.
 */
static const char plain_option[] =
	"^-(?:[cSEMPCHvw]|M[MDPG]|MMD|d[DM]|ansi|pedantic(-errors)?|pipe|undef|nostdinc(\\+\\+)?|"
	"emit-llvm|-embed(=\\w+)?|std=[\\w+:]+|[Og][\\w-]*|W[\\w+#=-]*|R[\\w.*|=-]+|"
	"f(file|debug|macro)-prefix-map=.*|"
	"(?!.*plugin|mllvm|mmlir)[fm][\\w+-]+(=[\\w.][\\w.,+=-]*)?)$";

/* What accel-cc and clang read for a good reason. All other variables are dropped. */
static const char passed_variable[] =
	"^(HOME|PWD|TMPDIR|TZ|TERM|COLUMNS|NO_COLOR|SOURCE_DATE_EPOCH|ACCEL_CACHE_DIR|"
	"ACCEL_KERNEL_CACHE_MIB|CPATH|C_INCLUDE_PATH|CPLUS_INCLUDE_PATH)=";
/* What would make a build in the guest differ from one without it. */
static const char refused_variable[] =
	"^((CCC|CC_PRINT|CC_LOG|CLANG_(NO|MODULE|TOOLCHAIN|CRASH)|FORCE_CLANG|LLD|RC_DEBUG)_\\w+|"
	"LD_PRELOAD|LD_AUDIT|COMPILER_PATH|AS_SECURE_LOG_FILE)=.";

static GRegex *compile(const char *pattern)
{
	return g_regex_new(pattern, G_REGEX_RAW | G_REGEX_DOTALL | G_REGEX_DOLLAR_ENDONLY, 0, NULL);
}

/* clang reads options from @FILE. It passes values, and files' base names, on as words. */
static bool may_be_response_file(const char *value)
{
	const char *slash = strrchr(value, '/');

	return *value == '@' || (slash && slash[1] == '@');
}

bool is_libaccel_command(char *const *arguments)
{
	return g_strv_length((char **)arguments) > LIBACCEL_ARGUMENTS &&
	       (g_str_equal(arguments[1], RVACCEL_BUILD_CACHED) ||
		g_str_equal(arguments[1], RVACCEL_BUILD_AFRESH));
}

static bool is_allowed_value(const char *value)
{
	/* With a hyphen, it may be the rest of another option's name, as in -include-pch. */
	return value && *value && (*value != '-' || !value[1]) && !may_be_response_file(value);
}

int check_arguments(char *const *arguments)
{
	GRegex *plain = compile(plain_option), *valued = compile(valued_option);
	char *const *word = arguments + 1;

	if (is_libaccel_command(arguments))
		word += LIBACCEL_ARGUMENTS;
	for (; *word; word++) {
		g_autoptr(GMatchInfo) match = NULL;
		const char *option = *word;
		bool allowed;
		int start;

		if (*option != '-' || !option[1])
			allowed = is_allowed_value(option);
		else if (g_regex_match(valued, option, 0, &match) &&
			 g_match_info_fetch_pos(match, 1, &start, NULL))
			allowed = is_allowed_value(option[start] ? option + start : *++word);
		else
			allowed = g_regex_match(plain, option, 0, NULL);
		if (!allowed)
			return decline("the host does not take the argument %s", *word ?: option);
	}
	return 0;
}

int filter_environment(char **environment)
{
	GRegex *passed = compile(passed_variable), *refused = compile(refused_variable);
	char **kept = environment;

	for (char **variable = environment; *variable; variable++) {
		const bool is_passed = g_regex_match(passed, *variable, 0, NULL);

		/* A directory in a search path becomes a word of clang's, too. */
		if (is_passed ? strstr(*variable, "=@") || strstr(*variable, ":@") :
				g_regex_match(refused, *variable, 0, NULL))
			return decline("the host does not take the variable %s", *variable);
		if (is_passed)
			*kept++ = *variable;
	}
	*kept = NULL;
	return 0;
}
