/* SPDX-License-Identifier: MIT */
/*
 * The whole device behind its registers, for a host to embed. The host gives it memory and carries
 * its interrupts. Every function may be called from any thread.
 */
#ifndef RVACCEL_MODEL_H
#define RVACCEL_MODEL_H

#include <glib.h>

#include "core.h"
#include "rvaccel_hw.h"
#include "rvaccel_inject.h"

/* For threads and vectors: choose from the number of cores and the host's CPUs. */
#define MODEL_AUTO UINT32_MAX

#define MODEL_DEFAULT_CLUSTERS 2
#define MODEL_DEFAULT_CLUSTER_CORES 4
#define MODEL_DEFAULT_DRAM_SIZE (4ULL << 30)
#define MODEL_DEFAULT_RING_SIZE 256

/* An injected fault lets skip opportunities pass, and then happens at the next count. */
struct model_injection {
	uint32_t skip;
	uint32_t count;
};

struct model_config {
	uint32_t clusters;
	uint32_t cluster_cores;
	uint64_t dram_size;
	uint32_t threads;
	uint32_t vectors;
	uint32_t ring_size;
	const char *engine; /* "tiered" or NULL, "interpreter" or "translator" */
	const char *inject; /* KIND[:SKIP[:COUNT]][+...], or NULL */
	struct model_injection injections[RVACCEL_INJECT_END]; /* inject, once resolved */
};

/* Replaces MODEL_AUTO and checks the rest. Errors name the device's properties. */
bool model_config_resolve(struct model_config *config, GError **error);

/* Trace hooks. None of them may call the model. */
struct model_tracer {
	void (*command)(void *opaque, const struct rvaccel_command *completed);
	void (*descriptor)(void *opaque, uint32_t queue, const struct rvaccel_descriptor *begun);
	void (*completion)(void *opaque, uint32_t queue, const struct rvaccel_descriptor *completed,
			   uint32_t error);
	void (*event)(void *opaque, uint32_t queue, const struct rvaccel_event *posted);
};

struct model_host {
	void *opaque;
	/* These have dram_size and RVACCEL_SRAM_SIZE bytes, and outlive the model. */
	uint8_t *dram;
	uint8_t *sram;
	/*
	 * Finds whole pages of RAM that hold a bus address and allow access. size is a hint: the
	 * range may be smaller or larger. It is valid until model_revoke(). map() may wait for a
	 * lock that the host holds around its calls of the model, except those that stop threads.
	 */
	bool (*map)(void *opaque, uint64_t address, uint64_t size, uint32_t access,
		    struct rv_range *range);
	/*
	 * Optional: the device may write these bytes of RAM, DRAM or SRAM at any time from now until
	 * a model_revoke() of every address. This may not wait for the host's calls of the model.
	 */
	void (*prepare_write)(void *opaque, uint8_t *host, uint64_t size);
	/*
	 * Zeroes whole pages of DRAM or SRAM, and gives them back to the system if it can. It is
	 * optional where both are private anonymous mappings that nothing else keeps track of.
	 */
	void (*discard)(void *opaque, uint8_t *host, uint64_t size);
	/* A vector's list has stopped being empty. Neither this nor the next may call the model. */
	void (*interrupt)(void *opaque, uint32_t vector);
	/* Optional: the driver has made a mistake. */
	void (*guest_error)(void *opaque, const char *message);
	const struct model_tracer *tracer; /* optional */
	/* Optional: called at the start and end of each thread that makes the calls above. */
	void (*thread_begin)(void);
	void (*thread_end)(void);
};

struct model;

struct model *model_new(const struct model_config *config, const struct model_host *host,
			GError **error);
void model_free(struct model *model);

/*
 * A model without its threads keeps its state and does no work. model_new() starts them, and
 * starting them again then does nothing. These two must not overlap each other, or model_free().
 */
bool model_start_threads(struct model *model, GError **error);
void model_stop_threads(struct model *model);

uint32_t model_read(struct model *model, uint32_t offset);
void model_write(struct model *model, uint32_t offset, uint32_t value);
/* Whether a vector's list is not empty, which for vector 0 is the level of INTx. */
bool model_interrupt_pending(struct model *model, uint32_t vector);

/* Whether RVACCEL_INJECT_VANISH has struck. If so, the device touches no memory any more. */
bool model_has_vanished(struct model *model);

/*
 * As RVACCEL_CONTROL_RESET, but it brings back a device that has vanished too. On return, earlier
 * work touches no memory and raises no interrupt.
 */
void model_reset(struct model *model);
/*
 * A paused device touches no memory, and goes on from where it was. Registers still work. A host
 * that takes memory away for a while pauses the device first.
 */
void model_set_paused(struct model *model, bool paused);
/*
 * Turning translation off waits for the one under way, and cores go on without new ones. Do so
 * before fork(), and before an exit() that destroys LLVM's globals. The model's lock is not taken.
 */
void model_set_translating(struct model *model, bool translating);
/* On return, no earlier answer of map() for these bus addresses is in use. */
void model_revoke(struct model *model, uint64_t first, uint64_t last);

#endif
