// SPDX-License-Identifier: MIT
/* Says where in its source a kernel faulted. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "program/program.h"
#include "program/shape.h"

/* Returns how the fault relates to the function. */
static const char *find_function(const struct accel_program *program,
				 const struct rvaccel_fault *reported, struct accel_fault *fault)
{
	const uint64_t base = accel_program_address(program);
	const char *function = elf_file_find_function(&program->elf, reported->pc - base);
	const char *relation = "in";

	if (!function && reported->access == RVACCEL_ACCESS_EXECUTE) {
		/* The call may be its function's last instruction. */
		function =
			elf_file_find_function(&program->elf, reported->return_address - 1 - base);
		relation = function ? "called from" : "in";
	}
	/* The compiler tells its copies of a function apart by a suffix, as in "scale.loops". */
	snprintf(fault->function, sizeof(fault->function), "%.*s",
		 (int)strcspn(function ?: "", "."), function ?: "");
	return relation;
}

/* Returns how the fault relates to the line, or NULL if there is none. */
static const char *find_line(const struct accel_program *program,
			     const struct rvaccel_fault *reported, struct accel_fault *fault)
{
	const uint64_t base = accel_program_address(program);
	const char *own = elf_file_find_line(&program->elf, reported->pc - base, &fault->line);
	const char *file = own	 ?:
				   elf_file_find_line(&program->elf,
						      reported->return_address - 1 - base,
						      &fault->line);
	size_t size;

	if (!file)
		return NULL;
	size = strlen(file) + 1;
	memcpy(fault->file, file + size - MIN(size, sizeof(fault->file)),
	       MIN(size, sizeof(fault->file)));
	return own ? "at" : "by the call at";
}

void failure_from_kernel(struct failure *failure, const struct accel_kernel *kernel,
			 const struct rvaccel_grid *grid, const struct rvaccel_event *event)
{
	const struct fault_type *type = fault_type_of(event->fault.error);
	char text[FAULT_TEXT_SIZE], place[3 * DIM3_TEXT_SIZE] = "";
	struct accel_fault fault = {
		.size = sizeof(fault),
		.kind = type->kind,
		.core = event->core,
		.address = event->fault.address,
		.pc = event->fault.pc,
	};
	char source[sizeof(fault.file) + 32] = "";
	const char *relation;

	if (event->core == RVACCEL_NO_CORE) {
		failure_set(failure, type->code, "kernel '%s' failed: %s", kernel->name,
			    fault_describe(&event->fault, text));
		failure->aborted = event->fault.error == RVACCEL_ERROR_CANCELLED;
		if (type->kind != ACCEL_FAULT_OTHER)
			failure->fault = fault;
		return;
	}
	if (grid) {
		shape_locate(grid, event->fault.thread, &fault.block, &fault.thread);
		snprintf(place, sizeof(place), ", block (%zu, %zu, %zu), thread (%zu, %zu, %zu)",
			 fault.block.x, fault.block.y, fault.block.z, fault.thread.x,
			 fault.thread.y, fault.thread.z);
	}
	relation = find_line(kernel->program, &event->fault, &fault);
	if (relation)
		snprintf(source, sizeof(source), ", %s %s:%u", relation, fault.file, fault.line);
	relation = find_function(kernel->program, &event->fault, &fault);
	failure_set(failure, type->code,
		    "kernel '%s' faulted on core %u%s: %s, %s %s (pc 0x%" PRIx64 ")%s",
		    kernel->name, event->core, place, fault_describe(&event->fault, text), relation,
		    fault.function[0] ? fault.function : "an unknown function", fault.pc, source);
	failure->fault = fault;
}
