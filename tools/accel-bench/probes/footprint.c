// SPDX-License-Identifier: MIT
/* The host CPU time and memory that an idle device uses, as the host's /proc shows them. */
#include <stdio.h>
#include <unistd.h>

#include "../guest.h"
#include "client.h"
#include "common/sysinfo.h"

#define DEVICE_THREAD_PREFIX "rvaccel-"
#define IDLE_MICROSECONDS 500000
#define FREE_WAIT_SECONDS 60
/* The buffer is this many times --size, so that other changes in the process count for little. */
#define BUFFER_FACTOR 4

/* Idle use is measured after a launch, with the handle still open. */
static double launch_once(void *state)
{
	struct buffer_rig *rig = state;

	if (!rig->buffer)
		rig->buffer = client_alloc(&rig->client, sizeof(rig->count), ACCEL_MEM_HOST);
	client_store(&rig->client, rig->buffer, ++rig->count);
	return 0;
}

static double device_thread_microseconds(void)
{
	g_autofree char *threads = g_strdup_printf("/proc/%d/task", device_process());
	g_autoptr(GDir) directory = g_dir_open(threads, 0, NULL);
	double nanoseconds = 0;
	const char *thread;

	while (directory && (thread = g_dir_read_name(directory))) {
		g_autofree char *name = read_attribute("%s/%s/comm", threads, thread);
		g_autofree char *times = read_attribute("%s/%s/schedstat", threads, thread);

		if (name && times && g_str_has_prefix(name, DEVICE_THREAD_PREFIX))
			nanoseconds += strtod(times, NULL);
	}
	if (!nanoseconds)
		fail("%s shows no time for the device's threads", threads);
	return nanoseconds / 1000;
}

static double process_microseconds(void)
{
	struct timespec time;
	clockid_t clock;

	if (clock_getcpuclockid(device_process(), &clock) || clock_gettime(clock, &time))
		fail("cannot read the CPU time of process %d", device_process());
	return (double)time.tv_sec * G_USEC_PER_SEC + (double)time.tv_nsec / 1000;
}

static double idle_percent(struct measurement *measurement, double (*used_microseconds)(void))
{
	const size_t window = scaled(&measurement->trial.settings, IDLE_MICROSECONDS);
	double before;
	int64_t start;

	take_step(measurement);
	/* Workers may poll briefly before they sleep. */
	g_usleep(window / 10);
	start = g_get_monotonic_time();
	before = used_microseconds();
	g_usleep(window);
	return 100 * MAX(used_microseconds() - before, 0) / microseconds_since(start);
}

static double observe_device_threads(struct measurement *measurement)
{
	return idle_percent(measurement, device_thread_microseconds);
}

static double observe_process(struct measurement *measurement)
{
	return idle_percent(measurement, process_microseconds);
}

static double whole_core_percent(void *unused)
{
	return 100;
}

static double buffer_mebibytes(void *state)
{
	const struct trial *trial = state;

	return trial->settings.mebibytes * BUFFER_FACTOR;
}

static uint64_t free_memory(const struct buffer_rig *rig)
{
	uint64_t bytes;

	MUST(accel_device_get_free_memory(rig->client.device, &bytes));
	return bytes;
}

static void touch_buffer(const struct buffer_rig *rig)
{
	uint8_t last;

	client_fill(&rig->client, rig->buffer, UINT8_MAX);
	MUST(accel_buffer_read(rig->buffer, accel_buffer_size(rig->buffer) - 1, &last, 1));
	if (last != UINT8_MAX)
		fail("a fill gave a wrong result, %u", last);
}

/* The driver takes the memory back in the background. */
static void free_buffer(const struct buffer_rig *rig)
{
	const int64_t deadline = g_get_monotonic_time() + FREE_WAIT_SECONDS * G_USEC_PER_SEC;
	const uint64_t wanted = free_memory(rig) + accel_buffer_size(rig->buffer);

	accel_buffer_free(rig->buffer);
	while (free_memory(rig) < wanted) {
		if (g_get_monotonic_time() > deadline)
			fail("a freed buffer's memory is not free after %d seconds",
			     FREE_WAIT_SECONDS);
		g_usleep(G_USEC_PER_SEC / 100);
	}
}

enum stage {
	ALLOCATE,
	TOUCH,
	FREE,
	STAGES
};

static double advance_buffer(void *state)
{
	struct buffer_rig *rig = state;
	const size_t size = (size_t)buffer_mebibytes((void *)rig->trial) * MIB;

	switch (rig->count++ % STAGES) {
	case ALLOCATE:
		rig->buffer = client_alloc(&rig->client, size, ACCEL_MEM_DEVICE);
		break;
	case TOUCH:
		touch_buffer(rig);
		break;
	case FREE:
		free_buffer(rig);
		break;
	}
	return 0;
}

static double resident_mebibytes(void)
{
	g_autofree char *text = read_attribute("/proc/%d/statm", device_process());
	unsigned long pages;

	if (!text || sscanf(text, "%*u %lu", &pages) != 1)
		fail("cannot read /proc/%d/statm", device_process());
	return (double)pages * getpagesize() / MIB;
}

/* Takes a buffer through its life, and returns how much the process grew at one stage. */
static double growth_at(struct measurement *measurement, enum stage wanted)
{
	double growth = 0;

	for (enum stage stage = ALLOCATE; stage < STAGES; stage++) {
		const double before = resident_mebibytes();

		take_step(measurement);
		if (stage == wanted)
			growth = resident_mebibytes() - before;
	}
	return growth;
}

static double observe_untouched(struct measurement *measurement)
{
	const double growth = growth_at(measurement, ALLOCATE);

	return MAX(growth, 0);
}

static double observe_freed(struct measurement *measurement)
{
	const double kept = buffer_mebibytes(&measurement->trial) + growth_at(measurement, FREE);

	return MAX(kept, 0);
}

#define IDLES ON_CLIENT(buffer_rig_open, launch_once)
#define ALLOCATES ON_CLIENT(buffer_rig_open, advance_buffer)

const struct probe idle_device = { .name = "device threads",
				   IDLES,
				   .observe = observe_device_threads };
const struct probe idle_qemu = { .name = "all of QEMU",
				 .place = IN_GUEST,
				 IDLES,
				 .observe = observe_process };
const struct probe whole_core = { .name = "a core", .place = ON_HOST, .run = whole_core_percent };
const struct probe untouched_memory = { .name = "untouched",
					ALLOCATES,
					.observe = observe_untouched };
const struct probe freed_memory = { .name = "freed", ALLOCATES, .observe = observe_freed };
const struct probe allocated_memory = { .name = "allocated",
					.place = ON_HOST,
					.run = buffer_mebibytes };
