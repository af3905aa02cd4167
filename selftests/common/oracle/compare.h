/* SPDX-License-Identifier: MIT */
/* Runs programs on qemu-riscv64 and on our engines. A comparison prints any difference. */
#ifndef COMPARE_H
#define COMPARE_H

#include <stdio.h>

#include "generate.h"

struct rig {
	struct machine *interpreter, *translator;
	GPid oracle;
	FILE *requests, *replies;
	uint64_t initial_data[ORACLE_DATA_SIZE / 8];
};

struct outcome {
	struct rv_hart hart;
	struct rv_stop stop;
	uint64_t data_hash;
};

void rig_init(struct rig *rig);
void rig_fini(struct rig *rig);

/* Loads the program and its data. */
void rig_load(struct rig *rig, struct machine *machine, const struct program *program);
/* A program that does not end stops with RV_STOP_BUDGET. */
struct outcome rig_run(struct rig *rig, struct machine *machine, const struct program *program);

bool same_registers(const struct rv_hart *a, const struct rv_hart *b);
bool oracle_agrees(struct rig *rig, const struct program *program, const struct outcome *outcome);
bool translator_agrees(struct rig *rig, const struct program *program,
		       const struct outcome *outcome);

#endif
