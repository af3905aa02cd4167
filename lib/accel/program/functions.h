/* SPDX-License-Identifier: MIT */
/* A program's functions, copied so that a profile does not keep the program's memory. */
#ifndef ACCEL_PROGRAM_FUNCTIONS_H
#define ACCEL_PROGRAM_FUNCTIONS_H

#include <accel.h>
#include <stdatomic.h>

/* Addresses are those of the file. Each function ends where the next starts. */
struct function {
	uint64_t start;
	uint64_t end;
	char *name;
	bool is_barrier;
};

struct function_table {
	atomic_uint references;
	size_t count;
	struct function functions[];
};

/* Returns a new reference, or NULL if memory is short. The program caches the table. */
struct function_table *function_table_get(struct accel_program *program);
/* Accepts NULL. */
void function_table_put(struct function_table *table);

#endif
