// SPDX-License-Identifier: MIT
/* Links objects into a program: checks them, writes the stubs, runs lld and adds the notes. */
#include <accel/sections.h>
#include <inttypes.h>

#include "checks.h"
#include "code.h"
#include "common/toolchain.h"
#include "link.h"
#include "notes.h"

#define EXTRACTION_REPORT "extracted"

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

static char *write_stubs(const struct program *program)
{
	struct writer *writer = writer_new(EM_RISCV, EF_RISCV_RVC | EF_RISCV_FLOAT_ABI_DOUBLE);
	struct section text = { ".text.entries", SHT_PROGBITS,
				SHF_ALLOC | SHF_EXECINSTR | SHF_GNU_RETAIN, g_byte_array_new() };
	char *path = temporary_path("entries.o");
	GByteArray *object;

	for (guint i = 0; i < program->kernels->len; i++)
		write_kernel_stubs(writer, text.bytes, program->kernels->pdata[i]);
	writer_add_section(writer, text);
	writer_add_section(writer, placeholder_for_notes());
	object = writer_finish(writer);
	write_file(path, object->data, object->len);
	return path;
}

/*
 * No attribute makes clang refuse a dynamic initialiser yet allow a structure without one. But such
 * a variable gets a guard variable in VMEM, whose symbol ends in the variable's name. Variables
 * outside functions share the guard __tls_guard.
 */
static void check_shared_initialisers(const struct elf_file *object)
{
	if (!elf_file_find_section(object, G_STRINGIFY(__ACCEL_EXTERN_SHARED_SECTION)))
		return;
	for (size_t i = 0; i < object->symbol_count; i++) {
		const char *symbol = object->symbols[i].name;
		char **parts;

		if (object->symbols[i].type != STT_TLS ||
		    !(g_str_has_prefix(symbol, "_ZGV") || g_str_equal(symbol, "__tls_guard")))
			continue;
		parts = g_regex_split_simple("^_ZGVZ.*E\\d+(\\w+?)(?:_\\d)?$", symbol, 0, 0);
		fail("%s: %s has an initialiser or constructor that is not constant; assign to it in the kernel",
		     object->name,
		     parts[1] ? g_strconcat("the __shared__ variable ", parts[1], NULL) :
				"a __shared__ variable");
	}
}

static void add_object(struct program *program, struct elf_file *object)
{
	struct declarations declarations;

	if (elf64_getehdr(object->elf)->e_type != ET_REL)
		fail("%s is already linked; make objects with accel-cc -c", object->name);
	for (Elf_Scn *section = NULL; (section = elf_nextscn(object->elf, section));) {
		uint32_t type = elf64_getshdr(section)->sh_type;

		if (type == SHT_INIT_ARRAY || type == SHT_FINI_ARRAY || type == SHT_PREINIT_ARRAY)
			fail("%s has a static constructor or destructor, which nothing would run; use a constant initialiser, or a static variable within a function",
			     object->name);
	}
	check_shared_initialisers(object);
	declarations = read_declarations(object);
	find_kernels(object, &declarations, program->kernels);
	name_variables(&declarations, program->variable_names);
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

/* PROVIDE leaves alone what another object or a library defines. */
static void provide_extern_shared(GStrvBuilder *command, const struct program *program)
{
	GString *script = g_string_new(NULL);
	char *path = temporary_path("shared.ld");

	for (guint i = 0; i < program->objects->len; i++) {
		const struct elf_file *object = program->objects->pdata[i];

		if (!elf_file_find_section(object, G_STRINGIFY(__ACCEL_EXTERN_SHARED_SECTION)))
			continue;
		for (size_t j = 0; j < object->symbol_count; j++)
			if (object->symbols[j].type == STT_TLS &&
			    object->symbols[j].section == SHN_UNDEF)
				g_string_append_printf(
					script, "PROVIDE(\"%s\" = __accel_dynamic_shared);\n",
					object->symbols[j].name);
	}
	if (!script->len)
		return;
	write_file(path, script->str, script->len);
	g_strv_builder_add_many(command, "--undefined=__accel_dynamic_shared", "--script", path,
				NULL);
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
				write_stubs(program), NULL);
	g_strv_builder_addv(command, (const char **)request->objects);
	for (guint i = 0; i < program->objects->len; i++)
		keep_variables(command, program->objects->pdata[i]);
	provide_extern_shared(command, program);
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

static uint64_t require_symbol(const struct elf_file *linked, const char *stem, const char *suffix)
{
	const char *name = g_strconcat(stem, suffix, NULL);
	uint64_t address = find_symbol(linked, name);

	if (!address)
		fail("the linker's options dropped the symbol %s", name);
	return address;
}

/* Only __accel_run_threads calls a row stub by pointer, and only the running kernel's. */
static struct code *analyse_program(const struct program *program, const struct elf_file *linked)
{
	struct code *code = analyse_code(linked);

	for (guint i = 0; i < program->kernels->len; i++) {
		struct kernel *kernel = program->kernels->pdata[i];

		kernel->entry = require_symbol(linked, kernel->symbol, ENTRY_STUB);
		kernel->grid_entry = require_symbol(linked, kernel->symbol, GRID_ENTRY_STUB);
		code_ignore_pointers(code, require_symbol(linked, kernel->symbol, ROW_STUB));
	}
	code_ignore_pointers(code, require_symbol(linked, "__accel_run_threads", ""));
	return code;
}

static void measure_kernel(struct kernel *kernel, const struct elf_file *linked, struct code *code)
{
	uint64_t second_stack = find_symbol(linked, "__accel_start_stack");
	uint64_t row = require_symbol(linked, kernel->symbol, ROW_STUB);
	uint64_t stack_size =
		MAX(code_stack_size(code, kernel->entry),
		    code_stack_size(code, row) + code_stack_size(code, kernel->grid_entry));

	if (stack_size > RVACCEL_MAX_STACK_SIZE)
		fail("%s: kernel %s needs %" PRIu64 " bytes of stack; the limit is %d",
		     kernel->file, kernel->name, stack_size, RVACCEL_MAX_STACK_SIZE);
	kernel->stack_size = stack_size;
	if (!second_stack || !code_reaches(code, kernel->entry, second_stack))
		kernel->flags |= RVACCEL_KERNEL_ONE_STACK;
	if (!code_prints_from(code, kernel->entry))
		kernel->flags |= RVACCEL_KERNEL_SILENT;
}

static void measure_program(struct program *program, const struct elf_file *linked)
{
	struct code *code = analyse_program(program, linked);

	if (code_reads_fp_flags(code))
		program->flags |= RVACCEL_PROGRAM_EXACT_FP_FLAGS;
	if (!code_prints(code))
		program->flags |= RVACCEL_PROGRAM_SILENT;
	program->vmem_size = measure_vmem(linked);
	for (guint i = 0; i < program->kernels->len; i++)
		measure_kernel(program->kernels->pdata[i], linked, code);
}

/* Which archive members are part of the program is known only after linking. */
static void inspect_members(struct program *program, const struct elf_file *linked)
{
	GPtrArray *members = extracted_members(temporary_path(EXTRACTION_REPORT));
	GPtrArray *all = g_ptr_array_copy(program->objects, NULL, NULL);

	g_ptr_array_extend(all, members, NULL, NULL);
	check_extensions(linked, all);
	for (guint i = 0; i < members->len; i++) {
		const struct declarations declarations = read_declarations(members->pdata[i]);

		name_variables(&declarations, program->variable_names);
	}
}

GByteArray *link_program(const struct link_request *request)
{
	struct program program = { .objects = g_ptr_array_new(),
				   .kernels = g_ptr_array_new(),
				   .variable_names = g_hash_table_new(g_str_hash, g_str_equal) };
	struct elf_file *linked;

	elf_version(EV_CURRENT);
	for (size_t i = 0; request->objects[i]; i++) {
		struct elf_file *object = elf_file_open(request->objects[i], request->names[i]);

		if (object)
			add_object(&program, object);
	}
	check_linker_inputs(request->flags);
	if (!program.kernels->len)
		fail("the program has no kernel; mark a function with ACCEL_KERNEL from <accel/device.h>");

	linked = elf_file_open(run_linker(request, &program), request->output);
	inspect_members(&program, linked);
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
