// SPDX-License-Identifier: MIT
#include "driver/failure.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "rvaccel_sequence.h"

#define INDIRECT_PREFIX "the stream waited for work that failed: "

/* clang-format off */
static const struct fault_type fault_types[] = {
	[RVACCEL_ERROR_UNMAPPED] = { ACCEL_FAULT_UNMAPPED, EFAULT, "unmapped memory", false },
	[RVACCEL_ERROR_PROTECTION] = { ACCEL_FAULT_PROTECTION, EFAULT, "protection fault", false },
	[RVACCEL_ERROR_STACK_OVERFLOW] =
		{ ACCEL_FAULT_STACK_OVERFLOW, EFAULT, "stack overflow", false },
	[RVACCEL_ERROR_MISALIGNED] = { ACCEL_FAULT_MISALIGNED, EFAULT, "misaligned atomic", false },
	[RVACCEL_ERROR_ILLEGAL_INSTRUCTION] =
		{ ACCEL_FAULT_ILLEGAL_INSTRUCTION, EILSEQ, "illegal instruction", true },
	[RVACCEL_ERROR_BREAKPOINT] = { ACCEL_FAULT_BREAKPOINT, EILSEQ, "breakpoint", false },
	[RVACCEL_ERROR_BAD_OPERAND] = { ACCEL_FAULT_BAD_OPERAND, EDOM, "bad operand", true },
	[RVACCEL_ERROR_KERNEL_ABORT] =
		{ ACCEL_FAULT_ABORT, ECONNABORTED, "abort or failed assertion", false },
	[RVACCEL_ERROR_BUS] = { ACCEL_FAULT_OTHER, EIO, "bus error", false },
	[RVACCEL_ERROR_BAD_DESCRIPTOR] = { ACCEL_FAULT_OTHER, EIO, "bad descriptor", false },
	[RVACCEL_ERROR_CANCELLED] = { ACCEL_FAULT_OTHER, ECANCELED, "it was aborted", false },
	[RVACCEL_ERROR_DEPENDENCY] =
		{ ACCEL_FAULT_OTHER, ECANCELED, "work that it waited for had failed", false },
	[RVACCEL_ERROR_TIMEOUT] =
		{ ACCEL_FAULT_TIME_LIMIT, ETIME, "it ran past its time limit", false },
	[RVACCEL_ERROR_BARRIER_DEADLOCK] =
		{ ACCEL_FAULT_BARRIER_DEADLOCK, EDEADLK, "barrier deadlock", false },
	[RVACCEL_ERROR_GROUP_ONLY] =
		{ ACCEL_FAULT_GROUP_ONLY, EPERM, "group barrier or host interrupt in a grid", false },
	[RVACCEL_ERROR_SEQUENCE] = { ACCEL_FAULT_SEQUENCE, EPROTO, "misused DMA sequence", true },
};

static const char *const sequence_errors[] = {
	[RVACCEL_SEQUENCE_NO_CHANNEL] = "too many DMA sequences open",
	[RVACCEL_SEQUENCE_NOT_OPEN] = "DMA sequence not open",
	[RVACCEL_SEQUENCE_NOT_SYNCED] = "DMA sequence's last trigger not synced",
	[RVACCEL_SEQUENCE_NOT_TRIGGERED] = "DMA sequence synced with no trigger",
	[RVACCEL_SEQUENCE_MID_PASS] = "DMA sequence flushed in the middle of a pass",
	[RVACCEL_SEQUENCE_NOT_CLOSED] = "DMA sequence not closed at the kernel's end",
	[RVACCEL_SEQUENCE_BAD_LENGTH] = "DMA sequence of no transfers or too many",
	[RVACCEL_SEQUENCE_BAD_INDEX] = "DMA sequence has no such transfer or field",
	[RVACCEL_SEQUENCE_BAD_TILE] = "DMA tile size out of range",
	[RVACCEL_SEQUENCE_BAD_PITCH] = "DMA pitch out of range",
	[RVACCEL_SEQUENCE_BAD_COUNT] = "DMA dimension's count out of range",
	[RVACCEL_SEQUENCE_UNEQUAL_TOTALS] = "unequal DMA tile totals",
	[RVACCEL_SEQUENCE_BAD_MODE] = "DMA mode unknown, or not continuous without VMEM",
	[RVACCEL_SEQUENCE_BAD_RESERVED] = "malformed DMA sequence",
};
/* clang-format on */

const struct fault_type *fault_type_of(uint32_t error)
{
	static const struct fault_type unknown = { ACCEL_FAULT_OTHER, EIO, "device error", false };

	if (error < ACCEL_COUNT(fault_types) && fault_types[error].name)
		return &fault_types[error];
	return &unknown;
}

const char *fault_describe(const struct rvaccel_fault *fault, char text[FAULT_TEXT_SIZE])
{
	const struct fault_type *type = fault_type_of(fault->error);
	const char *verb = "reading";
	int length;

	if (fault->access & RVACCEL_ACCESS_WRITE)
		verb = "writing";
	else if (fault->access & RVACCEL_ACCESS_EXECUTE)
		verb = "executing";

	if (fault->access)
		length = snprintf(text, FAULT_TEXT_SIZE, "%s, %s address 0x%" PRIx64, type->name,
				  verb, (uint64_t)fault->address);
	else if (fault->error == RVACCEL_ERROR_SEQUENCE && fault->address &&
		 fault->address < ACCEL_COUNT(sequence_errors))
		length = snprintf(text, FAULT_TEXT_SIZE, "%s", sequence_errors[fault->address]);
	else if (type->has_value)
		length = snprintf(text, FAULT_TEXT_SIZE, "%s 0x%" PRIx64, type->name,
				  (uint64_t)fault->address);
	else
		length = snprintf(text, FAULT_TEXT_SIZE, "%s", type->name);
	if (fault->transfer)
		snprintf(text + length, FAULT_TEXT_SIZE - length, ", in DMA transfer %u",
			 fault->transfer - 1);
	return text;
}

void failure_set(struct failure *failure, int code, const char *format, ...)
{
	va_list args;

	failure->result = -code;
	failure->collected = false;
	failure->aborted = false;
	failure->fault.size = 0;
	va_start(args, format);
	vsnprintf(failure->message, sizeof(failure->message), format, args);
	va_end(args);
}

void failure_from_fault(struct failure *failure, const char *subject,
			const struct rvaccel_fault *fault)
{
	char text[FAULT_TEXT_SIZE];

	failure_set(failure, fault_type_of(fault->error)->code, "%s failed: %s", subject,
		    fault_describe(fault, text));
	failure->aborted = fault->error == RVACCEL_ERROR_CANCELLED;
}

void failure_mark_indirect(struct failure *failure)
{
	const size_t shift = strlen(INDIRECT_PREFIX);
	char *message = failure->message;

	if (!strncmp(message, INDIRECT_PREFIX, shift))
		return;
	memmove(message + shift, message, sizeof(failure->message) - shift);
	memcpy(message, INDIRECT_PREFIX, sizeof(INDIRECT_PREFIX) - 1);
	message[sizeof(failure->message) - 1] = '\0';
}
