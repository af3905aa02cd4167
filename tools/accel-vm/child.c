// SPDX-License-Identifier: MIT
/* The processes that make up the guest's machine. None of them outlives accel-vm. */
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "accel-vm.h"

/* Runs in the child, before the exec. */
static void set_up(void *parent)
{
	struct rlimit file_size;
	sigset_t none;

	/* The child dies with accel-vm, however that ends, and the terminal's signals pass it by. */
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getppid() != *(pid_t *)parent)
		_exit(EXIT_OWN_FAILURE);
	setsid();
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);

	/* The soft limit is for the command. A write past the hard one must fail, and kill nothing. */
	getrlimit(RLIMIT_FSIZE, &file_size);
	file_size.rlim_cur = file_size.rlim_max;
	setrlimit(RLIMIT_FSIZE, &file_size);
	signal(SIGXFSZ, SIG_IGN);
}

/* The child takes "fds" over, under the same numbers. */
pid_t child_start(GPtrArray *argv, char **environment, const GArray *fds, int log_fd)
{
	const int *numbers = &g_array_index(fds, int, 0);
	g_autoptr(GError) problem = NULL;
	pid_t self = getpid(), pid;

	g_ptr_array_add(argv, NULL);
	if (!g_spawn_async_with_pipes_and_fds(NULL, (const char **)argv->pdata,
					      (const char **)environment, G_SPAWN_DO_NOT_REAP_CHILD,
					      set_up, &self, -1, log_fd, log_fd, numbers, numbers,
					      fds->len, &pid, NULL, NULL, NULL, &problem))
		fail(0, "%s", problem->message);

	for (unsigned int i = 0; i < fds->len; i++)
		close(numbers[i]);
	return pid;
}
