// SPDX-License-Identifier: MIT
/*
 * What GDB reads whole: descriptions of the registers, threads and programs, and the programs'
 * files. Those come from memory, so they are what was loaded, and no real file can be asked for.
 */
#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "target.h"

/* GDB looks for libraries only if there is an executable, so it gets an empty one. */
#define EXECUTABLE_PATH "/accel/device"
/* A program's file is in a directory named for its serial number. */
#define PROGRAM_DIRECTORY "/accel/"
#define MAX_PIECE ((PACKET_SIZE - 32) / 2)

/* In the protocol's own numbering. */
#define FILE_ENOENT 2
#define FILE_EBADF 9
#define FILE_STAT_SIZE 64
#define FILE_STAT_MODE_AT 8
#define FILE_STAT_SIZE_AT 28
#define FILE_MODE 0100400

static const Elf64_Ehdr executable = {
	.e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT },
	.e_type = ET_EXEC,
	.e_machine = EM_RISCV,
	.e_version = EV_CURRENT,
	.e_flags = EF_RISCV_RVC | EF_RISCV_FLOAT_ABI_DOUBLE,
	.e_ehsize = sizeof(Elf64_Ehdr),
};

/* Names need only be recognised, so whatever XML or a terminal might act on is replaced. */
static void write_name(FILE *file, const char *name)
{
	for (; *name; name++)
		fputc(isascii(*name) && (isalnum(*name) || strchr(" _.,:+-", *name)) ? *name : '_',
		      file);
}

static void describe_registers(struct target *target, FILE *file)
{
	fputs("<target><architecture>riscv:rv64</architecture><osabi>none</osabi>"
	      "<feature name='org.gnu.gdb.riscv.cpu'>",
	      file);
	for (int i = 0; i < 32; i++)
		fprintf(file, "<reg name='x%d' bitsize='64' type='int'/>", i);
	fputs("<reg name='pc' bitsize='64' type='code_ptr'/></feature>"
	      "<feature name='org.gnu.gdb.riscv.fpu'>",
	      file);
	for (int i = 0; i < 32; i++)
		fprintf(file, "<reg name='f%d' bitsize='64' type='ieee_double'/>", i);
	fputs("<reg name='fcsr' bitsize='32' type='int'/></feature></target>", file);
}

static const char *kernel_name(const struct target *target, uint64_t entry)
{
	const struct accel_program *program = target_find_program(target, entry);

	for (size_t i = 0; program && i < program->elf.kernel_count; i++) {
		const struct accel_kernel *kernel = &program->elf.kernels[i];
		const uint64_t offset = entry - program->address;

		if (offset == kernel->note.entry || offset == kernel->note.grid_entry)
			return kernel->name;
	}
	return "?";
}

static void describe_state(const struct rvaccel_debug_core *core, FILE *file)
{
	static const char *const states[] = {
		[RVACCEL_CORE_AT_BARRIER] = "at the barrier",
		[RVACCEL_CORE_INTERRUPTING] = "waits for the host",
		[RVACCEL_CORE_RING_FULL] = "waits for its events to be read",
		[RVACCEL_CORE_HUNG] = "hung",
	};
	const uint32_t state = core->registers.state;
	struct failure failure;

	if (core->stop == RVACCEL_STOP_FAULT && core->cause.error != RVACCEL_ERROR_BREAKPOINT) {
		failure_from_fault(&failure, "it", &core->cause);
		write_name(file, failure.message);
	} else if (state < ACCEL_COUNT(states) && states[state]) {
		fputs(states[state], file);
	}
}

static void describe_threads(struct target *target, FILE *file)
{
	struct thread thread = { 0 };
	bool any = false;

	fputs("<threads>", file);
	for (; target_next_thread(target, &thread); any = true) {
		fprintf(file, "<thread id='%x' name='", thread_id(thread));
		write_name(file, kernel_name(target, debuggee_shown(thread.debuggee)->entry));
		fprintf(file, " core %u'>", thread.core);
		describe_state(thread_core(thread), file);
		fputs("</thread>", file);
	}
	if (target->stepping_thread &&
	    !target_find_thread(target, target->stepping_thread).debuggee)
		fprintf(file, "<thread id='%x' name='ended'/>", target->stepping_thread);
	if (!any)
		fprintf(file, "<thread id='%x' name='no kernel'/>", IDLE_THREAD);
	fputs("</threads>", file);
}

static void describe_programs(struct target *target, FILE *file)
{
	const struct debugged_program *listed;

	fputs("<library-list>", file);
	LIST_FOREACH(listed, &target->programs, link) {
		const struct accel_program *program = listed->program;
		const uint64_t start = program->address;

		fprintf(file, "<library name='" PROGRAM_DIRECTORY "%" PRIx64 "/", listed->serial);
		write_name(file, basename(program->elf.name));
		fprintf(file, "'><segment address='%#" PRIx64 "'/></library>",
			start + program->elf.headers[0]->p_vaddr);
	}
	fputs("</library-list>", file);
}

static void name_executable(struct target *target, FILE *file)
{
	fputs(EXECUTABLE_PATH, file);
}

static const struct document {
	const char *request;
	void (*write)(struct target *target, FILE *file);
} documents[] = {
	{ "features:read:target.xml:", describe_registers },
	{ "threads:read::", describe_threads },
	{ "libraries:read::", describe_programs },
	{ "exec-file:read::", name_executable },
};

static size_t piece_size(size_t whole, uint64_t offset, uint64_t wanted)
{
	return offset < whole ? MIN(whole - offset, MIN(wanted, MAX_PIECE)) : 0;
}

static void read_document(struct target *target, const struct document *document, const char *text,
			  struct packet *reply)
{
	uint64_t offset, wanted;
	size_t whole = 0;
	char *bytes = NULL;
	FILE *file = open_memstream(&bytes, &whole);

	if (file)
		document->write(target, file);
	if (file && !fclose(file) && scan_pair(&text, &offset, &wanted)) {
		const size_t size = piece_size(whole, offset, wanted);

		packet_printf(reply, size && offset + size < whole ? "m" : "l");
		packet_add_binary(reply, bytes + MIN(offset, whole), size);
	} else {
		packet_add_outcome(reply, false);
	}
	free(bytes);
}

void xfer_read(struct target *target, const char *text, struct packet *reply)
{
	for (size_t i = 0; i < ACCEL_COUNT(documents); i++) {
		if (scan_word(&text, documents[i].request)) {
			read_document(target, &documents[i], text, reply);
			return;
		}
	}
}

/* A program's descriptor is its serial number. Returns NULL if it has been freed. */
static const char *find_file(const struct target *target, uint64_t fd, size_t *size)
{
	const struct debugged_program *listed;

	*size = sizeof(executable);
	if (!fd)
		return (const char *)&executable;
	LIST_FOREACH(listed, &target->programs, link) {
		if (listed->serial == fd) {
			*size = listed->program->elf.byte_count;
			return listed->program->elf.bytes;
		}
	}
	return NULL;
}

static void open_file(const struct target *target, const char *text, struct packet *reply)
{
	char name[PACKET_SIZE / 2 + 1] = "";
	const char *path = name;
	uint64_t fd = 0;
	size_t size;

	if (scan_bytes(&text, name, strcspn(text, ",") / 2) &&
	    (!strcmp(path, EXECUTABLE_PATH) ||
	     (scan_word(&path, PROGRAM_DIRECTORY) && scan_number(&path, &fd) &&
	      scan_word(&path, "/"))) &&
	    find_file(target, fd, &size))
		packet_printf(reply, "F%" PRIx64, fd);
	else
		packet_printf(reply, "F-1,%x", FILE_ENOENT);
}

static void read_file(const char *bytes, size_t whole, const char *text, struct packet *reply)
{
	uint64_t wanted = 0, offset = 0;
	size_t size;

	if (scan_word(&text, ","))
		scan_pair(&text, &wanted, &offset);
	size = piece_size(whole, offset, wanted);
	packet_printf(reply, "F%zx;", size);
	packet_add_binary(reply, bytes + MIN(offset, whole), size);
}

static void stat_file(size_t size, struct packet *reply)
{
	const uint32_t mode = htobe32(FILE_MODE);
	const uint64_t length = htobe64(size);
	uint8_t status[FILE_STAT_SIZE] = { 0 };

	memcpy(status + FILE_STAT_MODE_AT, &mode, sizeof(mode));
	memcpy(status + FILE_STAT_SIZE_AT, &length, sizeof(length));
	packet_printf(reply, "F%zx;", sizeof(status));
	packet_add_binary(reply, status, sizeof(status));
}

void xfer_access_file(struct target *target, const char *text, struct packet *reply)
{
	const bool reads = scan_word(&text, "pread:");
	const char *bytes;
	uint64_t fd;
	size_t size;

	if (reads || scan_word(&text, "fstat:")) {
		bytes = scan_number(&text, &fd) ? find_file(target, fd, &size) : NULL;
		if (!bytes)
			packet_printf(reply, "F-1,%x", FILE_EBADF);
		else if (reads)
			read_file(bytes, size, text, reply);
		else
			stat_file(size, reply);
	} else if (scan_word(&text, "open:")) {
		open_file(target, text, reply);
	} else if (scan_word(&text, "close:")) {
		packet_printf(reply, "F0");
	}
}
