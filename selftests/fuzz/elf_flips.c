// SPDX-License-Identifier: MIT
/* Every single flipped bit of a program is refused, or changes nothing that the loader uses. */
#include <glib.h>
#include <kselftest_harness.h>

#include "program/elf_file.h"

#define BASE UINT64_C(0x100000000)
#define APPEND(text, value) g_string_append_len(text, (const char *)&(value), sizeof(value))

static void describe_kernel(GString *all, const struct accel_kernel *kernel)
{
	g_string_append(all, kernel->name);
	APPEND(all, kernel->note);
	for (const struct kernel_param *param = kernel->params;
	     param < kernel->params + kernel->note.param_count; param++)
		g_string_append_printf(all, "%s %u %u %u", param->name, param->kind, param->offset,
				       param->size);
}

/* All but the names of functions, which only reports use. NULL if it cannot be relocated. */
static GString *describe_image(const struct elf_file *elf)
{
	GString *all = g_string_set_size(g_string_new(NULL), elf->size);

	if (elf_file_write(elf, memset(all->str, 0, all->len), BASE)) {
		g_string_free(all, true);
		return NULL;
	}
	APPEND(all, elf->alignment);
	APPEND(all, elf->vmem_data);
	APPEND(all, elf->vmem_data_size);
	APPEND(all, elf->note);
	for (size_t i = 0; i < elf->segment_count; i++) {
		APPEND(all, elf->segments[i].offset);
		APPEND(all, elf->segments[i].size);
		APPEND(all, elf->segments[i].access);
	}
	for (size_t i = 0; i < elf->kernel_count; i++)
		describe_kernel(all, &elf->kernels[i]);
	for (const struct variable *variable = elf->variables;
	     variable < elf->variables + elf->variable_count; variable++)
		g_string_append_printf(all, "%s %s %lu %lu %d %d", variable->name, variable->symbol,
				       variable->address, variable->size, variable->in_vmem,
				       variable->is_static);
	return g_string_append_len(all, elf->lines, elf->lines_size);
}

static int describe_file(const char *bytes, size_t size, GString **description)
{
	struct elf_file elf = { .name = g_strdup("program"),
				.bytes = g_memdup2(bytes, size),
				.byte_count = size };
	const int ret = elf_file_parse(&elf);

	*description = ret ? NULL : describe_image(&elf);
	elf_file_fini(&elf);
	return ret ?: *description ? 0 : -ENOEXEC;
}

TEST(every_flipped_bit_is_refused_or_changes_nothing)
{
	GString *whole;
	size_t size;
	char *bytes;

	ASSERT_TRUE(g_file_get_contents(PROGRAM, &bytes, &size, NULL));
	ASSERT_EQ(0, describe_file(bytes, size, &whole));
	for (size_t bit = 0; bit < size * 8; bit++) {
		g_autoptr(GString) flipped = NULL;
		int ret;

		bytes[bit / 8] ^= 1 << bit % 8;
		ret = describe_file(bytes, size, &flipped);
		bytes[bit / 8] ^= 1 << bit % 8;
		ASSERT_TRUE(ret ? ret == -ENOEXEC :
				  whole->len == flipped->len &&
					    !memcmp(whole->str, flipped->str, whole->len))
		TH_LOG("bit %zu of byte %zu: %d", bit % 8, bit / 8, ret);
	}
}

TEST_HARNESS_MAIN
