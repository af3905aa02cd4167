// SPDX-License-Identifier: MIT
/*
 * Finding instructions that the cores lack. A target attribute or .option arch brings them in with
 * no trace in the object's attributes. The psABI's mapping symbols tell instructions from data.
 */
#include "../../../qemu-device/core/isa/decode.h"
#include "checks.h"

/* The opcode and funct3. */
#define MAJOR_MASK 0x707f
#define MAJOR_SYSTEM 0x73

static bool starts_code(const struct symbol *symbol)
{
	return symbol->type == STT_NOTYPE && g_str_has_prefix(symbol->name, "$x");
}

static bool starts_data(const struct symbol *symbol)
{
	return symbol->type == STT_OBJECT ||
	       (symbol->type == STT_NOTYPE && g_str_has_prefix(symbol->name, "$d"));
}

static int compare_addresses(const void *first, const void *second)
{
	const struct symbol *a = first, *b = second;

	return (a->value > b->value) - (a->value < b->value);
}

/* unimp, ecall and the privileged instructions need no extension, and are meant to trap. */
static bool is_unsupported(uint32_t word)
{
	return word && (word & MAJOR_MASK) != MAJOR_SYSTEM &&
	       rv_decode(word).opcode == RV_OP_ILLEGAL;
}

static void check_range(const uint8_t *at, const uint8_t *end, const char *function)
{
	while (at < end && at + rv_insn_length(*at) <= end) {
		const unsigned int length = rv_insn_length(*at);
		uint32_t word = 0;

		memcpy(&word, at, length);
		if (is_unsupported(word))
			fail("%s has the instruction 0x%0*x, of an extension that the cores lack; they run RV64GC, so remove its target attribute or .option arch",
			     function, (int)length * 2, word);
		at += length;
	}
}

static void check_section(const struct elf_file *linked, Elf_Scn *section)
{
	const Elf64_Shdr *header = elf64_getshdr(section);
	const uint8_t *contents = elf_file_contents(linked, header);
	GArray *symbols = g_array_new(false, false, sizeof(struct symbol));
	const char *function = "the program";
	bool is_code = false;

	for (size_t i = 0; i < linked->symbol_count; i++) {
		const struct symbol *symbol = &linked->symbols[i];

		if (symbol->section == elf_ndxscn(section) &&
		    symbol->value - header->sh_addr < header->sh_size &&
		    (starts_code(symbol) || starts_data(symbol) || symbol->type == STT_FUNC))
			g_array_append_val(symbols, *symbol);
	}
	g_array_sort(symbols, compare_addresses);
	for (guint i = 0; i < symbols->len; i++) {
		const struct symbol *symbol = &g_array_index(symbols, struct symbol, i);
		const uint64_t end = i + 1 < symbols->len ? symbol[1].value - header->sh_addr :
							    header->sh_size;

		if (symbol->type == STT_FUNC)
			function = g_strconcat("the function ", symbol->name, NULL);
		else
			is_code = starts_code(symbol);
		if (is_code)
			check_range(contents + (symbol->value - header->sh_addr), contents + end,
				    function);
	}
}

void check_instructions(const struct elf_file *linked)
{
	for (Elf_Scn *section = NULL; (section = elf_nextscn(linked->elf, section));)
		if (elf64_getshdr(section)->sh_flags & SHF_EXECINSTR)
			check_section(linked, section);
}
