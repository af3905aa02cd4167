// SPDX-License-Identifier: MIT
/* Running what was built. */
#include <sys/stat.h>

#include "rig.h"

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

CLOSING_TEARDOWN(running, device);

static void expect_ramp(struct accel_buffer *buffer, uint32_t base)
{
	uint32_t values[COUNT];

	ASSERT_OK(accel_buffer_read(buffer, 0, values, sizeof(values)));
	for (uint32_t i = 0; i < COUNT; i++)
		ASSERT_EQ(base + 7 * i, values[i]);
}

TEST_F(running, a_built_program_runs_like_any_other)
{
	const struct accel_launch_config config = accel_launch_global(ACCEL_1D(COUNT));
	struct accel_program *program;
	struct accel_kernel *kernel;
	char *log;

	ASSERT_OK(accel_program_build(self->device, source, &options, &program, &log));
	EXPECT_NE(NULL, strstr(log, "ramp.c:1:2: warning: mind the step"));
	EXPECT_ERROR(ENOENT, "ramp.c has no kernel 'slope'",
		     accel_program_find_kernel(program, "slope", &kernel));
	ASSERT_OK(accel_program_find_kernel(program, "ramp", &kernel));
	ASSERT_OK(accel_launch(kernel, &config,
			       ARGS(ACCEL_ARG_BUFFER(self->buffer), ACCEL_ARG_U32(100))));
	accel_program_free(program);
	expect_ramp(self->buffer, 100);
}

TEST_F(running, compiled_bytes_load)
{
	struct accel_program *program;
	size_t size;
	void *data;

	ASSERT_OK(accel_compile(source, &options, &data, &size, NULL));
	ASSERT_OK(accel_program_load_memory(self->device, data, size, NULL, &program));
	free(data);
	EXPECT_EQ(2, accel_program_kernel_count(program));
}

TEST_F(running, one_call_builds_and_launches)
{
	const struct accel_launch_config config = accel_launch_global(ACCEL_1D(COUNT));

	ASSERT_OK(accel_launch_source(self->device, source, &options, "ramp", &config,
				      ARGS(ACCEL_ARG_BUFFER(self->buffer), ACCEL_ARG_U32(5))));
	expect_ramp(self->buffer, 5);
	EXPECT_ERROR(ENOENT, "it has ",
		     accel_launch_source(self->device, source, &options, "none", &config, NO_ARGS));
	EXPECT_ERROR(EINVAL, "base",
		     accel_launch_source(self->device, source, &options, "ramp", &config,
					 ARGS(ACCEL_ARG_BUFFER(self->buffer), ACCEL_ARG_F32(5))));
}

static void write_base(const char *path, uint32_t base)
{
	FILE *header = fopen(path, "w");

	if (!header || fprintf(header, "#define BASE %u\n", base) < 0 || fclose(header))
		abort();
}

/* The first launch is checked. The others take long enough for libaccel to trust what it knows. */
static void expect_base(FIXTURE_DATA(running) * self, uint32_t base)
{
	const char *including = "#include \"in/base.h\"\nACCEL_KERNEL void ramp(uint32_t *out)"
				"{ size_t i = accel_global_index().x; out[i] = BASE + 7 * i; }";
	const struct accel_launch_config config = accel_launch_global(ACCEL_1D(COUNT));

	for (int launch = 0; launch < 5; launch++) {
		usleep(launch ? 60000 : 0);
		ASSERT_OK(accel_launch_source(self->device, including, NULL, "ramp", &config,
					      ARGS(ACCEL_ARG_BUFFER(self->buffer))));
		if (!launch)
			expect_ramp(self->buffer, base);
	}
}

TEST_F(running, a_launch_sees_a_changed_header)
{
	ASSERT_EQ(0, mkdir("in", 0777) || mkdir("next", 0777) || mkdir("away", 0777) ||
			     mkdir("away/in", 0777));
	write_base("in/base.h", 1);
	write_base("next/base.h", 3);
	write_base("away/in/base.h", 4);
	expect_base(self, 1);

	write_base("in/base.h", 2);
	expect_base(self, 2);
	ASSERT_EQ(0, rename("in", "last") || rename("next", "in"));
	expect_base(self, 3);
	ASSERT_EQ(0, chdir("away"));
	expect_base(self, 4);
}

TEST_F_SLOW(running, a_launch_sees_a_change_on_the_way_to_a_links_target)
{
	ASSERT_EQ(0, mkdir("linked", 0777) || chdir("linked"));
	ASSERT_EQ(0, mkdir("in", 0777) || mkdir("via", 0777) || mkdir("real", 0777) ||
			     mkdir("real/old", 0777) || mkdir("real/old/x", 0777) ||
			     mkdir("real/new", 0777) || mkdir("real/new/x", 0777));
	write_base("real/old/x/base.h", 1);
	write_base("real/new/x/base.h", 2);
	write_base("third.h", 3);
	ASSERT_EQ(0, symlink("../via/base.h", "in/base.h") ||
			     symlink("../real/old/x/base.h", "via/base.h") ||
			     symlink("../third.h", "via/next.h"));
	expect_base(self, 1);

	ASSERT_EQ(0, rename("real/old", "real/gone") || rename("real/new", "real/old"));
	expect_base(self, 2);
	ASSERT_EQ(0, rename("via/next.h", "via/base.h"));
	expect_base(self, 3);
}

static void *launch_count(void *fixture)
{
	const FIXTURE_DATA(running) *self = fixture;
	const struct accel_launch_config config = accel_launch_global(ACCEL_1D(1));

	return (void *)(intptr_t)accel_launch_source(self->device, source, &options, "count",
						     &config, ARGS(ACCEL_ARG_BUFFER(self->buffer)));
}

TEST_F(running, threads_that_launch_one_source_share_one_program)
{
	uint32_t calls;

	EXPECT_EQ(0, run_threads(THREADS, launch_count, self));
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
