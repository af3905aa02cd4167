/* SPDX-License-Identifier: MIT */
/* The measurements that the chosen rows call for, each of them once. */
#ifndef PLAN_H
#define PLAN_H

#include "rows.h"

struct measurement {
	const struct probe *probe;
	unsigned int index; /* in the plan, which is the same in the guest */
	unsigned int batch; /* shared by measurements that rows compare, directly or not */
	const char *row_name; /* of the first row that uses the measurement */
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

/* Points the results at figures that plan_run() fills in. */
void plan_init(struct plan *plan, const struct settings *settings, struct result *results,
	       size_t count);
void plan_run(struct plan *plan);
void plan_fini(struct plan *plan);

/* For ACTION_STEP, returns the run's figure. */
double act_in_process(struct measurement *measurement, enum action action);
/* Calls the probe's run(), in the guest if that is the probe's place. */
double take_step(struct measurement *measurement);

/* host_load.c: a spinning process on each of the host's cores. */
void host_load_start(void);
void host_load_stop(void);

#endif
