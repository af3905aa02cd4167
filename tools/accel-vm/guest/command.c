// SPDX-License-Identifier: MIT
/* Runs the command, and relays its streams and signals to and from the host. */
#include <grp.h>
#include <limits.h>
#include <pty.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "init.h"

/* The limits that a login on Debian gets. */
enum {
	FILES_SOFT_LIMIT = 1024,
	FILES_HARD_LIMIT = 524288
};

struct stream {
	int port;
	int init_end;
	int command_end;
	const struct terminal *terminal; /* NULL unless the stream is on the --tty terminal */
};

struct command {
	pid_t pid;
	int control;
	struct terminal terminal;
	struct stream streams[PORT_CONTROL];
};

/* A pty makes the command's stdio line-buffered. It is raw: the host's terminal does the rest. */
static int open_raw_terminal(int ends[2])
{
	struct termios raw = { .c_cflag = B38400 | CREAD };

	cfmakeraw(&raw);
	return openpty(&ends[0], &ends[1], NULL, &raw, NULL);
}

static void stream_open(struct stream *stream, const struct job *job, enum port port)
{
	bool terminal = job_number(job, JOB_TERMINAL) >> port & 1;
	int ends[2];

	check(terminal ? open_raw_terminal(ends) : pipe(ends), "cannot create stream %d", port);
	stream->init_end = ends[port == PORT_STDIN];
	stream->command_end = ends[port != PORT_STDIN];
	/* Opening /dev/stdout and the like checks the owner. */
	check(fchown(stream->command_end, job_number(job, JOB_UID), -1),
	      "cannot give a stream away");
}

/* The terminal's output goes to the host's stdout if that is a terminal, or else to stderr. */
static void streams_open_on_terminal(struct command *command, const struct job *job)
{
	const uint64_t on_terminal = job_number(job, JOB_TERMINAL);
	const enum port screen = on_terminal >> PORT_STDOUT & 1 ? PORT_STDOUT : PORT_STDERR;

	terminal_open(&command->terminal, command->control, job_number(job, JOB_UID));
	for (enum port port = PORT_STDIN; port <= PORT_STDERR; port++) {
		struct stream *stream = &command->streams[port];

		if (port == PORT_STDIN || port == screen) {
			stream->terminal = &command->terminal;
			stream->init_end = dup(command->terminal.master);
			stream->command_end = dup(command->terminal.slave);
			if (stream->init_end < 0 || stream->command_end < 0)
				fail(errno, "cannot create stream %d", port);
			continue;
		}
		stream_open(stream, job, port);
		if (on_terminal >> port & 1)
			dup2(command->terminal.slave, stream->command_end);
	}
}

static int become_user(const struct job *job)
{
	static gid_t groups[NGROUPS_MAX];
	const struct rlimit file_size = { job_number(job, JOB_FILE_SIZE_SOFT),
					  job_number(job, JOB_FILE_SIZE_HARD) };
	char **numbers = job_list(job, JOB_GROUP);
	size_t count;

	for (count = 0; numbers[count]; count++)
		groups[count] = strtoul(numbers[count], NULL, 10);
	free(numbers);

	umask(job_number(job, JOB_UMASK));
	return setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ RLIM_INFINITY, RLIM_INFINITY }) ||
	       setrlimit(RLIMIT_NOFILE, &(struct rlimit){ FILES_SOFT_LIMIT, FILES_HARD_LIMIT }) ||
	       setrlimit(RLIMIT_FSIZE, &file_size) || setgroups(count, groups) ||
	       setgid(job_number(job, JOB_GID)) || setuid(job_number(job, JOB_UID));
}

static _Noreturn void command_execute(const struct command *command, const struct job *job)
{
	const char *directory = job_text(job, JOB_DIRECTORY);
	char **argv = job_list(job, JOB_ARGUMENT);
	int error;

	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		dup2(command->streams[fd].command_end, fd);
	if (job_number(job, JOB_ONE_OUTPUT))
		dup2(STDOUT_FILENO, STDERR_FILENO);
	setsid();
	if (job_number(job, JOB_TTY))
		ioctl(STDIN_FILENO, TIOCSCTTY, 0);
	if (chdir(directory) || become_user(job)) {
		fprintf(stderr, FAILURE_PREFIX "cannot start in %s: %m\n", directory);
		_exit(EXIT_OWN_FAILURE);
	}

	/* Sent only now that there is a process group to receive the host's signals. */
	message_send(command->control, MESSAGE_STARTED, 0);
	closefrom(STDERR_FILENO + 1);
	environ = job_list(job, JOB_ENVIRONMENT);
	execvp(argv[0], argv);
	error = errno;
	fprintf(stderr, FAILURE_PREFIX "cannot run '%s': %s\n", argv[0], strerror(error));
	_exit(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

static void *relay_input(void *data)
{
	const struct stream *stream = data;

	stream_receive(stream->port, stream->init_end);
	if (stream->terminal)
		terminal_end_input(stream->terminal);
	close(stream->init_end);
	return NULL;
}

static void *relay_output(void *data)
{
	const struct stream *stream = data;

	stream_send(stream->port, stream->init_end);
	if (stream->terminal)
		terminal_hang_up(stream->terminal);
	close(stream->init_end);
	return NULL;
}

static void *relay_control(void *data)
{
	const struct command *command = data;
	struct message message;

	while (message_receive(command->control, &message)) {
		if (message.type == MESSAGE_WINDOW) {
			terminal_resize(&command->terminal, message.value);
			continue;
		}
		kill(-command->pid, (int)message.value);
		message_send(command->control, MESSAGE_SIGNAL, message.value);
	}
	return NULL;
}

/* Kills what the command leaves behind, and returns its wait status once all are reaped. */
static int reap_all(pid_t command)
{
	int result = 0;
	int status;
	pid_t pid;

	while ((pid = wait(&status)) > 0) {
		if (pid == command) {
			result = status;
			kill(-1, SIGKILL);
		}
	}
	return result;
}

void command_run(const struct job *job, const int *ports)
{
	/* The threads outlast this call. */
	static struct command command;
	const bool tty = job_number(job, JOB_TTY);
	int status, error;

	command.control = ports[PORT_CONTROL];
	for (int port = PORT_STDIN; port <= PORT_STDERR; port++) {
		command.streams[port].port = ports[port];
		if (!tty)
			stream_open(&command.streams[port], job, port);
	}
	if (tty)
		streams_open_on_terminal(&command, job);

	command.pid = fork();
	check(command.pid, "cannot start the command");
	if (!command.pid)
		command_execute(&command, job);

	for (int port = PORT_STDIN; port <= PORT_STDERR; port++) {
		close(command.streams[port].command_end);
		start_thread(port == PORT_STDIN ? relay_input : relay_output,
			     &command.streams[port]);
	}
	start_thread(relay_control, &command);

	status = reap_all(command.pid);
	/* Kept open until now in case the command reopened it. Closing it ends the output. */
	if (tty)
		close(command.terminal.slave);
	error = writeback_finish();
	if (job_number(job, JOB_DEBUG_KERNEL))
		leaks_report();
	if (error)
		message_send(command.control, MESSAGE_WRITEBACK_FAILED, error);
	else
		message_send(command.control, MESSAGE_EXITED, status);
}
