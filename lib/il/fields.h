/* SPDX-License-Identifier: MIT */
/* The fields that may follow an instruction's name. */
#ifndef IL_FIELDS_H
#define IL_FIELDS_H

#include <stdbool.h>
#include <stdint.h>

/* They are printed in this order. */
enum field_id {
	FIELD_ID,
	FIELD_RESOURCE,
	FIELD_SAMPLER,
	FIELD_TYPE,
	FIELD_UNNORM,
	FIELD_FORMAT,
	FIELD_FORMAT_X,
	FIELD_FORMAT_Y,
	FIELD_FORMAT_Z,
	FIELD_FORMAT_W,
	FIELD_OFFSET_X,
	FIELD_OFFSET_Y,
	FIELD_OFFSET_Z,
	FIELD_LDS_OFFSET,
	FIELD_SHARING,
	FIELD_USAGE,
	FIELD_IMPORT,
	FIELD_RELOP,
	FIELD_LOGICOP,
	FIELD_CMPVAL,
	FIELD_NRM4,
	FIELD_ZEROOP,
	FIELD_ROUND,
	FIELD_UINT,
	FIELD_THREADS,
	FIELD_LDS,
	FIELD_MEMORY,
	FIELD_SHIFT,
	FIELD_SAT,
	FIELD_COUNT
};

enum field_kind {
	KIND_FLAG, /* _name */
	KIND_SUFFIX, /* _choice */
	KIND_CHOICE, /* _name(choice) */
	KIND_INTEGER, /* _name(1) */
	KIND_FLOAT, /* _name(0.5), kept as its bits */
	KIND_IMPORT, /* _name(01-*), kept as its characters */
};

enum resource_type {
	TYPE_2D,
	TYPE_1D,
	TYPE_BUFFER
};
enum format {
	FORMAT_UNKNOWN,
	FORMAT_FLOAT,
	FORMAT_UINT,
	FORMAT_SINT,
	FORMAT_UNORM,
	FORMAT_SNORM
};

#define SAMPLER_COUNT 16
#define MAX_LDS_LANES 64

/* A field that an instruction omits is zero. */
struct field {
	/* NULL for a further, optional value in the brackets of the field before. */
	const char *name;
	enum field_kind kind;
	/* The field's name in the instruction's generated C, or NULL if that does not use it. */
	const char *variable;
	const char *const *choices;
	int32_t minimum, maximum;
};

extern const struct field fields[FIELD_COUNT];

static inline bool continues_field(int id)
{
	return id < FIELD_COUNT && !fields[id].name;
}

#endif
