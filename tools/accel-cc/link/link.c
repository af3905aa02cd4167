// SPDX-License-Identifier: MIT
/* Links objects into a program: checks them, runs lld and adds the notes. */
#include <inttypes.h>

#include "checks.h"
#include "code.h"
#include "common/toolchain.h"
#include "link.h"
#include "notes.h"

#define EXTRACTION_REPORT "extracted"
#define ALIGN_UP(value, alignment) (((value) + (alignment) - 1) / (alignment) * (alignment))

/* What a C programmer might reach for, and why it does not link. */
static const struct {
	const char *pattern;
	const char *reason;
} unavailable[] = {
	{ "^((m|c|re|aligned_|v)alloc|free|(posix_)?memalign|strn?dup|v?asprintf|_Z(nw|na|da).*)$",
	  "cores have no heap; use a buffer from the host, VMEM or the stack" },
	{ "^(f(d|re)?open|tmpfile|remove|rename|open|close|read|write|lseek|unlink|stdin|getchar|gets|v?scanf)$",
	  "cores have no files or input; use a buffer from the host" },
	{ "^(time|clock|clock_gettime|gettimeofday|u?sleep|nanosleep)$",
	  "cores have no calendar or timers; accel_clock() gives nanoseconds" },
	{ "^(_?exit|_Exit|system|signal|raise|pthread_.*|thrd_.*)$",
	  "cores have no operating system; return from the kernel, or call abort()" },
};

static void add_object(struct program *program, struct elf_file *object)
{
	for (Elf_Scn *section = NULL; (section = elf_nextscn(object->elf, section));) {
		uint32_t type = elf64_getshdr(section)->sh_type;

		if (type == SHT_INIT_ARRAY || type == SHT_FINI_ARRAY || type == SHT_PREINIT_ARRAY)
			fail("%s has a static constructor or destructor, which nothing would run; use a constant initialiser, or a static variable within a function",
			     object->name);
	}
	g_ptr_array_add(program->objects, object);
}

/* The host finds variables by name, so even those that no code uses must stay. */
static void keep_variables(GStrvBuilder *command, const struct elf_file *object)
{
	for (size_t i = 0; i < object->symbol_count; i++) {
		const struct symbol *symbol = &object->symbols[i];

		if (symbol->binding != STB_LOCAL && symbol->section != SHN_UNDEF &&
		    is_variable(symbol))
			g_strv_builder_add_many(command, "--undefined", symbol->name, NULL);
	}
}

/* lld names only a missing internal symbol, such as __heap_start for malloc, so explain. */
static void explain_unavailable(const struct elf_file *object)
{
	for (size_t i = 0; i < object->symbol_count; i++) {
		const struct symbol *symbol = &object->symbols[i];
		const char *name = symbol->name;

		for (size_t j = 0; symbol->section == SHN_UNDEF && j < G_N_ELEMENTS(unavailable);
		     j++)
			if (g_regex_match_simple(unavailable[j].pattern, name, 0, 0))
				warnx("%s uses %s, but %s", object->name,
				      g_str_has_prefix(name, "_Z") ? "new or delete" : name,
				      unavailable[j].reason);
	}
}

static char *run_linker(const struct link_request *request, const struct program *program)
{
	GStrvBuilder *command = g_strv_builder_new();
	char *path = temporary_path("program.elf");

	/* -znotext: picolibc's constant tables hold addresses. --wrap: see lib/device/console.c. */
	g_strv_builder_add_many(command, LLD, "--pie", "--no-dynamic-linker", "--gc-sections",
				"--entry=0", "--hash-style=sysv", "--discard-locals", "-znotext",
				"-znorelro", "-zmax-page-size=4096", "--threads=1", "--wrap=fwrite",
				"--wrap=fputs", "--wrap=puts", "--script",
				runtime_path("program.ld"), "-o", path,
				g_strconcat("--why-extract=", temporary_path(EXTRACTION_REPORT),
					    NULL),
				NULL);
	g_strv_builder_addv(command, (const char **)request->objects);
	for (guint i = 0; i < program->objects->len; i++)
		keep_variables(command, program->objects->pdata[i]);
	if (!request->keep_debug)
		g_strv_builder_add(command, "--strip-debug");
	else if (!program->lines)
		/* At address zero, the lines of discarded code would overlap the real ones. */
		g_strv_builder_add(command, "-zdead-reloc-in-nonalloc=.debug_line=0x100000000");
	g_strv_builder_addv(command, (const char **)request->flags);
	g_strv_builder_add_many(command, runtime_path("libaccel-device.a"), LIBC, LIBGCC, NULL);

	if (!run(command, request->verbose)) {
		for (guint i = 0; i < program->objects->len; i++)
			explain_unavailable(program->objects->pdata[i]);
		exit(EXIT_FAILURE);
	}
	return path;
}

static uint32_t measure_vmem(const struct elf_file *linked)
{
	const Elf64_Phdr *segments = elf64_getphdr(linked->elf);
	struct symbol largest = { .name = "" };
	uint64_t size = 0;

	for (size_t i = 0; i < elf64_getehdr(linked->elf)->e_phnum; i++)
		if (segments[i].p_type == PT_TLS)
			size = segments[i].p_memsz;
	if (size <= RVACCEL_VMEM_SIZE)
		return size;

	for (size_t i = 0; i < linked->symbol_count; i++)
		if (linked->symbols[i].type == STT_TLS && linked->symbols[i].size > largest.size)
			largest = linked->symbols[i];
	fail("VMEM variables take %" PRIu64
	     " bytes, but a core has %d; the largest is %s, with %" PRIu64,
	     size, RVACCEL_VMEM_SIZE, largest.name, largest.size);
}

/* Returns zero if the program does not have it. */
static uint64_t find_symbol(const struct elf_file *linked, const char *name)
{
	for (size_t i = 0; i < linked->symbol_count; i++)
		if (g_str_equal(linked->symbols[i].name, name))
			return linked->symbols[i].value;
	return 0;
}

/* Only the runtime calls a kernel's bodies by pointer, and only the running kernel's. */
static struct code *analyse_program(const struct program *program, const struct elf_file *linked)
{
	static const char *const callers[] = { "__accel_run_threads", "__accel_run_block" };
	struct code *code = analyse_code(linked);
	bool has_caller = false;

	for (guint i = 0; i < program->kernels->len; i++) {
		const struct kernel *kernel = program->kernels->pdata[i];

		code_ignore_pointers_to(code, kernel->record.group_body);
		code_ignore_pointers_to(code, kernel->record.grid_body);
	}
	for (size_t i = 0; i < G_N_ELEMENTS(callers); i++) {
		const uint64_t address = find_symbol(linked, callers[i]);

		if (address)
			code_ignore_indirect_calls(code, address);
		has_caller |= address != 0;
	}
	if (!has_caller)
		fail("the linker's options dropped the runtime's symbols");
	return code;
}

static void measure_kernel(struct kernel *kernel, struct code *code, uint64_t second_stack)
{
	const struct code_reach group = code_walk(code, kernel->record.group_body, second_stack);
	const struct code_reach grid = code_walk(code, kernel->record.grid_body, second_stack);
	const uint64_t stack_size =
		MAX(group.stack_size + code_walk(code, kernel->note.entry, 0).stack_size,
		    grid.stack_size + code_walk(code, kernel->note.grid_entry, 0).stack_size);

	if (stack_size > RVACCEL_MAX_STACK_SIZE)
		fail("%s: kernel %s needs %" PRIu64 " bytes of stack; the limit is %d",
		     kernel->file, kernel->name, stack_size, RVACCEL_MAX_STACK_SIZE);
	kernel->note.stack_size = stack_size;
	if (!grid.has_sought)
		kernel->note.flags |= RVACCEL_KERNEL_ONE_STACK;
	if (!group.prints && !grid.prints)
		kernel->note.flags |= RVACCEL_KERNEL_SILENT;
}

/* A group's kernels all have the same size, so that its scratch area stays in one place. */
static void divide_vmem(const struct program *program, uint32_t size)
{
	uint32_t alignment = RVACCEL_SHARED_ALIGNMENT;

	for (guint i = 0; i < program->kernels->len; i++) {
		const struct kernel *kernel = program->kernels->pdata[i];

		alignment = MAX(alignment, kernel->record.shared_alignment);
	}
	if (alignment > RVACCEL_VMEM_SIZE)
		fail("shared memory cannot be aligned to %u bytes; a core has %d", alignment,
		     RVACCEL_VMEM_SIZE);
	for (guint i = 0; i < program->kernels->len; i++) {
		struct kernel *kernel = program->kernels->pdata[i];

		kernel->note.vmem_size = ALIGN_UP(size, alignment);
		kernel->note.grid_vmem_size =
			ALIGN_UP(size - MIN(kernel->record.unused_vmem, size), alignment);
	}
}

static void measure_program(struct program *program, const struct elf_file *linked)
{
	const uint64_t second_stack = find_symbol(linked, "__accel_start_stack");
	struct code *code = analyse_program(program, linked);

	if (code_reads_fp_flags(code))
		program->flags |= RVACCEL_PROGRAM_EXACT_FP_FLAGS;
	if (!code_prints(code))
		program->flags |= RVACCEL_PROGRAM_SILENT;
	divide_vmem(program, measure_vmem(linked));
	for (guint i = 0; i < program->kernels->len; i++)
		measure_kernel(program->kernels->pdata[i], code, second_stack);
}

void check_object(const char *path, const char *name)
{
	const struct elf_file *object = elf_file_open(path, name);

	if (object && elf64_getehdr(object->elf)->e_type != ET_REL)
		fail("%s is already linked; make objects with accel-cc -c", name);
}

GByteArray *link_program(const struct link_request *request)
{
	struct program program = { .objects = g_ptr_array_new(),
				   .kernels = g_ptr_array_new(),
				   .variable_names = g_hash_table_new(g_str_hash, g_str_equal) };
	struct elf_file *linked;
	GPtrArray *parts;

	for (size_t i = 0; request->objects[i]; i++) {
		struct elf_file *object = elf_file_open(request->objects[i], request->names[i]);

		if (object)
			add_object(&program, object);
	}

	linked = elf_file_open(run_linker(request, &program), request->output);
	read_records(linked, program.kernels, program.variable_names);
	if (!program.kernels->len)
		fail("the program has no kernel; mark a function with ACCEL_KERNEL from <accel/device.h>, or in IR with \"accel-kernel\"");
	/* Which archive members are part of the program is known only after linking. */
	parts = g_ptr_array_copy(program.objects, NULL, NULL);
	g_ptr_array_extend(parts, extracted_members(temporary_path(EXTRACTION_REPORT)), NULL, NULL);
	check_extensions(linked, parts);
	check_instructions(linked);
	if (request->keep_debug) {
		/* The second link differs only in its debugging information. */
		program.lines = make_line_note(linked, program.objects);
		linked = elf_file_open(run_linker(request, &program), request->output);
		elf_file_place_vmem_variables(linked);
	}
	measure_program(&program, linked);
	return add_notes(&program, linked);
}
