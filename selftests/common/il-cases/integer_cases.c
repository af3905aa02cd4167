// SPDX-License-Identifier: MIT
/* Instructions on integers, and conversions. */
#include "cases.h"

/* Against 2: less, equal, greater, and less only if signed. */
#define ORDERS "1 2 3 -1"
#define FACTORS "3 -3 0x80000000 0x10000"
#define OTHER_FACTORS "4 4 0x80000000 0x10001"
#define SHIFTED "0x80000011"
#define SHIFTS "0 4 33 -1"

static const struct il_case cases[] = {
	{ "iadd r0, r1, r2", "3 -1 0x80000000 0", { "1 -3 0x7fffffff -1", "2 2 1 1" } },
	{ "imul r0, r1, r2", "12 -12 0 0x10000", { FACTORS, OTHER_FACTORS } },
	{ "umul r0, r1, r2", "12 -12 0 0x10000", { FACTORS, OTHER_FACTORS } },
	{ "imul_high r0, r1, r2", "0 -1 0x40000000 1", { FACTORS, OTHER_FACTORS } },
	{ "umul_high r0, r1, r2", "0 3 0x40000000 1", { FACTORS, OTHER_FACTORS } },
	{ "umul_high r0, r1, r2", "0xfffffffe", { "-1", "-1" } },
	{ "imad r0, r1, r2, r3", "13 -10 -1 0x10004", { FACTORS, OTHER_FACTORS, "1 2 -1 4" } },
	{ "umad r0, r1, r2, r3", "13 -10 -1 0x10004", { FACTORS, OTHER_FACTORS, "1 2 -1 4" } },
	{ "imin r0, r1, r2", "1 2 2 -1", { ORDERS, "2" } },
	{ "imax r0, r1, r2", "2 2 3 2", { ORDERS, "2" } },
	{ "umin r0, r1, r2", "1 2 2 2", { ORDERS, "2" } },
	{ "umax r0, r1, r2", "2 2 3 -1", { ORDERS, "2" } },
	{ "inegate r0, r1", "-5 5 0 0x80000000", { "5 -5 0 0x80000000" } },
	{ "inot r0, r1", "-6 4 -1 0x7fffffff", { "5 -5 0 0x80000000" } },
	{ "ieq r0, r1, r2", "0 -1 0 0", { ORDERS, "2" } },
	{ "ieq r0, r1, r2", "0 -1", { "0.0 -1", "-0.0 -1" } },
	{ "ine r0, r1, r2", "-1 0 -1 -1", { ORDERS, "2" } },
	{ "ige r0, r1, r2", "0 -1 -1 0", { ORDERS, "2" } },
	{ "ilt r0, r1, r2", "-1 0 0 -1", { ORDERS, "2" } },
	{ "uge r0, r1, r2", "0 -1 -1 -1", { ORDERS, "2" } },
	{ "ult r0, r1, r2", "-1 0 0 0", { ORDERS, "2" } },
	{ "iand r0, r1, r2",
	  "0x8 0 7 0x80000000",
	  { "0xc 0 -1 0x80000001", "0xa 7 7 0xc0000000" } },
	{ "ior r0, r1, r2",
	  "0xe 7 -1 0xc0000001",
	  { "0xc 0 -1 0x80000001", "0xa 7 7 0xc0000000" } },
	{ "ixor r0, r1, r2",
	  "0x6 7 -8 0x40000001",
	  { "0xc 0 -1 0x80000001", "0xa 7 7 0xc0000000" } },
	{ "ishl r0, r1, r2", "0x80000011 0x110 0x22 0x80000000", { SHIFTED, SHIFTS } },
	{ "ishr r0, r1, r2", "0x80000011 0xf8000001 0xc0000008 -1", { SHIFTED, SHIFTS } },
	{ "ishr r0, r1, r2", "0x70 0x7 0x38 0", { "0x70", SHIFTS } },
	{ "ushr r0, r1, r2", "0x80000011 0x08000001 0x40000008 1", { SHIFTED, SHIFTS } },
	{ "udiv r0, r1, r2", "3 0x7fffffff -1 0", { "17 -1 5 0x80000000", "5 2 0 -1" } },
	{ "umod r0, r1, r2", "2 1 -1 0x80000000", { "17 -1 5 0x80000000", "5 2 0 -1" } },
	{ "ftoi r0, r1", "1 -1 0 2147483520", { "1.9 -1.9 nan 2147483520.0" } },
	{ "ftoi r0, r1",
	  "0x7fffffff 0x80000000 0x7fffffff 0x80000000",
	  { "0x1p31 -0x1p32 inf -inf" } },
	{ "ftou r0, r1", "1 0 0 0xffffff00", { "1.9 -1.9 nan 4294967040.0" } },
	{ "ftou r0, r1", "-1 0x80000000 -1 0", { "0x1p32 0x1p31 inf -inf" } },
	{ "itof r0, r1",
	  "-1.0 16777216.0 16777220.0 -0x1p31",
	  { "-1 16777217 16777219 0x80000000" } },
	{ "utof r0, r1", "0x1p32 16777216.0 0.0 0x1p31", { "-1 16777217 0 0x80000000" } },
};

CASE_TABLE(integer_cases, cases);
