// SPDX-License-Identifier: MIT
/* What an object's functions and variables are called in its source. */
#include <accel/sections.h>
#include <dwarf.h>
#include <inttypes.h>

#include "kernels.h"

static const char *linkage_name(Dwarf_Die *die)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, DW_AT_linkage_name, &attribute));
}

static bool is_scope(Dwarf_Die *die)
{
	return dwarf_tag(die) == DW_TAG_namespace || is_record(die);
}

static void read_scope(struct declarations *declarations, Dwarf_Die *scope, char *prefix)
{
	for (Dwarf_Die die = first_child(scope); die.addr; die = next_child(&die)) {
		const char *name = dwarf_diename(&die);
		const int tag = dwarf_tag(&die);

		if (*prefix)
			g_hash_table_insert(declarations->prefixes, die.addr, prefix);
		if (is_scope(&die)) {
			const bool is_inline = dwarf_hasattr(&die, DW_AT_export_symbols);

			read_scope(declarations, &die,
				   name && !is_inline ? g_strconcat(prefix, name, "::", NULL) :
							prefix);
		} else if ((tag == DW_TAG_subprogram || tag == DW_TAG_variable) && name &&
			   !dwarf_hasattr(&die, DW_AT_declaration) &&
			   !dwarf_hasattr(&die, DW_AT_abstract_origin)) {
			g_hash_table_insert(declarations->definitions,
					    (char *)(linkage_name(&die) ?: name),
					    g_memdup2(&die, sizeof(die)));
		}
	}
}

struct declarations read_declarations(struct elf_file *object)
{
	struct declarations declarations = {
		.definitions = g_hash_table_new(g_str_hash, g_str_equal),
		.prefixes = g_hash_table_new(NULL, NULL),
	};
	Dwarf *dwarf = elf_file_dwarf(object);
	Dwarf_Die unit;

	for (Dwarf_CU *cursor = NULL; next_unit(dwarf, &cursor, &unit);)
		read_scope(&declarations, &unit, "");
	return declarations;
}

/* Undoes the macros of <accel/cuda_names.h>. */
static char *as_written(const char *name)
{
	GString *text = g_string_new(name);

	g_string_replace(text, G_STRINGIFY(__ACCEL_CUDA_NAME()), "", 0);
	return text->str;
}

static char *scoped_name(const struct declarations *declarations, Dwarf_Die *die)
{
	Dwarf_Die declaration = *die;
	Dwarf_Attribute attribute;

	dwarf_formref_die(dwarf_attr(die, DW_AT_specification, &attribute), &declaration);
	return as_written(
		g_strconcat(g_hash_table_lookup(declarations->prefixes, declaration.addr) ?: "",
			    dwarf_diename(die), NULL));
}

char *source_name(const struct declarations *declarations, Dwarf_Die *definition)
{
	return linkage_name(definition) ? scoped_name(declarations, definition) :
					  as_written(dwarf_diename(definition));
}

/* The DIE's type as clang spells it. NULL unless it is a named type, or a pointer to one. */
static char *spell_type_of(const struct declarations *declarations, Dwarf_Die *die)
{
	const char *inner;
	Dwarf_Die type;

	if (!type_of(die, &type))
		return "void";
	if (dwarf_tag(&type) == DW_TAG_typedef)
		return spell_type_of(declarations, &type);
	if (dwarf_diename(&type))
		return scoped_name(declarations, &type);
	if ((dwarf_tag(&type) != DW_TAG_pointer_type && dwarf_tag(&type) != DW_TAG_const_type) ||
	    !(inner = spell_type_of(declarations, &type)))
		return NULL;
	if (dwarf_tag(&type) == DW_TAG_pointer_type)
		return g_strconcat(inner, g_str_has_suffix(inner, "*") ? "*" : " *", NULL);
	return g_str_has_suffix(inner, "*") ? g_strconcat(inner, "const", NULL) :
					      g_strconcat("const ", inner, NULL);
}

/* NULL unless it is a bool, or an integer of a type that has literals. */
static char *spell_value(const char *type, Dwarf_Die *parameter)
{
	static const char *const suffixes[][2] = {
		{ "int", "" },	       { "unsigned int", "U" },
		{ "long", "L" },       { "unsigned long", "UL" },
		{ "long long", "LL" }, { "unsigned long long", "ULL" },
	};
	Dwarf_Attribute attribute;
	Dwarf_Word value;

	if (!type || dwarf_formudata(dwarf_attr(parameter, DW_AT_const_value, &attribute), &value))
		return NULL;
	if (g_str_equal(type, "bool"))
		return value ? "true" : "false";
	for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++)
		if (g_str_equal(type, suffixes[i][0]))
			return g_strdup_printf(*suffixes[i][1] == 'U' ? "%" PRIu64 "%s" :
									"%" PRId64 "%s",
					       value, suffixes[i][1]);
	return NULL;
}

static bool spell_arguments(const struct declarations *declarations, Dwarf_Die *parent,
			    GString *list)
{
	for (Dwarf_Die die = first_child(parent); die.addr; die = next_child(&die)) {
		const char *text = spell_type_of(declarations, &die);

		if (dwarf_tag(&die) == DW_TAG_GNU_template_parameter_pack) {
			if (!spell_arguments(declarations, &die, list))
				return false;
			continue;
		}
		if (dwarf_tag(&die) != DW_TAG_template_type_parameter)
			text = spell_value(text, &die);
		if (!text)
			return false;
		g_string_append_printf(list, "%s%s", list->len ? ", " : "", text);
	}
	return true;
}

/* DWARF includes the template arguments in a function's name, but not in a variable's. */
static char *variable_name(const struct declarations *declarations, Dwarf_Die *variable)
{
	char *name = source_name(declarations, variable);
	GString *list = g_string_new(NULL);

	if (!first_child(variable).addr)
		return name;
	if (!spell_arguments(declarations, variable, list))
		return NULL;
	return g_strconcat(name, "<", list->str, g_str_has_suffix(list->str, ">") ? " >" : ">",
			   NULL);
}

void name_variables(const struct declarations *declarations, GHashTable *names)
{
	GHashTableIter iterator;
	void *symbol, *die;

	g_hash_table_iter_init(&iterator, declarations->definitions);
	while (g_hash_table_iter_next(&iterator, &symbol, &die))
		if (dwarf_tag(die) == DW_TAG_variable)
			g_hash_table_insert(names, symbol, variable_name(declarations, die));
}
