// SPDX-License-Identifier: MIT
/* Every instruction, field, modifier and register, against the values in the tables. */
#include "cases.h"

int main(void)
{
	const struct case_table tables[] = { float_cases, integer_cases, operand_cases,
					     control_cases, memory_cases };
	GArray *cases = g_array_new(false, false, sizeof(struct il_case));
	struct accel_device *device;
	struct accel_il *code;

	for (size_t i = 0; i < ACCEL_COUNT(tables); i++)
		g_array_append_vals(cases, tables[i].cases, tables[i].count);

	ACCEL_CHECK(accel_device_open(NULL, &device));
	ACCEL_CHECK(accel_il_create(&code));
	memory_cases_prepare(code, device);
	control_cases_prepare(code);
	cases_run(code, device, cases);
}
