/* SPDX-License-Identifier: MIT */
/*
 * RV64GC cores: all that the model sees of the interpreter and the translator. The two give the
 * same results, and a hart moves between them at any instruction.
 */
#ifndef RVACCEL_CORE_H
#define RVACCEL_CORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "rvaccel_abi.h"

/* The fields of fcsr, from the lowest. */
#define RV_FFLAGS_BITS 5
#define RV_FRM_BITS 3

/* A hart's architectural state. Plain data: zero it, set what the kernel starts with, and run. */
struct rv_hart {
	uint64_t x[32];
	uint64_t f[32];
	uint64_t pc;
	uint64_t csr[RVACCEL_CSR_COUNT]; /* from RVACCEL_CSR_FIRST */
	uint8_t frm;
	uint8_t fflags;
	bool exact_fflags; /* otherwise fflags stays zero */
	uint8_t reservation_size; /* zero when there is no reservation */
	uint64_t reservation_address;
	uint64_t reservation_value;
};

enum rv_engine_mode {
	RV_ENGINE_TIERED, /* interpret, and translate what is hot in the background */
	RV_ENGINE_INTERPRET,
	RV_ENGINE_TRANSLATE, /* translate everything before it runs */
};

struct rv_engine_stats {
	uint64_t interpreted_instructions;
	uint64_t translated_instructions; /* an estimate: the budget that translated code used */
	uint64_t translations;
	uint64_t translation_ns;
};

/* The bounded code cache and its translator thread. Each device has one. It is thread-safe. */
struct rv_engine;

struct rv_engine *rv_engine_new(enum rv_engine_mode mode);
void rv_engine_free(struct rv_engine *engine);
/* Turning it off waits for the translation under way and drops the rest. Harts go on without. */
void rv_engine_set_translating(struct rv_engine *engine, bool translating);
void rv_engine_get_stats(struct rv_engine *engine, struct rv_engine_stats *stats);

/*
 * A private copy of some instructions with their translations, which hold at any address. Equal
 * bytes give the same object, even some time after its last reference was put.
 */
struct rv_code;

#define RV_MAX_CODE_SIZE (16U << 20)

/* Returns a new reference, or NULL when out of memory. */
struct rv_code *rv_code_get(struct rv_engine *engine, const void *bytes, size_t size);
void rv_code_put(struct rv_code *code);

/* Whether code in use has left no room for a translation since the last call. */
bool rv_engine_take_shortage(struct rv_engine *engine);
size_t rv_code_translated_bytes(struct rv_code *code);
/* Drops the code from the cache. It gets no more translations, and is freed at its last put. */
void rv_code_evict(struct rv_code *code);

/* Device addresses that are contiguous in the host's memory. The larger, the faster cores run. */
struct rv_range {
	uint64_t start;
	uint64_t size;
	uint8_t *host; /* of start; aligned as start is, to at least eight bytes */
	uint32_t access; /* all the enum rvaccel_access bits that it allows */
};

/*
 * An error that translate() or fetch() may return to end the run at once. The run then touches no
 * cached range or code, so both may be freed while that call blocks. The hart can be run again.
 */
#define RV_ERROR_RETRY UINT32_MAX

/* Both return an enum rvaccel_error. They may block. Answers hold until rv_context_flush(). */
struct rv_memory_ops {
	/* Finds a range that holds address and allows access, which is a read or a write. */
	uint32_t (*translate)(void *opaque, uint64_t address, uint32_t access,
			      struct rv_range *range);
	/* Finds the code that holds pc, and its start address. The caller gets no reference. */
	uint32_t (*fetch)(void *opaque, uint64_t pc, struct rv_code **code, uint64_t *start);
};

/* One view of memory, with what it has cached. One thread at a time uses it. */
struct rv_context;

/* Returns NULL when out of memory. The context must be freed before its engine. */
struct rv_context *rv_context_new(struct rv_engine *engine, const struct rv_memory_ops *ops,
				  void *opaque);
/* Neither of these touches cached ranges or code, which may be gone already. */
void rv_context_free(struct rv_context *context);
void rv_context_flush(struct rv_context *context);

enum rv_stop_reason {
	RV_STOP_BUDGET,
	/* pc is at a custom-0 instruction, which is the caller's to carry out and step over. */
	RV_STOP_CUSTOM,
	/* pc is at the instruction that faulted, which has changed nothing. */
	RV_STOP_FAULT,
};

struct rv_stop {
	enum rv_stop_reason reason;
	uint32_t instruction; /* for RV_STOP_CUSTOM */
	uint32_t error; /* for RV_STOP_FAULT: these three as in struct rvaccel_fault */
	uint32_t access;
	uint64_t address;
};

/*
 * Runs the hart until it stops, and leaves its state exact. The budget is in units of roughly a
 * translated instruction's time, so that it bounds the time taken whichever engine runs; what is
 * used is subtracted. The host's floating-point environment is left as it was found.
 */
void rv_run(struct rv_context *context, struct rv_hart *hart, int64_t *budget,
	    struct rv_stop *stop);

/* Of the budget that the last run used, the part that was not in translated code. */
uint64_t rv_context_untranslated_budget(const struct rv_context *context);

/* The instruction that a watcher is told about. */
struct rv_watched {
	uint64_t pc;
	bool jumps; /* unconditionally */
	uint32_t access; /* the enum rvaccel_access bits of its use of memory, if it has one */
	uint32_t size;
	uint64_t address;
	const uint8_t *host; /* of that address, once the instruction has retired */
};

/* Hooks around each instruction. Both get the context's opaque. */
struct rv_watcher {
	/* To end the run before the instruction, this fills in the stop and returns false. */
	bool (*before)(void *opaque, const struct rv_watched *step, struct rv_stop *stop);
	/* Not called for a custom instruction, or one that faults. */
	void (*after)(void *opaque, const struct rv_watched *step);
};

/* With a watcher, every instruction is interpreted. It may be NULL. */
void rv_context_watch(struct rv_context *context, const struct rv_watcher *watcher);

/* The device's clock, in nanoseconds, which cores read from the time and cycle CSRs. */
uint64_t rv_time_ns(void);

#endif
