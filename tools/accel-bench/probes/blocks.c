// SPDX-License-Identifier: MIT
/* Kernels with barriers and shuffles, on the device and on two implementations of OpenCL. */
#include "../guest.h"
#include "../kernels/blocks.h"
#include "../peer.h"
#include "client.h"
#include "common/sysinfo.h"
#include "problems.h"

/* Oclgrind would take minutes over the full problems, and its rate does not grow with them. */
#define OCLGRIND_DIVISOR 64

G_STATIC_ASSERT(WARP == ACCEL_WARP_SIZE);

ACCEL_DECLARE_PROGRAM(blocks_program);

struct device_rig {
	struct client client;
	struct problem problem;
	struct accel_kernel *kernel;
	struct accel_buffer *output;
	struct accel_arg args[MAX_INPUTS + 1 + MAX_EXTENTS];
	size_t arg_count;
};

struct opencl_rig {
	struct peer peer;
	struct problem_request request;
};

static struct problem_request size_problem(const struct trial *trial, size_t divisor)
{
#define OPERATIONS(kernel, count) count,
	static const size_t operations[] = { ALGORITHMS(OPERATIONS) };

	return (struct problem_request){
		trial->parameter, scaled(&trial->settings, operations[trial->parameter] / divisor)
	};
}

static double run_on_device(void *state)
{
	const struct device_rig *rig = state;
	const struct problem *problem = &rig->problem;
	const struct accel_launch_config config =
		accel_launch_grid(ACCEL_2D(problem->grid[0], problem->grid[1]),
				  ACCEL_2D(problem->block[0], problem->block[1]));
	double microseconds;

	client_fill(&rig->client, rig->output, problem_fill_byte(problem));
	microseconds = time_grid(rig->kernel, config, rig->args, rig->arg_count);
	MUST(accel_buffer_read(rig->output, 0, problem->output.data, problem->output.size));
	problem_check(problem);
	return problem->operations / microseconds;
}

static void *open_device(const struct trial *trial)
{
	struct device_rig *rig = g_new0(struct device_rig, 1);
	struct problem *problem = &rig->problem;
	struct accel_program *program;

	client_open(&rig->client);
	problem_init(problem, size_problem(trial, 1));
	MUST(accel_program_load_embedded(rig->client.device, &blocks_program, NULL, &program));
	MUST(accel_program_find_kernel(program, problem->kernel, &rig->kernel));
	for (unsigned int i = 0; i < problem->input_count; i++) {
		const struct array *input = &problem->inputs[i];
		struct accel_buffer *buffer;

		MUST(accel_buffer_alloc_copy(rig->client.device, input->data, input->size,
					     ACCEL_MEM_DEVICE, NULL, &buffer));
		rig->args[rig->arg_count++] = ACCEL_ARG_BUFFER(buffer);
	}
	rig->output = client_alloc(&rig->client, problem->output.size, ACCEL_MEM_DEVICE);
	rig->args[rig->arg_count++] = ACCEL_ARG_BUFFER(rig->output);
	for (size_t i = 0; i < MAX_EXTENTS && problem->extents[i]; i++)
		rig->args[rig->arg_count++] = ACCEL_ARG_I32(problem->extents[i]);
	warm_up(rig->client.device, run_on_device, rig);
	return rig;
}

static void close_device(void *state)
{
	struct device_rig *rig = state;

	accel_device_close(rig->client.device);
	problem_fini(&rig->problem);
	g_free(rig);
}

static double run_on_opencl(void *state)
{
	struct opencl_rig *rig = state;
	double rate;

	peer_ask(&rig->peer, &rig->request, sizeof(rig->request), &rate, sizeof(rate));
	return rate;
}

static void *open_opencl(const char *name, const char *const *command,
			 struct problem_request request)
{
	struct opencl_rig *rig = g_new(struct opencl_rig, 1);

	rig->request = request;
	peer_start(&rig->peer, name, command);
	run_on_opencl(rig);
	return rig;
}

static void *open_oclgrind(const struct trial *trial)
{
	g_autofree char *path = path_beside_executable(OPENCL_PEER);
	g_autofree char *threads = g_strdup_printf("%u", device_host_threads());
	const char *const command[] = { OCLGRIND,	   "--num-threads", threads,
					"--compute-units", threads,	    path,
					"Oclgrind",	   threads,	    NULL };

	return open_opencl("Oclgrind", command, size_problem(trial, OCLGRIND_DIVISOR));
}

static void *open_pocl(const struct trial *trial)
{
	g_autofree char *path = path_beside_executable(OPENCL_PEER);
	g_autofree char *threads = g_strdup_printf("%u", device_host_threads());
	g_autofree char *setting = g_strconcat("POCL_MAX_PTHREAD_COUNT=", threads, NULL);
	const char *const command[] = { "env",	 setting, path, "Portable Computing Language",
					threads, NULL };

	return open_opencl("PoCL", command, size_problem(trial, 1));
}

static void close_opencl(void *state)
{
	struct opencl_rig *rig = state;

	peer_stop(&rig->peer);
	g_free(rig);
}

const struct probe blocks_on_device = {
	.name = "device",
	.own_baseline_name = "thread a row",
	.open = open_device,
	.run = run_on_device,
	.close = close_device,
};
const struct probe blocks_on_oclgrind = {
	.name = "Oclgrind",
	.place = ON_HOST,
	.needs = NEEDS_OPENCL | NEEDS_OCLGRIND,
	.open = open_oclgrind,
	.run = run_on_opencl,
	.close = close_opencl,
};
const struct probe blocks_on_pocl = {
	.name = "PoCL",
	.place = ON_HOST,
	.needs = NEEDS_OPENCL,
	.open = open_pocl,
	.run = run_on_opencl,
	.close = close_opencl,
};
