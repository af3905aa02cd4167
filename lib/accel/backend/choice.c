// SPDX-License-Identifier: MIT
/* Which backend the process uses. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "backend/backend.h"
#include "base/error.h"
#include "base/module.h"

#define CHOICE_VARIABLE "ACCEL_BACKEND"

struct candidate {
	const char *name;
	int (*load)(const struct backend **backend);
};

static int drm_load(const struct backend **backend)
{
	*backend = &drm_backend;
	return 0;
}

/* It is a module so that only programs that use it pay for LLVM. Needs choice_lock. */
static int emu_load(const struct backend **backend)
{
	static const struct module module = { "the emu backend", "libaccel-emu.so",
					      "accel_backend_module" };
	static const struct backend *loaded;
	const void *table;
	int ret = loaded ? 0 : module_load(&module, &table);

	if (!ret && !loaded)
		loaded = ((const struct backend_module *)table)->init(accel_set_last_error);
	*backend = loaded;
	return ret;
}

/* By default the first that has a device is used. */
static const struct candidate candidates[] = {
	{ "drm", drm_load },
	{ "emu", emu_load },
};

static pthread_mutex_t choice_lock = PTHREAD_MUTEX_INITIALIZER;
static const struct candidate *chosen;

/* The lock cannot be held across fork(): the backends' handlers take their own inner locks first. */
static void reset_lock(void)
{
	pthread_mutex_init(&choice_lock, NULL);
}

static __attribute__((constructor)) void reset_lock_in_children(void)
{
	pthread_atfork(NULL, NULL, reset_lock);
}

static int find_candidate(const char *name, const char *source, const struct candidate **found)
{
	for (size_t i = 0; i < ACCEL_COUNT(candidates); i++) {
		*found = &candidates[i];
		if (!strcmp(name, candidates[i].name))
			return 0;
	}
	return fail(EINVAL, "%s is '%s', but the backends are drm and emu", source, name);
}

static int count_devices(const struct candidate *candidate)
{
	struct accel_device_info unused;
	const struct backend *backend;

	return candidate->load(&backend) ?: backend->scan(0, &unused);
}

static int check_available(const struct candidate *candidate)
{
	int count = count_devices(candidate);

	if (!count)
		return fail(ENODEV, NO_DEVICE_MESSAGE);
	return count < 0 ? count : 0;
}

static int find_default(const struct candidate **found)
{
	const char *name = secure_getenv(CHOICE_VARIABLE);
	int count = 0;

	if (name && *name)
		return find_candidate(name, CHOICE_VARIABLE, found);
	for (size_t i = 0; i < ACCEL_COUNT(candidates) && !count; i++) {
		*found = &candidates[i];
		count = count_devices(*found);
	}
	return count < 0 ? count : 0;
}

int backend_get(const struct backend **backend)
{
	const struct candidate *candidate;
	int ret = 0;

	pthread_mutex_lock(&choice_lock);
	candidate = chosen;
	if (!candidate)
		ret = find_default(&candidate);
	if (!ret)
		ret = candidate->load(backend);
	if (!ret)
		chosen = candidate;
	pthread_mutex_unlock(&choice_lock);
	return ret;
}

unsigned int accel_backend_count(void)
{
	return ACCEL_COUNT(candidates);
}

const char *accel_backend_name(unsigned int index)
{
	return index < ACCEL_COUNT(candidates) ? candidates[index].name : NULL;
}

int accel_backend_check(const char *name)
{
	const struct candidate *candidate;
	int ret = name ? find_candidate(name, "the name", &candidate) : fail_null(name);

	if (ret)
		return ret;
	pthread_mutex_lock(&choice_lock);
	ret = check_available(candidate);
	pthread_mutex_unlock(&choice_lock);
	return ret;
}

int accel_backend_select(const char *name)
{
	const struct candidate *candidate;
	int ret = name ? find_candidate(name, "the name", &candidate) : fail_null(name);

	if (ret)
		return ret;
	pthread_mutex_lock(&choice_lock);
	if (!chosen)
		ret = check_available(candidate);
	else if (chosen != candidate)
		ret = fail(EBUSY, "cannot select the %s backend: this process already uses %s",
			   name, chosen->name);
	if (!ret)
		chosen = candidate;
	pthread_mutex_unlock(&choice_lock);
	return ret;
}

int accel_backend_get_active(const char **name)
{
	const struct backend *backend;
	int ret = clear_output(name) ?: backend_get(&backend);

	if (!ret)
		*name = chosen->name;
	return ret;
}
