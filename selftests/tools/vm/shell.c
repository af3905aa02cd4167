// SPDX-License-Identifier: MIT
/* The shell, --tty and --console. A boot takes seconds, so one case checks all that it can. */
#include <fcntl.h>
#include <pty.h>
#include <sys/wait.h>

#include "vm.h"

#define PROMPT "ready> "
/* Not the default, so that the guest must have taken it from this terminal. */
#define ERASE "\b"
#define CTRL_C "\003"
#define CTRL_Z "\032"

struct terminal {
	int master, slave;
	struct termios modes;
};

static struct terminal terminal_open(void)
{
	struct terminal terminal = {};

	g_assert_no_errno(openpty(&terminal.master, &terminal.slave, NULL, NULL,
				  &(struct winsize){ .ws_row = 31, .ws_col = 97 }));
	g_assert_no_errno(tcgetattr(terminal.slave, &terminal.modes));
	terminal.modes.c_cc[VERASE] = *ERASE;
	g_assert_no_errno(tcsetattr(terminal.slave, TCSANOW, &terminal.modes));
	setenv("SHELL", "/bin/sh", 1);
	setenv("PS1", PROMPT, 1);
	unsetenv("ENV");
	/* A trial of KVM would announce itself on the terminal. */
	setenv("ACCEL_VM_ACCEL", "tcg", 1);
	return terminal;
}

/* Reading ends when the program does, since only the program has the slave open. */
static pid_t terminal_start(struct terminal *terminal, const char *const *argv)
{
	const pid_t pid = process_start(argv, terminal->slave, terminal->slave, terminal->slave);

	close(terminal->slave);
	return pid;
}

#define CONTROLLED(...) ARGV("setsid", "--ctty", __VA_ARGS__)

static bool has_its_modes(const struct terminal *terminal)
{
	const struct termios *before = &terminal->modes;
	struct termios now = {};

	g_assert_no_errno(tcgetattr(terminal->master, &now));
	return now.c_iflag == before->c_iflag && now.c_oflag == before->c_oflag &&
	       now.c_cflag == before->c_cflag && now.c_lflag == before->c_lflag &&
	       !memcmp(now.c_cc, before->c_cc, sizeof(now.c_cc));
}

/* Returns what the screen shows in answer, up to the end of the awaited text. */
static char *type(const struct terminal *terminal, const char *keys, const char *awaited)
{
	dprintf(terminal->master, "%s", keys);
	return read_until(terminal->master, awaited);
}

DIRECTORY_FIXTURE(vm);

TEST_F(vm, no_command_gives_a_shell_on_the_terminal)
{
	struct terminal terminal = terminal_open();
	const pid_t vm = terminal_start(&terminal, CONTROLLED("accel-vm"));
	char *screen;

	ASSERT_STREQ(PROMPT, type(&terminal, "", PROMPT));
	EXPECT_FALSE(has_its_modes(&terminal));

	/* Keys are echoed once, and before the line is complete. */
	EXPECT_STREQ("ls /dev/accex", type(&terminal, "ls /dev/accex", "x"));
	EXPECT_STREQ("\b \bl\r\naccel0\r\n" PROMPT, type(&terminal, ERASE "l\r", PROMPT));

	type(&terminal, "sh -c 'echo going; exec sleep 1000'\r", "going\r\n");
	type(&terminal, CTRL_Z, PROMPT);
	screen = type(&terminal, "jobs; kill -KILL %1\r", PROMPT);
	EXPECT_CONTAINS(screen, "Stopped");

	type(&terminal, "sh -c 'echo going; exec sleep 1000'\r", "going\r\n");
	type(&terminal, CTRL_C, PROMPT);
	screen = type(&terminal, "echo $?; stty size </dev/tty\r", PROMPT);
	EXPECT_CONTAINS(screen, "\n130\r\n31 97\r\n");

	type(&terminal,
	     "sh -c 'trap \"stty size; exit\" WINCH; echo going; while :; do sleep 0.1; done'\r",
	     "going\r\n");
	ASSERT_EQ(0, ioctl(terminal.master, TIOCSWINSZ,
			   &(struct winsize){ .ws_row = 50, .ws_col = 300 }));
	EXPECT_STREQ("50 300\r\n" PROMPT, type(&terminal, "", PROMPT));

	EXPECT_STREQ("echo bye; exit 7\r\nbye\r\n", type(&terminal, "echo bye; exit 7\r", PROMPT));
	EXPECT_EQ(7, process_wait(vm));
	EXPECT_TRUE(has_its_modes(&terminal));
}

TEST_F(vm, the_console_shows_the_log_and_a_panic_gives_the_terminal_back)
{
	static const char script[] = "echo '<7>from the command' >/dev/kmsg; read -r line;"
				     "echo c >/proc/sysrq-trigger";
	struct terminal terminal = terminal_open();
	const pid_t vm =
		terminal_start(&terminal, CONTROLLED("accel-vm", "--root", "--tty", "--console",
						     "--", "sh", "-c", script));
	char *screen;

	/* The command waits for a line, so all this comes while the guest runs. */
	screen = type(&terminal, "", "] from the command\r\n");
	EXPECT_CONTAINS(screen, "] Linux version ");
	EXPECT_CONTAINS(screen, "Initialized rvaccel");
	EXPECT_EQ(NULL, strstr(screen, "\r\r"));
	EXPECT_FALSE(has_its_modes(&terminal));

	screen = type(&terminal, "\r", "the log is ");
	EXPECT_CONTAINS(screen, "Call Trace:\r\n");
	EXPECT_CONTAINS(screen, "accel-vm: Kernel panic");
	EXPECT_EQ(0, unlink(g_strchomp(type(&terminal, "", "\n"))));
	EXPECT_EQ(125, process_wait(vm));
	EXPECT_TRUE(has_its_modes(&terminal));
}

TEST_F_SLOW(vm, piped_lines_start_at_the_margin_and_sigterm_ends_a_shell_that_ignores_it)
{
	struct terminal terminal = terminal_open();
	int output[2];
	char *screen;
	pid_t vm;

	ASSERT_EQ(0, pipe2(output, O_CLOEXEC));
	process_start(ARGV("cat"), output[0], terminal.slave, -1);
	vm = process_start(CONTROLLED("accel-vm", "--tty", "--", "sh", "-i"), terminal.slave,
			   output[1], terminal.slave);
	close(output[1]);

	type(&terminal, "", PROMPT);
	/* The shell then waits, so no prompt can come between the lines. */
	screen = type(&terminal, "seq $((6 * 7)) $((6 * 7 + 1)); read -r line\r", "43");
	EXPECT_CONTAINS(screen, "42\r\n43");
	kill(vm, SIGTERM);
	EXPECT_EQ(-SIGTERM, process_wait(vm));
	EXPECT_TRUE(has_its_modes(&terminal));
}

TEST_F_SLOW(vm, a_console_that_nobody_reads_does_not_hold_up_a_signal)
{
	int output[2], console[2];
	pid_t vm;

	ASSERT_EQ(0, pipe2(output, O_CLOEXEC) || pipe2(console, O_CLOEXEC));
	ASSERT_LT(0, fcntl(console[0], F_SETPIPE_SZ, getpagesize()));
	vm = process_start(VM("--console", "--", "echo", "done"), -1, output[1], console[1]);
	read_until(output[0], "done\n");
	/* The first signals may go to the command. */
	while (!waitpid(vm, NULL, WNOHANG)) {
		kill(vm, SIGTERM);
		g_usleep(G_USEC_PER_SEC / 10);
	}
	EXPECT_NE(0, kill(vm, 0));
}

TEST_F_SLOW(vm, without_a_terminal_the_shell_reads_a_script_and_has_the_variables_for_tracing)
{
	static const char script[] = "test -t 0 || echo \"$0 $ACCEL_TRACE $ACCEL_TRACE_PROFILE\"\n"
				     "echo timeline >\"$ACCEL_TRACE\"; exit 3\n";
	struct result result;

	unsetenv("SHELL");
	setenv("ACCEL_TRACE", "a trace", 1);
	setenv("ACCEL_TRACE_PROFILE", "count", 1);
	result = process_run_with_input(ARGV("accel-vm"), script, strlen(script));
	EXPECT_EQ(3, result.status);
	EXPECT_STREQ("/bin/sh a trace count\n", result.out);
	EXPECT_STREQ("", result.err);
	EXPECT_STREQ("timeline\n", read_file("a trace"));
}

TEST_HARNESS_MAIN
