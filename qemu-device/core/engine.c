// SPDX-License-Identifier: MIT
/* Runs a hart on the interpreter or in translations, and decides what to translate. */
#include "interpreter/interpret.h"
#include "translator/translator.h"

/* How much of the host's stack nested calls may take, before they unwind and start afresh. */
#define CALL_STACK_BYTES (64 << 10)

static bool find_code(struct rv_context *context)
{
	uint64_t pc = context->hart.pc;
	uint32_t error;

	if (context->code && rv_code_holds(context->code, pc - context->code_start))
		return true;
	error = context->ops.fetch(context->opaque, pc, &context->code, &context->code_start);
	if (!error && !rv_code_holds(context->code, pc - context->code_start))
		error = pc & 1 ? RVACCEL_ERROR_MISALIGNED : RVACCEL_ERROR_UNMAPPED;
	if (!error)
		return true;
	context->code = NULL;
	return rv_fault(context, error, RVACCEL_ACCESS_EXECUTE, pc);
}

static enum rv_variant variant_of(const struct rv_hart *hart)
{
	return hart->exact_fflags || hart->frm != RV_RNE ? RV_VARIANT_SOFT_FLOAT :
							   RV_VARIANT_HOST_FLOAT;
}

/* Counts an arrival at a place with no translation, and asks for one when it is due. */
static void add_heat(struct rv_context *context, uint32_t offset, enum rv_variant variant)
{
	struct rv_profile *profile = &context->code->profile[offset / 2];
	unsigned int heat = rv_relaxed_load(profile->heat);

	if (rv_code_has_mark(context->code, offset, RV_MARK_REFUSED))
		return;
	if (context->engine->mode == RV_ENGINE_TRANSLATE) {
		/* One unit is left, so that the hart moves on even if no translation came. */
		int64_t cost = MIN(RV_TRANSLATION_COST, context->budget - 1);

		if (rv_translate_now(context->code, offset, variant)) {
			context->budget -= cost;
			context->waiting_cost += cost;
		}
	} else if (heat < RV_HOT) {
		rv_relaxed_store(profile->heat, heat + 1);
		if (heat + 1 == RV_WARM)
			rv_code_mark(context->code, offset, RV_MARK_WARM);
		if (heat + 1 == RV_HOT)
			rv_translate_later(context->code, offset, variant);
	}
}

static bool run_translated(struct rv_context *context)
{
	uint32_t offset = context->hart.pc - context->code_start;
	enum rv_variant variant = variant_of(&context->hart);
	void **entry = &context->code->entries[variant][offset / 2];
	void *function;

	if (!rv_relaxed_load(*entry))
		add_heat(context, offset, variant);
	function = __atomic_load_n(entry, __ATOMIC_ACQUIRE);
	if (!function)
		return false;
	context->sites_used = true;
	context->hart.pc = context->code_start + rv_translator_enter(context->engine->translator,
								     context, offset, function);
	return true;
}

static __attribute__((noinline)) void dispatch(struct rv_context *context)
{
	bool translates = context->engine->mode != RV_ENGINE_INTERPRET;

	while (context->budget > 0 && !context->stopped && find_code(context))
		if (context->watcher)
			rv_interpret_watched(context);
		else if (!translates || !run_translated(context))
			rv_interpret(context);
}

static void run(struct rv_context *context)
{
	context->stack_limit = (uintptr_t)__builtin_frame_address(0) - CALL_STACK_BYTES;
	/* Interpret an abandoned instruction here, or translated code would abandon it again. */
	if (_setjmp(context->abandon) && !context->stopped)
		rv_interpret(context);
	dispatch(context);
}

void rv_run(struct rv_context *context, struct rv_hart *hart, int64_t *budget, struct rv_stop *stop)
{
	struct rv_host_float_state host = rv_host_float_enter();
	struct rv_engine_stats *stats = &context->engine->stats;

	context->hart = *hart;
	context->hart.x[0] = 0;
	context->budget = *budget;
	context->stop = (struct rv_stop){ .reason = RV_STOP_BUDGET };
	context->stopped = false;
	context->interpreted_cost = 0;
	context->waiting_cost = 0;

	run(context);
	rv_context_trim(context);

	rv_relaxed_add(stats->interpreted_instructions,
		       context->interpreted_cost / RV_INTERPRETED_COST);
	rv_relaxed_add(stats->translated_instructions, *budget - context->budget -
							       context->interpreted_cost -
							       context->waiting_cost);
	*hart = context->hart;
	*budget = context->budget;
	*stop = context->stop;
	rv_host_float_leave(host);
}

struct rv_engine *rv_engine_new(enum rv_engine_mode mode)
{
	struct rv_engine *engine = g_new0(struct rv_engine, 1);

	engine->mode = mode;
	engine->translator = rv_translator_new();
	rv_cache_init(engine, rv_translation_free);
	return engine;
}

void rv_engine_free(struct rv_engine *engine)
{
	rv_translator_stop(engine->translator);
	rv_cache_fini(engine);
	rv_translator_free(engine->translator);
	g_free(engine);
}

void rv_engine_set_translating(struct rv_engine *engine, bool translating)
{
	rv_translator_set_enabled(engine->translator, translating);
}

void rv_engine_get_stats(struct rv_engine *engine, struct rv_engine_stats *stats)
{
	*stats = (struct rv_engine_stats){
		.interpreted_instructions = rv_relaxed_load(engine->stats.interpreted_instructions),
		.translated_instructions = rv_relaxed_load(engine->stats.translated_instructions),
		.translations = rv_relaxed_load(engine->stats.translations),
		.translation_ns = rv_relaxed_load(engine->stats.translation_ns),
	};
}
