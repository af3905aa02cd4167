// SPDX-License-Identifier: MIT
/* Branches, loops, switches and functions. */
#include "cases.h"

/* r0.x is 1 or 2 for the branch taken. */
#define BRANCH(condition) condition "\nmov r0.x, 1\nelse\nmov r0.x, 2\nendif"

/* In a loop of three, r0.x counts the iterations begun, and r0.y those that got past the jump. */
#define JUMP(jump) "mov r0, 0\nloop 3\niadd r0.x, r0, 1\n" jump "\niadd r0.y, r0, 1\nendloop"
#define BROKE "1 0 0 0"
#define CONTINUED "3 0 0 0"
#define STAYED "3 3 0 0"

/* Sets a bit of r0.x for each of less, equal, greater and unordered that the relop accepts. */
#define RELOP(relop)                                                            \
	"mov r0.x, 0\nloop 4\niadd r0.x, r0, r0\nifc_relop(" relop ") r1, r2\n" \
	"iadd r0.x, r0, 1\nendif\nmov r1, r1.yzwx\nendloop"
#define ORDERS "1.0 2.0 3.0 nan"

#define COUNTER \
	"mov r0, 0\nloop r1\niadd r0.x, r0, 1\niadd r0.y, r0, aL\nmov r0.zw, aL\nmov r1, 9\nendloop"
#define SWITCH                                                                                \
	"mov r0, 0\nswitch r1.y\ncase 1\nmov r0.x, 1\ncase -2\nmov r0.y, 1\nbreak\ndefault\n" \
	"mov r0.z, 1\ncase 0x10\nmov r0.w, 1\nendswitch"

static const struct il_case cases[] = {
	{ RELOP("eq"), "0x4 _", { ORDERS, "2.0" } },
	{ RELOP("ne"), "0xb _", { ORDERS, "2.0" } },
	{ RELOP("gt"), "0x2 _", { ORDERS, "2.0" } },
	{ RELOP("ge"), "0x6 _", { ORDERS, "2.0" } },
	{ RELOP("lt"), "0x8 _", { ORDERS, "2.0" } },
	{ RELOP("lt"), "0x9 _", { "1 2 3 0", "2" } },
	{ RELOP("le"), "0xc _", { ORDERS, "2.0" } },
	{ BRANCH("ifc_relop(lt) -r1.w, -1"), "1 _", { "0.0 0.0 0.0 2.0" } },
	{ BRANCH("ifc_relop(lt) -r1.w, -1"), "2 _", { "2.0 2.0 2.0 0.5" } },
	{ BRANCH("if_logicalz r1"), "1 _", { "0 1" } },
	{ BRANCH("if_logicalz r1"), "2 _", { "-0.0 0" } },
	{ BRANCH("if_logicalnz r1.z"), "1 _", { "0 0 -0.0 0" } },
	{ BRANCH("if_logicalnz r1.z"), "2 _", { "1 1 0 1" } },
	{ BRANCH("if_logical_logicop(eq) r1"), "1 _", { "0 1" } },
	{ BRANCH("if_logical_logicop(eq) r1"), "2 _", { "1 0" } },
	{ BRANCH("if_logical_logicop(ne) r1"), "2 _", { "0 1" } },
	{ BRANCH("if_logical_logicop(ne) r1"), "1 _", { "1 0" } },
	{ "if_logicalnz r1.x\nif_logicalnz r1.y\nmov r0.x, 1\nendif\nelse\nmov r0.y, 2\nendif",
	  "1 _",
	  { "1 1" } },
	{ "if_logicalnz r1.x\nif_logicalnz r1.y\nmov r0.x, 1\nendif\nelse\nmov r0.y, 2\nendif",
	  "_",
	  { "1 0" } },
	{ "if_logicalnz r1.x\nif_logicalnz r1.y\nmov r0.x, 1\nendif\nelse\nmov r0.y, 2\nendif",
	  "_ 2 _",
	  { "0 1" } },

	{ COUNTER, "4 58 19", { "4 10 3 99" } },
	{ COUNTER, "3 -3 -4", { "3 2 -3" } },
	{ COUNTER, "2 10 5", { "2 5 0" } },
	{ COUNTER, "2 -1 0x80000000", { "2 0x7fffffff 1" } },
	{ COUNTER, "0", { "0 1 1" } },
	{ COUNTER, "0", { "-1 1 1" } },
	/* aL is the inner loop's, and then the outer one's again. */
	{ "mov r0, 0\nloop r1\nloop r2\niadd r0.x, r0, aL\nendloop\niadd r0.y, r0, aL\nendloop",
	  "12 300 0",
	  { "2 100 100", "3 1 1" } },
	{ "mov r0, 0\nloop r1\nwhileloop\niadd r0, r0, aL\nbreak\nendloop\nendloop",
	  "6",
	  { "3 1 1" } },
	{ "mov r0, 0\nloop r1\nieq r4, aL, 2\ncontinue_logicalnz r4\niadd r0, r0, aL\nendloop",
	  "8",
	  { "4 1 1" } },
	{ "mov r0, 1\nwhileloop\nbreak_logicalz r1\nimul r0, r0, r1.x\niadd r1, r1, -1\nendloop",
	  "120",
	  { "5" } },
	{ "mov r0, 1\nwhileloop\nbreak_logicalz r1\nimul r0, r0, r1.x\niadd r1, r1, -1\nendloop",
	  "1",
	  { "0" } },
	{ "mov r0, 0\nwhileloop\niadd r0, r0, 1\ncontinuec_relop(lt) r0, r1\nbreak\nendloop",
	  "7",
	  { "7" } },

	{ JUMP("break"), BROKE },
	{ JUMP("breakc_relop(ge) r1, r2"), BROKE, { "2.0 0.0", "2.0" } },
	{ JUMP("breakc_relop(ge) r1, r2"), STAYED, { "1.0 3.0", "2.0" } },
	{ JUMP("break_logicalz r1"), BROKE, { "0 1" } },
	{ JUMP("break_logicalz r1"), STAYED, { "-0.0 0" } },
	{ JUMP("break_logicalnz r1"), BROKE, { "-0.0 0" } },
	{ JUMP("break_logicalnz r1"), STAYED, { "0 1" } },
	{ JUMP("break_logical_logicop(eq) r1"), BROKE, { "0" } },
	{ JUMP("break_logical_logicop(eq) r1"), STAYED, { "1" } },
	{ JUMP("break_logical_logicop(ne) r1"), BROKE, { "1" } },
	{ JUMP("break_logical_logicop(ne) r1"), STAYED, { "0" } },
	{ JUMP("continue"), CONTINUED },
	{ JUMP("continuec_relop(ne) r1, r2"), CONTINUED, { "nan", "2.0" } },
	{ JUMP("continuec_relop(ne) r1, r2"), STAYED, { "2.0 3.0", "2.0" } },
	{ JUMP("continue_logicalz r1"), CONTINUED, { "0 1" } },
	{ JUMP("continue_logicalz r1"), STAYED, { "-0.0 0" } },
	{ JUMP("continue_logicalnz r1"), CONTINUED, { "-0.0 0" } },
	{ JUMP("continue_logicalnz r1"), STAYED, { "0 1" } },
	{ JUMP("continue_logical_logicop(eq) r1"), CONTINUED, { "0" } },
	{ JUMP("continue_logical_logicop(eq) r1"), STAYED, { "1" } },
	{ JUMP("continue_logical_logicop(ne) r1"), CONTINUED, { "1" } },
	{ JUMP("continue_logical_logicop(ne) r1"), STAYED, { "0" } },
	{ JUMP("switch r1\ncase 0\nbreak\ncase 1\ncontinue\nendswitch"), STAYED, { "0" } },
	{ JUMP("switch r1\ncase 0\nbreak\ncase 1\ncontinue\nendswitch"), CONTINUED, { "1" } },
	{ JUMP("switch r1\ncase 0\nbreak\ncase 1\ncontinue\nendswitch"), STAYED, { "2" } },

	{ SWITCH, "1 1 0 0", { "0 1" } },
	{ SWITCH, "0 1 0 0", { "0 -2" } },
	{ SWITCH, "0 0 0 1", { "0 16" } },
	{ SWITCH, "0 0 1 1", { "1 7" } },
	{ "switch r1\nendswitch", "_" },
	{ "switch r1\ncase 0\ndefault\nendswitch", "_" },

	{ "call 1", "6", { "3" } },
	{ "call 2", "12", { "3", "0" } },
	{ "call 2", "6", { "3", "1" } },
	{ "loop 3\ncall 1\nmov r1, r0\nendloop", "24", { "3" } },
	{ "mov o0, r1\nret", "1 2 3 4", { "1 2 3 4" } },
	{ "mov o0, r1\nloop 2\nif_logicalnz r2\nret\nendif\nendloop", "5", { "5", "1" } },
	{ "mov o0, r1\nloop 2\nif_logicalnz r2\nret\nendif\nendloop", "_", { "5", "0" } },
};

CASE_TABLE(control_cases, cases);

/* Function 1 doubles r1. Function 2 calls it before it is defined, and again unless r2 is set. */
void control_cases_prepare(struct accel_il *code)
{
	ACCEL_CHECK(accel_il_emit(code, "func 2\n"
					"call 1\n"
					"if_logicalnz r2\n"
					"ret\n"
					"endif\n"
					"mov r1, r0\n"
					"call 1\n"
					"endfunc\n"
					"func 1\n"
					"iadd r0, r1, r1\n"
					"iadd r900, r900, 1\n"
					"ret\n"
					"endfunc"));
}
