// SPDX-License-Identifier: MIT
/* The variables that the host can find in a program. */
#include <stdlib.h>
#include <string.h>

#include "program/elf_file.h"

int elf_file_list_variable_symbols(struct elf_file *elf)
{
	elf->variables = calloc(elf->symbol_count ?: 1, sizeof(*elf->variables));
	if (!elf->variables)
		return fail_memory();
	for (size_t i = 0; i < elf->symbol_count; i++) {
		const Elf64_Sym *symbol = &elf->symbols[i];
		const uint8_t type = ELF64_ST_TYPE(symbol->st_info);

		if (type == STT_OBJECT || type == STT_TLS)
			elf->variables[elf->variable_count++] = (struct variable){
				.name = elf_file_symbol_name(elf, symbol),
				.symbol = elf_file_symbol_name(elf, symbol),
				.address = symbol->st_value,
				.size = symbol->st_size,
				.in_vmem = type == STT_TLS,
				.is_static = ELF64_ST_BIND(symbol->st_info) == STB_LOCAL,
			};
	}
	return 0;
}

/* A variable that is not static hides those that are. */
static size_t match_variables(const struct elf_file *elf, const char *name,
			      const struct variable **found)
{
	size_t matches = 0;

	for (size_t i = 0; i < elf->variable_count; i++) {
		const struct variable *candidate = &elf->variables[i];

		if (strcmp(candidate->name, name) != 0 && strcmp(candidate->symbol, name) != 0)
			continue;
		if (!matches || ((*found)->is_static && !candidate->is_static)) {
			*found = candidate;
			matches = 1;
		} else if ((*found)->is_static == candidate->is_static) {
			matches++;
		}
	}
	return matches;
}

int elf_file_find_variable(const struct elf_file *elf, const char *name, bool in_vmem,
			   const struct variable **variable)
{
	const struct variable *found = NULL;
	const size_t matches = match_variables(elf, name, &found);

	if (!matches)
		return fail(ENOENT, "%s has no %s variable '%s'%s", elf->name,
			    in_vmem ? "VMEM" : "global", name,
			    elf->symbol_count || elf->note.version > 1 ?
				    "" :
				    ": its symbols were stripped");
	if (matches > 1)
		return fail(EINVAL, "%s has %zu %svariables called '%s'", elf->name, matches,
			    found->is_static ? "static " : "", name);
	if (in_vmem && !found->in_vmem)
		return fail(EINVAL, "the variable '%s' is not in VMEM; declare it with ACCEL_VMEM",
			    name);
	if (!in_vmem && found->in_vmem)
		return fail(EINVAL, "the variable '%s' is in VMEM, which only its core can reach",
			    name);
	if (!in_vmem && !elf_file_allows(elf, found->address, found->size, RVACCEL_ACCESS_READ))
		return fail_elf(elf, "is damaged: the variable '%s' is in no segment", name);
	*variable = found;
	return 0;
}

/* The shared variables of different kernels overlap, so this takes the one that reaches furthest. */
const char *elf_file_find_vmem_variable(const struct elf_file *elf, uint64_t offset,
					uint64_t *start, uint64_t *size)
{
	const char *name = NULL;

	for (size_t i = 0; i < elf->variable_count; i++) {
		const struct variable *variable = &elf->variables[i];

		if (variable->in_vmem && offset - variable->address < variable->size &&
		    (!name || variable->address + variable->size > *start + *size)) {
			*start = variable->address;
			*size = variable->size;
			name = variable->name;
		}
	}
	return name;
}
