// SPDX-License-Identifier: MIT
/* Runs a kernel that is written in assembly on every core. */
#include "../example.h"

#define VALUE 1000003ULL

ACCEL_DECLARE_PROGRAM(assembly_program);

int main(void)
{
	struct accel_device *device;
	struct accel_program *program;
	struct accel_kernel *kernel;
	struct accel_buffer *total;
	struct accel_group *group;
	unsigned int cores, wrong = 0;

	MUST(accel_device_open(NULL, &device));
	cores = accel_device_core_count(device);
	MUST(accel_program_load_embedded(device, &assembly_program, NULL, &program));
	MUST(accel_program_find_kernel(program, "add_up", &kernel));
	MUST(accel_buffer_alloc(device, sizeof(uint64_t), ACCEL_MEM_DEVICE, NULL, &total));
	MUST(accel_group_alloc(device, cores, NULL, &group));

	const struct accel_arg args[] = { ACCEL_ARG_BUFFER(total), ACCEL_ARG_U64(VALUE) };

	MUST(accel_group_start(group, kernel, args, ACCEL_COUNT(args), NULL));
	MUST(accel_group_wait(group, ACCEL_FOREVER));
	for (unsigned int i = 0; i < cores; i++) {
		uint64_t sum;

		MUST(accel_core_read_param_u64(accel_group_core(group, i), 0, &sum));
		wrong += sum != cores * VALUE;
	}
	printf("%u cores saw the sum, %u wrong\n", cores, wrong);

	accel_device_close(device);
	return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
