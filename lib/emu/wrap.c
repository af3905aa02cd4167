// SPDX-License-Identifier: MIT
/* The linker's --wrap sends the module's calls here, to isolate its LLVM from the process. */
#include <stddef.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses the names. */

/*
 * exit() destroys none of LLVM's globals. So any thread may exit during a translation, and the
 * program's destructors can still run kernels.
 */
int __wrap___cxa_atexit(void (*destructor)(void *), void *object, void *library)
{
	return 0;
}

/*
 * A JIT opens the program to look up its symbols, and translations need none. That would wait for
 * the dynamic loader's lock, which is held while a plugin's constructor waits for a kernel.
 */
void *__wrap_dlopen(const char *path, int flags)
{
	static char empty_library;

	return &empty_library;
}

void *__wrap_dlsym(void *library, const char *name)
{
	return NULL;
}

int __wrap_dlclose(void *library)
{
	return 0;
}

/* NOLINTEND(bugprone-reserved-identifier) */
