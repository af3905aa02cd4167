// SPDX-License-Identifier: MIT
/* accelctl top on a terminal. */
#include <pty.h>
#include <sys/ioctl.h>

#include "accelctl_rig.h"

#define ENTER "\033[?1049h\033[?25l"
#define LEAVE "\033[?25h\033[?1049l"
#define HOME "\033[H"

FIXTURE(terminal)
{
	int master, slave;
	struct termios modes;
	pid_t pid;
};

FIXTURE_SETUP(terminal)
{
	ASSERT_EQ(0,
		  openpty(&self->master, &self->slave, NULL, NULL, &(struct winsize){ 50, 100 }));
	ASSERT_EQ(0, tcgetattr(self->slave, &self->modes));
	setenv("TERM", "xterm", 1);
}

NO_TEARDOWN(terminal);

static bool has_old_modes(FIXTURE_DATA(terminal) * self)
{
	struct termios modes;

	return !tcgetattr(self->master, &modes) && modes.c_lflag == self->modes.c_lflag;
}

/* With a session of its own, it gets the signals that keys send. */
static void start(FIXTURE_DATA(terminal) * self, const char *count, bool in_session)
{
	const char *const *argv =
		ARGV("setsid", "--ctty", ACCELCTL, "top", "--interval", "0.05", "--count", count);

	self->pid =
		process_start(in_session ? argv : argv + 2, self->slave, self->slave, self->slave);
	close(self->slave);
}

#define EXPECT_SHOWS(text)                                         \
	do {                                                       \
		const char *seen = read_until(self->master, text); \
                                                                   \
		EXPECT_CONTAINS(seen, text);                       \
	} while (0)

TEST_F(terminal, it_redraws_until_q)
{
	start(self, "0", true);
	EXPECT_SHOWS(ENTER);
	EXPECT_SHOWS("device 1");
	EXPECT_SHOWS(HOME);
	EXPECT_SHOWS("device 1");
	EXPECT_FALSE(has_old_modes(self));

	ASSERT_EQ(2, write(self->master, "xq", 2));
	EXPECT_SHOWS(LEAVE);
	EXPECT_EQ(0, process_wait(self->pid));
	EXPECT_TRUE(has_old_modes(self));
}

TEST_F(terminal, it_fits_a_new_size_and_ends_on_ctrl_c)
{
	const char *frame;

	start(self, "0", true);
	EXPECT_SHOWS("device 1");
	ASSERT_EQ(0, ioctl(self->master, TIOCSWINSZ, &(struct winsize){ 4, 20 }));
	EXPECT_SHOWS("q quits; ");
	EXPECT_SHOWS(HOME);
	frame = read_until(self->master, HOME);
	EXPECT_MATCHES(frame, "\\A(\033\\[K[ -~]{0,20}\r\n){3}\033\\[Jq quits; [ -~]{11}\033");

	ASSERT_EQ(1, write(self->master, &self->modes.c_cc[VINTR], 1));
	EXPECT_SHOWS(LEAVE);
	EXPECT_EQ(-SIGINT, process_wait(self->pid));
	EXPECT_TRUE(has_old_modes(self));
}

TEST_F(terminal, a_stop_gives_the_terminal_back)
{
	int status;

	signal(SIGTSTP, SIG_DFL);
	start(self, "0", false);
	EXPECT_SHOWS(ENTER);
	kill(self->pid, SIGTSTP);
	EXPECT_SHOWS(LEAVE);
	ASSERT_EQ(self->pid, waitpid(self->pid, &status, WUNTRACED));
	EXPECT_TRUE(WIFSTOPPED(status));
	EXPECT_TRUE(has_old_modes(self));

	kill(self->pid, SIGCONT);
	EXPECT_SHOWS(ENTER);
	kill(self->pid, SIGTERM);
	EXPECT_SHOWS(LEAVE);
	EXPECT_EQ(-SIGTERM, process_wait(self->pid));
	EXPECT_TRUE(has_old_modes(self));
}

TEST_F(terminal, the_last_counted_frame_stays)
{
	start(self, "2", true);
	EXPECT_SHOWS(LEAVE);
	EXPECT_SHOWS("device 1");
	EXPECT_EQ(0, process_wait(self->pid));
	EXPECT_TRUE(has_old_modes(self));
}

TEST_HARNESS_MAIN
