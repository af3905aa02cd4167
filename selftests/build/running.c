// SPDX-License-Identifier: MIT
/* Running what was built. A guest compiles slowly, so the cases share one source. */
#include <pthread.h>

#include "../lib/rig.h"

#define COMPILE_TIMEOUT 200
#define COUNT 67
#define THREADS 3

static const char source[] = "\xef\xbb\xbf"
			     "#warning mind the step\r\n"
			     "uint32_t calls;\r\n"
			     "ACCEL_KERNEL void ramp(uint32_t *out, uint32_t base)\r\n"
			     "{\r\n"
			     "	size_t i = accel_global_index().x;\r\n"
			     "	out[i] = base + STEP * i;\r\n"
			     "}\r\n"
			     "ACCEL_KERNEL void count(uint32_t *out)\r\n"
			     "{\r\n"
			     "	*out = ++calls;\r\n"
			     "}\r\n";
static const struct accel_build_options options = {
	.size = sizeof(options),
	.name = "ramp.c",
	.arguments = (const char *const[]){ "-DSTEP=7", NULL },
};

FIXTURE(running)
{
	struct accel_device *device;
	struct accel_buffer *buffer;
};

FIXTURE_SETUP(running)
{
	ASSERT_OK(accel_device_open(NULL, &self->device));
	ASSERT_OK(accel_buffer_alloc(self->device, COUNT * sizeof(uint32_t), ACCEL_MEM_DEVICE, NULL,
				     &self->buffer));
}

FIXTURE_TEARDOWN(running)
{
	accel_device_close(self->device);
}

static void expect_ramp(struct __test_metadata *_metadata, struct accel_buffer *buffer,
			uint32_t base)
{
	uint32_t values[COUNT];

	ASSERT_OK(accel_buffer_read(buffer, 0, values, sizeof(values)));
	for (uint32_t i = 0; i < COUNT; i++)
		ASSERT_EQ(base + 7 * i, values[i]);
}

TEST_F_TIMEOUT(running, a_built_program_runs_like_any_other, COMPILE_TIMEOUT)
{
	const struct accel_launch_config config = accel_launch_global(ACCEL_1D(COUNT));
	struct accel_program *program;
	struct accel_kernel *kernel;
	char *log;

	ASSERT_OK(accel_program_build(self->device, source, &options, &program, &log));
	EXPECT_NE(NULL, strstr(log, "ramp.c:1:2: warning: mind the step"));
	free(log);
	EXPECT_ERROR(ENOENT, "ramp.c has no kernel 'slope'",
		     accel_program_find_kernel(program, "slope", &kernel));
	ASSERT_OK(accel_program_find_kernel(program, "ramp", &kernel));
	ASSERT_OK(accel_launch(kernel, &config,
			       ARGS(ACCEL_ARG_BUFFER(self->buffer), ACCEL_ARG_U32(100))));
	accel_program_free(program);
	expect_ramp(_metadata, self->buffer, 100);
}

TEST_F_TIMEOUT(running, compiled_bytes_load, COMPILE_TIMEOUT)
{
	struct accel_program *program;
	size_t size;
	void *data;

	ASSERT_OK(accel_compile(source, &options, &data, &size, NULL));
	ASSERT_OK(accel_program_load_memory(self->device, data, size, NULL, &program));
	free(data);
	EXPECT_EQ(2, accel_program_kernel_count(program));
}

TEST_F_TIMEOUT(running, one_call_builds_and_launches, COMPILE_TIMEOUT)
{
	const struct accel_launch_config config = accel_launch_global(ACCEL_1D(COUNT));

	ASSERT_OK(accel_launch_source(self->device, source, &options, "ramp", &config,
				      ARGS(ACCEL_ARG_BUFFER(self->buffer), ACCEL_ARG_U32(5))));
	expect_ramp(_metadata, self->buffer, 5);
	EXPECT_ERROR(ENOENT, "it has ",
		     accel_launch_source(self->device, source, &options, "none", &config, NO_ARGS));
	EXPECT_ERROR(EINVAL, "base",
		     accel_launch_source(self->device, source, &options, "ramp", &config,
					 ARGS(ACCEL_ARG_BUFFER(self->buffer), ACCEL_ARG_F32(5))));
}

TEST_F_TIMEOUT(running, a_launch_sees_a_changed_header, COMPILE_TIMEOUT)
{
	const char *including = "#include \"base.h\"\nACCEL_KERNEL void ramp(uint32_t *out)"
				"{ size_t i = accel_global_index().x; out[i] = BASE + 7 * i; }";
	const struct accel_launch_config config = accel_launch_global(ACCEL_1D(COUNT));

	for (uint32_t base = 1; base <= 2; base++) {
		FILE *header = fopen("base.h", "w");

		fprintf(header, "#define BASE %u\n", base);
		ASSERT_EQ(0, fclose(header));
		ASSERT_OK(accel_launch_source(self->device, including, NULL, "ramp", &config,
					      ARGS(ACCEL_ARG_BUFFER(self->buffer))));
		expect_ramp(_metadata, self->buffer, base);
	}
}

static void *launch_count(void *fixture)
{
	const FIXTURE_DATA(running) *self = fixture;
	const struct accel_launch_config config = accel_launch_global(ACCEL_1D(1));

	return (void *)(intptr_t)accel_launch_source(self->device, source, &options, "count",
						     &config, ARGS(ACCEL_ARG_BUFFER(self->buffer)));
}

TEST_F_TIMEOUT(running, threads_that_launch_one_source_share_one_program, COMPILE_TIMEOUT)
{
	pthread_t threads[THREADS];
	uint32_t calls;
	void *result;

	for (int i = 0; i < THREADS; i++)
		pthread_create(&threads[i], NULL, launch_count, self);
	for (int i = 0; i < THREADS; i++) {
		pthread_join(threads[i], &result);
		EXPECT_EQ(NULL, result);
	}
	EXPECT_EQ(NULL, launch_count(self));
	ASSERT_OK(accel_buffer_read(self->buffer, 0, &calls, sizeof(calls)));
	EXPECT_EQ(THREADS + 1, calls);
}

TEST_F(running, a_bad_call_is_refused_before_anything_is_built)
{
	const struct accel_launch_config config = accel_launch_grid(ACCEL_1D(1), ACCEL_1D(1025));
	struct accel_program *program = (void *)1;
	char *log = "stale";

	EXPECT_ERROR(EINVAL, "1025",
		     accel_launch_source(self->device, "broken", NULL, "k", &config, NO_ARGS));
	EXPECT_ERROR(EINVAL, "'name' is NULL",
		     accel_launch_source(self->device, "broken", NULL, NULL, &config, NO_ARGS));
	EXPECT_ERROR(EINVAL, "'device' is NULL",
		     accel_program_build(NULL, "broken", NULL, &program, &log));
	EXPECT_EQ(NULL, program);
	EXPECT_EQ(NULL, log);
}

TEST_HARNESS_MAIN
