// SPDX-License-Identifier: MIT
/* The command's controlling terminal, for --tty. Line editing happens here: the host's is raw. */
#include <fcntl.h>
#include <pty.h>
#include <unistd.h>

#include "init.h"

enum {
	END_OF_INPUT_INTERVAL_US = 200000
};

void terminal_resize(const struct terminal *terminal, uint32_t window)
{
	const struct winsize size = { .ws_row = window >> WINDOW_ROWS_SHIFT,
				      .ws_col = (uint16_t)window };

	ioctl(terminal->master, TIOCSWINSZ, &size);
}

void terminal_open(struct terminal *terminal, int control, uid_t user)
{
	struct message message, window;
	struct termios modes;

	if (!message_send(control, MESSAGE_TERMINAL, 0) || !message_receive(control, &message) ||
	    (message.value && !read_all(control, &modes, sizeof(modes))) ||
	    !message_receive(control, &window))
		fail(errno, "the host did not describe its terminal");
	check(openpty(&terminal->master, &terminal->slave, NULL, message.value ? &modes : NULL,
		      NULL),
	      "cannot create a terminal");
	check(fchown(terminal->slave, user, -1), "cannot give the terminal away");
	terminal_resize(terminal, window.value);
}

/* The EOF character ends only one read from a terminal, so keep sending it. */
void terminal_end_input(const struct terminal *terminal)
{
	struct termios modes;

	do {
		usleep(END_OF_INPUT_INTERVAL_US);
	} while (!tcgetattr(terminal->master, &modes) &&
		 write_all(terminal->master, &modes.c_cc[VEOF], 1));
}

/* The command gets SIGHUP, and errors from then on. */
void terminal_hang_up(const struct terminal *terminal)
{
	int slave = ioctl(terminal->master, TIOCGPTPEER, O_RDWR | O_NOCTTY | O_CLOEXEC);

	ioctl(slave, TIOCVHANGUP);
	close(slave);
}
