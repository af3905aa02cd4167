// SPDX-License-Identifier: MIT
/* Keeps every core that this process may use busy. */
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "plan.h"

static pid_t spinners[CPU_SETSIZE];
static size_t spinner_count;

static pid_t start_spinner(int core)
{
	const pid_t parent = getpid(), child = fork();
	cpu_set_t only;

	if (child < 0)
		fail_errno("cannot start a busy process");
	if (!child) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		if (getppid() != parent)
			_exit(EXIT_FAILURE);
		for (;;)
			;
	}
	CPU_ZERO(&only);
	CPU_SET(core, &only);
	if (sched_setaffinity(child, sizeof(only), &only))
		fail_errno("cannot keep a busy process on core %d", core);
	return child;
}

void host_load_start(void)
{
	cpu_set_t cores;

	if (sched_getaffinity(0, sizeof(cores), &cores))
		fail_errno("cannot list the host's cores");
	for (int core = 0; core < CPU_SETSIZE; core++) {
		if (CPU_ISSET(core, &cores))
			spinners[spinner_count++] = start_spinner(core);
	}
}

void host_load_stop(void)
{
	while (spinner_count) {
		const pid_t spinner = spinners[--spinner_count];

		kill(spinner, SIGKILL);
		waitpid(spinner, NULL, 0);
	}
}
