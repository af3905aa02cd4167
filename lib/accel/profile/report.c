// SPDX-License-Identifier: MIT
/* A profile's report, for people. */
#include <inttypes.h>
#include <sys/param.h>

#include "base/deadline.h"
#include "profile/recording.h"

#define MAX_FUNCTIONS 12
#define LABEL "  %-26s"
#define COUNT " %14" PRIu64

static double milliseconds(uint64_t ns)
{
	return (double)ns / NS_PER_MS;
}

static double percent(uint64_t part, uint64_t whole)
{
	return whole ? 100.0 * (double)part / (double)whole : 0;
}

/* A name cannot break a line, or command a terminal. */
static void print_name(const char *name, FILE *file)
{
	for (const unsigned char *byte = (const unsigned char *)name; *byte; byte++) {
		if (*byte < ' ' || *byte == '\177')
			fprintf(file, "\\x%02x", *byte);
		else
			fputc(*byte, file);
	}
}

static void print_heading(const struct recording *recording,
			  const struct accel_profile_figures *total, FILE *file)
{
	const bool failed = !point_has_succeeded(recording->end);

	fputs("Kernel ", file);
	print_name(recording->kernel_name, file);
	fprintf(file, "%s: %.3f ms on %u core%s, %s\n", failed ? " FAILED" : "",
		milliseconds(total->elapsed_ns), total->cores, total->cores == 1 ? "" : "s",
		total->flags & ACCEL_PROFILE_COUNT ? "slowed down for exact counts" :
						     "at full speed");
	if (total->flags & ACCEL_PROFILE_COUNT)
		fprintf(file, LABEL COUNT "\n", "Instructions retired", total->instructions);
}

static void print_times(const struct accel_profile_figures *total, FILE *file)
{
	const struct {
		const char *label;
		uint64_t ns;
	} times[] = {
		{ "Running", total->run_ns },
		{ "  interpreted (estimate)", total->interpreted_ns },
		{ "  block barriers (sampled)", total->block_barrier_ns },
		{ "  waiting for DMA", total->dma_wait_ns },
		{ "At the group's barrier", total->group_barrier_ns },
		{ "Waiting for the host", total->host_wait_ns },
		{ "Waiting for a turn", total->turn_wait_ns },
		{ "Translation, beside them", total->translation_ns },
	};

	fprintf(file, "\n" LABEL " %14s\n", "Time of all cores", "ms");
	for (size_t i = 0; i < ACCEL_COUNT(times); i++)
		fprintf(file, LABEL " %14.3f\n", times[i].label, milliseconds(times[i].ns));
}

static void print_traffic(const struct accel_profile_figures *total, FILE *file)
{
	const bool counted = total->flags & ACCEL_PROFILE_COUNT;
	bool has_heading = false;

	for (int kind = 0; kind < RVACCEL_MEMORY_KINDS; kind++) {
		const struct accel_traffic *bytes = traffic_of(total, kind);

		if (!bytes->loaded && !bytes->stored && !bytes->dma_read && !bytes->dma_written)
			continue;
		if (!has_heading)
			fprintf(file, "\n  %-11s %14s %14s %14s %14s\n", "Bytes", "loaded",
				"stored", "read by DMA", "written by DMA");
		has_heading = true;
		fprintf(file, "  %-11s", traffic_kinds[kind].name);
		if (counted)
			fprintf(file, COUNT COUNT, bytes->loaded, bytes->stored);
		else
			fprintf(file, " %14s %14s", "not counted", "not counted");
		fprintf(file, COUNT COUNT "\n", bytes->dma_read, bytes->dma_written);
	}
}

static void print_functions(const struct recording *recording, FILE *file)
{
	const bool counted = recording->flags & ACCEL_PROFILE_COUNT;
	uint64_t sampled = 0;

	if (!recording->ranked_count)
		return;
	for (size_t i = 0; i < recording->ranked_count; i++)
		sampled += recording->ranked[i].ns;
	fprintf(file, "\n  %11s %6s%s  Function\n", "Sampled ms", "%",
		counted ? "   Instructions" : "");
	for (size_t i = 0; i < MIN(recording->ranked_count, MAX_FUNCTIONS); i++) {
		const struct accel_profile_function *function = &recording->ranked[i];

		fprintf(file, "  %11.3f %6.1f", milliseconds(function->ns),
			percent(function->ns, sampled));
		if (counted)
			fprintf(file, COUNT, function->instructions);
		fputs("  ", file);
		print_name(function->name, file);
		fputs(function->flags & ACCEL_FUNCTION_BARRIER ? " (barrier)\n" : "\n", file);
	}
	if (recording->ranked_count > MAX_FUNCTIONS)
		fprintf(file, "  and %zu more\n", recording->ranked_count - MAX_FUNCTIONS);
}

/* Shows whether the work was shared out evenly. */
static void print_balance(const struct recording *recording, FILE *file)
{
	uint64_t least = UINT64_MAX, most = 0;

	if (recording->cores == 1)
		return;
	for (unsigned int core = 0; core < recording->cores; core++) {
		const uint64_t ns = recording_core(recording, core).run_ns;

		least = MIN(least, ns);
		most = MAX(most, ns);
	}
	fprintf(file, "  Each core ran for %.3f to %.3f ms.\n", milliseconds(least),
		milliseconds(most));
}

int recording_print(struct recording *recording, FILE *file)
{
	const struct accel_profile_figures total = recording_total(recording);
	int ret = 0;

	flockfile(file);
	errno = 0;
	print_heading(recording, &total, file);
	print_times(&total, file);
	print_balance(recording, file);
	print_traffic(&total, file);
	print_functions(recording, file);
	if (fflush(file) || ferror(file)) {
		ret = errno ? -errno : -EIO;
		error_set_cause(ret, "cannot write the profile's report");
	}
	funlockfile(file);
	return ret;
}
