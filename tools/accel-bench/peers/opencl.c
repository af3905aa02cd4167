// SPDX-License-Identifier: MIT
/*
 * Usage: accel-bench-opencl PLATFORM THREADS
 *
 * Times and checks a kernel for each struct problem_request on its input, all of which are equal.
 */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <glib.h>
#include <stdio.h>

#include "../probes/problems.h"
#include "common/fail.h"
#include "common/sysinfo.h"

#define MAX_PLATFORMS 16
/* kernels/blocks.cpp, preprocessed as OpenCL C, beside this program. */
#define SOURCE_FILE "blocks.cl"

#define MUST(call) check(call, #call)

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

static void require_threads(cl_device_id device, const char *wanted)
{
	cl_uint units;

	MUST(clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof(units), &units, NULL));
	if (units != strtoul(wanted, NULL, 10))
		fail("OpenCL has %u compute units, but the device has %s host threads", units,
		     wanted);
}

static cl_kernel build_kernel(cl_context context, cl_device_id device, const char *name)
{
	g_autofree char *path = path_beside_executable(SOURCE_FILE), *source = NULL;
	GError *error = NULL;
	cl_program program;
	cl_kernel kernel;
	cl_int status;

	if (!g_file_get_contents(path, &source, NULL, &error))
		fail("%s", error->message);
	program = clCreateProgramWithSource(context, 1, (const char *[]){ source }, NULL, &status);
	check(status, "clCreateProgramWithSource");
	MUST(clBuildProgram(program, 1, &device, "", NULL, NULL));
	kernel = clCreateKernel(program, name, &status);
	check(status, "clCreateKernel");
	return kernel;
}

static cl_mem copy_to_buffer(cl_context context, const struct array *array)
{
	cl_int status;
	cl_mem buffer =
		clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, array->size, array->data, &status);

	check(status, "clCreateBuffer");
	return buffer;
}

static void rig_init(struct rig *rig, cl_device_id device, struct problem_request request)
{
	struct problem *problem = &rig->problem;
	cl_context context;
	cl_uint arg = 0;
	cl_int status;

	problem_init(problem, request);
	context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
	check(status, "clCreateContext");
	rig->queue = clCreateCommandQueue(context, device, 0, &status);
	check(status, "clCreateCommandQueue");
	rig->kernel = build_kernel(context, device, problem->kernel);
	for (unsigned int i = 0; i < problem->input_count; i++) {
		cl_mem input = copy_to_buffer(context, &problem->inputs[i]);

		MUST(clSetKernelArg(rig->kernel, arg++, sizeof(cl_mem), &input));
	}
	rig->output = copy_to_buffer(context, &problem->output);
	MUST(clSetKernelArg(rig->kernel, arg++, sizeof(cl_mem), &rig->output));
	for (size_t i = 0; i < MAX_EXTENTS && problem->extents[i]; i++)
		MUST(clSetKernelArg(rig->kernel, arg++, sizeof(cl_int), &problem->extents[i]));
}

static double time_kernel(const struct rig *rig)
{
	const struct problem *problem = &rig->problem;
	const size_t threads[] = { problem->grid[0] * problem->block[0],
				   problem->grid[1] * problem->block[1] };
	const uint8_t byte = problem_fill_byte(problem);
	int64_t start, microseconds;

	MUST(clEnqueueFillBuffer(rig->queue, rig->output, &byte, sizeof(byte), 0,
				 problem->output.size, 0, NULL, NULL));
	MUST(clFinish(rig->queue));
	start = g_get_monotonic_time();
	MUST(clEnqueueNDRangeKernel(rig->queue, rig->kernel, G_N_ELEMENTS(threads), NULL, threads,
				    problem->block, 0, NULL, NULL));
	MUST(clFinish(rig->queue));
	microseconds = g_get_monotonic_time() - start;
	MUST(clEnqueueReadBuffer(rig->queue, rig->output, CL_TRUE, 0, problem->output.size,
				 problem->output.data, 0, NULL, NULL));
	problem_check(problem);
	return problem->operations / (double)MAX(microseconds, 1);
}

int main(int argc, char **argv)
{
	struct problem_request request;
	struct rig rig = { 0 };
	cl_device_id device;

	if (argc != 3)
		fail("this program is for accel-bench to run");
	device = find_device(argv[1]);
	require_threads(device, argv[2]);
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
