// SPDX-License-Identifier: MIT
/*
 * Usage: accel-bench-opencl PLATFORM
 *
 * Times and checks a kernel for each struct problem_request on its input, all of which are equal.
 */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <glib.h>
#include <stdio.h>

#include "../probes/barrier_problems.h"
#include "common/fail.h"

#define MAX_PLATFORMS 16

#define MUST(call) check(call, #call)

/* As in kernels/client.c. OpenCL 1.2 has no shuffles, so lanes exchange through local memory. */
/* clang-format off */
static const char source[] = G_STRINGIFY(
	kernel void multiply_tiled(global const float *input, global float *product, uint order)
	{
		local float a_tile[TILE][TILE];
		local float b_tile[TILE][TILE];
		global const float *a = input;
		global const float *b = input + (size_t)order * order;
		const size_t x = get_local_id(0);
		const size_t y = get_local_id(1);
		const size_t column = get_global_id(0);
		const size_t row = get_global_id(1);
		float sum = 0;

		for (size_t start = 0; start < order; start += TILE) {
			a_tile[y][x] = a[row * order + start + x];
			b_tile[y][x] = b[(start + y) * order + column];
			barrier(CLK_LOCAL_MEM_FENCE);
			for (int k = 0; k < TILE; k++)
				sum += a_tile[y][k] * b_tile[k][x];
			barrier(CLK_LOCAL_MEM_FENCE);
		}
		product[row * order + column] = sum;
	}

	kernel void sum_blocks(global const float *input, global float *sums, uint count)
	{
		local float lanes[SUM_BLOCK];
		const size_t i = get_global_id(0);
		const size_t rank = get_local_id(0);

		lanes[rank] = i < count ? input[i] : 0;
		barrier(CLK_LOCAL_MEM_FENCE);
		for (uint delta = SUM_WARP / 2; delta; delta /= 2) {
			if (rank % SUM_WARP < delta)
				lanes[rank] += lanes[rank + delta];
			barrier(CLK_LOCAL_MEM_FENCE);
		}
		for (uint delta = SUM_WARPS / 2; delta; delta /= 2) {
			if (rank < delta)
				lanes[rank * SUM_WARP] += lanes[(rank + delta) * SUM_WARP];
			barrier(CLK_LOCAL_MEM_FENCE);
		}
		if (!rank)
			sums[get_group_id(0)] = lanes[0];
	}
);
/* clang-format on */

struct rig {
	struct problem problem;
	cl_command_queue queue;
	cl_kernel kernel;
	cl_mem output;
};

static void check(cl_int status, const char *what)
{
	if (status != CL_SUCCESS)
		fail("OpenCL error %d from %s", status, what);
}

static cl_device_id find_device(const char *wanted)
{
	cl_platform_id platforms[MAX_PLATFORMS];
	cl_uint count;

	if (clGetPlatformIDs(MAX_PLATFORMS, platforms, &count) != CL_SUCCESS)
		count = 0;
	for (cl_uint i = 0; i < MIN(count, MAX_PLATFORMS); i++) {
		cl_device_id device;
		char name[256];

		MUST(clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof(name), name, NULL));
		if (g_str_equal(name, wanted)) {
			MUST(clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_CPU, 1, &device, NULL));
			return device;
		}
	}
	fail("OpenCL has no platform '%s'; tools/dev bench installs it", wanted);
}

static void rig_init(struct rig *rig, cl_device_id device, struct problem_request request)
{
	struct problem *problem = &rig->problem;
	cl_context context;
	cl_program program;
	cl_int status;
	cl_mem input;

	problem_init(problem, request);
	context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
	check(status, "clCreateContext");
	rig->queue = clCreateCommandQueue(context, device, 0, &status);
	check(status, "clCreateCommandQueue");
	program = clCreateProgramWithSource(context, 1, (const char *[]){ source }, NULL, &status);
	check(status, "clCreateProgramWithSource");
	MUST(clBuildProgram(program, 1, &device, "", NULL, NULL));
	rig->kernel = clCreateKernel(program, problem->kernel, &status);
	check(status, "clCreateKernel");
	input = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, problem->input_size, problem->input,
			       &status);
	check(status, "clCreateBuffer");
	rig->output = clCreateBuffer(context, 0, problem->output_size, NULL, &status);
	check(status, "clCreateBuffer");
	MUST(clSetKernelArg(rig->kernel, 0, sizeof(cl_mem), &input));
	MUST(clSetKernelArg(rig->kernel, 1, sizeof(cl_mem), &rig->output));
	MUST(clSetKernelArg(rig->kernel, 2, sizeof(problem->extent), &problem->extent));
}

static double time_kernel(const struct rig *rig)
{
	const struct problem *problem = &rig->problem;
	const float wrong = -1;
	int64_t start, microseconds;

	MUST(clEnqueueFillBuffer(rig->queue, rig->output, &wrong, sizeof(wrong), 0,
				 problem->output_size, 0, NULL, NULL));
	MUST(clFinish(rig->queue));
	start = g_get_monotonic_time();
	MUST(clEnqueueNDRangeKernel(rig->queue, rig->kernel, G_N_ELEMENTS(problem->threads), NULL,
				    problem->threads, problem->block, 0, NULL, NULL));
	MUST(clFinish(rig->queue));
	microseconds = g_get_monotonic_time() - start;
	MUST(clEnqueueReadBuffer(rig->queue, rig->output, CL_TRUE, 0, problem->output_size,
				 problem->output, 0, NULL, NULL));
	problem_check(problem);
	return problem->operations / (double)MAX(microseconds, 1);
}

int main(int argc, char **argv)
{
	struct problem_request request;
	struct rig rig = { 0 };
	cl_device_id device;

	if (argc != 2)
		fail("this program is for accel-bench to run");
	device = find_device(argv[1]);
	while (fread(&request, sizeof(request), 1, stdin) == 1) {
		double rate;

		if (!rig.kernel)
			rig_init(&rig, device, request);
		rate = time_kernel(&rig);
		if (fwrite(&rate, sizeof(rate), 1, stdout) != 1 || fflush(stdout))
			fail_errno("cannot answer accel-bench");
	}
	return EXIT_SUCCESS;
}
