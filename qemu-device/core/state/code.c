// SPDX-License-Identifier: MIT
#include "code.h"

/* A jump is not recorded if the hash set has no free slot within this many probes. */
#define JUMP_PROBES 16
#define HASH_MULTIPLIER 0x9e3779b97f4a7c15

static size_t slot_count(size_t size)
{
	return size / 2 + 1;
}

/* The most memory that the code takes without its translations, however much of it runs. */
static size_t weight(const struct rv_code *code)
{
	size_t slot = sizeof(*code->insns) + sizeof(*code->profile) + sizeof(code->entries);

	return sizeof(*code) + code->size + slot_count(code->size) * slot;
}

static void code_free(void *data)
{
	struct rv_code *code = data;

	g_ptr_array_unref(code->translations);
	for (int variant = 0; variant < RV_VARIANT_COUNT; variant++)
		g_free((void *)code->entries[variant]);
	g_free(code->profile);
	g_free(code->insns);
	g_bytes_unref(code->key);
	g_free(code);
}

static struct rv_code *code_new(struct rv_engine *engine, GBytes *key)
{
	struct rv_code *code = g_new0(struct rv_code, 1);
	size_t slots = slot_count(g_bytes_get_size(key));
	bool allocated;

	code->engine = engine;
	code->key = g_bytes_ref(key);
	code->bytes = g_bytes_get_data(key, NULL);
	code->size = g_bytes_get_size(key);
	code->idle_link.data = code;
	code->translations = g_ptr_array_new_with_free_func(engine->free_translation);
	code->insns = g_try_new0(struct rv_insn, slots);
	code->profile = g_try_new0(struct rv_profile, slots);
	allocated = code->insns && code->profile;
	for (int variant = 0; variant < RV_VARIANT_COUNT; variant++) {
		code->entries[variant] = g_try_new0(void *, slots);
		allocated = allocated && code->entries[variant];
	}
	if (!allocated)
		g_clear_pointer(&code, code_free);
	return code;
}

static void uncache(struct rv_code *code)
{
	struct rv_engine *engine = code->engine;

	engine->bytes -= weight(code);
	engine->translated_bytes -= code->translated_bytes;
	g_hash_table_steal(engine->codes, code->key);
}

static void trim(struct rv_engine *engine)
{
	while (engine->idle.length && (engine->bytes + engine->translated_bytes > RV_CACHE_BYTES ||
				       engine->translated_bytes >= engine->translated_limit)) {
		struct rv_code *code = g_queue_pop_head_link(&engine->idle)->data;

		uncache(code);
		code_free(code);
	}
}

struct rv_code *rv_code_get(struct rv_engine *engine, const void *bytes, size_t size)
{
	/* Copied before it is looked up, because the guest can change the original at any time. */
	void *copy = size <= RV_MAX_CODE_SIZE ? g_try_malloc(size + 1) : NULL;
	struct rv_code *code;
	GBytes *key;

	if (!copy)
		return NULL;
	key = g_bytes_new_take(memcpy(copy, bytes, size), size);

	pthread_mutex_lock(&engine->lock);
	code = g_hash_table_lookup(engine->codes, key);
	if (code) {
		if (!code->references++)
			g_queue_unlink(&engine->idle, &code->idle_link);
	} else {
		code = code_new(engine, key);
		if (code) {
			code->references = 1;
			g_hash_table_insert(engine->codes, key, code);
			engine->bytes += weight(code);
			trim(engine);
		}
	}
	pthread_mutex_unlock(&engine->lock);
	g_bytes_unref(key);
	return code;
}

struct rv_code *rv_code_ref(struct rv_code *code)
{
	pthread_mutex_lock(&code->engine->lock);
	code->references++;
	pthread_mutex_unlock(&code->engine->lock);
	return code;
}

void rv_code_put(struct rv_code *code)
{
	struct rv_engine *engine;

	if (!code)
		return;
	engine = code->engine;
	pthread_mutex_lock(&engine->lock);
	code->references--;
	if (!code->references && code->evicted) {
		code_free(code);
	} else if (!code->references) {
		g_queue_push_tail_link(&engine->idle, &code->idle_link);
		trim(engine);
	}
	pthread_mutex_unlock(&engine->lock);
}

size_t rv_code_translated_bytes(struct rv_code *code)
{
	size_t bytes;

	pthread_mutex_lock(&code->engine->lock);
	bytes = code->evicted ? 0 : code->translated_bytes;
	pthread_mutex_unlock(&code->engine->lock);
	return bytes;
}

void rv_code_evict(struct rv_code *code)
{
	pthread_mutex_lock(&code->engine->lock);
	if (!code->evicted)
		uncache(code);
	code->evicted = true;
	pthread_mutex_unlock(&code->engine->lock);
}

uint32_t rv_code_bits(const struct rv_code *code, uint32_t offset)
{
	uint32_t bits = 0;

	memcpy(&bits, code->bytes + offset, rv_insn_length(code->bytes[offset]));
	return bits;
}

struct rv_insn rv_code_decode(const struct rv_code *code, uint32_t offset)
{
	if (offset >= code->size || rv_insn_length(code->bytes[offset]) > code->size - offset)
		return (struct rv_insn){ .opcode = RV_OP_OUTSIDE };
	return rv_decode(rv_code_bits(code, offset));
}

/* The high half of a slot. Offsets are even, so this is never zero, as an empty slot is. */
static uint64_t jump_source(uint32_t from)
{
	return from + 1;
}

void rv_code_note_jump(struct rv_code *code, uint32_t from, uint32_t to)
{
	const uint64_t jump = jump_source(from) << 32 | to, hash = jump * HASH_MULTIPLIER >> 32;

	for (unsigned int i = 0; i < JUMP_PROBES; i++) {
		uint64_t *slot = &code->jumps[(hash + i) % RV_JUMP_SLOTS];
		uint64_t held = rv_relaxed_load(*slot);

		if (!held && __atomic_compare_exchange_n(slot, &held, jump, false, __ATOMIC_RELAXED,
							 __ATOMIC_RELAXED))
			return;
		if (held == jump)
			return;
	}
}

unsigned int rv_code_jump_targets(const struct rv_code *code, uint32_t from, int32_t *targets,
				  unsigned int limit)
{
	unsigned int count = 0;

	for (unsigned int i = 0; i < RV_JUMP_SLOTS && count < limit; i++) {
		const uint64_t jump = rv_relaxed_load(code->jumps[i]);

		if (jump >> 32 == jump_source(from))
			targets[count++] = (int32_t)jump;
	}
	return count;
}

bool rv_code_make_room(struct rv_code *code)
{
	struct rv_engine *engine = code->engine;
	bool room;

	pthread_mutex_lock(&engine->lock);
	trim(engine);
	room = !code->evicted && code->translated_bytes < RV_CODE_TRANSLATED_BYTES;
	if (room && engine->translated_bytes >= engine->translated_limit) {
		rv_relaxed_store(engine->shortage, true);
		room = false;
	}
	pthread_mutex_unlock(&engine->lock);
	return room;
}

void rv_code_add_translation(struct rv_code *code, void *translation, size_t bytes)
{
	pthread_mutex_lock(&code->engine->lock);
	g_ptr_array_add(code->translations, translation);
	code->translated_bytes += bytes;
	if (!code->evicted)
		code->engine->translated_bytes += bytes;
	pthread_mutex_unlock(&code->engine->lock);
}

void rv_cache_init(struct rv_engine *engine, GDestroyNotify free_translation)
{
	engine->free_translation = free_translation;
	engine->translated_limit = RV_ENGINE_TRANSLATED_BYTES;
	pthread_mutex_init(&engine->lock, NULL);
	engine->codes = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, NULL, code_free);
}

void rv_cache_fini(struct rv_engine *engine)
{
	g_hash_table_unref(engine->codes);
	pthread_mutex_destroy(&engine->lock);
}

bool rv_engine_take_shortage(struct rv_engine *engine)
{
	bool still_full;

	if (!rv_relaxed_load(engine->shortage))
		return false;
	/* Code may have been freed since, and then no eviction is needed. */
	pthread_mutex_lock(&engine->lock);
	rv_relaxed_store(engine->shortage, false);
	still_full = engine->translated_bytes >= engine->translated_limit;
	pthread_mutex_unlock(&engine->lock);
	return still_full;
}
