// SPDX-License-Identifier: MIT
/*
 * Runs kernel.c on four cores, answers their interrupts and checks what they computed.
 * In a shell from "tools/dev exec bash":
 *
 *   accel-cc kernel.c -o kernel.elf
 *   cc host.c $(pkg-config --cflags --libs libaccel) -o host
 *   accel-vm -- ./host kernel.elf
 */
#include <accel.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "protocol.h"

#define CORES 4
#define COUNT 100003
#define BIAS 0.5f

static float values[COUNT];

/* Handlers call this too, on a thread of the library's, so it does not run exit handlers. */
static void check(int result)
{
	if (result < 0) {
		fprintf(stderr, "host: %s\n", accel_last_error());
		_Exit(EXIT_FAILURE);
	}
}

static float factor_of(unsigned int core)
{
	return core + 2;
}

static void serve(struct accel_interrupt *interrupt, void *data)
{
	struct accel_core *core = accel_interrupt_core(interrupt);
	_Atomic unsigned int *finished = data;

	switch (accel_interrupt_kind(interrupt)) {
	case ACCEL_INTERRUPT_SOFTWARE:
		if (accel_interrupt_code(interrupt) == WANT_FACTOR)
			check(accel_core_write_param_f32(core, FACTOR_REGISTER,
							 factor_of(accel_core_index(core))));
		check(accel_interrupt_clear_and_resume(interrupt));
		break;
	case ACCEL_INTERRUPT_END_OF_KERNEL:
		++*finished;
		check(accel_interrupt_clear(interrupt));
		break;
	default:
		/* A fault. The wait reports it. */
		check(accel_interrupt_clear(interrupt));
	}
}

int main(int argc, char **argv)
{
	_Atomic unsigned int finished = 0;
	struct accel_device *device;
	struct accel_program *program;
	struct accel_kernel *kernel;
	struct accel_buffer *in, *out;
	struct accel_group *group;
	unsigned int wrong = 0;
	uint64_t total = 0;

	if (argc != 2) {
		fprintf(stderr, "usage: host KERNEL.elf\n");
		return 2;
	}
	check(accel_device_open(NULL, &device));
	check(accel_program_load_file(device, argv[1], NULL, &program));
	check(accel_program_find_kernel(program, "scale", &kernel));

	for (unsigned int i = 0; i < COUNT; i++)
		values[i] = i;
	check(accel_buffer_alloc_copy(device, values, sizeof(values), ACCEL_MEM_DEVICE, NULL, &in));
	check(accel_buffer_alloc(device, sizeof(values), ACCEL_MEM_DEVICE, NULL, &out));

	struct accel_arg args[] = {
		ACCEL_ARG_BUFFER(in),
		ACCEL_ARG_BUFFER(out),
		ACCEL_ARG_U32(COUNT),
		ACCEL_ARG_F32(BIAS),
	};

	check(accel_group_alloc(device, CORES, NULL, &group));
	check(accel_group_set_handler(group, serve, &finished));
	check(accel_group_start(group, kernel, args, ACCEL_COUNT(args), NULL));
	check(accel_group_wait(group, ACCEL_FOREVER));

	for (unsigned int i = 0; i < CORES; i++) {
		uint64_t scaled;

		check(accel_core_read_param_u64(accel_group_core(group, i), SCALED_REGISTER,
						&scaled));
		total += scaled;
	}
	check(accel_buffer_read(out, 0, values, sizeof(values)));
	for (unsigned int i = 0; i < COUNT; i++)
		wrong += values[i] != i * factor_of(i % CORES) + BIAS;
	printf("%u cores finished, %" PRIu64 " values scaled, %u wrong\n", (unsigned int)finished,
	       total, wrong);

	accel_group_free(group);
	accel_buffer_free(out);
	accel_buffer_free(in);
	accel_program_free(program);
	accel_device_close(device);
	return finished == CORES && total == COUNT && !wrong ? EXIT_SUCCESS : EXIT_FAILURE;
}
