// SPDX-License-Identifier: MIT
#include "driver/hooks.h"

#include "base/module.h"

static struct hook_module {
	const char *variable;
	struct module module;
	bool is_process_wide;
	_Atomic(const struct hooks *) loaded;
} modules[MAX_HOOKS] = {
	{ "ACCEL_TRACE", { "the tracer", "libaccel-trace.so", "accel_hooks" }, true, NULL },
	{ "ACCEL_GDB", { "the debugger", "libaccel-debug.so", "accel_hooks" }, false, NULL },
};

_Atomic(const struct hooks *) call_hooks;

void hooks_trace_calls(const struct hooks *hooks)
{
	call_hooks = hooks;
}

/* Gives NULL unless the module's variable is set. */
static int load_if_wanted(struct hook_module *wanted, const struct hooks **hooks)
{
	const char *value = secure_getenv(wanted->variable);
	const void *table = wanted->loaded;
	int ret;

	*hooks = NULL;
	if (!value || !*value)
		return 0;
	ret = table ? 0 : module_load(&wanted->module, &table);
	if (!ret)
		wanted->loaded = *hooks = table;
	return ret;
}

int hooks_init(struct accel_device *device)
{
	const struct hooks **next = device->hooks;

	for (size_t i = 0; i < ACCEL_COUNT(modules); i++) {
		const struct hooks *hooks;
		int ret = load_if_wanted(&modules[i], &hooks);

		if (!ret)
			ret = hooks ? hooks->add_device(device) : HOOKS_DECLINED;
		if (ret < 0) {
			hooks_fini(device);
			return ret;
		}
		if (ret != HOOKS_DECLINED)
			*next++ = hooks;
	}
	return 0;
}

void hooks_fini(struct accel_device *device)
{
	CALL_HOOKS(device, remove_device, device);
}

/* If a module does not load, the next open reports that. */
static void before_fork(void)
{
	const struct hooks *hooks;

	for (size_t i = 0; i < ACCEL_COUNT(modules); i++) {
		if (modules[i].is_process_wide && !load_if_wanted(&modules[i], &hooks) && hooks)
			hooks->before_fork();
	}
}

static void after_fork_in_child(void)
{
	call_hooks = NULL;
	for (size_t i = 0; i < ACCEL_COUNT(modules); i++) {
		if (modules[i].is_process_wide && modules[i].loaded)
			modules[i].loaded->after_fork_in_child();
	}
}

static __attribute__((constructor)) void watch_for_forks(void)
{
	const struct hooks *hooks;

	/* Loading inside fork() could deadlock with a thread that is in dlopen(), so do it now. */
	for (size_t i = 0; i < ACCEL_COUNT(modules); i++) {
		if (modules[i].is_process_wide)
			load_if_wanted(&modules[i], &hooks);
	}
	pthread_atfork(before_fork, NULL, after_fork_in_child);
}

/* Unlike a module's own destructor, this runs after those of all libaccel's users. */
static __attribute__((destructor)) void finish_modules(void)
{
	for (size_t i = 0; i < ACCEL_COUNT(modules); i++) {
		if (modules[i].is_process_wide && modules[i].loaded)
			modules[i].loaded->at_exit();
	}
}
