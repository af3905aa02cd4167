// SPDX-License-Identifier: MIT
/* Starts QEMU or virtiofsd, as a child that cannot outlive accel-vm. */
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "machine.h"

/* Runs in the child, before the exec. */
static void prepare_child(void *parent)
{
	struct rlimit file_size;
	sigset_t none;

	/* The child dies with accel-vm, and its own session shields it from terminal signals. */
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getppid() != *(pid_t *)parent)
		_exit(EXIT_OWN_FAILURE);
	setsid();
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);

	/* The soft limit is meant for the command. A write past the hard limit must only fail. */
	getrlimit(RLIMIT_FSIZE, &file_size);
	file_size.rlim_cur = file_size.rlim_max;
	setrlimit(RLIMIT_FSIZE, &file_size);
	signal(SIGXFSZ, SIG_IGN);
}

/* The child inherits fds under the same numbers, and this process closes them. */
pid_t child_start(GPtrArray *argv, char **environment, const GArray *fds, int log_fd)
{
	const int *numbers = &g_array_index(fds, int, 0);
	g_autoptr(GError) problem = NULL;
	pid_t self = getpid(), pid;

	g_ptr_array_add(argv, NULL);
	if (!g_spawn_async_with_pipes_and_fds(NULL, (const char **)argv->pdata,
					      (const char **)environment, G_SPAWN_DO_NOT_REAP_CHILD,
					      prepare_child, &self, -1, log_fd, log_fd, numbers,
					      numbers, fds->len, &pid, NULL, NULL, NULL, &problem))
		fail("%s", problem->message);

	for (unsigned int i = 0; i < fds->len; i++)
		close(numbers[i]);
	return pid;
}
