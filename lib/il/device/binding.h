/* SPDX-License-Identifier: MIT */
/* A bound buffer, as a generated kernel gets it. The host and the device both compile this. */
#ifndef IL_BINDING_H
#define IL_BINDING_H

#include <stdint.h>

#define IL_LANES 4
#define IL_FLOAT_ONE 0x3f800000U

/* How a narrow component is widened to a 32-bit lane. */
enum il_widening {
	IL_UNSIGNED,
	IL_SIGNED,
	IL_UNORM,
	IL_SNORM
};

/* These are the values of fields, in the order of their names in fields.c. */
enum il_relop {
	IL_EQ,
	IL_NE,
	IL_GT,
	IL_GE,
	IL_LT,
	IL_LE
};
enum il_zeroop {
	IL_INF_ELSE_MAX,
	IL_FLTMAX,
	IL_ZERO,
	IL_INFINITY
};
enum il_sharing {
	IL_ABSOLUTE,
	IL_RELATIVE
};

struct il_binding {
	uint64_t address;
	uint64_t count; /* elements, including the rows' padding */
	uint64_t plain_count; /* count if an element is four 32-bit lanes, and otherwise zero */
	uint64_t pitch;
	uint32_t width;
	uint32_t height;
	uint32_t missing_w;
	uint8_t components;
	uint8_t component_size;
	uint8_t widening[IL_LANES];
};

#endif
