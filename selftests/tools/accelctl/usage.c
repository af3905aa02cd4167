// SPDX-License-Identifier: MIT
/* accelctl's command line and its manual page, on the host. */
#include "accelctl_rig.h"

static const char *const commands[] = { "info", "backends", "doctor", "top", "dump", "inject" };

TEST(each_command_has_its_own_help)
{
	const char *overview = process_run(ARGV(ACCELCTL, "--help")).out;

	for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
		const struct result help = process_run(ARGV(ACCELCTL, commands[i], "--help", "x"));

		EXPECT_EQ(0, help.status);
		EXPECT_MATCHES(help.out, FORMAT("\\AUsage: accelctl %s\\b", commands[i]));
		EXPECT_MATCHES(overview, FORMAT("^  %s +\\w", commands[i]));
		EXPECT_STREQ("accelctl " RVACCEL_VERSION "\n",
			     process_run(ARGV(ACCELCTL, commands[i], "--version")).out);
	}
}

TEST(mistakes_are_named)
{
	const struct {
		const char *const *argv;
		const char *message;
	} cases[] = {
		{ ARGV(ACCELCTL, "frob", "--help"), "no command 'frob'" },
		{ ARGV(ACCELCTL, "info", "--xml"), "no option '--xml'; see accelctl info --help" },
		{ ARGV(ACCELCTL, "info", "0", "--json"), "was given '0'" },
		{ ARGV(ACCELCTL, "backends", "emu"), "was given 'emu'" },
		{ ARGV(ACCELCTL, "doctor", "now"), "was given 'now'" },
		{ ARGV(ACCELCTL, "doctor", "--timeout", "0"),
		  "from 0.01 to 86400 seconds, not '0'" },
		{ ARGV(ACCELCTL, "top", "--interval", "nan"), "not 'nan'" },
		{ ARGV(ACCELCTL, "top", "--interval", "1s"), "not '1s'" },
		{ ARGV(ACCELCTL, "top", "--interval="), "not ''" },
		{ ARGV(ACCELCTL, "top", "--count", "-1"), "not '-1'" },
		{ ARGV(ACCELCTL, "top", "--count"), "--count needs a value" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
		EXPECT_REJECTED(2, cases[i].message, process_run(cases[i].argv));
}

TEST(info_is_json_even_if_it_fails)
{
	const struct result result =
		process_run(ARGV("env", "ACCEL_BACKEND=frob", ACCELCTL, "info", "--json"));

	EXPECT_FAILED(1, "ACCEL_BACKEND is 'frob'", result);
	EXPECT_JSON(result.out, "it['devices'] == []");
}

TEST(the_manual_has_each_key_of_info)
{
	EXPECT_JSON(process_run(ARGV(ACCELCTL, "info", "--json")).out,
		    "all(f'``{key}``' in open(r'''" SOURCE_ROOT
		    "/Documentation/tools/accelctl.rst''').read() "
		    "for key in [*it, *it['devices'][0]])");
}

TEST(a_programs_trace_and_debugger_are_left_alone)
{
	enter_new_directory();
	write_file("trace", "kept");
	setenv("ACCEL_TRACE", "trace", 1);
	setenv("ACCEL_GDB", "/dev/null/socket", 1);
	EXPECT_EQ(0, process_run(ARGV(ACCELCTL, "info")).status);
	EXPECT_STREQ("kept", read_file("trace"));
}

TEST(top_on_emu_says_what_to_use)
{
	const struct result result = process_run(ARGV(ACCELCTL, "top"));

	EXPECT_EQ(1, result.status);
	EXPECT_STREQ("", result.out);
	EXPECT_MATCHES(result.err, "nothing to watch.*ACCEL_TRACE");
}

TEST_HARNESS_MAIN
