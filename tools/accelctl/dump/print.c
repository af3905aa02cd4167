// SPDX-License-Identifier: MIT
#include "print.h"

#include <string.h>
#include <sys/param.h>
#include <time.h>

#define COUNT(array) (sizeof(array) / sizeof(*(array)))
#define PRINT_NAME(out, names, value) print_name(out, names, COUNT(names), value)
#define PRINT_TEXT(out, text) print_escaped(out, text, strnlen(text, sizeof(text)))
#define REGISTERS_PER_LINE 4
#define NS_PER_SECOND 1000000000

static const char *const causes[] = {
	[RVACCEL_DUMP_CAUSE_FAULT] = "a queue failed",
	[RVACCEL_DUMP_CAUSE_RESET] = "the device was reset",
	[RVACCEL_DUMP_CAUSE_VANISHED] = "the device vanished",
};

static const char *const errors[] = {
	[RVACCEL_ERROR_UNMAPPED] = "unmapped memory",
	[RVACCEL_ERROR_PROTECTION] = "protection fault",
	[RVACCEL_ERROR_STACK_OVERFLOW] = "stack overflow",
	[RVACCEL_ERROR_MISALIGNED] = "misaligned atomic",
	[RVACCEL_ERROR_ILLEGAL_INSTRUCTION] = "illegal instruction",
	[RVACCEL_ERROR_BREAKPOINT] = "breakpoint",
	[RVACCEL_ERROR_BAD_OPERAND] = "bad operand",
	[RVACCEL_ERROR_KERNEL_ABORT] = "abort or failed assertion",
	[RVACCEL_ERROR_BUS] = "bus error",
	[RVACCEL_ERROR_BAD_DESCRIPTOR] = "bad descriptor",
	[RVACCEL_ERROR_CANCELLED] = "cancelled",
	[RVACCEL_ERROR_DEPENDENCY] = "failed dependency",
	[RVACCEL_ERROR_DEVICE_LOST] = "device lost",
	[RVACCEL_ERROR_TIMEOUT] = "time limit",
	[RVACCEL_ERROR_BARRIER_DEADLOCK] = "barrier deadlock",
	[RVACCEL_ERROR_GROUP_ONLY] = "group operation in a grid",
	[RVACCEL_ERROR_SEQUENCE] = "misused DMA sequence",
};

static const char *const accesses[] = {
	[RVACCEL_ACCESS_READ] = "reading",
	[RVACCEL_ACCESS_WRITE] = "writing",
	[RVACCEL_ACCESS_READ | RVACCEL_ACCESS_WRITE] = "updating",
	[RVACCEL_ACCESS_EXECUTE] = "executing",
};

static const char *const states[] = {
	[RVACCEL_CORE_ENDED] = "ended or stopped",
	[RVACCEL_CORE_RUNNABLE] = "running",
	[RVACCEL_CORE_AT_BARRIER] = "at a barrier",
	[RVACCEL_CORE_INTERRUPTING] = "interrupting the host",
	[RVACCEL_CORE_RING_FULL] = "waiting for room for an event",
	[RVACCEL_CORE_HUNG] = "hung",
};

static const char *const integer_registers[] = {
	"zero", "ra", "sp", "gp", "tp",	 "t0",	"t1", "t2", "s0", "s1", "a0",
	"a1",	"a2", "a3", "a4", "a5",	 "a6",	"a7", "s2", "s3", "s4", "s5",
	"s6",	"s7", "s8", "s9", "s10", "s11", "t3", "t4", "t5", "t6",
};

static const char *const float_registers[] = {
	"ft0", "ft1", "ft2", "ft3", "ft4",  "ft5",  "ft6", "ft7", "fs0",  "fs1",  "fa0",
	"fa1", "fa2", "fa3", "fa4", "fa5",  "fa6",  "fa7", "fs2", "fs3",  "fs4",  "fs5",
	"fs6", "fs7", "fs8", "fs9", "fs10", "fs11", "ft8", "ft9", "ft10", "ft11",
};

static void print_name(FILE *out, const char *const *names, size_t count, uint32_t value)
{
	if (value < count && names[value])
		fputs(names[value], out);
	else
		fprintf(out, "unknown (%u)", value);
}

void print_escaped(FILE *out, const void *text, size_t length)
{
	for (const uint8_t *byte = text; length--; byte++) {
		if (*byte < ' ' || *byte > '~' || *byte == '\\' || *byte == '"')
			fprintf(out, "\\x%02x", *byte);
		else
			fputc(*byte, out);
	}
}

void print_reason(FILE *out, const struct rvaccel_dump_reason *reason)
{
	const time_t seconds = (time_t)(reason->time / NS_PER_SECOND);
	char date[32];

	fputs("reason:  ", out);
	PRINT_NAME(out, causes, reason->cause);
	if (*reason->text) {
		fputs(": ", out);
		PRINT_TEXT(out, reason->text);
	}
	strftime(date, sizeof(date), "%F %T", gmtime(&seconds));
	fprintf(out, "\ntime:    %s UTC\nstatus:  0x%x\n", date, reason->status);
}

void print_device(FILE *out, const struct rvaccel_dump_device *device)
{
	fputs("device:  ", out);
	PRINT_TEXT(out, device->bus_id);
	fprintf(out, ", version %u.%u, %u x %u cores, rings of %u slots\n",
		device->hardware_version >> RVACCEL_VERSION_MAJOR_SHIFT,
		(uint16_t)device->hardware_version, device->clusters, device->cluster_cores,
		device->ring_size);
}

static void print_fault(FILE *out, const struct rvaccel_event *event)
{
	const struct rvaccel_fault *fault = &event->fault;

	PRINT_NAME(out, errors, fault->error);
	if (fault->access) {
		fputs(", ", out);
		PRINT_NAME(out, accesses, fault->access);
		fprintf(out, " 0x%llx", fault->address);
	} else if (fault->address) {
		fprintf(out, ", value 0x%llx", fault->address);
	}
	if (fault->transfer)
		fprintf(out, ", transfer %u", fault->transfer - 1);
	if (event->core != RVACCEL_NO_CORE)
		fprintf(out, ", core %u, pc 0x%llx, ra 0x%llx", event->core, fault->pc,
			fault->return_address);
}

void print_queue(FILE *out, const struct rvaccel_dump_queue *queue)
{
	fprintf(out, "\nqueue %u of process %u \"", queue->id, queue->pid);
	PRINT_TEXT(out, queue->process);
	fprintf(out, "\": handle %u, %u cores\n", queue->handle, queue->cores);
	fprintf(out, "  slots:  %llu submitted, %llu completed", queue->submitted,
		queue->completed);
	if (queue->status.completed > queue->submitted ||
	    queue->status.completed < queue->completed)
		fprintf(out, "; the device claims %llu", queue->status.completed);
	fprintf(out, "\n  events: %u posted, %u read\n", queue->status.event_head,
		queue->event_tail);

	if (queue->status.fault.kind) {
		fputs("  fault:  ", out);
		print_fault(out, &queue->status.fault);
		fprintf(out, ", in the work for point %llu\n", queue->status.fault.point);
	}
}

static void print_registers(FILE *out, const char *const *names, const __u64 *values, size_t count)
{
	for (size_t i = 0; i < count; i++)
		fprintf(out, "%s%4s %016llx%s", i % REGISTERS_PER_LINE ? "  " : "    ", names[i],
			values[i], (i + 1) % REGISTERS_PER_LINE ? "" : "\n");
}

void print_core(FILE *out, const struct rvaccel_dump_core *core)
{
	const struct rvaccel_saved_core *saved = &core->saved;
	__u64 float_bits = 0;

	fprintf(out, "\n  core %u: ", core->index);
	PRINT_NAME(out, states, saved->state);
	fprintf(out, ", pc 0x%llx, fcsr 0x%x\n", saved->pc, saved->fcsr);
	print_registers(out, integer_registers, saved->x, COUNT(saved->x));

	for (size_t i = 0; i < COUNT(saved->f); i++)
		float_bits |= saved->f[i];
	if (float_bits)
		print_registers(out, float_registers, saved->f, COUNT(saved->f));
	else
		fputs("    The floating-point registers are zero.\n", out);
}

static void print_event(FILE *out, const struct rvaccel_event *event)
{
	switch (event->kind) {
	case RVACCEL_EVENT_END:
		fprintf(out, "core %u ended", event->core);
		break;
	case RVACCEL_EVENT_SOFTWARE:
		fprintf(out, "core %u interrupted with code %u", event->core, event->code);
		break;
	case RVACCEL_EVENT_FAULT:
		fputs("fault: ", out);
		print_fault(out, event);
		break;
	case RVACCEL_EVENT_TEXT:
		fprintf(out, "core %u printed \"", event->core);
		print_escaped(out, event->text, MIN(event->text_size, sizeof(event->text)));
		fputc('"', out);
		break;
	default:
		fprintf(out, "unknown (%u)", event->kind);
	}
}

void print_events(FILE *out, const struct rvaccel_dump_queue *queue,
		  const struct rvaccel_dump_ring *part, const uint8_t *entries)
{
	if (part->count)
		fputs("\n  event ring (* is unread):\n", out);
	for (uint32_t i = 0; i < part->count; i++) {
		const uint32_t number = (uint32_t)part->first + i;
		struct rvaccel_event event;

		memcpy(&event, entries + (size_t)i * part->entry_size, sizeof(event));
		fprintf(out, "  %c %6u  ", number - queue->event_tail <= INT32_MAX ? '*' : ' ',
			number);
		print_event(out, &event);
		fputc('\n', out);
	}
}
