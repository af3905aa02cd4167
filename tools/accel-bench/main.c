// SPDX-License-Identifier: MIT
/*
 * Measures the device beside its baselines. For the drm backend it runs itself under accel-vm, with
 * the same arguments and --guest, and that copy prints the rates of the probes that belong there.
 */
#include <getopt.h>
#include <stdio.h>
#include <string.h>

#include "bench.h"

#define EXIT_USAGE 2
#define DEFAULT_MEBIBYTES 64
#define DEFAULT_RUNS 7
#define GUEST_SECONDS "3600"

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
	       "              the length of a fair- row's run is in proportion\n"
	       "  --runs N    timed runs after the warm-up, up to %d (default: %d)\n"
	       "  --json      print JSON, with every run's rate\n"
	       "  --help      print this text\n"
	       "  --version   print the version\n"
	       "\n"
	       "Spread is the runs' range over their median. A missed goal is no failure.\n"
	       "ROW picks the rows whose names begin with it (default: all):\n\n",
	       MAX_MEBIBYTES, DEFAULT_MEBIBYTES, MAX_RUNS, DEFAULT_RUNS);
	for (size_t i = 0; i < row_count; i++)
		printf("  %s\n", rows[i].name);
}

static int finish_output(void)
{
	if (fflush(stdout))
		err(EXIT_FAILURE, "cannot write the output");
	return EXIT_SUCCESS;
}

static unsigned int parse_count(const char *option, const char *text, unsigned int limit)
{
	guint64 value;

	if (!g_ascii_string_to_unsigned(text, 10, 1, limit, &value, NULL))
		errx(EXIT_USAGE, "%s takes a number from 1 to %u, not '%s'", option, limit, text);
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
			exit(finish_output());
		case 'v':
			printf("accel-bench %s\n", accel_version());
			exit(finish_output());
		default:
			errx(EXIT_USAGE, "see accel-bench --help");
		}
	}
	options.prefixes = argv + optind;
	return options;
}

/* Gives each chosen row a result, in the table's order, and returns how many there are. */
static size_t choose_rows(char **prefixes, struct result *results)
{
	bool *chosen = g_new0(bool, row_count);
	size_t count = 0;

	for (char **prefix = prefixes; *prefix; prefix++) {
		bool found = false;

		for (size_t i = 0; i < row_count; i++) {
			if (g_str_has_prefix(rows[i].name, *prefix))
				chosen[i] = found = true;
		}
		if (!found)
			errx(EXIT_USAGE, "no row begins with '%s'; see accel-bench --help",
			     *prefix);
	}
	for (size_t i = 0; i < row_count; i++) {
		if (chosen[i] || !*prefixes)
			results[count++].row = &rows[i];
	}
	g_free(chosen);
	return count;
}

static const char *choose_backend(void)
{
	const char *name = getenv("ACCEL_BACKEND");

	if (!accel_backend_check("drm"))
		errx(EXIT_FAILURE,
		     "this is a guest, but the baselines are the host's: run it there");
	if (!name || !*name)
		return "drm";
	MUST(accel_backend_get_active(&name));
	return name;
}

/* Returns what the guest printed. */
static char *run_guest(char **args)
{
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
	char *self = realpath("/proc/self/exe", NULL);
	g_auto(GStrv) command = NULL;
	GError *error = NULL;
	char *output;
	int status;

	if (!self)
		err(EXIT_FAILURE, "cannot find this program's own path");
	g_strv_builder_add_many(builder, "accel-vm", "--timeout", GUEST_SECONDS, "--", self,
				"--guest", NULL);
	g_strv_builder_addv(builder, (const char **)args);
	command = g_strv_builder_end(builder);
	if (!g_spawn_sync(NULL, command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &output, NULL,
			  &status, &error) ||
	    !g_spawn_check_wait_status(status, &error))
		errx(EXIT_FAILURE, "cannot measure in a guest: %s", error->message);
	free(self);
	return output;
}

static void measure_for_host(const struct settings *settings, const struct row *row,
			     const struct probe *probe)
{
	double rates[MAX_RUNS];

	if (probe->on_host)
		return;
	probe->measure(settings, row->parameter, rates);
	for (unsigned int run = 0; run < settings->runs; run++)
		printf("%a\n", rates[run]);
}

/* Measures here, or takes the next rates from the guest's output if there is one. */
static void collect(const struct settings *settings, const struct row *row,
		    const struct probe *probe, char **guest_output, double *rates)
{
	if (probe->on_host || !*guest_output) {
		probe->measure(settings, row->parameter, rates);
		return;
	}
	for (unsigned int run = 0; run < settings->runs; run++) {
		const char *text = *guest_output;

		rates[run] = strtod(text, guest_output);
		if (*guest_output == text)
			errx(EXIT_FAILURE, "the guest gave '%s' as a rate of %s", text, row->name);
	}
}

int main(int argc, char **argv)
{
	const struct options options = parse_options(argc, argv);
	const struct settings *settings = &options.settings;
	struct result *results = g_new0(struct result, row_count);
	const size_t count = choose_rows(options.prefixes, results);
	char *guest_output = NULL;
	const char *backend;
	char *unread;

	if (options.is_guest) {
		for (size_t i = 0; i < count; i++) {
			measure_for_host(settings, results[i].row, results[i].row->subject);
			measure_for_host(settings, results[i].row, results[i].row->baseline);
		}
		g_free(results);
		return finish_output();
	}

	backend = choose_backend();
	if (!strcmp(backend, "drm"))
		guest_output = run_guest(argv + 1);
	unread = guest_output;
	for (size_t i = 0; i < count; i++) {
		const struct row *row = results[i].row;

		collect(settings, row, row->subject, &unread, results[i].subject);
		collect(settings, row, row->baseline, &unread, results[i].baseline);
	}
	(options.json ? print_json : print_table)(settings, backend, results, count);
	g_free(guest_output);
	g_free(results);
	return finish_output();
}
