// SPDX-License-Identifier: MIT
#include "base/thread.h"

#include <accel.h>
#include <signal.h>

#include "base/error.h"

int thread_start(pthread_t *thread, const char *name, void *(*function)(void *), void *argument)
{
	static const int faults[] = { SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP };
	sigset_t blocked, old;
	int ret;

	/* The program's signals are for its own threads, but a crash in a handler must reach it. */
	sigfillset(&blocked);
	for (size_t i = 0; i < ACCEL_COUNT(faults); i++)
		sigdelset(&blocked, faults[i]);
	pthread_sigmask(SIG_SETMASK, &blocked, &old);
	ret = -pthread_create(thread, NULL, function, argument);
	pthread_sigmask(SIG_SETMASK, &old, NULL);
	if (ret)
		return fail_call(ret, "cannot start the thread %s", name);
	pthread_setname_np(*thread, name);
	return 0;
}
