// SPDX-License-Identifier: MIT
/* The caller's terminal, which is in raw mode while the guest has a terminal of its own. */
#include <signal.h>
#include <stdatomic.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "channel.h"
#include "cleanup.h"

enum {
	DEFAULT_ROWS = 24,
	DEFAULT_COLUMNS = 80
};

static struct termios original;
static atomic_bool is_raw;

bool terminal_is_raw(void)
{
	return is_raw;
}

void terminal_restore(void)
{
	if (is_raw)
		tcsetattr(STDIN_FILENO, TCSANOW, &original);
	is_raw = false;
}

static void restore_and_die(int number)
{
	terminal_restore();
	raise(number);
}

static void catch_fatal_signals(void)
{
	const struct sigaction action = { .sa_handler = restore_and_die, .sa_flags = SA_RESETHAND };

	for (int number = 1; number < NSIG; number++) {
		struct sigaction old;

		switch (number) {
		case SIGCHLD:
		case SIGCONT:
		case SIGTSTP:
		case SIGTTIN:
		case SIGTTOU:
		case SIGURG:
		case SIGWINCH:
			break;
		default:
			if (!sigaction(number, NULL, &old) && old.sa_handler == SIG_DFL)
				sigaction(number, &action, NULL);
		}
	}
}

/* Returns the modes that it had, or NULL if stdin is no terminal. */
const struct termios *terminal_make_raw(void)
{
	struct termios raw;

	if (is_raw)
		return &original;
	/* tcdrain() stops a background job, which would otherwise read the shell's modes. */
	if (tcdrain(STDIN_FILENO) || tcgetattr(STDIN_FILENO, &original))
		return NULL;
	catch_fatal_signals();
	raw = original;
	cfmakeraw(&raw);
	/* Output that is piped, as to tee, reaches the terminal with bare newlines. */
	if (!isatty(STDOUT_FILENO))
		raw.c_oflag = original.c_oflag;
	is_raw = true;
	tcsetattr(STDIN_FILENO, TCSANOW, &raw);
	return &original;
}

/* Stops this process as SIGTSTP would have, with the terminal's modes restored meanwhile. */
void terminal_suspend(void)
{
	const bool was_raw = is_raw;
	sigset_t set;

	terminal_restore();
	sigemptyset(&set);
	sigaddset(&set, SIGTSTP);
	raise(SIGTSTP);
	pthread_sigmask(SIG_UNBLOCK, &set, NULL);
	pthread_sigmask(SIG_BLOCK, &set, NULL);
	if (was_raw)
		terminal_make_raw();
}

/* Returns the value of a MESSAGE_WINDOW. */
uint32_t terminal_window(void)
{
	struct winsize size;

	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (!ioctl(fd, TIOCGWINSZ, &size))
			return (uint32_t)size.ws_row << WINDOW_ROWS_SHIFT | size.ws_col;
	return DEFAULT_ROWS << WINDOW_ROWS_SHIFT | DEFAULT_COLUMNS;
}
