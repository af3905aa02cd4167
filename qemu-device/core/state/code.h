/* SPDX-License-Identifier: MIT */
/* The engine's cache of code: bytes, decoded instructions, profiles and translations. */
#ifndef RVACCEL_CORE_CODE_H
#define RVACCEL_CORE_CODE_H

#include <glib.h>
#include <pthread.h>

#include "core.h"
#include "isa/decode.h"

/* Unreferenced code is dropped, oldest first, while the cache is larger than this. */
#define RV_CACHE_BYTES (256U << 20)
/* When all translations together reach this size, translation waits for an eviction. */
#define RV_ENGINE_TRANSLATED_BYTES (128U << 20)
/* When one piece of code has this much translated, the rest of it is interpreted. */
#define RV_CODE_TRANSLATED_BYTES (32U << 20)

/* Arrivals in the interpreter that make a place worth translating. */
#define RV_HOT 4000
/* Arrivals that make a function worth translating whole, or a call site worth inlining. */
#define RV_WARM 16

#define RV_JUMP_SLOTS 4096

/* Each piece of code may be translated once for each of these states of a hart. */
enum rv_variant {
	RV_VARIANT_HOST_FLOAT, /* frm rounds to nearest, and flags are not kept */
	RV_VARIANT_SOFT_FLOAT,
	RV_VARIANT_COUNT
};

enum rv_mark {
	RV_MARK_CALLED = 1 << 0,
	RV_MARK_WARM = 1 << 1,
	RV_MARK_REFUSED = 1 << 2, /* no translation can start here */
	RV_MARK_TRANSLATED = 1 << 3, /* translated before, though perhaps not as an entry */
};

/* What the interpreter has seen at one place. Threads race on it, since it is only a hint. */
struct rv_profile {
	uint16_t heat;
	uint16_t rank; /* in the order that instructions first ran */
	uint8_t marks;
};

struct rv_code {
	struct rv_engine *engine;
	GBytes *key; /* owns bytes */
	const uint8_t *bytes;
	uint32_t size;

	/* One element for each halfword and one for the end, accessed atomically. */
	struct rv_insn *insns; /* decoded when first run, so it shows what has run */
	struct rv_profile *profile;
	void **entries[RV_VARIANT_COUNT]; /* translations that can start there */

	/* Accessed atomically too. */
	uint16_t next_rank;
	uint64_t jumps[RV_JUMP_SLOTS]; /* a hash set of the indirect jumps that have been taken */

	/* Guarded by the engine's lock. */
	unsigned int references;
	bool evicted; /* the cache neither holds nor counts it */
	GList idle_link;
	GPtrArray *translations;
	size_t translated_bytes;

	GQueue jobs; /* the translator's, under its lock */
};

struct rv_engine {
	enum rv_engine_mode mode;
	struct rv_engine_stats stats; /* accessed atomically */
	unsigned int large_tlbs; /* contexts that keep a large TLB; accessed atomically */
	bool shortage; /* accessed atomically */
	struct rv_translator *translator;
	GDestroyNotify free_translation;

	pthread_mutex_t lock; /* guards what follows; never held while running or translating */
	GHashTable *codes; /* by content */
	GQueue idle; /* code with no references, oldest first */
	size_t bytes;
	size_t translated_bytes;
	size_t translated_limit;
};

void rv_cache_init(struct rv_engine *engine, GDestroyNotify free_translation);
void rv_cache_fini(struct rv_engine *engine);

/* The instruction's bits, which must lie within the code. */
uint32_t rv_code_bits(const struct rv_code *code, uint32_t offset);
/* The offset is even, and may be that of the end. */
struct rv_insn rv_code_decode(const struct rv_code *code, uint32_t offset);
void rv_code_note_jump(struct rv_code *code, uint32_t from, uint32_t to);
/* Gives up to `limit` places that a jump has gone to, and returns how many. */
unsigned int rv_code_jump_targets(const struct rv_code *code, uint32_t from, int32_t *targets,
				  unsigned int limit);
struct rv_code *rv_code_ref(struct rv_code *code);

/* Whether the cache can take another translation of the code, after dropping what it may. */
bool rv_code_make_room(struct rv_code *code);
/* The translation is freed with the code. */
void rv_code_add_translation(struct rv_code *code, void *translation, size_t bytes);

#define rv_relaxed_load(place) __atomic_load_n(&(place), __ATOMIC_RELAXED)
#define rv_relaxed_store(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELAXED)
#define rv_relaxed_add(place, value) __atomic_fetch_add(&(place), value, __ATOMIC_RELAXED)

static inline struct rv_insn rv_insn_load(const struct rv_insn *slot)
{
	struct rv_insn insn;

	__atomic_load(slot, &insn, __ATOMIC_RELAXED);
	return insn;
}

static inline bool rv_code_holds(const struct rv_code *code, uint64_t offset)
{
	return offset < code->size && !(offset & 1);
}

static inline bool rv_code_has_mark(const struct rv_code *code, uint32_t offset, enum rv_mark mark)
{
	return rv_relaxed_load(code->profile[offset / 2].marks) & mark;
}

static inline void rv_code_mark(struct rv_code *code, uint32_t offset, enum rv_mark mark)
{
	if (!rv_code_has_mark(code, offset, mark))
		__atomic_fetch_or(&code->profile[offset / 2].marks, mark, __ATOMIC_RELAXED);
}

#endif
