// SPDX-License-Identifier: MIT
/* libaccel's loader: a file is refused with a reason, or all that it describes can be used. */
#include "checksum.h"
#include "fuzz.h"
#include "program/elf_file.h"

/* A larger program is parsed, but not written out. */
#define MAX_WRITTEN_SIZE (4U << 20)
#define BASE 0x100000000ULL
#define MAX_SYMBOLS 32

/* Has the sanitizer check every byte of a string. */
static void read_string(const char *string)
{
	static volatile size_t length;

	length += string ? strlen(string) : 0;
}

static void check_segments(const struct elf_file *elf)
{
	uint64_t end = 0;

	for (size_t i = 0; i < elf->segment_count; i++) {
		const struct segment *segment = &elf->segments[i];

		g_assert_cmpuint(segment->offset, >=, end);
		g_assert_cmpuint((segment->offset | segment->size) % RVACCEL_PAGE_SIZE, ==, 0);
		g_assert_false(segment->access & RVACCEL_ACCESS_WRITE &&
			       segment->access & RVACCEL_ACCESS_EXECUTE);
		end = segment->offset + segment->size;
	}
	g_assert_cmpuint(end, ==, elf->size);
	g_assert_cmpuint(end, <=, ELF_FILE_MAX_SIZE);
}

static void describe_address(const struct elf_file *elf, uint64_t address)
{
	uint64_t start, size;
	uint32_t line;

	read_string(elf_file_find_function(elf, address));
	read_string(elf_file_find_line(elf, address, &line));
	read_string(elf_file_find_vmem_variable(elf, address, &start, &size));
}

static void check_kernel(const struct elf_file *elf, const struct accel_kernel *kernel)
{
	read_string(kernel->name);
	g_assert_cmpuint(kernel->note.entry, <, elf->size);
	g_assert_cmpuint(kernel->note.args_size, <=, RVACCEL_MAX_PARAMS_SIZE);
	for (size_t i = 0; i < kernel->note.param_count; i++) {
		const struct kernel_param *param = &kernel->params[i];

		read_string(param->name);
		g_assert_cmpuint((uint64_t)param->offset + param->size, <=, kernel->note.args_size);
	}
	describe_address(elf, kernel->note.entry);
}

static void check_symbols(const struct elf_file *elf)
{
	const struct variable *variable;

	if (!elf_file_find_variable(elf, "counter", false, &variable)) {
		g_assert_cmpuint(variable->address, <=, elf->size);
		g_assert_cmpuint(variable->size, <=, elf->size - variable->address);
	}
	elf_file_find_variable(elf, "scratch", true, &variable);
	for (size_t i = 0; i < MIN(elf->symbol_count, MAX_SYMBOLS); i++)
		describe_address(elf, elf->symbols[i].st_value);
	describe_address(elf, UINT64_MAX);
}

static void check_parsed(const struct elf_file *elf)
{
	check_segments(elf);
	check_symbols(elf);
	for (size_t i = 0; i < elf->kernel_count; i++)
		check_kernel(elf, &elf->kernels[i]);
	if (elf->size <= MAX_WRITTEN_SIZE) {
		g_autofree uint8_t *memory = g_malloc(elf->size);

		elf_file_write(elf, memory, BASE);
	}
}

static void check_file(const uint8_t *data, size_t size, bool may_mend)
{
	struct elf_file elf = { .name = g_strdup("input"),
				.bytes = g_memdup2(data, size),
				.byte_count = size };

	accel_set_last_error("%s", "");
	if (!elf_file_parse(&elf)) {
		check_parsed(&elf);
	} else if (may_mend && strstr(accel_last_error(), "does not match its checksum")) {
		/* Anyone can compute the checksum, so what lies behind it must be safe too. */
		const uint32_t sum = program_checksum(elf.libelf);

		memcpy(memmem(elf.bytes, size, &elf.checksum.crc, sizeof(sum)), &sum, sizeof(sum));
		check_file((const uint8_t *)elf.bytes, size, false);
	} else {
		g_assert_true(g_str_has_prefix(accel_last_error(), "input "));
	}
	elf_file_fini(&elf);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	check_file(data, size, true);
	return 0;
}

/* Keeps the size, since every table is found by its offset. Cutting the end off is the exception. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned int seed)
{
	const size_t piece = 64;
	size_t offset;

	if (size < piece || seed % 32 == 0)
		return LLVMFuzzerMutate(data, size, most);
	offset = seed / 32 % (size - piece + 1) & -8;
	if (seed % 32 < 12) {
		const uint64_t noise[] = { seed * 0x9e3779b97f4a7c15, seed * 0xd1342543de82ef95 };
		struct input input = { (const uint8_t *)noise, sizeof(noise) };

		corrupt(&input, data + offset, piece);
	} else {
		LLVMFuzzerMutate(data + offset, piece, piece);
	}
	return size;
}
