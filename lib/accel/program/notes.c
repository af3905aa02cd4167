// SPDX-License-Identifier: MIT
/* The notes in which a program describes itself. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "checksum.h"
#include "program/elf_file.h"

/* A kernel whose note ends here has no grid entry. */
#define MIN_HEADER_SIZE offsetof(struct rvaccel_kernel_note, grid_entry)

/* Nor has one that ends here anything that version 4 added. */
#define VERSION_2_HEADER_SIZE offsetof(struct rvaccel_kernel_note, grid_vmem_size)

struct note {
	const char *data;
	size_t size;
};

static int read_program_note(struct elf_file *elf, const struct note *note)
{
	uint32_t unknown_flags;

	if (elf->note.version)
		return fail_elf(elf, "is damaged: it has two program notes");
	if (note->size < sizeof(elf->note))
		return fail_elf(elf, "is damaged: its program note is too short");
	memcpy(&elf->note, note->data, sizeof(elf->note));
	if (elf->note.version > RVACCEL_PROGRAM_VERSION)
		return fail_elf(elf, "has format version %u, but libaccel %s reads only up to %d",
				elf->note.version, RVACCEL_VERSION, RVACCEL_PROGRAM_VERSION);
	unknown_flags = elf->note.flags &
			~(RVACCEL_PROGRAM_EXACT_FP_FLAGS | RVACCEL_PROGRAM_SILENT);
	if (unknown_flags)
		return fail_elf(elf, "has flags %#x that libaccel %s does not know", unknown_flags,
				RVACCEL_VERSION);
	return 0;
}

static const char *note_string(const struct note *note, uint32_t offset)
{
	if (offset >= note->size || !memchr(note->data + offset, '\0', note->size - offset))
		return NULL;
	return note->data + offset;
}

static bool is_code(const struct elf_file *elf, uint64_t address)
{
	return !(address & 1) &&
	       elf_file_allows(elf, address, sizeof(uint16_t), RVACCEL_ACCESS_EXECUTE);
}

static bool read_long_doubles(const struct note *note, struct accel_kernel *kernel)
{
	const struct rvaccel_kernel_note *header = &kernel->note;
	uint32_t offset;

	if (!range_fits(header->long_doubles, (uint64_t)header->long_double_count * sizeof(offset),
			note->size))
		return false;
	kernel->long_doubles = note->data + header->long_doubles;
	for (size_t i = 0; i < header->long_double_count; i++) {
		memcpy(&offset, kernel->long_doubles + i * sizeof(offset), sizeof(offset));
		if (!range_fits(offset, sizeof(long double), header->args_size))
			return false;
	}
	return true;
}

static bool read_header(const struct elf_file *elf, const struct note *note,
			struct accel_kernel *kernel)
{
	struct rvaccel_kernel_note *header = &kernel->note;
	size_t size;

	if (note->size < MIN_HEADER_SIZE)
		return false;
	memcpy(header, note->data, MIN_HEADER_SIZE);
	size = MIN(header->header_size, note->size);
	header->grid_vmem_size = header->vmem_size;
	header->symbol = header->name;
	if (size >= VERSION_2_HEADER_SIZE)
		memcpy(header, note->data,
		       size >= sizeof(*header) ? sizeof(*header) : VERSION_2_HEADER_SIZE);
	kernel->name = note_string(note, header->name);
	kernel->symbol = note_string(note, header->symbol);
	return kernel->name && kernel->symbol && header->header_size >= MIN_HEADER_SIZE &&
	       header->param_size >= sizeof(struct rvaccel_param_note) &&
	       range_fits(header->header_size, (uint64_t)header->param_count * header->param_size,
			  note->size) &&
	       header->args_size <= RVACCEL_MAX_PARAMS_SIZE &&
	       header->grid_vmem_size >= elf->vmem_data_size &&
	       header->grid_vmem_size <= header->vmem_size && is_code(elf, header->entry) &&
	       (!header->grid_entry || is_code(elf, header->grid_entry));
}

static bool read_params(const struct note *note, struct accel_kernel *kernel)
{
	const struct rvaccel_kernel_note *header = &kernel->note;

	for (size_t i = 0; i < header->param_count; i++) {
		struct kernel_param *param = &kernel->params[i];
		struct rvaccel_param_note stored;

		memcpy(&stored, note->data + header->header_size + i * header->param_size,
		       sizeof(stored));
		*param = (struct kernel_param){
			.name = note_string(note, stored.name),
			.kind = stored.kind,
			.offset = stored.offset,
			.size = stored.size,
		};
		if (!param->name || !range_fits(param->offset, param->size, header->args_size))
			return false;
	}
	return true;
}

static int read_kernel_note(struct elf_file *elf, const struct note *note)
{
	struct accel_kernel *kernel;

	kernel = reallocarray(elf->kernels, elf->kernel_count + 1, sizeof(*kernel));
	if (!kernel)
		return fail_memory();
	elf->kernels = kernel;
	kernel += elf->kernel_count++;
	*kernel = (struct accel_kernel){ 0 };

	if (!read_header(elf, note, kernel))
		return fail_elf(elf, "is damaged: kernel note %zu is malformed", elf->kernel_count);
	kernel->params = calloc(kernel->note.param_count ?: 1, sizeof(*kernel->params));
	if (!kernel->params)
		return fail_memory();
	if (!read_params(note, kernel) || !read_long_doubles(note, kernel))
		return fail_elf(elf, "is damaged: the parameters of kernel '%s' are malformed",
				kernel->name);
	return 0;
}

static bool read_variables(const struct note *note, const struct rvaccel_variable_note *header,
			   struct variable *variables)
{
	for (size_t i = 0; i < header->variable_count; i++) {
		struct rvaccel_variable stored;

		memcpy(&stored, note->data + header->header_size + i * header->variable_size,
		       sizeof(stored));
		if (stored.name >= note->size || stored.symbol >= note->size)
			return false;
		variables[i] = (struct variable){
			.name = note->data + stored.name,
			.symbol = note->data + stored.symbol,
			.address = stored.address,
			.size = stored.size,
			.in_vmem = stored.flags & RVACCEL_VARIABLE_VMEM,
			.is_static = stored.flags & RVACCEL_VARIABLE_STATIC,
		};
	}
	/* So every name ends within the note. */
	return !header->variable_count || !note->data[note->size - 1];
}

static int read_variable_note(struct elf_file *elf, const struct note *note)
{
	struct rvaccel_variable_note header = { 0 };

	if (note->size >= sizeof(header))
		memcpy(&header, note->data, sizeof(header));
	if (elf->variables || header.variable_size < sizeof(struct rvaccel_variable) ||
	    !range_fits(header.header_size, (uint64_t)header.variable_count * header.variable_size,
			note->size))
		return fail_elf(elf, "is damaged: its variable note is malformed");
	elf->variables = calloc(header.variable_count ?: 1, sizeof(*elf->variables));
	if (!elf->variables)
		return fail_memory();
	if (!read_variables(note, &header, elf->variables))
		return fail_elf(elf, "is damaged: the names of its variables are malformed");
	elf->variable_count = header.variable_count;
	return 0;
}

static int read_checksum_note(struct elf_file *elf, const struct note *note)
{
	if (elf->has_checksum || note->size < sizeof(elf->checksum))
		return fail_elf(elf, "is damaged: its checksum note is malformed");
	memcpy(&elf->checksum, note->data, sizeof(elf->checksum));
	elf->has_checksum = true;
	return 0;
}

static int read_note(struct elf_file *elf, uint32_t type, const struct note *note)
{
	switch (type) {
	case RVACCEL_NOTE_PROGRAM:
		return read_program_note(elf, note);
	case RVACCEL_NOTE_KERNEL:
		return read_kernel_note(elf, note);
	case RVACCEL_NOTE_LINES:
		elf->lines = note->data;
		elf->lines_size = note->size;
		return 0;
	case RVACCEL_NOTE_VARIABLES:
		return read_variable_note(elf, note);
	case RVACCEL_NOTE_CHECKSUM:
		return read_checksum_note(elf, note);
	default:
		return 0;
	}
}

int elf_file_read_notes(struct elf_file *elf, Elf_Data *data)
{
	const char *bytes = data->d_buf;
	size_t offset = 0;
	int ret = 0;

	while (!ret && offset < data->d_size) {
		size_t owner, contents;
		GElf_Nhdr header;

		offset = gelf_getnote(data, offset, &header, &owner, &contents);
		if (!offset)
			return fail_elf(elf, "is damaged: a note runs past its section");
		if (is_own_note(&header, bytes + owner))
			ret = read_note(elf, header.n_type,
					&(struct note){ bytes + contents, header.n_descsz });
	}
	return ret;
}
