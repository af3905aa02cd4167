// SPDX-License-Identifier: MIT
/* Compared measurements alternate run by run, so that noise on the host affects them equally. */
#include <stdio.h>
#include <unistd.h>

#include "guest.h"
#include "plan.h"

static struct measurement *find_or_add(struct plan *plan, const struct settings *settings,
				       const struct row *row, const struct side *side)
{
	struct measurement *measurement = plan->measurements;

	for (; measurement < plan->measurements + plan->count; measurement++) {
		if (measurement->probe == side->probe &&
		    measurement->trial.parameter == side->parameter)
			return measurement;
	}
	*measurement = (struct measurement){
		.probe = side->probe,
		.index = plan->count,
		.batch = plan->count,
		.row_name = row->name,
		.trial = { .settings = *settings, .parameter = side->parameter },
	};
	plan->count++;
	plan->needs |= side->probe->needs;
	return measurement;
}

static void merge_batches(struct plan *plan, unsigned int first, unsigned int second)
{
	for (unsigned int i = 0; i < plan->count; i++) {
		if (plan->measurements[i].batch == MAX(first, second))
			plan->measurements[i].batch = MIN(first, second);
	}
}

void plan_init(struct plan *plan, const struct settings *settings, struct result *results,
	       size_t count)
{
	*plan = (struct plan){ .measurements = g_new(struct measurement, 2 * count) };
	for (size_t i = 0; i < count; i++) {
		const struct row *row = results[i].row;
		struct measurement *subject = find_or_add(plan, settings, row, &row->subject);
		struct measurement *baseline = find_or_add(plan, settings, row, &row->baseline);

		merge_batches(plan, subject->batch, baseline->batch);
		results[i].subject = subject->figures;
		results[i].baseline = baseline->figures;
	}
}

void plan_fini(struct plan *plan)
{
	g_free(plan->measurements);
}

double act_in_process(struct measurement *measurement, enum action action)
{
	const struct probe *probe = measurement->probe;
	struct trial *trial = &measurement->trial;

	switch (action) {
	case ACTION_OPEN:
		if (probe->measure)
			probe->measure(&trial->settings, trial->parameter, measurement->figures);
		measurement->state = probe->open ? probe->open(trial) : trial;
		break;
	case ACTION_STEP:
		return probe->measure ? measurement->figures[measurement->steps++] :
					probe->run(measurement->state);
	case ACTION_CLOSE:
		if (probe->close)
			probe->close(measurement->state);
		break;
	}
	return 0;
}

static double act(struct measurement *measurement, enum action action)
{
	if (measurement->probe->place != ON_HOST && guest_is_running())
		return guest_act(measurement, action);
	return act_in_process(measurement, action);
}

double take_step(struct measurement *measurement)
{
	return act(measurement, ACTION_STEP);
}

static void show_progress(const struct plan *plan, const struct measurement *measurement)
{
	if (isatty(STDERR_FILENO))
		fprintf(stderr, "\r\033[K[%u/%u] %s: %s", measurement->index + 1, plan->count,
			measurement->row_name, measurement->probe->name);
}

static void measure_batch(const struct plan *plan, struct measurement **members, size_t count)
{
	const unsigned int runs = members[0]->trial.settings.runs;
	const bool busy = members[0]->probe->needs & NEEDS_BUSY_HOST;

	for (size_t i = 0; i < count; i++) {
		show_progress(plan, members[i]);
		if (members[i]->probe->expect)
			members[i]->probe->expect(&members[i]->trial);
		act(members[i], ACTION_OPEN);
	}
	if (busy)
		host_load_start();
	for (unsigned int run = 0; run < runs; run++) {
		for (size_t i = 0; i < count; i++)
			members[i]->figures[run] =
				(members[i]->probe->observe ?: take_step)(members[i]);
	}
	if (busy)
		host_load_stop();
	for (size_t i = 0; i < count; i++)
		act(members[i], ACTION_CLOSE);
}

void plan_run(struct plan *plan)
{
	struct measurement **members = g_new(struct measurement *, plan->count);

	for (unsigned int batch = 0; batch < plan->count; batch++) {
		size_t count = 0;

		for (unsigned int i = 0; i < plan->count; i++) {
			if (plan->measurements[i].batch == batch)
				members[count++] = &plan->measurements[i];
		}
		if (count)
			measure_batch(plan, members, count);
	}
	g_free((void *)members);
	if (isatty(STDERR_FILENO))
		fputs("\r\033[K", stderr);
}
