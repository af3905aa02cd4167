// SPDX-License-Identifier: MIT
/* The selected thread's registers and memory. */
#include <string.h>
#include <sys/param.h>

#include "target.h"

/* In the order of xfer.c's description. */
enum {
	REGISTER_PC = 32,
	REGISTER_F0,
	REGISTER_FCSR = REGISTER_F0 + 32,
	REGISTER_COUNT
};

static void *find_register(struct rvaccel_saved_core *registers, uint64_t number, size_t *size)
{
	*size = number == REGISTER_FCSR ? sizeof(registers->fcsr) : sizeof(registers->pc);
	if (number == REGISTER_FCSR)
		return &registers->fcsr;
	if (number == REGISTER_PC)
		return &registers->pc;
	return number < REGISTER_PC ? &registers->x[number] : &registers->f[number - REGISTER_F0];
}

void inspect_read_registers(struct target *target, const char *text, struct packet *reply)
{
	const struct thread thread = target_find_thread(target, target->selected_thread);
	struct rvaccel_saved_core registers = { 0 };

	if (thread.debuggee)
		registers = thread_core(thread)->registers;
	for (uint64_t number = 0; number < REGISTER_COUNT; number++) {
		size_t size;
		const void *value = find_register(&registers, number, &size);

		packet_add_hex(reply, value, size);
	}
}

void inspect_write_register(struct target *target, const char *text, struct packet *reply)
{
	const struct thread thread = target_find_thread(target, target->selected_thread);
	struct rvaccel_saved_core registers;
	uint64_t number;
	size_t size;
	void *value;

	if (!thread.debuggee || !scan_number(&text, &number) || number >= REGISTER_COUNT ||
	    !scan_word(&text, "=")) {
		packet_add_outcome(reply, false);
		return;
	}
	registers = thread_core(thread)->registers;
	value = find_register(&registers, number, &size);
	if (!scan_bytes(&text, value, size)) {
		packet_add_outcome(reply, false);
		return;
	}
	thread_core(thread)->registers = registers;
	packet_add_outcome(reply, debuggee_set_registers(thread.debuggee, thread.core));
}

/* GDB reads code to set breakpoints, when there may be no core to read it through. */
static size_t read_program(const struct target *target, uint64_t address, void *bytes, size_t size)
{
	const struct accel_program *program = target_find_program(target, address);

	for (size_t i = 0; program && i < program->elf.segment_count; i++) {
		const Elf64_Phdr *header = program->elf.headers[i];
		const uint64_t offset = address - program->address - header->p_vaddr;

		if (header->p_flags & PF_X && offset < header->p_filesz) {
			size = MIN(size, header->p_filesz - offset);
			memcpy(bytes, program->elf.bytes + header->p_offset + offset, size);
			return size;
		}
	}
	return 0;
}

void inspect_read_memory(struct target *target, const char *text, struct packet *reply)
{
	const struct thread thread = target_prefer_thread(target, target->selected_thread);
	uint8_t bytes[RVACCEL_DEBUG_DATA_SIZE];
	uint64_t address, size;
	size_t done = 0;

	if (scan_pair(&text, &address, &size)) {
		size = MIN(size, sizeof(bytes));
		if (thread.debuggee)
			done = debuggee_access(thread.debuggee, thread.core, address, bytes, size,
					       RVACCEL_DEBUG_READ);
		if (!done)
			done = read_program(target, address, bytes, size);
	}
	if (done)
		packet_add_hex(reply, bytes, done);
	else
		packet_add_outcome(reply, false);
}

void inspect_write_memory(struct target *target, const char *text, struct packet *reply)
{
	const struct thread thread = target_prefer_thread(target, target->selected_thread);
	uint8_t bytes[PACKET_SIZE / 2];
	uint64_t address, size;
	size_t piece = 1;

	if (!thread.debuggee || !scan_pair(&text, &address, &size) || size > sizeof(bytes) ||
	    !scan_word(&text, ":") || !scan_bytes(&text, bytes, size))
		size = piece = 0;
	for (size_t done = 0; piece && done < size; done += piece)
		piece = debuggee_access(thread.debuggee, thread.core, address + done, bytes + done,
					size - done, RVACCEL_DEBUG_WRITE);
	packet_add_outcome(reply, piece);
}
