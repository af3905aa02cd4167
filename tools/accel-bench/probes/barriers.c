// SPDX-License-Identifier: MIT
/* Kernels with barriers and shuffles, on the device and on two implementations of OpenCL. */
#include "../peer.h"
#include "barrier_problems.h"
#include "client.h"
#include "common/sysinfo.h"

/* Oclgrind would take minutes over the full problems, and its rate does not grow with them. */
#define OCLGRIND_DIVISOR 64

G_STATIC_ASSERT(SUM_WARP == ACCEL_WARP_SIZE);

struct device_rig {
	struct client client;
	struct problem problem;
	struct accel_buffer *input, *output;
};

struct opencl_rig {
	struct peer peer;
	struct problem_request request;
};

static struct problem_request size_problem(const struct trial *trial, size_t divisor)
{
	static const size_t operations[] = {
		[TILED_MULTIPLY] = 384 * 384 * 384,
		[SHUFFLE_SUM] = 2 << 20,
	};

	return (struct problem_request){
		trial->parameter, scaled(&trial->settings, operations[trial->parameter] / divisor)
	};
}

static double run_on_device(void *state)
{
	const struct device_rig *rig = state;
	const struct problem *problem = &rig->problem;
	const struct accel_dim3 block = ACCEL_2D(problem->block[0], problem->block[1]);
	const struct accel_dim3 grid =
		ACCEL_2D(problem->threads[0] / block.x, problem->threads[1] / block.y);
	const struct accel_arg args[] = { ACCEL_ARG_BUFFER(rig->input),
					  ACCEL_ARG_BUFFER(rig->output),
					  ACCEL_ARG_U32(problem->extent) };
	double microseconds;

	client_fill(&rig->client, rig->output, UINT8_MAX);
	microseconds = time_grid(client_kernel(&rig->client, problem->kernel),
				 accel_launch_grid(grid, block), args, ACCEL_COUNT(args));
	MUST(accel_buffer_read(rig->output, 0, problem->output, problem->output_size));
	problem_check(problem);
	return problem->operations / microseconds;
}

static void *open_device(const struct trial *trial)
{
	struct device_rig *rig = g_new(struct device_rig, 1);
	struct problem *problem = &rig->problem;

	client_open(&rig->client);
	problem_init(problem, size_problem(trial, 1));
	rig->input = client_alloc(&rig->client, problem->input_size, ACCEL_MEM_DEVICE);
	rig->output = client_alloc(&rig->client, problem->output_size, ACCEL_MEM_DEVICE);
	MUST(accel_buffer_write(rig->input, 0, problem->input, problem->input_size));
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

	return open_opencl("Oclgrind", (const char *[]){ OCLGRIND, path, "Oclgrind", NULL },
			   size_problem(trial, OCLGRIND_DIVISOR));
}

static void *open_pocl(const struct trial *trial)
{
	g_autofree char *path = path_beside_executable(OPENCL_PEER);

	return open_opencl("PoCL", (const char *[]){ path, "Portable Computing Language", NULL },
			   size_problem(trial, 1));
}

static void close_opencl(void *state)
{
	struct opencl_rig *rig = state;

	peer_stop(&rig->peer);
	g_free(rig);
}

const struct probe blocks_on_device = {
	.name = "device",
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
