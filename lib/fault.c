// SPDX-License-Identifier: MIT
#include "fault.h"

#include <inttypes.h>
#include <stdio.h>

#include "program.h"

struct fault_type {
	enum accel_fault_kind kind;
	int code;
	const char *name;
	bool has_value; /* in the address member, though it is no address */
};

static const struct fault_type fault_types[] = {
	[RVACCEL_ERROR_UNMAPPED] = { ACCEL_FAULT_UNMAPPED, EFAULT, "unmapped memory", false },
	[RVACCEL_ERROR_PROTECTION] = { ACCEL_FAULT_PROTECTION, EFAULT, "protection fault", false },
	[RVACCEL_ERROR_STACK_OVERFLOW] = { ACCEL_FAULT_STACK_OVERFLOW, EFAULT, "stack overflow",
					   false },
	[RVACCEL_ERROR_MISALIGNED] = { ACCEL_FAULT_MISALIGNED, EFAULT, "misaligned atomic", false },
	[RVACCEL_ERROR_ILLEGAL_INSTRUCTION] = { ACCEL_FAULT_ILLEGAL_INSTRUCTION, EILSEQ,
						"illegal instruction", true },
	[RVACCEL_ERROR_BREAKPOINT] = { ACCEL_FAULT_BREAKPOINT, EILSEQ, "breakpoint", false },
	[RVACCEL_ERROR_BAD_OPERAND] = { ACCEL_FAULT_BAD_OPERAND, EDOM, "bad operand", true },
	[RVACCEL_ERROR_KERNEL_ABORT] = { ACCEL_FAULT_ABORT, ECONNABORTED,
					 "abort or failed assertion", false },
	[RVACCEL_ERROR_BUS] = { ACCEL_FAULT_OTHER, EIO, "bus error", false },
	[RVACCEL_ERROR_BAD_DESCRIPTOR] = { ACCEL_FAULT_OTHER, EIO, "bad descriptor", false },
};

static const struct fault_type *type_of(const struct rvaccel_fault *fault)
{
	static const struct fault_type unknown = { ACCEL_FAULT_OTHER, EIO, "device error", false };

	if (fault->error < ACCEL_COUNT(fault_types) && fault_types[fault->error].name)
		return &fault_types[fault->error];
	return &unknown;
}

#define DESCRIPTION_SIZE 96

static const char *describe(const struct rvaccel_fault *fault, char text[DESCRIPTION_SIZE])
{
	const struct fault_type *type = type_of(fault);
	const char *verb = "reading";

	if (fault->access & RVACCEL_ACCESS_WRITE)
		verb = "writing";
	else if (fault->access & RVACCEL_ACCESS_EXECUTE)
		verb = "executing";

	if (fault->access)
		snprintf(text, DESCRIPTION_SIZE, "%s, %s address 0x%" PRIx64, type->name, verb,
			 (uint64_t)fault->address);
	else if (type->has_value)
		snprintf(text, DESCRIPTION_SIZE, "%s 0x%" PRIx64, type->name,
			 (uint64_t)fault->address);
	else
		return type->name;
	return text;
}

int fault_fail_copy(const struct rvaccel_fault *fault)
{
	char text[DESCRIPTION_SIZE];

	return fail(type_of(fault)->code, "the copy failed: %s", describe(fault, text));
}

int fault_fail_kernel(const struct accel_kernel *kernel, const struct rvaccel_event *event,
		      struct accel_fault *fault)
{
	const struct image *image = &kernel->program->image;
	const uint64_t base = accel_program_address(kernel->program);
	const struct fault_type *type = type_of(&event->fault);
	const char *function = image_find_function(image, event->fault.pc - base);
	const char *relation = "in";
	char text[DESCRIPTION_SIZE];

	*fault = (struct accel_fault){
		.size = sizeof(*fault),
		.kind = type->kind,
		.core = event->core,
		.address = event->fault.address,
		.pc = event->fault.pc,
	};
	if (event->core == RVACCEL_NO_CORE)
		return fail(type->code, "kernel '%s' could not start: %s", kernel->name,
			    describe(&event->fault, text));

	if (!function && event->fault.access == RVACCEL_ACCESS_EXECUTE) {
		/* The call may be its function's last instruction. */
		function = image_find_function(image, event->fault.return_address - 1 - base);
		relation = function ? "called from" : "in";
	}
	snprintf(fault->function, sizeof(fault->function), "%s", function ?: "");
	return fail(type->code, "kernel '%s' faulted on core %u: %s, %s %s (pc 0x%" PRIx64 ")",
		    kernel->name, event->core, describe(&event->fault, text), relation,
		    function ?: "an unknown function", fault->pc);
}
