// SPDX-License-Identifier: MIT
/*
 * Follows the log as it grows, for --console and to spot a KVM failure, on which QEMU pauses the
 * guest and does not exit. QEMU writes the file directly, so a slow stderr loses no lines.
 */
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "cleanup.h"
#include "log.h"

enum {
	POLL_US = 50000
};

struct follower {
	GThread *thread;
	FILE *log;
	int log_writer;
	const struct options *options;
	pid_t qemu;
	atomic_bool finished;
};

static void handle_line(const struct follower *self, GString *line)
{
	if (!self->finished && self->options->accelerator == ACCELERATOR_KVM &&
	    log_line_is_kvm_failure(line->str))
		kill(self->qemu, SIGKILL);
	if (self->options->console) {
		g_string_append(line, terminal_is_raw() && isatty(STDERR_FILENO) ? "\r\n" : "\n");
		write_all(STDERR_FILENO, line->str, line->len);
	}
	g_string_truncate(line, 0);
}

/* CPU time, unlike wall time, judges KVM the same on a busy host as on an idle one. */
static void check_cpu_time(const struct follower *self)
{
	const int limit = self->options->cpu_seconds;
	struct timespec used;
	clockid_t clock;

	if (limit && !clock_getcpuclockid(self->qemu, &clock) && !clock_gettime(clock, &used) &&
	    used.tv_sec >= limit)
		dprintf(self->log_writer, "\n" KVM_TOO_SLOW ": no boot in %d s of CPU time\n",
			limit);
}

static void *follow(void *data)
{
	struct follower *self = data;
	g_autoptr(GString) line = g_string_new(NULL);

	for (;;) {
		const bool is_last_round = self->finished;

		for (int byte; (byte = getc(self->log)) != EOF;) {
			if (byte == '\n')
				handle_line(self, line);
			else if (byte != '\r')
				g_string_append_c(line, (char)byte);
		}
		if (is_last_round)
			break;
		clearerr(self->log);
		g_usleep(POLL_US);
		check_cpu_time(self);
	}
	if (line->len)
		handle_line(self, line);
	return NULL;
}

/* Returns NULL if neither --console nor KVM is in use. */
struct follower *log_follow_start(const struct log *log, const struct options *options, pid_t qemu)
{
	struct follower *self;

	if (!options->console && options->accelerator != ACCELERATOR_KVM)
		return NULL;
	self = g_new0(struct follower, 1);
	self->options = options;
	self->qemu = qemu;
	self->log_writer = log->fd;
	self->log = fopen(log->path, "re");
	if (!self->log)
		fail_errno("cannot read %s", log->path);
	self->thread = g_thread_new("follower", follow, self);
	return self;
}

/* With wait, shows the rest of the log. Reap QEMU only afterwards, as the thread may kill it. */
void log_follow_finish(struct follower *self, bool wait)
{
	if (!self)
		return;
	self->finished = true;
	if (!wait)
		return;
	g_thread_join(self->thread);
	fclose(self->log);
	g_free(self);
}
