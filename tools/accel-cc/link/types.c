// SPDX-License-Identifier: MIT
/* What the notes and the lp64d calling convention need to know of a parameter's type. */
#include <dwarf.h>

#include "kernels.h"

/* The scalars of a struct, once nested structs and arrays are taken apart. */
struct flattening {
	struct param *param;
	/* Space that no member or alignment explains: an unnamed bit-field, which DWARF omits. */
	bool has_gap;
};

static uint64_t number(Dwarf_Die *die, unsigned int name, uint64_t otherwise)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value;

	return dwarf_formudata(dwarf_attr(die, name, &attribute), &value) ? otherwise : value;
}

Dwarf_Die *type_of(Dwarf_Die *die, Dwarf_Die *type)
{
	Dwarf_Attribute attribute;

	return dwarf_formref_die(dwarf_attr(die, DW_AT_type, &attribute), type);
}

/* Drops typedefs and qualifiers, but not _Atomic, and turns an enumeration into its integer. */
static Dwarf_Die peel(Dwarf_Die type)
{
	for (;;) {
		switch (dwarf_tag(&type)) {
		case DW_TAG_typedef:
		case DW_TAG_const_type:
		case DW_TAG_volatile_type:
		case DW_TAG_restrict_type:
		case DW_TAG_enumeration_type:
			if (type_of(&type, &type))
				continue;
		}
		return type;
	}
}

/* The type of a member, of an array's elements, or under a qualifier. */
static Dwarf_Die inner_type(Dwarf_Die *die)
{
	Dwarf_Die type = { 0 };

	type_of(die, &type);
	return peel(type);
}

bool is_record(Dwarf_Die *type)
{
	int tag = dwarf_tag(type);

	return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

static bool is_member(Dwarf_Die *die)
{
	return dwarf_tag(die) == DW_TAG_inheritance ||
	       (dwarf_tag(die) == DW_TAG_member && !dwarf_hasattr(die, DW_AT_declaration));
}

static bool is_pointer(Dwarf_Die *type)
{
	int tag = dwarf_tag(type);

	return tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type ||
	       tag == DW_TAG_rvalue_reference_type || tag == DW_TAG_unspecified_type;
}

static bool is_vector(Dwarf_Die *type)
{
	return dwarf_hasattr(type, DW_AT_GNU_vector);
}

static unsigned int encoding(Dwarf_Die *type)
{
	return number(type, DW_AT_encoding, 0);
}

/* Over all dimensions. Returns -1 for a flexible array. */
static int64_t element_count(Dwarf_Die *array)
{
	int64_t count = 1;

	for (Dwarf_Die range = first_child(array); range.addr; range = next_child(&range)) {
		if (!dwarf_hasattr(&range, DW_AT_count))
			return -1;
		count *= number(&range, DW_AT_count, 0);
	}
	return count;
}

static uint64_t size_of(Dwarf_Die *type)
{
	Dwarf_Die inner = inner_type(type);

	if (dwarf_hasattr(type, DW_AT_byte_size))
		return number(type, DW_AT_byte_size, 0);
	switch (dwarf_tag(type)) {
	case DW_TAG_array_type:
		return MAX(element_count(type), 0) * size_of(&inner);
	case DW_TAG_atomic_type:
		return size_of(&inner);
	case DW_TAG_ptr_to_member_type:
		return REGISTER_SIZE * (dwarf_tag(&inner) == DW_TAG_subroutine_type ? 2 : 1);
	}
	return is_pointer(type) ? REGISTER_SIZE : 0;
}

static uint64_t member_offset(Dwarf_Die *member)
{
	return number(member, DW_AT_data_member_location,
		      number(member, DW_AT_data_bit_offset, 0) / 8);
}

static uint64_t alignment_of(Dwarf_Die *type);

static uint64_t member_alignment(Dwarf_Die *member)
{
	Dwarf_Die type = inner_type(member);
	uint64_t natural = alignment_of(&type);

	/* A wide _BitInt is less aligned in memory than it is as an argument. */
	if (dwarf_tag(&type) == DW_TAG_base_type && strstr(dwarf_diename(&type) ?: "", "_BitInt"))
		natural = MIN(natural, REGISTER_SIZE);
	return number(member, DW_AT_alignment, 0) ?: natural;
}

/* DWARF does not say that a record is packed; it shows only in offsets that would not do. */
static uint64_t record_alignment(Dwarf_Die *record)
{
	uint64_t alignment = 1;

	for (Dwarf_Die member = first_child(record); member.addr; member = next_child(&member)) {
		if (is_member(&member)) {
			uint64_t wanted = member_alignment(&member);

			while (!dwarf_hasattr(&member, DW_AT_bit_size) &&
			       member_offset(&member) % wanted)
				wanted /= 2;
			alignment = MAX(alignment, wanted);
		}
	}
	while (size_of(record) % alignment)
		alignment /= 2;
	return MAX(alignment, number(record, DW_AT_alignment, 1));
}

static uint64_t alignment_of(Dwarf_Die *type)
{
	Dwarf_Die inner = inner_type(type);
	uint64_t size = size_of(type);

	if (is_record(type))
		return record_alignment(type);
	if (dwarf_tag(type) == DW_TAG_array_type && !is_vector(type))
		return alignment_of(&inner);
	if (dwarf_tag(type) == DW_TAG_ptr_to_member_type)
		return REGISTER_SIZE;
	if (encoding(type) == DW_ATE_complex_float || encoding(type) == DW_ATE_lo_user)
		size /= 2; /* the latter is a complex integer */
	return size ? size & -size : 1;
}

static enum rvaccel_param_kind kind_of(Dwarf_Die *type)
{
	if (is_pointer(type))
		return RVACCEL_PARAM_POINTER;
	if (size_of(type) > REGISTER_SIZE)
		return RVACCEL_PARAM_BYTES;
	switch (encoding(type)) {
	case DW_ATE_signed:
	case DW_ATE_signed_char:
		return RVACCEL_PARAM_SIGNED;
	case DW_ATE_boolean:
	case DW_ATE_unsigned:
	case DW_ATE_unsigned_char:
	case DW_ATE_UTF:
		return RVACCEL_PARAM_UNSIGNED;
	case DW_ATE_float:
		return size_of(type) >= sizeof(float) ? RVACCEL_PARAM_FLOAT : RVACCEL_PARAM_BYTES;
	}
	return RVACCEL_PARAM_BYTES;
}

static bool add_field(struct param *param, uint64_t offset, uint64_t size, bool is_float)
{
	if (param->field_count == G_N_ELEMENTS(param->fields) || size > REGISTER_SIZE)
		return false;
	param->fields[param->field_count++] = (struct field){ offset, size, is_float };
	return true;
}

/* It travels as its declared type, which may reach beyond a packed struct or a register. */
static bool add_bit_field(struct param *param, Dwarf_Die *type, uint64_t offset, uint64_t bits)
{
	uint64_t size = MIN(size_of(type), param->size - offset);

	return bits <= REGISTER_SIZE * 8 &&
	       add_field(param, offset, MIN(size, REGISTER_SIZE), false);
}

static bool flatten(struct flattening *state, Dwarf_Die *type, uint64_t offset);

static bool flatten_array(struct flattening *state, Dwarf_Die *array, uint64_t offset)
{
	Dwarf_Die element = inner_type(array);
	int64_t count = element_count(array);

	for (int64_t i = 0; i < count; i++) {
		unsigned int before = state->param->field_count;

		if (!flatten(state, &element, offset + i * size_of(&element)))
			return false;
		/* An array of empty structs is ignored in C, where they have no size. */
		if (state->param->field_count == before)
			return !size_of(&element);
	}
	return count >= 0;
}

static bool flatten_record(struct flattening *state, Dwarf_Die *record, uint64_t offset)
{
	unsigned int before = state->param->field_count;
	uint64_t end = 0;

	for (Dwarf_Die member = first_child(record); member.addr; member = next_child(&member)) {
		Dwarf_Die type = inner_type(&member);
		uint64_t bits = number(&member, DW_AT_bit_size, 0);
		uint64_t start = member_offset(&member);

		if (!is_member(&member))
			continue;
		if (!(bits ? add_bit_field(state->param, &type, offset + start, bits) :
			     flatten(state, &type, offset + start)))
			return false;
		state->has_gap |= start > ALIGN_UP(end, member_alignment(&member));
		end = MAX(end, start + (bits ? ALIGN_UP(bits, 8) / 8 : size_of(&type)));
	}
	state->has_gap |= size_of(record) > ALIGN_UP(MAX(end, 1), record_alignment(record));
	return dwarf_tag(record) != DW_TAG_union_type || state->param->field_count == before;
}

/* Returns false if the type has more than two scalars, or anything that rules out flattening. */
static bool flatten(struct flattening *state, Dwarf_Die *type, uint64_t offset)
{
	enum rvaccel_param_kind kind = kind_of(type);
	uint64_t size = size_of(type);

	if (is_record(type))
		return flatten_record(state, type, offset);
	if (dwarf_tag(type) == DW_TAG_array_type)
		return !is_vector(type) && flatten_array(state, type, offset);
	if (encoding(type) == DW_ATE_complex_float)
		return add_field(state->param, offset, size / 2, true) &&
		       add_field(state->param, offset + size / 2, size / 2, true);
	if (encoding(type) == DW_ATE_float)
		return add_field(state->param, offset, size, true);
	return (kind == RVACCEL_PARAM_SIGNED || kind == RVACCEL_PARAM_UNSIGNED) &&
	       add_field(state->param, offset, size, false);
}

const char *describe_type(Dwarf_Die *declared, struct param *param)
{
	struct flattening state = { .param = param };
	Dwarf_Die type = peel(*declared);
	bool has_float = false;

	if (dwarf_tag(&type) == DW_TAG_atomic_type) {
		type = inner_type(&type);
		if (kind_of(&type) == RVACCEL_PARAM_BYTES)
			return "it is an atomic aggregate; pass the plain type";
	}
	param->kind = kind_of(&type);
	param->is_signed = param->kind == RVACCEL_PARAM_SIGNED;
	if (dwarf_tag(&type) == DW_TAG_base_type && !g_strcmp0(dwarf_diename(&type), "char"))
		param->kind = RVACCEL_PARAM_CHAR;
	param->size = size_of(&type);
	param->alignment = alignment_of(&type);
	param->needs_address = number(&type, DW_AT_calling_convention, 0) ==
			       DW_CC_pass_by_reference;

	if (!param->needs_address && flatten(&state, &type, 0))
		for (unsigned int i = 0; i < param->field_count; i++)
			has_float |= param->fields[i].is_float;
	if (!has_float)
		param->field_count = 0;
	else if (state.has_gap)
		return "it has an unnamed bit-field beside a float; give the bit-field a name";
	return NULL;
}

const char *describe_assembly_type(const char *type, struct param *param)
{
	if (!g_regex_match_simple("^(ptr|[iu](8|16|32|64)|f(32|64))$", type, 0, 0))
		return "its type is none of ptr, i8 to i64, u8 to u64, f32 and f64";

	param->size = type[0] == 'p' ? REGISTER_SIZE : g_ascii_strtoull(type + 1, NULL, 10) / 8;
	param->alignment = param->size;
	param->kind = type[0] == 'p' ? RVACCEL_PARAM_POINTER :
		      type[0] == 'i' ? RVACCEL_PARAM_SIGNED :
		      type[0] == 'u' ? RVACCEL_PARAM_UNSIGNED :
				       RVACCEL_PARAM_FLOAT;
	param->is_signed = param->kind == RVACCEL_PARAM_SIGNED;
	if (param->kind == RVACCEL_PARAM_FLOAT)
		add_field(param, 0, param->size, true);
	return NULL;
}
