// SPDX-License-Identifier: MIT
#include "fields.h"

#include <accel-il.h>

#include "device/binding.h"

#define CHOICES(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define FLAG(name, variable) { name, KIND_FLAG, variable, NULL, 0, 0 }
#define CHOICE(name, variable, choices) { name, KIND_CHOICE, variable, choices, 0, 0 }
#define INTEGER(name, variable, minimum, maximum) \
	{ name, KIND_INTEGER, variable, NULL, minimum, maximum }

static const char
	*const types[] = { [TYPE_2D] = "2d", [TYPE_1D] = "1d", [TYPE_BUFFER] = "buffer", NULL };
static const char *const formats[] = { [FORMAT_UNKNOWN] = "unknown",
				       [FORMAT_FLOAT] = "float",
				       [FORMAT_UINT] = "uint",
				       [FORMAT_SINT] = "sint",
				       [FORMAT_UNORM] = "unorm",
				       [FORMAT_SNORM] = "snorm",
				       NULL };
static const char *const relops[] = { [IL_EQ] = "eq",
				      [IL_NE] = "ne",
				      [IL_GT] = "gt",
				      [IL_GE] = "ge",
				      [IL_LT] = "lt",
				      [IL_LE] = "le",
				      NULL };
static const char *const zeroops[] = { [IL_INF_ELSE_MAX] = "inf_else_max",
				       [IL_FLTMAX] = "fltmax",
				       [IL_ZERO] = "zero",
				       [IL_INFINITY] = "infinity",
				       NULL };
static const char *const sharings[] = { [IL_ABSOLUTE] = "abs", [IL_RELATIVE] = "rel", NULL };

const struct field fields[FIELD_COUNT] = {
	[FIELD_ID] = INTEGER("id", NULL, 0, ACCEL_IL_MAX_BINDINGS - 1),
	[FIELD_RESOURCE] = INTEGER("resource", NULL, 0, ACCEL_IL_MAX_BINDINGS - 1),
	[FIELD_SAMPLER] = INTEGER("sampler", NULL, 0, SAMPLER_COUNT - 1),
	[FIELD_TYPE] = CHOICE("type", NULL, types),
	[FIELD_UNNORM] = CHOICE(NULL, NULL, CHOICES("norm", "unnorm")),
	[FIELD_FORMAT] = CHOICE("fmt", NULL, formats),
	[FIELD_FORMAT_X] = CHOICE("fmtx", NULL, formats),
	[FIELD_FORMAT_Y] = CHOICE("fmty", NULL, formats),
	[FIELD_FORMAT_Z] = CHOICE("fmtz", NULL, formats),
	[FIELD_FORMAT_W] = CHOICE("fmtw", NULL, formats),
	[FIELD_OFFSET_X] = INTEGER("offset", "offset_x", INT8_MIN, INT8_MAX),
	[FIELD_OFFSET_Y] = INTEGER(NULL, "offset_y", INT8_MIN, INT8_MAX),
	[FIELD_OFFSET_Z] = INTEGER(NULL, NULL, INT8_MIN, INT8_MAX),
	[FIELD_LDS_OFFSET] = INTEGER("offset", NULL, 0, MAX_LDS_LANES - IL_LANES),
	[FIELD_SHARING] = CHOICE("sharing", "sharing", sharings),
	[FIELD_USAGE] = CHOICE("usage", NULL, CHOICES("generic", "pos", "color", "wincoord")),
	[FIELD_IMPORT] = { "import", KIND_IMPORT, NULL, NULL, 0, 0 },
	[FIELD_RELOP] = CHOICE("relop", "relop", relops),
	[FIELD_LOGICOP] = CHOICE("logicop", "nonzero", CHOICES("eq", "ne")),
	[FIELD_CMPVAL] = { "cmpval", KIND_FLOAT, "cmpval", NULL, 0, 0 },
	[FIELD_NRM4] = FLAG("nrm4", "nrm4"),
	[FIELD_ZEROOP] = CHOICE("zeroop", "zeroop", zeroops),
	[FIELD_ROUND] = FLAG("round", "nearest"),
	[FIELD_UINT] = FLAG("uint", "as_integers"),
	[FIELD_THREADS] = FLAG("threads", "threads"),
	[FIELD_LDS] = FLAG("lds", "lds"),
	[FIELD_MEMORY] = FLAG("memory", "memory"),
	/* The letter says whether to multiply or divide, and the digit by what. */
	[FIELD_SHIFT] = { "shift", KIND_SUFFIX, NULL, CHOICES("x2", "x4", "x8", "d2", "d4", "d8"),
			  0, 0 },
	[FIELD_SAT] = FLAG("sat", NULL),
};
