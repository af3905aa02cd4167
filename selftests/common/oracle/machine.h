/* SPDX-License-Identifier: MIT */
/* The least that a hart needs around it: an engine, one piece of code and one of data. */
#ifndef MACHINE_H
#define MACHINE_H

#include <glib.h>

#include "core.h"
#include "layout.h"

#define INSN_EXIT RVACCEL_OPCODE_CUSTOM
#define ENDLESS INT64_MAX

enum {
	A0 = 10,
	A1,
	A2
};

struct machine {
	struct rv_engine *engine;
	struct rv_context *context;
	struct rv_code *code;
	uint64_t code_address;
	GBytes *code_bytes; /* which can be read as data too */

	uint8_t *data; /* at DATA_ADDRESS */
	size_t data_size;
	uint32_t data_access;
	/* Each page is a range, and they lie in reverse order on the host. */
	bool scattered;
	/* If not zero, every so many translations end in RV_ERROR_RETRY. */
	unsigned int retry_every;
	unsigned int translate_calls;
};

struct machine *machine_new(enum rv_engine_mode mode, size_t data_size);
void machine_free(struct machine *machine);
void machine_load(struct machine *machine, const void *code, size_t size);
void machine_load_file(struct machine *machine, const char *path);
struct rv_context *machine_new_context(struct machine *machine);

/* These copy all the data in address order, even if the pages are scattered. */
void machine_put_data(struct machine *machine, const void *bytes);
void machine_get_data(const struct machine *machine, void *bytes);

/* A hart at the start of the code, with its stack at the end of the data. */
struct rv_hart machine_hart(const struct machine *machine, uint64_t a0, uint64_t a1, uint64_t a2);
struct rv_stop machine_run(struct machine *machine, struct rv_hart *hart, int64_t budget);
struct rv_engine_stats machine_stats(const struct machine *machine);

#endif
