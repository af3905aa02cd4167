// SPDX-License-Identifier: MIT
/* Finding an object's kernels, and laying out their argument blocks. */
#include <accel/sections.h>
#include <dwarf.h>
#include <inttypes.h>

#include "kernels.h"

static void add_param(struct kernel *kernel, struct param *param, const char *problem)
{
	uint64_t offset;

	if (problem)
		fail("%s: kernel %s cannot take parameter %u (%s): %s", kernel->file, kernel->name,
		     kernel->params->len + 1, param->name, problem);
	offset = ALIGN_UP(kernel->args_size, param->alignment);
	if (offset + param->size > RVACCEL_MAX_PARAMS_SIZE)
		fail("%s: the arguments of kernel %s take %" PRIu64
		     " bytes up to parameter %u (%s); the limit is %d",
		     kernel->file, kernel->name, offset + param->size, kernel->params->len + 1,
		     param->name, RVACCEL_MAX_PARAMS_SIZE);
	param->offset = offset;
	kernel->args_size = offset + param->size;
	kernel->args_alignment = MAX(kernel->args_alignment, param->alignment);
	g_array_append_val(kernel->params, *param);
}

static bool lacks_prototype(Dwarf_Die *function)
{
	Dwarf_Die unit;
	int language = dwarf_srclang(dwarf_diecu(function, &unit, NULL, NULL));

	return !dwarf_hasattr(function, DW_AT_prototyped) &&
	       (language == DW_LANG_C89 || language == DW_LANG_C || language == DW_LANG_C99 ||
		language == DW_LANG_C11);
}

static void read_signature(struct kernel *kernel, Dwarf_Die *function)
{
	if (dwarf_hasattr_integrate(function, DW_AT_type))
		fail("%s: kernel %s must return void", kernel->file, kernel->name);

	for (Dwarf_Die die = first_child(function); die.addr; die = next_child(&die)) {
		struct param param = { .name = dwarf_diename(&die) ?: "" };
		Dwarf_Attribute attribute;
		Dwarf_Die type;

		if (dwarf_tag(&die) == DW_TAG_unspecified_parameters && !lacks_prototype(function))
			fail("%s: kernel %s cannot be variadic", kernel->file, kernel->name);
		if (dwarf_tag(&die) != DW_TAG_formal_parameter)
			continue;
		if (lacks_prototype(function))
			fail("%s: kernel %s needs a prototype, not an old-style definition",
			     kernel->file, kernel->name);
		if (dwarf_formref_die(dwarf_attr(&die, DW_AT_type, &attribute), &type))
			add_param(kernel, &param, describe_type(&type, &param));
		else
			add_param(kernel, &param, "the object does not record its type");
	}
}

/* Reads the signature that ACCEL_KERNEL records in assembly. Returns false if there is none. */
static bool read_assembly_signature(struct kernel *kernel, const struct elf_file *object)
{
	const Elf64_Shdr *section =
		elf_file_find_section(object, G_STRINGIFY(__ACCEL_SIGNATURE_SECTION));

	for (size_t offset = 0; section && offset < section->sh_size;) {
		char *text = g_strndup((char *)elf_file_contents(object, section) + offset,
				       section->sh_size - offset);
		char **parts = g_strsplit(text, ",", -1);

		offset += strlen(text) + 1;
		if (!parts[0] || !g_str_equal(g_strstrip(parts[0]), kernel->symbol))
			continue;
		for (char **part = parts + 1; *part && *g_strstrip(*part); part++) {
			char **words = g_strsplit(*part, " ", 2);
			struct param param = { .name = words[1] ?: "" };

			add_param(kernel, &param, describe_assembly_type(words[0], &param));
		}
		return true;
	}
	return false;
}

static void add_kernel(GPtrArray *kernels, const struct kernel *kernel)
{
	for (guint i = 0; i < kernels->len; i++) {
		const struct kernel *other = kernels->pdata[i];

		if (!g_str_equal(other->name, kernel->name))
			continue;
		if ((other->weak || kernel->weak) && g_str_equal(other->symbol, kernel->symbol))
			return;
		fail("two kernels are named %s, in %s and in %s", kernel->name, other->file,
		     kernel->file);
	}
	g_ptr_array_add(kernels, g_memdup2(kernel, sizeof(*kernel)));
}

void find_kernels(const struct elf_file *object, const struct declarations *declarations,
		  GPtrArray *kernels)
{
	for (size_t i = 0; i < object->symbol_count; i++) {
		const struct symbol *symbol = &object->symbols[i];
		Dwarf_Die *function = g_hash_table_lookup(declarations->definitions, symbol->name);
		struct kernel kernel;

		if (symbol->type != STT_FUNC ||
		    !g_str_equal(elf_file_section_name(object, symbol->section),
				 G_STRINGIFY(__ACCEL_KERNEL_SECTION)))
			continue;

		kernel = (struct kernel){
			.name = function ? source_name(declarations, function) : symbol->name,
			.symbol = symbol->name,
			.file = object->name,
			.weak = symbol->binding == STB_WEAK,
			.params = g_array_new(false, false, sizeof(struct param)),
			.args_alignment = 1,
		};
		if (function)
			read_signature(&kernel, function);
		else if (!read_assembly_signature(&kernel, object))
			fail("%s does not describe kernel %s; compile it with accel-cc, and do not strip it",
			     object->name, kernel.name);
		if (symbol->binding == STB_LOCAL)
			fail("%s: kernel %s cannot be static or in an unnamed namespace",
			     object->name, kernel.name);
		add_kernel(kernels, &kernel);
	}
}
