// SPDX-License-Identifier: MIT
/*
 * Measures the device beside its baselines. For the drm backend it runs itself under accel-vm, with
 * the same arguments and --guest, and that copy runs the probes that belong there.
 */
#include <getopt.h>
#include <stdio.h>
#include <string.h>

#include "common/sysinfo.h"
#include "guest.h"
#include "peer.h"
#include "plan.h"

#define DEFAULT_RUNS 7

struct options {
	struct settings settings;
	bool json, is_guest;
	char **prefixes;
};

static void print_usage(void)
{
	printf("Usage: accel-bench [OPTION...] [ROW...]\n"
	       "Measure the device beside its baselines, and check every result. Run it on the host:\n"
	       "it starts a guest with accel-vm or, if ACCEL_BACKEND is emu, stays in this process.\n"
	       "\n"
	       "  --size MIB  mebibytes that a run moves, up to %d (default: %d);\n"
	       "              the work of the other rows is in proportion\n"
	       "  --runs N    timed runs after the warm-up, up to %d (default: %d)\n"
	       "  --json      print JSON, with every run's figure\n"
	       "  --help      print this text\n"
	       "  --version   print the version\n"
	       "\n"
	       "Spread is the runs' range over their median. A missed goal is no failure.\n"
	       "ROW picks the rows whose names begin with it, where * stands for any text\n"
	       "(default: all that the backend has):\n\n",
	       MAX_MEBIBYTES, DEFAULT_MEBIBYTES, MAX_RUNS, DEFAULT_RUNS);
	for (size_t i = 0; i < row_count; i++)
		printf("  %s\n", rows[i].name);
}

static unsigned int parse_count(const char *option, const char *text, unsigned int limit)
{
	guint64 value;

	if (!g_ascii_string_to_unsigned(text, 10, 1, limit, &value, NULL))
		fail_usage("%s takes a number from 1 to %u, not '%s'", option, limit, text);
	return (unsigned int)value;
}

static struct options parse_options(int argc, char **argv)
{
	static const struct option known[] = {
		{ "size", required_argument, NULL, 's' },
		{ "runs", required_argument, NULL, 'r' },
		{ "json", no_argument, NULL, 'j' },
		{ "guest", no_argument, NULL, 'g' },
		{ "help", no_argument, NULL, 'h' },
		{ "version", no_argument, NULL, 'v' },
		{},
	};
	struct options options = { .settings = { DEFAULT_MEBIBYTES, DEFAULT_RUNS } };
	int option;

	while ((option = getopt_long(argc, argv, "", known, NULL)) != -1) {
		switch (option) {
		case 's':
			options.settings.mebibytes = parse_count("--size", optarg, MAX_MEBIBYTES);
			break;
		case 'r':
			options.settings.runs = parse_count("--runs", optarg, MAX_RUNS);
			break;
		case 'j':
			options.json = true;
			break;
		case 'g':
			options.is_guest = true;
			break;
		case 'h':
			print_usage();
			flush_output();
			exit(EXIT_SUCCESS);
		case 'v':
			printf("accel-bench %s\n", accel_version());
			flush_output();
			exit(EXIT_SUCCESS);
		default:
			fail_usage("see accel-bench --help");
		}
	}
	options.prefixes = argv + optind;
	return options;
}

static bool needs_guest(const struct row *row)
{
	return row->subject.probe->place == IN_GUEST || row->baseline.probe->place == IN_GUEST;
}

static void check_prefix(const char *prefix, bool has_guest)
{
	const struct row *refused = NULL;

	for (size_t i = 0; i < row_count; i++) {
		if (!row_has_prefix(&rows[i], prefix))
			continue;
		if (has_guest || !needs_guest(&rows[i]))
			return;
		refused = refused ?: &rows[i];
	}
	if (refused)
		fail_usage("%s needs a guest, but ACCEL_BACKEND is emu", refused->name);
	fail_usage("no row begins with '%s'; see accel-bench --help", prefix);
}

/* Gives each chosen row a result, in the table's order, and returns how many there are. */
static size_t choose_rows(char **prefixes, bool has_guest, struct result *results)
{
	size_t count = 0;

	for (char **prefix = prefixes; *prefix; prefix++)
		check_prefix(*prefix, has_guest);
	for (size_t i = 0; i < row_count; i++) {
		bool chosen = !*prefixes;

		for (char **prefix = prefixes; *prefix; prefix++)
			chosen |= row_has_prefix(&rows[i], *prefix);
		if (chosen && (has_guest || !needs_guest(&rows[i])))
			results[count++].row = &rows[i];
	}
	return count;
}

static const char *choose_backend(void)
{
	const char *name = get_variable("ACCEL_BACKEND");

	if (!accel_backend_check("drm"))
		fail("this is a guest, but the baselines are the host's: run it there");
	if (!name)
		return "drm";
	MUST(accel_backend_get_active(&name));
	return name;
}

int main(int argc, char **argv)
{
	const struct options options = parse_options(argc, argv);
	const char *backend = options.is_guest ? "drm" : choose_backend();
	const bool has_guest = !strcmp(backend, "drm");
	g_autofree struct result *results = g_new0(struct result, row_count);
	const size_t count = choose_rows(options.prefixes, has_guest, results);
	struct plan plan;

	plan_init(&plan, &options.settings, results, count);
	if (options.is_guest) {
		guest_serve(&plan);
	} else {
		peers_check(plan.needs);
		if (has_guest)
			guest_start(plan.needs, argv + 1);
		else
			add_emulated_devices(plan.needs);
		plan_run(&plan);
		guest_stop();
		(options.json ? print_json : print_table)(&options.settings, backend, results,
							  count);
	}
	plan_fini(&plan);
	flush_output();
	return EXIT_SUCCESS;
}
