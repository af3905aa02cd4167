/* SPDX-License-Identifier: MIT */
/* The measurements that the chosen rows call for, each of them once. */
#ifndef PLAN_H
#define PLAN_H

#include "bench.h"

struct measurement {
	const struct probe *probe;
	unsigned int index; /* in the plan, which is the same in the guest */
	unsigned int batch; /* equal for those that rows compare, directly or not */
	const char *row_name; /* the first that uses it */
	struct trial trial;
	void *state;
	unsigned int steps;
	double figures[MAX_RUNS];
};

struct plan {
	struct measurement *measurements;
	unsigned int count;
	unsigned int needs;
};

enum action {
	ACTION_OPEN,
	ACTION_STEP,
	ACTION_CLOSE,
};

/* Points the results at figures that plan_carry_out() fills in. */
void plan_init(struct plan *plan, const struct settings *settings, struct result *results,
	       size_t count);
void plan_carry_out(struct plan *plan);
void plan_fini(struct plan *plan);

/* Acts in this process. A step returns its figure. */
double act_here(struct measurement *measurement, enum action action);
/* Calls the probe's run(), in the process where that belongs. */
double take_step(struct measurement *measurement);

/* busy.c: a process that spins on each of the host's cores. */
void busy_start(void);
void busy_stop(void);

#endif
