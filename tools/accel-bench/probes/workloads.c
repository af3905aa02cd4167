// SPDX-License-Identifier: MIT
/* The C workloads, wherever they run. The host's own build gives the checksums to expect. */
#include <math.h>
#include <rvaccel_program.h>
#include <string.h>
#include <zlib.h>

#include "../peer.h"
#include "client.h"
#include "common/sysinfo.h"

/* A first run lasts about a second: the usual rounds of this many workloads. */
#define FIRST_RUN_WORKLOADS 16

ACCEL_DECLARE_PROGRAM(suite_program);

#define DESCRIBE(name, rounds, tolerance) { #name, rounds, tolerance },
static const struct {
	const char *name;
	size_t rounds;
	double tolerance;
} workloads[] = { WORKLOADS(DESCRIBE) };

struct rig {
	const struct trial *trial;
	struct suite_job job;
	union {
		void *native_memory;
		struct peer qemu;
		struct {
			struct accel_device *device;
			struct accel_group *group;
			struct accel_buffer *memory;
			struct accel_kernel *kernel;
		};
	};
};

static struct suite_job make_job(const struct trial *trial, size_t factor)
{
	struct suite_job job = { 0 };

	for (unsigned int i = 0; i < WORKLOAD_COUNT; i++) {
		if (trial->parameter & 1U << i)
			job.rounds[i] = scaled(&trial->settings, workloads[i].rounds * factor);
	}
	return job;
}

static size_t first_run_factor(const struct trial *trial)
{
	return MAX(FIRST_RUN_WORKLOADS / __builtin_popcount(trial->parameter), 1);
}

static void expect_scaled(struct trial *trial, size_t factor)
{
	const struct suite_job job = make_job(trial, factor);
	g_autofree void *memory = g_malloc(WORKLOAD_MEMORY);

	suite_run(&job, memory, trial->expected);
}

static void expect(struct trial *trial)
{
	expect_scaled(trial, 1);
}

static void expect_first_run(struct trial *trial)
{
	expect_scaled(trial, first_run_factor(trial));
}

static struct rig *new_rig(const struct trial *trial, size_t factor)
{
	struct rig *rig = g_new0(struct rig, 1);

	rig->trial = trial;
	rig->job = make_job(trial, factor);
	return rig;
}

static void check(const struct rig *rig, const double *checksums, const char *where)
{
	for (unsigned int i = 0; i < WORKLOAD_COUNT; i++) {
		const double expected = rig->trial->expected[i];

		if (!(fabs(checksums[i] - expected) <= workloads[i].tolerance * fabs(expected)))
			fail("%s gave a wrong result on %s: %.17g, not %.17g", workloads[i].name,
			     where, checksums[i], expected);
	}
}

static double run_native(void *state)
{
	const struct rig *rig = state;
	double checksums[WORKLOAD_COUNT] = { 0 }, microseconds;
	const int64_t start = g_get_monotonic_time();

	suite_run(&rig->job, rig->native_memory, checksums);
	microseconds = microseconds_since(start);
	check(rig, checksums, "the host");
	return G_USEC_PER_SEC / microseconds;
}

static void *open_native(const struct trial *trial)
{
	struct rig *rig = new_rig(trial, 1);

	rig->native_memory = g_malloc(WORKLOAD_MEMORY);
	run_native(rig);
	return rig;
}

static void close_native(void *state)
{
	struct rig *rig = state;

	g_free(rig->native_memory);
	g_free(rig);
}

static double run_on_qemu(void *state)
{
	struct rig *rig = state;
	double checksums[WORKLOAD_COUNT], microseconds;
	const int64_t start = g_get_monotonic_time();

	peer_ask(&rig->qemu, &rig->job, sizeof(rig->job), checksums, sizeof(checksums));
	microseconds = microseconds_since(start);
	check(rig, checksums, QEMU_USER);
	return G_USEC_PER_SEC / microseconds;
}

static void *open_qemu(const struct trial *trial)
{
	g_autofree char *path = path_beside_executable(RISCV_PEER);
	struct rig *rig = new_rig(trial, 1);

	peer_start(&rig->qemu, QEMU_USER, (const char *[]){ QEMU_USER, path, NULL });
	run_on_qemu(rig);
	return rig;
}

static void close_qemu(void *state)
{
	struct rig *rig = state;

	peer_stop(&rig->qemu);
	g_free(rig);
}

/* Returns microseconds from the start to the end of the wait. */
static double time_group(const struct rig *rig)
{
	const struct accel_arg args[] = { ACCEL_ARG_BUFFER(rig->memory),
					  ACCEL_ARG_VALUE(rig->job) };
	const int64_t start = g_get_monotonic_time();
	double microseconds;

	MUST(accel_group_start(rig->group, rig->kernel, args, ACCEL_COUNT(args), NULL));
	MUST(accel_group_wait(rig->group, ACCEL_FOREVER));
	microseconds = microseconds_since(start);
	for (unsigned int index = 0; index < accel_group_core_count(rig->group); index++) {
		struct accel_core *core = accel_group_core(rig->group, index);
		double checksums[WORKLOAD_COUNT];

		for (unsigned int i = 0; i < WORKLOAD_COUNT; i++) {
			MUST(accel_core_read_param_f64(core, i, &checksums[i]));
			MUST(accel_core_write_param_f64(core, i, NAN));
		}
		check(rig, checksums, "the device");
	}
	return microseconds;
}

static double run_on_device(void *rig)
{
	return G_USEC_PER_SEC / time_group(rig);
}

static void allocate_cores(struct rig *rig, unsigned int cores, enum accel_memory memory)
{
	MUST(accel_group_alloc(rig->device, cores, NULL, &rig->group));
	MUST(accel_buffer_alloc(rig->device, (size_t)cores * WORKLOAD_MEMORY, memory, NULL,
				&rig->memory));
}

static void *load_and_warm_up(struct rig *rig)
{
	struct accel_program *program;

	MUST(accel_program_load_embedded(rig->device, &suite_program, NULL, &program));
	rig->kernel = accel_program_kernel(program, 0);
	warm_up(rig->device, run_on_device, rig);
	return rig;
}

static struct rig *new_one_core_rig(const struct trial *trial, size_t factor,
				    enum accel_memory memory)
{
	struct rig *rig = new_rig(trial, factor);

	MUST(accel_device_open(NULL, &rig->device));
	allocate_cores(rig, 1, memory);
	return rig;
}

static void *open_core(const struct trial *trial)
{
	return load_and_warm_up(new_one_core_rig(trial, 1, ACCEL_MEM_DEVICE));
}

static void *open_host_memory(const struct trial *trial)
{
	return load_and_warm_up(new_one_core_rig(trial, 1, ACCEL_MEM_HOST));
}

static void *open_all_cores(const struct trial *trial, unsigned int threads)
{
	struct accel_device_info info = { .size = sizeof(info) };
	struct rig *rig = new_rig(trial, 1);
	int index = accel_device_count();

	MUST(index);
	do {
		if (!index)
			fail("no device has %u host threads", threads);
		MUST(accel_device_describe(--index, &info));
	} while (info.host_threads != threads);
	MUST(accel_device_open_index(index, NULL, &rig->device));
	allocate_cores(rig, accel_device_core_count(rig->device), ACCEL_MEM_DEVICE);
	return load_and_warm_up(rig);
}

static void *open_one_thread(const struct trial *trial)
{
	return open_all_cores(trial, 1);
}

static void *open_two_threads(const struct trial *trial)
{
	return open_all_cores(trial, 2);
}

static void close_device(void *state)
{
	struct rig *rig = state;

	accel_device_close(rig->device);
	g_free(rig);
}

static void *open_first_run(const struct trial *trial)
{
	return new_one_core_rig(trial, first_run_factor(trial), ACCEL_MEM_DEVICE);
}

/* XORs in random bytes followed by their CRC, which leaves the program's checksum unchanged. */
static void randomize_salt(uint8_t *salt)
{
	static const uint8_t zeroes[sizeof(SUITE_SALT) - sizeof(uint32_t)];
	uint8_t change[sizeof(SUITE_SALT)];
	uint32_t crc;

	for (size_t i = 0; i < sizeof(zeroes); i++)
		change[i] = g_random_int();
	crc = GUINT32_TO_LE(crc32(0, change, sizeof(zeroes)) ^ crc32(0, zeroes, sizeof(zeroes)));
	memcpy(change + sizeof(zeroes), &crc, sizeof(crc));
	for (size_t i = 0; i < sizeof(change); i++)
		salt[i] ^= change[i];
}

/* Translations are cached by the content of a program's code segment, where the salt is. */
static struct accel_program *load_unseen_program(struct accel_device *device)
{
	const struct rvaccel_embedded_program *stored = (const void *)&suite_program;
	g_autofree char *elf = g_memdup2(stored->elf, stored->size);
	uint8_t *salt = memmem(elf, stored->size, SUITE_SALT, sizeof(SUITE_SALT));
	struct accel_program *program;

	if (!salt)
		fail("the workloads' program has no salt");
	randomize_salt(salt);
	MUST(accel_program_load_memory(device, elf, stored->size, NULL, &program));
	return program;
}

/* Both runs use one loaded program, so run_first_and_second() saves the second's time here. */
static double second_milliseconds;

static double run_first_and_second(void *state)
{
	struct rig *rig = state;
	struct accel_program *program = load_unseen_program(rig->device);
	double first_milliseconds;

	rig->kernel = accel_program_kernel(program, 0);
	first_milliseconds = time_group(rig) / 1000;
	second_milliseconds = time_group(rig) / 1000;
	accel_program_free(program);
	return first_milliseconds;
}

static double recall_second(void *unused)
{
	return second_milliseconds;
}

#define ON_DEVICE(opener) \
	.expect = expect, .open = opener, .run = run_on_device, .close = close_device

const struct probe workloads_native = {
	.name = "host C",
	.place = ON_HOST,
	.expect = expect,
	.open = open_native,
	.run = run_native,
	.close = close_native,
};
const struct probe workloads_on_qemu = {
	.name = QEMU_USER,
	.place = ON_HOST,
	.needs = NEEDS_QEMU_USER,
	.expect = expect,
	.open = open_qemu,
	.run = run_on_qemu,
	.close = close_qemu,
};
const struct probe workloads_on_core = { .name = "device memory", ON_DEVICE(open_core) };
const struct probe workloads_in_host_memory = { .name = "host memory",
						ON_DEVICE(open_host_memory) };
const struct probe workloads_one_thread = { .name = "one thread",
					    .needs = NEEDS_THREAD_DEVICES,
					    ON_DEVICE(open_one_thread) };
const struct probe workloads_two_threads = { .name = "two threads",
					     .needs = NEEDS_THREAD_DEVICES,
					     ON_DEVICE(open_two_threads) };
const struct probe first_run = {
	.name = "first run",
	.expect = expect_first_run,
	.open = open_first_run,
	.run = run_first_and_second,
	.close = close_device,
};
const struct probe second_run = { .name = "second run", .run = recall_second };
