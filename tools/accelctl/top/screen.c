// SPDX-License-Identifier: MIT
#include "screen.h"

#include <glib.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/signalfd.h>
#include <termios.h>
#include <unistd.h>

#include "common/fail.h"

/* Switch to the alternate screen and hide the cursor, and the reverse. */
#define ENTER "\033[?1049h\033[?25l"
#define LEAVE "\033[?25h\033[?1049l"
#define HOME "\033[H"
#define ERASE_LINE "\033[K"
#define ERASE_BELOW "\033[J"
#define DEFAULT_HEIGHT 24

static struct termios saved_modes;
static bool has_modes, is_entered;
static sigset_t saved_mask;
static int signal_fd;
/* stdin need not be a terminal: accel-vm passes keys through a pipe. */
static int key_fd = STDIN_FILENO;

static void enter_screen(void)
{
	/* A background job stops here until it is brought to the foreground. */
	tcdrain(STDIN_FILENO);
	has_modes = !tcgetattr(STDIN_FILENO, &saved_modes);
	if (has_modes) {
		struct termios modes = saved_modes;

		modes.c_lflag &= ~(ICANON | ECHO);
		modes.c_cc[VMIN] = 1;
		modes.c_cc[VTIME] = 0;
		tcsetattr(STDIN_FILENO, TCSANOW, &modes);
	}
	fputs(ENTER, stdout);
	is_entered = true;
}

static void leave_screen(void)
{
	if (!is_entered)
		return;
	is_entered = false;
	if (has_modes)
		tcsetattr(STDIN_FILENO, TCSANOW, &saved_modes);
	fputs(LEAVE, stdout);
	fflush(stdout);
}

void screen_open(void)
{
	static const int numbers[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGWINCH };
	static char buffer[1 << 16];
	sigset_t signals;

	sigemptyset(&signals);
	for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
		sigaddset(&signals, numbers[i]);
	signal_fd = signalfd(-1, &signals, SFD_CLOEXEC);
	if (signal_fd < 0)
		fail_errno("cannot watch for signals");
	/* Writing a whole frame at once avoids flicker. */
	setvbuf(stdout, buffer, _IOFBF, sizeof(buffer));
	atexit(leave_screen);
	sigprocmask(SIG_BLOCK, &signals, &saved_mask);
	enter_screen();
}

void screen_close(void)
{
	leave_screen();
	close(signal_fd);
	sigprocmask(SIG_SETMASK, &saved_mask, NULL);
}

static struct winsize find_size(void)
{
	struct winsize size;

	if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) || !size.ws_row || !size.ws_col)
		return (struct winsize){ .ws_row = DEFAULT_HEIGHT, .ws_col = DEFAULT_WIDTH };
	return size;
}

unsigned int screen_width(void)
{
	return find_size().ws_col;
}

void screen_draw(const char *text)
{
	const struct winsize size = find_size();
	g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
	const guint count = g_strv_length(lines) - 1;
	const guint shown = MIN(count, size.ws_row - 1U);
	g_autofree char *footer =
		shown < count ?
			g_strdup_printf("q quits; %u more lines do not fit", count - shown) :
			g_strdup("q quits");

	fputs(HOME, stdout);
	for (guint i = 0; i < shown; i++)
		printf(ERASE_LINE "%.*s\n", size.ws_col, lines[i]);
	printf(ERASE_BELOW "%.*s", size.ws_col, footer);
	flush_output();
}

/* Restores the terminal, and lets the signal take its default action. */
static void handle_signal(void)
{
	struct signalfd_siginfo info;
	sigset_t blocked;

	if (read(signal_fd, &info, sizeof(info)) != sizeof(info) || info.ssi_signo == SIGWINCH)
		return;
	leave_screen();
	raise((int)info.ssi_signo);
	sigprocmask(SIG_SETMASK, &saved_mask, &blocked);
	sigprocmask(SIG_SETMASK, &blocked, NULL);
	enter_screen();
}

static bool read_quit_key(void)
{
	char key = 0;

	if (read(key_fd, &key, 1) != 1)
		key_fd = -1;
	return key == 'q' || key == 'Q';
}

enum screen_event screen_wait(int64_t deadline)
{
	int64_t left;

	do {
		struct pollfd watched[] = { { .fd = signal_fd, .events = POLLIN },
					    { .fd = key_fd, .events = POLLIN } };

		left = MAX(deadline - g_get_monotonic_time(), 0);
		poll(watched, G_N_ELEMENTS(watched), (int)howmany(left, G_TIME_SPAN_MILLISECOND));
		if (watched[0].revents) {
			handle_signal();
			return SCREEN_REDRAW;
		}
		if (watched[1].revents && read_quit_key())
			return SCREEN_QUIT;
	} while (left);
	return SCREEN_DEADLINE;
}
