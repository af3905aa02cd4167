// SPDX-License-Identifier: MIT
/* Stands in for the command while the guest runs: relays its streams and signals, and times it. */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/eventfd.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "cleanup.h"
#include "machine/machine.h"
#include "supervise.h"

/* The time for the guest to forward a signal, and for the command to end after a timeout. */
#define GRACE ((int64_t)5 * G_USEC_PER_SEC)
#define NEVER INT64_MAX

enum phase {
	PHASE_BOOTING,
	PHASE_RUNNING,
	PHASE_DRAINING,
	PHASE_DONE
};

/* A thread serves each stream, because the caller's descriptors must stay blocking. */
struct relay {
	int port;
	int fd;
	int finished_fd;
	atomic_int error;
};

struct supervisor {
	const struct options *options;
	const struct exports *exports;
	const struct vm *vm;
	int control;
	enum phase phase;
	struct outcome outcome;
	unsigned int open_outputs;
	int64_t time_limit;
	int64_t signal_deadline;
	int unanswered_signal;
	bool must_end; /* even if the command ignores the signal */
	bool can_kill; /* the guest has forwarded that signal, so it can forward SIGKILL too */
	bool killed;
	bool has_terminal; /* the guest has sent MESSAGE_TERMINAL */
};

/* The signals to forward to the command: those that the caller does not ignore. */
static sigset_t forwarded_signals(void)
{
	static const int passed[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2 };
	sigset_t set;

	sigemptyset(&set);
	for (size_t i = 0; i < G_N_ELEMENTS(passed); i++) {
		struct sigaction action;

		sigaction(passed[i], NULL, &action);
		if (action.sa_handler != SIG_IGN)
			sigaddset(&set, passed[i]);
	}
	return set;
}

/* Returns a signalfd for the forwarded signals, and for those that accel-vm handles itself. */
static int signals_catch(bool tty)
{
	sigset_t set = forwarded_signals();
	int fd;

	/* If the caller ignored SIGCHLD, children's exit statuses would be lost. */
	signal(SIGCHLD, SIG_DFL);
	sigaddset(&set, SIGCHLD);
	if (tty) {
		sigaddset(&set, SIGWINCH);
		sigaddset(&set, SIGTSTP);
	}
	fd = signalfd(-1, &set, SFD_CLOEXEC);
	if (fd < 0)
		fail_errno("cannot catch signals");

	/* A closed pipe, or a read of the terminal from the background, is then an error code. */
	sigaddset(&set, SIGPIPE);
	if (!tty)
		sigaddset(&set, SIGTTIN);
	sigprocmask(SIG_BLOCK, &set, NULL);
	return fd;
}

static void signals_release(void)
{
	const sigset_t set = forwarded_signals();

	pthread_sigmask(SIG_UNBLOCK, &set, NULL);
}

static void *relay_run(void *data)
{
	struct relay *relay = data;

	if (relay->fd == STDIN_FILENO) {
		stream_send(relay->port, relay->fd);
	} else {
		relay->error = stream_receive(relay->port, relay->fd);
		eventfd_write(relay->finished_fd, 1);
	}
	return NULL;
}

static void enter_end_phase(struct supervisor *self, enum phase phase, enum ending ending,
			    int value)
{
	self->phase = phase;
	if (self->outcome.ending != ENDING_TIMED_OUT && self->outcome.ending != ENDING_SERVER_DIED)
		self->outcome = (struct outcome){ .ending = ending, .value = value };
}

/* A guest would wait for ever for a dead virtiofsd, so stop it and drain its output. */
static void check_servers(struct supervisor *self)
{
	for (unsigned int i = 0; i < self->vm->server_count && self->phase < PHASE_DRAINING; i++) {
		if (virtiofsd_has_died(&self->vm->servers[i])) {
			enter_end_phase(self, PHASE_DRAINING, ENDING_SERVER_DIED, (int)i);
			vm_stop(self->vm);
		}
	}
}

static void send_job(const struct supervisor *self)
{
	/* A reset can leave half a message in a build port, so the guest then compiles by itself. */
	const unsigned int build_ports = self->phase == PHASE_BOOTING ? self->vm->builder_count : 0;
	g_autoptr(GString) job = job_describe(self->options, self->exports, build_ports);

	message_send(self->control, MESSAGE_DATA, job->len);
	write_all(self->control, job->str, job->len);
}

/* After a reset through QMP the command runs again, with the same output and no more input. */
static void reopen_streams(const struct supervisor *self)
{
	message_send(self->vm->ports[PORT_STDIN], MESSAGE_END, 0);
	message_send(self->vm->ports[PORT_STDOUT], MESSAGE_READY, 0);
	message_send(self->vm->ports[PORT_STDERR], MESSAGE_READY, 0);
}

static void send_window(const struct supervisor *self)
{
	if (self->has_terminal)
		message_send(self->control, MESSAGE_WINDOW, terminal_window());
}

static void send_terminal(struct supervisor *self)
{
	const struct termios *modes = terminal_make_raw();

	message_send(self->control, MESSAGE_TERMINAL, !!modes);
	if (modes)
		write_all(self->control, modes, sizeof(*modes));
	self->has_terminal = true;
	send_window(self);
}

static void receive_sections(const struct supervisor *self, size_t size)
{
	g_autofree char *sections = g_malloc0(size + 1);

	if (read_all(self->control, sections, size) && self->options->gdb)
		gdb_announce(sections);
	message_send(self->control, MESSAGE_READY, 0);
}

static void on_message(struct supervisor *self)
{
	struct message message;

	if (!message_receive(self->control, &message)) {
		check_servers(self);
		enter_end_phase(self, PHASE_DRAINING, ENDING_GUEST_STOPPED, 0);
		return;
	}

	switch (message.type) {
	case MESSAGE_READY:
		if (self->phase == PHASE_RUNNING)
			reopen_streams(self);
		self->has_terminal = false;
		send_job(self);
		break;
	case MESSAGE_SECTIONS:
		receive_sections(self, message.value);
		break;
	case MESSAGE_TERMINAL:
		send_terminal(self);
		break;
	case MESSAGE_STARTED:
		self->phase = PHASE_RUNNING;
		break;
	case MESSAGE_SIGNAL:
		self->can_kill = self->must_end;
		break;
	case MESSAGE_EXITED:
		if (self->killed)
			enter_end_phase(self, PHASE_DRAINING, ENDING_SIGNALLED,
					self->unanswered_signal);
		else
			enter_end_phase(self, PHASE_DRAINING, ENDING_EXITED, (int)message.value);
		break;
	case MESSAGE_WRITEBACK_FAILED:
		enter_end_phase(self, PHASE_DRAINING, ENDING_WRITEBACK_FAILED, (int)message.value);
		break;
	default:
		break;
	}

	/* The guest responds, so the signal was delivered, and the command is free to ignore it. */
	if (!self->must_end)
		self->signal_deadline = NEVER;
}

static void forward_signal(struct supervisor *self, int number)
{
	if (self->phase != PHASE_RUNNING) {
		enter_end_phase(self, PHASE_DONE, ENDING_SIGNALLED, number);
		return;
	}
	message_send(self->control, MESSAGE_SIGNAL, number);
	self->unanswered_signal = number;
	/* An interactive shell ignores SIGTERM, and no key can end a session that hangs. */
	self->must_end |= self->options->tty && (number == SIGTERM || number == SIGHUP);
	self->signal_deadline = MIN(self->signal_deadline, g_get_monotonic_time() + GRACE);
}

static void on_signal(struct supervisor *self, int number)
{
	if (number == SIGTSTP)
		terminal_suspend();
	/* The window may also have changed while this process was stopped. */
	if (number == SIGTSTP || number == SIGWINCH)
		send_window(self);
	else if (number == SIGCHLD)
		check_servers(self);
	else
		forward_signal(self, number);
}

static void check_deadlines(struct supervisor *self)
{
	int64_t now = g_get_monotonic_time();

	if (now >= self->signal_deadline && self->phase == PHASE_RUNNING && self->can_kill &&
	    !self->killed) {
		/* Unlike killing QEMU, this lets the guest write mapped files back. */
		message_send(self->control, MESSAGE_SIGNAL, SIGKILL);
		self->killed = true;
		self->signal_deadline = now + GRACE;
	} else if (now >= self->signal_deadline) {
		enter_end_phase(self, PHASE_DONE, ENDING_SIGNALLED, self->unanswered_signal);
	} else if (now >= self->time_limit) {
		self->time_limit = NEVER;
		self->outcome.ending = ENDING_TIMED_OUT;
		self->must_end = true;
		forward_signal(self, SIGTERM);
	}
}

static void handle_events(struct supervisor *self, int signal_fd, int finished_fd)
{
	struct pollfd fds[] = {
		{ .fd = self->phase < PHASE_DRAINING ? self->control : -1, .events = POLLIN },
		{ .fd = signal_fd, .events = POLLIN },
		{ .fd = finished_fd, .events = POLLIN },
	};
	int64_t wait = MIN(self->time_limit, self->signal_deadline) - g_get_monotonic_time();
	struct signalfd_siginfo info;
	eventfd_t finished;

	if (!poll(fds, G_N_ELEMENTS(fds), (int)CLAMP(wait / 1000 + 1, 0, INT_MAX)))
		check_deadlines(self);
	if (fds[0].revents)
		on_message(self);
	if (fds[1].revents && read_all(signal_fd, &info, sizeof(info)))
		on_signal(self, (int)info.ssi_signo);
	if (fds[2].revents && !eventfd_read(finished_fd, &finished))
		self->open_outputs -= finished;
	if (self->phase == PHASE_DRAINING && !self->open_outputs)
		self->phase = PHASE_DONE;
}

static struct outcome supervise(const struct vm *vm, const struct options *options,
				const struct exports *exports, int signal_fd)
{
	/* The threads may outlast this call. */
	static struct relay relays[PORT_CONTROL];
	struct supervisor self = {
		.options = options,
		.exports = exports,
		.vm = vm,
		.control = vm->ports[PORT_CONTROL],
		.open_outputs = 2,
		.time_limit = options->timeout ? g_get_monotonic_time() + options->timeout : NEVER,
		.signal_deadline = NEVER,
	};
	int finished_fd = eventfd(0, EFD_CLOEXEC);

	if (finished_fd < 0)
		fail_errno("cannot create an eventfd");
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
		relays[fd].port = vm->ports[fd];
		relays[fd].fd = fd;
		relays[fd].finished_fd = finished_fd;
		g_thread_unref(g_thread_new("relay", relay_run, &relays[fd]));
	}

	while (self.phase != PHASE_DONE)
		handle_events(&self, signal_fd, finished_fd);

	/* The command sees a closed pipe itself. Any other loss of output is accel-vm's failure. */
	for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
		if (relays[fd].error && relays[fd].error != EPIPE)
			enter_end_phase(&self, PHASE_DONE, ENDING_WRITE_FAILED, relays[fd].error);
	return self.outcome;
}

/* Boots the guest, runs the command and stops the guest. A process may call this only once. */
struct outcome guest_run(const struct options *options, const struct exports *exports,
			 struct log *log)
{
	int signal_fd = signals_catch(options->tty);
	struct follower *follower;
	struct outcome outcome;
	struct vm vm;

	log_open(log);
	vm_start(&vm, options, exports, log->fd);
	follower = log_follow_start(log, options, vm.pid);
	outcome = supervise(&vm, options, exports, signal_fd);
	vm_stop(&vm);
	/* Showing the rest of the log may block on a stalled reader, so unblock signals first. */
	cleanup_run();
	if (outcome.ending != ENDING_SIGNALLED)
		signals_release();
	log_follow_finish(follower, outcome.ending != ENDING_SIGNALLED);
	vm_reap(&vm);
	return outcome;
}
