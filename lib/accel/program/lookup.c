// SPDX-License-Identifier: MIT
/* Finding a program's kernels and variables by name. */
#include <stdio.h>
#include <string.h>

#include "program/program.h"

size_t accel_program_kernel_count(const struct accel_program *program)
{
	return program->elf.kernel_count;
}

struct accel_kernel *accel_program_kernel(struct accel_program *program, size_t index)
{
	return index < program->elf.kernel_count ? &program->elf.kernels[index] : NULL;
}

static int fail_unknown_kernel(const struct elf_file *elf, const char *name)
{
	char names[ERROR_MESSAGE_SIZE / 2] = "none";
	size_t length = 0;

	for (size_t i = 0; i < elf->kernel_count && length < sizeof(names); i++)
		length += snprintf(names + length, sizeof(names) - length, "%s%s", i ? ", " : "",
				   elf->kernels[i].name);
	return fail(ENOENT, "%s has no kernel '%s'; it has %s%s", elf->name, name, names,
		    length < sizeof(names) ? "" : "...");
}

int accel_program_find_kernel(struct accel_program *program, const char *name,
			      struct accel_kernel **kernel)
{
	int ret = object_check(program) ?: null_check(name) ?: null_check(kernel);

	if (ret)
		return ret;
	for (size_t i = 0; i < program->elf.kernel_count; i++) {
		*kernel = &program->elf.kernels[i];
		if (!strcmp((*kernel)->name, name))
			return 0;
	}
	for (size_t i = 0; i < program->elf.kernel_count; i++) {
		*kernel = &program->elf.kernels[i];
		if (!strcmp((*kernel)->symbol, name))
			return 0;
	}
	*kernel = NULL;
	return fail_unknown_kernel(&program->elf, name);
}

int program_find_variable(struct accel_program *program, const char *name, bool in_vmem,
			  uint64_t *address, size_t *size)
{
	const struct variable *variable;
	int ret = object_check(program) ?: null_check(name);

	if (!ret)
		ret = elf_file_find_variable(&program->elf, name, in_vmem, &variable);
	if (ret)
		return ret;
	if (address)
		*address = (in_vmem ? RVACCEL_APERTURE_VMEM : accel_program_address(program)) +
			   variable->address;
	if (size)
		*size = variable->size;
	return 0;
}

int accel_program_find_global(struct accel_program *program, const char *name, uint64_t *address,
			      size_t *size)
{
	int ret = program_find_variable(program, name, false, address, size);

	if (!ret && address)
		program->lends_globals = true;
	return ret;
}

int accel_program_find_vmem(struct accel_program *program, const char *name, uint64_t *address,
			    size_t *size)
{
	return program_find_variable(program, name, true, address, size);
}

const char *accel_kernel_name(const struct accel_kernel *kernel)
{
	return kernel->name;
}

size_t accel_kernel_arg_count(const struct accel_kernel *kernel)
{
	return kernel->note.param_count;
}
