// SPDX-License-Identifier: MIT
/* accel-vm runs one host command in a guest and exits, so long-lived memory is never freed. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cleanup.h"
#include "supervise.h"

/* Otherwise a socket or the log would take the number of a stream that the caller closed. */
static void open_standard_streams(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR) != fd)
			fail_errno("cannot open /dev/null");
}

/* A shell treats death by a signal differently from an exit status: it stops a loop on Ctrl-C. */
static int die_by_signal(int number)
{
	sigset_t set;

	cleanup_run();
	prctl(PR_SET_DUMPABLE, 0);
	signal(number, SIG_DFL);
	sigemptyset(&set);
	sigaddset(&set, number);
	sigprocmask(SIG_UNBLOCK, &set, NULL);
	raise(number);
	return 128 + number;
}

static int report(struct outcome outcome, const struct options *options,
		  const struct exports *exports, const struct log *log)
{
	g_autofree char *cause = NULL;

	switch (outcome.ending) {
	case ENDING_EXITED:
		/* These kernels may have checkers, some of which print a report and carry on. */
		if (options->kernel == KERNEL_DEBUG || options->kernel == KERNEL_TREE)
			cause = log_find_report(log);
		if (cause) {
			warnx("%s", cause);
			warnx("the log is %s", log->path);
			break;
		}
		unlink(log->path);
		if (WIFSIGNALED(outcome.value))
			return die_by_signal(WTERMSIG(outcome.value));
		return WEXITSTATUS(outcome.value);
	case ENDING_SIGNALLED:
		unlink(log->path);
		return die_by_signal(outcome.value);
	case ENDING_WRITE_FAILED:
		unlink(log->path);
		warnx("cannot write the command's output: %s", strerror(outcome.value));
		break;
	case ENDING_WRITEBACK_FAILED:
		unlink(log->path);
		warnx("cannot write back what the command stored in a mapped file: %s",
		      strerror(outcome.value));
		break;
	case ENDING_SERVER_DIED:
		warnx("the virtiofsd that serves %s has died; the log is %s",
		      (char *)exports->paths->pdata[outcome.value], log->path);
		break;
	case ENDING_TIMED_OUT:
		warnx("timed out after %g s; the log is %s",
		      (double)options->timeout / G_USEC_PER_SEC, log->path);
		return EXIT_TIMED_OUT;
	case ENDING_GUEST_STOPPED:
		if (options->accelerator == ACCELERATOR_KVM)
			cause = log_find_kvm_failure(log);
		if (cause) {
			warnx("KVM cannot run the guest (%s); use --accel tcg", cause);
		} else {
			cause = log_find_cause(log);
			warnx("%s", cause);
		}
		warnx("the log is %s", log->path);
		break;
	}
	return EXIT_OWN_FAILURE;
}

int main(int argc, char **argv)
{
	static struct options options;
	static struct exports exports;
	static struct log log;

	failure_status = EXIT_OWN_FAILURE;
	argv[0] = program_invocation_short_name;
	open_standard_streams();
	options_parse(&options, argc, argv);
	exports_init(&exports, &options);
	kernel_prepare(&options);
	options.accelerator = accelerator_choose(options.accelerator);

	atexit(cleanup_run);
	return report(guest_run(&options, &exports, &log), &options, &exports, &log);
}
