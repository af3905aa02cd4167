// SPDX-License-Identifier: MIT
/* Runs the kernel saxpy from the program that it is given. commands.txt builds and runs both. */
#include <accel.h>
#include <err.h>
#include <stdio.h>

#define COUNT 100000

static float x[COUNT], y[COUNT];

static void check(int result)
{
	if (result < 0)
		errx(1, "%s", accel_last_error());
}

int main(int argc, char **argv)
{
	struct accel_buffer *x_buffer, *y_buffer;
	struct accel_device *device;
	struct accel_program *program;
	struct accel_kernel *kernel;

	if (argc != 2)
		errx(2, "give the path of saxpy.elf");
	for (int i = 0; i < COUNT; i++) {
		x[i] = i;
		y[i] = 1;
	}

	/* Load the kernel, and copy its data to the device. */
	check(accel_device_open(NULL, &device));
	check(accel_program_load_file(device, argv[1], NULL, &program));
	check(accel_program_find_kernel(program, "saxpy", &kernel));
	check(accel_buffer_alloc_copy(device, x, sizeof(x), ACCEL_MEM_DEVICE, NULL, &x_buffer));
	check(accel_buffer_alloc_copy(device, y, sizeof(y), ACCEL_MEM_DEVICE, NULL, &y_buffer));

	/* Run a thread for each element. The read waits for them. */
	struct accel_launch_config config = accel_launch_global(ACCEL_1D(COUNT));
	struct accel_arg args[] = { ACCEL_ARG_F32(2), ACCEL_ARG_BUFFER(x_buffer),
				    ACCEL_ARG_BUFFER(y_buffer) };

	check(accel_launch(kernel, &config, args, ACCEL_COUNT(args)));
	check(accel_buffer_read(y_buffer, 0, y, sizeof(y)));
	printf("y = %g, %g, %g, and so on to %g\n", y[0], y[1], y[2], y[COUNT - 1]);

	/* This frees the program and the buffers too. */
	accel_device_close(device);
	return 0;
}
