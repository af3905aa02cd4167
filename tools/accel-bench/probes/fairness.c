// SPDX-License-Identifier: MIT
/*
 * How the device shares its time between tenants. The device tells tenants apart by open file, so
 * each tenant is a handle in this process, which also works with the emu backend.
 */
#include <inttypes.h>
#include <string.h>

#include "../kernels/fairness.h"
#include "client.h"

#define MANY_QUEUES 32
#define TIME_SLICES_A_SECOND 1000

/* How --size scales these rows. */
#define WINDOW_MICROSECONDS_A_MIB 8000
#define LAUNCHES_A_MIB 4

ACCEL_DECLARE_PROGRAM(fairness_program);

struct tenant {
	struct accel_device *device;
	struct accel_program *program;
	struct accel_group *groups[MANY_QUEUES];
	unsigned int group_count;
};

static void tenant_open(struct tenant *tenant)
{
	*tenant = (struct tenant){ 0 };
	MUST(accel_device_open(NULL, &tenant->device));
	MUST(accel_program_load_embedded(tenant->device, &fairness_program, NULL,
					 &tenant->program));
}

static void tenant_spin(struct tenant *tenant, unsigned int groups, unsigned int cores)
{
	const struct accel_arg multiplier = ACCEL_ARG_U64(STEP_MULTIPLIER);
	struct accel_kernel *kernel;

	MUST(accel_program_find_kernel(tenant->program, "step_until_stopped", &kernel));
	while (tenant->group_count < groups) {
		struct accel_group **group = &tenant->groups[tenant->group_count++];

		MUST(accel_group_alloc(tenant->device, cores, NULL, group));
		MUST(accel_group_start(*group, kernel, &multiplier, 1, NULL));
	}
}

static uint64_t read_param(struct accel_group *group, unsigned int core, unsigned int index)
{
	uint64_t value;

	MUST(accel_core_read_param_u64(accel_group_core(group, core), index, &value));
	return value;
}

static uint64_t tenant_steps(const struct tenant *tenant)
{
	uint64_t rounds = 0;

	for (unsigned int i = 0; i < tenant->group_count; i++) {
		for (unsigned int core = 0; core < accel_group_core_count(tenant->groups[i]);
		     core++)
			rounds += read_param(tenant->groups[i], core, PARAM_ROUNDS);
	}
	return rounds * ROUND_STEPS;
}

/* The generator's state after that many steps, computed by repeated squaring. */
static uint64_t value_after(uint64_t steps)
{
	uint64_t x = 0, multiplier = STEP_MULTIPLIER, increment = 1;

	for (; steps; steps >>= 1) {
		if (steps & 1)
			x = x * multiplier + increment;
		increment *= multiplier + 1;
		multiplier *= multiplier;
	}
	return x;
}

/* Checks that every core took as many steps as it said. */
static void stop_group(struct accel_group *group)
{
	const unsigned int cores = accel_group_core_count(group);

	for (unsigned int core = 0; core < cores; core++)
		MUST(accel_core_write_param_u64(accel_group_core(group, core), PARAM_STOP, 1));
	MUST(accel_group_wait(group, ACCEL_FOREVER));
	for (unsigned int core = 0; core < cores; core++) {
		const uint64_t steps = read_param(group, core, PARAM_ROUNDS) * ROUND_STEPS;

		if (read_param(group, core, PARAM_RESULT) != value_after(steps))
			fail("core %u is wrong after %" PRIu64 " steps", core, steps);
	}
}

static void tenant_close(struct tenant *tenant)
{
	for (unsigned int i = 0; i < tenant->group_count; i++)
		stop_group(tenant->groups[i]);
	accel_device_close(tenant->device);
}

static double let_cores_run(void *unused)
{
	g_usleep(G_USEC_PER_SEC / 20);
	return 0;
}

/* Returns microseconds from the launch to the end of its wait. */
static double time_launch(struct accel_kernel *kernel, struct accel_buffer *out, uint64_t value)
{
	const struct accel_arg args[] = { ACCEL_ARG_BUFFER(out), ACCEL_ARG_U64(value) };
	double microseconds;
	uint64_t *result;

	MUST(accel_buffer_map(out, (void **)&result));
	microseconds = time_grid(kernel, accel_launch_global(ACCEL_1D(1)), args, ACCEL_COUNT(args));
	if (*result != value * value)
		fail("the square of %" PRIu64 " is not %" PRIu64, value, *result);
	return microseconds;
}

static void measure_launches(const struct settings *settings, unsigned int percentile,
			     double *rates)
{
	const size_t count = (size_t)settings->mebibytes * LAUNCHES_A_MIB;
	double *times = g_new(double, count);
	struct accel_kernel *kernel;
	struct accel_buffer *out;
	struct tenant tenant;
	uint64_t value = 1;

	tenant_open(&tenant);
	MUST(accel_program_find_kernel(tenant.program, "square", &kernel));
	MUST(accel_buffer_alloc(tenant.device, sizeof(value), ACCEL_MEM_HOST, NULL, &out));
	time_launch(kernel, out, value++);
	for (unsigned int run = 0; run < settings->runs; run++) {
		for (size_t i = 0; i < count; i++) {
			/* So that launches meet every phase of a time slice. */
			g_usleep(value * 381 % (G_USEC_PER_SEC / TIME_SLICES_A_SECOND));
			times[i] = time_launch(kernel, out, value++);
		}
		qsort(times, count, sizeof(*times), compare_doubles);
		rates[run] = G_USEC_PER_SEC / times[count * percentile / 100];
	}
	tenant_close(&tenant);
	g_free(times);
}

static void measure_launches_beside_spinner(const struct settings *settings,
					    unsigned int percentile, double *rates)
{
	struct tenant spinner;

	tenant_open(&spinner);
	tenant_spin(&spinner, 1, accel_device_core_count(spinner.device));
	warm_up(spinner.device, let_cores_run, NULL);
	measure_launches(settings, percentile, rates);
	tenant_close(&spinner);
}

/* Not a measurement: the hardware's specification fixes the length of a time slice. */
static void give_time_slices(const struct settings *settings, unsigned int parameter, double *rates)
{
	for (unsigned int run = 0; run < settings->runs; run++)
		rates[run] = TIME_SLICES_A_SECOND;
}

static void start_rivals(struct tenant *modest, struct tenant *greedy, enum rivalry rivalry)
{
	const unsigned int cores = accel_device_core_count(modest->device);
	struct accel_device_info info = { .size = sizeof(info) };

	/* A core uses one host thread at a time, so fewer cores could not take half the time. */
	MUST(accel_device_get_info(modest->device, &info));
	tenant_spin(modest, 1,
		    rivalry == RIVAL_HAS_MORE_CORES ? MIN((info.host_threads + 1) / 2, cores) :
						      cores);
	tenant_spin(greedy, rivalry == RIVAL_HAS_MORE_QUEUES ? MANY_QUEUES : 1, cores);
}

/* Both shares come from the same runs, so measure_lesser_share() saves the greater here. */
static double greater_rates[MAX_RUNS];

static void measure_lesser_share(const struct settings *settings, unsigned int rivalry,
				 double *rates)
{
	struct tenant modest, greedy;

	tenant_open(&modest);
	tenant_open(&greedy);
	start_rivals(&modest, &greedy, rivalry);
	warm_up(modest.device, let_cores_run, NULL);
	for (unsigned int run = 0; run < settings->runs; run++) {
		const int64_t start = g_get_monotonic_time();
		const uint64_t before[] = { tenant_steps(&modest), tenant_steps(&greedy) };
		uint64_t steps[2];
		double microseconds;

		g_usleep((gulong)settings->mebibytes * WINDOW_MICROSECONDS_A_MIB);
		microseconds = (double)(g_get_monotonic_time() - start);
		steps[0] = tenant_steps(&modest) - before[0];
		steps[1] = tenant_steps(&greedy) - before[1];
		/* A rate of zero would leave no ratio. */
		rates[run] = (double)MAX(MIN(steps[0], steps[1]), 1) / microseconds;
		greater_rates[run] = (double)MAX(MAX(steps[0], steps[1]), 1) / microseconds;
	}
	tenant_close(&greedy);
	tenant_close(&modest);
}

static void recall_greater_share(const struct settings *settings, unsigned int rivalry,
				 double *rates)
{
	memcpy(rates, greater_rates, settings->runs * sizeof(*rates));
}

const struct probe launches_alone = { .name = "alone", .measure = measure_launches };
const struct probe launches_beside_spinner = { .name = "beside a spinner",
					       .measure = measure_launches_beside_spinner };
const struct probe time_slices = { .name = "time slices", .measure = give_time_slices };
const struct probe lesser_share = { .name = "lesser", .measure = measure_lesser_share };
const struct probe greater_share = { .name = "greater", .measure = recall_greater_share };
