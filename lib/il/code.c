// SPDX-License-Identifier: MIT
/* Creating, locking and freeing an instruction stream, and its sticky error. */
#include "code.h"

#include <stdlib.h>

#define DEFAULT_GROUP_WIDTH 64

int accel_il_create(struct accel_il **code)
{
	struct accel_il *created;

	if (!code)
		return fail_null(code);
	created = calloc(1, sizeof(*created));
	if (!created)
		return fail_memory();
	created->c_locale = newlocale(LC_ALL_MASK, "C", NULL);
	if (!created->c_locale) {
		free(created);
		return fail_memory();
	}
	pthread_mutex_init(&created->lock, NULL);
	created->group = ACCEL_1D(DEFAULT_GROUP_WIDTH);
	created->lds_lanes = IL_LANES;
	*code = created;
	return 0;
}

void accel_il_free(struct accel_il *code)
{
	if (!code)
		return;
	pthread_mutex_destroy(&code->lock);
	freelocale(code->c_locale);
	free(code->instructions);
	free(code->source);
	free(code);
}

void code_lock(struct accel_il *code)
{
	pthread_mutex_lock(&code->lock);
	code->callers_locale = uselocale(code->c_locale);
}

int code_enter(struct accel_il *code)
{
	if (!code)
		return fail(EINVAL, "the instruction stream is NULL");
	code_lock(code);
	if (code->error)
		return code_leave(code, fail(-code->error, "%s", code->error_message));
	return 0;
}

int code_leave(struct accel_il *code, int result)
{
	uselocale(code->callers_locale);
	pthread_mutex_unlock(&code->lock);
	return result;
}

int code_leave_sticky(struct accel_il *code, int result)
{
	code->error = result;
	if (result)
		snprintf(code->error_message, sizeof(code->error_message), "%s",
			 accel_last_error());
	return code_leave(code, result);
}

int close_memstream(FILE *file, char **text)
{
	const bool failed = ferror(file);

	if (!fclose(file) && !failed)
		return 0;
	free(*text);
	*text = NULL;
	return fail_memory();
}
