// SPDX-License-Identifier: MIT
/* Whether to use KVM. Some machines have /dev/kvm and yet cannot run a guest, so a trial decides. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "supervise.h"

#define KVM_DEVICE "/dev/kvm"
#define TRIAL_SECONDS "60"

/* A trial's verdict is cached in a file that starts with one of these, followed by the cause. */
#define WORKS "works\n"
#define FAILS "fails: "
#define UNCLEAR "unclear: "

enum {
	/* TCG boots in about this much CPU time, and a working KVM in a fraction of it. */
	TRIAL_CPU_SECONDS = 6,
	/* An unclear verdict expires, since a busy machine or a broken driver may be to blame. */
	UNCLEAR_LIFETIME_SECONDS = 3600
};

/* A verdict holds for one boot of this machine, one QEMU and one guest kernel. */
static char *verdict_path(void)
{
	static const char *const parts[] = { QEMU_PART, "kernel" };
	g_autofree char *directory = cache_directory("kvm");
	g_autofree char *boot = NULL, *digest = NULL;
	g_autoptr(GString) key = NULL;

	g_file_get_contents("/proc/sys/kernel/random/boot_id", &boot, NULL, NULL);
	key = g_string_new(boot);
	for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
		g_autofree char *path = part_path(parts[i]);
		struct stat file = {};

		stat(path, &file);
		g_string_append_printf(key, "%s %jd %jd\n", path, (intmax_t)file.st_size,
				       (intmax_t)file.st_mtime);
	}
	digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, key->str, -1);
	return g_strdup_printf("%s/%.12s", directory, digest);
}

static bool verdict_is(int fd, const char *word)
{
	char text[sizeof(UNCLEAR)] = "";

	return pread(fd, text, sizeof(text) - 1, 0) > 0 && g_str_has_prefix(text, word);
}

static bool verdict_is_current(int fd)
{
	struct stat file;

	return verdict_is(fd, WORKS) || verdict_is(fd, FAILS) ||
	       (verdict_is(fd, UNCLEAR) && !fstat(fd, &file) &&
		time(NULL) - file.st_mtime < UNCLEAR_LIFETIME_SECONDS);
}

/* Runs in a process of its own. A trial that is interrupted leaves no verdict. */
static _Noreturn void run_trial(int verdict)
{
	static char *argv[] = { "accel-vm",  "--accel=kvm", "--memory=512M",
				"--timeout", TRIAL_SECONDS, "/bin/true",
				NULL };
	int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
	struct options options;
	struct outcome outcome;
	struct exports exports;
	struct log log;
	char *cause;

	if (nothing < 0)
		fail_errno("cannot open /dev/null");
	prctl(PR_SET_PDEATHSIG, SIGTERM);
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		dup2(nothing, fd);
	unsetenv(DEVICE_GDB_VARIABLE);
	optind = 0;
	options_parse(&options, G_N_ELEMENTS(argv) - 1, argv);
	options.cpu_seconds = TRIAL_CPU_SECONDS;
	exports_init(&exports, &options);
	kernel_prepare(&options);
	outcome = guest_run(&options, &exports, &log);

	if (outcome.ending == ENDING_EXITED && !outcome.value)
		dprintf(verdict, WORKS);
	else if ((cause = log_find_kvm_failure(&log)))
		dprintf(verdict, FAILS "%s\n", cause);
	else if (outcome.ending == ENDING_TIMED_OUT)
		dprintf(verdict, UNCLEAR "timed out after " TRIAL_SECONDS " s\n");
	else if (outcome.ending == ENDING_GUEST_STOPPED)
		dprintf(verdict, UNCLEAR "%s\n", log_find_cause(&log));
	else if (outcome.ending == ENDING_SERVER_DIED)
		dprintf(verdict, UNCLEAR "virtiofsd died\n");
	else if (outcome.ending == ENDING_EXITED)
		dprintf(verdict, UNCLEAR "the command failed in the guest\n");
	unlink(log.path);
	_exit(EXIT_SUCCESS);
}

/* Runs a trial unless a verdict is cached. Concurrent runs wait for the first run's trial. */
static char *find_verdict(const char *path)
{
	int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
	char *verdict;

	if (fd < 0 || flock(fd, LOCK_EX))
		fail_errno("cannot lock %s", path);
	if (!verdict_is_current(fd)) {
		pid_t trial;

		if (isatty(STDERR_FILENO))
			warnx("trying whether KVM works on this machine");
		trial = ftruncate(fd, 0) ? -1 : fork();
		if (trial < 0)
			fail_errno("cannot start a trial of KVM");
		if (!trial)
			run_trial(fd);
		waitpid(trial, NULL, 0);
	}
	if (!g_file_get_contents(path, &verdict, NULL, NULL))
		verdict = g_strdup(UNCLEAR);
	close(fd);
	return verdict;
}

/* Never returns ACCELERATOR_AUTO. */
enum accelerator accelerator_choose(enum accelerator wanted)
{
	g_autofree char *path = NULL, *verdict = NULL;
	int fd;

	if (wanted == ACCELERATOR_TCG)
		return wanted;
	fd = open(KVM_DEVICE, O_RDWR | O_CLOEXEC);
	if (fd < 0 && wanted == ACCELERATOR_KVM)
		fail_errno("--accel kvm cannot open " KVM_DEVICE);
	if (fd < 0)
		return ACCELERATOR_TCG;
	close(fd);

	path = verdict_path();
	verdict = find_verdict(path);
	if (wanted == ACCELERATOR_AUTO)
		return g_str_has_prefix(verdict, WORKS) ? ACCELERATOR_KVM : ACCELERATOR_TCG;
	/* Fail now: a guest on a broken KVM can run for minutes before it fails. */
	if (g_str_has_prefix(verdict, FAILS))
		fail("KVM failed its trial boot (%s); use --accel tcg, or delete %s to try again",
		     g_strchomp(verdict + strlen(FAILS)), path);
	return ACCELERATOR_KVM;
}
