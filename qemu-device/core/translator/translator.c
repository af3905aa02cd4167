// SPDX-License-Identifier: MIT
#include "translator.h"

#include <signal.h>

/* The most jobs that one piece of code may have waiting. */
#define MAX_QUEUED 256

struct job {
	struct rv_code *code; /* a reference */
	uint32_t offset;
	enum rv_variant variant;
	bool *done; /* NULL unless somebody waits */
};

struct rv_translator {
	/* Written only by the thread. A core reads enter only after it has seen an entry. */
	struct rv_jit *jit;
	rv_enter_fn enter;

	pthread_mutex_t lock; /* guards what follows, each code's jobs, and each job's *done */
	pthread_cond_t changed;
	GQueue pending; /* code that has jobs, served round-robin */
	bool working; /* there is a thread */
	bool disabled, stopping;
};

static void reset_heat(struct rv_code *code, uint32_t offset)
{
	rv_relaxed_store(code->profile[offset / 2].heat, 0);
}

/* Entries replace older ones, since a later region has seen more of the code run. */
static void publish(const struct rv_region *region, struct rv_translation *translation)
{
	struct rv_code *code = region->code;

	rv_code_add_translation(code, translation, translation->bytes);
	rv_relaxed_add(code->engine->stats.translations, 1);
	for (unsigned int i = 0; i < region->block_count; i++) {
		const struct rv_block *block = &region->blocks[i];

		if (block->is_entry)
			__atomic_store_n(&code->entries[region->variant][block->offset / 2],
					 translation->function, __ATOMIC_RELEASE);
		reset_heat(code, block->offset);
	}
}

/* A place whose heat was reset lies in a region that was translated while its job waited. */
static bool is_wanted(const struct job *job)
{
	size_t slot = job->offset / 2;

	return !rv_relaxed_load(job->code->entries[job->variant][slot]) &&
	       (job->done || rv_relaxed_load(job->code->profile[slot].heat) == RV_HOT);
}

static void translate(struct rv_translator *translator, const struct job *job)
{
	struct rv_code *code = job->code;
	uint64_t start = rv_time_ns();
	struct rv_translation *translation = NULL;
	struct rv_region *region;

	/* Starting LLVM before the search gives the interpreter longer to show which paths run. */
	if (!translator->jit)
		translator->jit = rv_jit_new(&translator->enter);
	region =
		rv_region_new(code, job->offset, job->variant,
			      job->done || rv_code_has_mark(code, job->offset, RV_MARK_TRANSLATED));
	if (translator->jit && region)
		translation = rv_jit_compile(translator->jit, region);
	if (translation)
		publish(region, translation);
	rv_code_mark(code, job->offset, translation ? RV_MARK_TRANSLATED : RV_MARK_REFUSED);
	g_free(region);
	rv_relaxed_add(code->engine->stats.translation_ns, rv_time_ns() - start);
}

/* A job stays at the head of its code's queue, and the code at the head of pending, until now. */
static void end_job(struct rv_translator *translator)
{
	struct rv_code *code = g_queue_pop_head(&translator->pending);
	struct job *job = g_queue_pop_head(&code->jobs);

	if (code->jobs.length)
		g_queue_push_tail(&translator->pending, code);
	if (job->done)
		*job->done = true;
	g_free(job);
	rv_code_put(code);
	pthread_cond_broadcast(&translator->changed);
}

/* The thread exits when it has no jobs, so that it never keeps a process alive. */
static void *work(void *opaque)
{
	struct rv_translator *translator = opaque;

	pthread_mutex_lock(&translator->lock);
	while (!translator->stopping && translator->pending.length) {
		struct rv_code *code = g_queue_peek_head(&translator->pending);
		struct job *job = g_queue_peek_head(&code->jobs);
		bool dropped = translator->disabled;

		pthread_mutex_unlock(&translator->lock);
		if (!dropped && is_wanted(job) && rv_code_make_room(job->code))
			translate(translator, job);
		reset_heat(job->code, job->offset);
		pthread_mutex_lock(&translator->lock);
		end_job(translator);
	}
	translator->working = false;
	pthread_cond_broadcast(&translator->changed);
	pthread_mutex_unlock(&translator->lock);
	return NULL;
}

static bool start_thread(struct rv_translator *translator)
{
	sigset_t all, old;
	pthread_t thread;
	int error;

	/* The program's signals are not for this thread. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &old);
	error = pthread_create(&thread, NULL, work, translator);
	pthread_sigmask(SIG_SETMASK, &old, NULL);
	if (error)
		return false;
	pthread_setname_np(thread, "rvaccel-jit");
	pthread_detach(thread);
	return true;
}

static void submit(struct job job)
{
	struct rv_translator *translator = job.code->engine->translator;

	pthread_mutex_lock(&translator->lock);
	if (!translator->working && !translator->disabled)
		translator->working = start_thread(translator);
	if (translator->working && !translator->disabled && job.code->jobs.length < MAX_QUEUED) {
		rv_code_ref(job.code);
		if (!job.code->jobs.length)
			g_queue_push_tail(&translator->pending, job.code);
		g_queue_push_tail(&job.code->jobs, g_memdup2(&job, sizeof(job)));
		while (job.done && !*job.done)
			pthread_cond_wait(&translator->changed, &translator->lock);
	} else {
		reset_heat(job.code, job.offset);
	}
	pthread_mutex_unlock(&translator->lock);
}

void rv_translate_later(struct rv_code *code, uint32_t offset, enum rv_variant variant)
{
	submit((struct job){ code, offset, variant, NULL });
}

bool rv_translate_now(struct rv_code *code, uint32_t offset, enum rv_variant variant)
{
	bool done = false;

	submit((struct job){ code, offset, variant, &done });
	return done;
}

uint64_t rv_translator_enter(const struct rv_translator *translator, struct rv_context *context,
			     uint64_t offset, void *function)
{
	return translator->enter(context, offset, function);
}

struct rv_translator *rv_translator_new(void)
{
	struct rv_translator *translator = g_new0(struct rv_translator, 1);

	pthread_mutex_init(&translator->lock, NULL);
	pthread_cond_init(&translator->changed, NULL);
	return translator;
}

void rv_translator_set_enabled(struct rv_translator *translator, bool enabled)
{
	pthread_mutex_lock(&translator->lock);
	translator->disabled = !enabled;
	while (translator->disabled && translator->pending.length)
		pthread_cond_wait(&translator->changed, &translator->lock);
	pthread_mutex_unlock(&translator->lock);
}

void rv_translator_stop(struct rv_translator *translator)
{
	pthread_mutex_lock(&translator->lock);
	translator->stopping = true;
	while (translator->working)
		pthread_cond_wait(&translator->changed, &translator->lock);
	pthread_mutex_unlock(&translator->lock);
	while (translator->pending.length)
		end_job(translator);
}

void rv_translator_free(struct rv_translator *translator)
{
	rv_jit_free(translator->jit);
	pthread_cond_destroy(&translator->changed);
	pthread_mutex_destroy(&translator->lock);
	g_free(translator);
}
