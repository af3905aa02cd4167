/* SPDX-License-Identifier: MIT */
/* The thread that translates, and its queue. It runs only while there are requests. */
#ifndef RVACCEL_CORE_TRANSLATOR_H
#define RVACCEL_CORE_TRANSLATOR_H

#include "jit.h"

struct rv_translator *rv_translator_new(void);
/* Disabling and stopping wait for the translation under way, and drop the rest. A stop is final. */
void rv_translator_set_enabled(struct rv_translator *translator, bool enabled);
void rv_translator_stop(struct rv_translator *translator);
/* Comes after the stop, once every translation has been freed. */
void rv_translator_free(struct rv_translator *translator);

/* Both ask for an entry at the offset, and may be refused. The second returns whether it waited. */
void rv_translate_later(struct rv_code *code, uint32_t offset, enum rv_variant variant);
bool rv_translate_now(struct rv_code *code, uint32_t offset, enum rv_variant variant);

/* Runs a translation, as rv_enter_fn describes. */
uint64_t rv_translator_enter(const struct rv_translator *translator, struct rv_context *context,
			     uint64_t offset, void *function);

#endif
