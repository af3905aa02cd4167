// SPDX-License-Identifier: MIT
/* The guest's writable directories behave as the host's do. */
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "vm.h"

#define SH(script, ...) "--", "sh", "-c", script, "sh", ##__VA_ARGS__

enum {
	MAPPED_SIZE = 100000
};

static void guest_go_on(const struct child *guest)
{
	g_assert_true(write(guest->in, "\n", 1) == 1);
}

static char *guest_last_words(const struct child *guest)
{
	return read_until(guest->out, "\a");
}

/* The ids of accel-vm's daemons, and then 0. QEMU is its last child. */
static pid_t *guest_daemons(const struct child *guest)
{
	char *path = g_strdup_printf("/proc/%d/task/%d/children", guest->pid, guest->pid);
	char **children = g_strsplit(g_strchomp(read_file(path)), " ", 0);
	pid_t *daemons = g_new0(pid_t, g_strv_length(children));

	g_assert_cmpuint(g_strv_length(children), >, 1);
	for (int i = 0; children[i + 1]; i++)
		daemons[i] = atoi(children[i]);
	return daemons;
}

static void make_sparse_file(const char *path)
{
	write_file(path, "");
	g_assert_no_errno(truncate(path, MAPPED_SIZE));
}

DIRECTORY_FIXTURE(vm);

TEST_F_SLOW(vm, seeded_operations_match_the_hosts)
{
	static const char script[] = "for seed in 1 2; do mkdir -p $1/$seed &&"
				     "env -C $1/$seed \"$2\" $seed >$1/$seed.results || exit; done";
	struct result result = process_run(ARGV("sh", "-c", script, "sh", "host", FILE_OPERATIONS));

	ASSERT_EQ(0, result.status);
	ASSERT_TRUE(strstr(read_file("host/2.results"), " store "));
	EXPECT_EQ(0, process_run(VM(SH(script, "guest", FILE_OPERATIONS))).status);
	result = process_run(ARGV("sh", "-c", "diff -r host guest 2>&1 | head -n 20"));
	EXPECT_STREQ("", result.out);
}

TEST_F_SLOW(vm, a_followed_log_is_whole)
{
	static const char script[] =
		": >log; tail -f log >/dev/null & while ls -l; do :; done >/dev/null &"
		"for i in $(seq 2000); do printf '%099d\\n' $i; done >log";

	EXPECT_EQ(0, process_run(VM(SH(script))).status);
	EXPECT_EQ(0, system("seq -f %099g 2000 | cmp - log"));
}

TEST_F_SLOW(vm, appends_of_two_guests_and_the_host_are_atomic)
{
	/* The lines cross pages. Each writer goes on until all three have written theirs. */
	static const char script[] =
		"exec 3>>log; echo ready; read go; count=0;"
		"until [ -e 1.done -a -e 2.done -a -e 3.done ]; do"
		"  printf \"$1 %d %0999d\\n\" $((count += 1)) 0 >&3; [ $count != 500 ] || : >$1.done;"
		"  [ $1 != 3 ] || sleep 0.001;"
		"done; echo $count";
	const struct child writers[] = {
		process_start_piped(VM(SH(script, "1"))),
		process_start_piped(VM(SH(script, "2"))),
		process_start_piped(ARGV("sh", "-c", script, "sh", "3")),
	};
	int written[ARRAY_SIZE(writers)], found[ARRAY_SIZE(writers)] = {};
	char **lines;

	for (size_t i = 0; i < ARRAY_SIZE(writers); i++)
		ASSERT_STREQ("ready\n", read_until(writers[i].out, "\n"));
	for (size_t i = 0; i < ARRAY_SIZE(writers); i++)
		guest_go_on(&writers[i]);
	for (size_t i = 0; i < ARRAY_SIZE(writers); i++) {
		written[i] = atoi(guest_last_words(&writers[i]));
		EXPECT_EQ(0, process_wait(writers[i].pid));
	}

	lines = g_strsplit(g_strchomp(read_file("log")), "\n", 0);
	for (char **line = lines; *line; line++) {
		const int writer = CLAMP(**line - '0', 1, 3);

		ASSERT_STREQ(g_strdup_printf("%d %d %0999d", writer, ++found[writer - 1], 0),
			     *line);
	}
	for (size_t i = 0; i < ARRAY_SIZE(writers); i++)
		EXPECT_EQ(written[i], found[i]);
}

TEST_F_SLOW(vm, a_reader_beside_an_appender_gets_what_was_written)
{
	const struct result result = process_run(VM(SH(
		"{ \"$1\" read log 400000 || echo failed >&2; } | { read ready;"
		"yes | dd of=log oflag=append iflag=fullblock conv=notrunc bs=100 count=4000 status=none; }",
		FOLLOW_APPENDS)));

	EXPECT_STREQ("", result.err);
	EXPECT_EQ(0, result.status);
}

TEST_F_SLOW(vm, a_reader_gets_what_the_host_appends)
{
	const struct child guest =
		process_start_piped(VM("--", FOLLOW_APPENDS, "read", "log", "1000000"));
	const char *record = g_strnfill(100, 'x');
	int log;

	ASSERT_STREQ("ready\n", read_until(guest.out, "\n"));
	log = open("log", O_WRONLY | O_APPEND);
	for (int i = 0; i < 10000; i++) {
		ASSERT_EQ(100, write(log, record, 100));
		usleep(200);
	}
	EXPECT_STREQ("", guest_last_words(&guest));
	EXPECT_EQ(0, process_wait(guest.pid));
}

TEST_F_SLOW(vm, a_mapping_reaches_the_size_that_fstat_gives)
{
	const struct result result = process_run(
		VM(SH("{ \"$1\" map log 4096000 || echo failed >&2; } | { read ready;"
		      "dd if=/dev/zero of=log conv=notrunc bs=4096 count=1000 status=none; }",
		      FOLLOW_APPENDS)));

	EXPECT_STREQ("", result.err);
	EXPECT_EQ(0, result.status);
}

TEST_F_SLOW(vm, a_mapped_store_does_not_undo_the_hosts_append)
{
	static const char script[] = "import mmap, os, sys\n"
				     "fd = os.open('log', os.O_RDWR)\n"
				     "page = mmap.mmap(fd, 0)\n"
				     "page[0:1] = b'1'\n"
				     "print('ready', flush=True)\n"
				     "input()\n"
				     "os.fstat(fd)\n"
				     "page[1:2] = b'2'\n"
				     "page.flush()\n";
	struct child guest;

	ASSERT_EQ(0, system("echo 0000 >log"));
	guest = process_start_piped(VM("--", "/usr/bin/python3", "-IS", "-c", script));
	ASSERT_STREQ("ready\n", read_until(guest.out, "\n"));
	ASSERT_EQ(0, system("echo host >>log"));
	guest_go_on(&guest);
	EXPECT_EQ(0, process_wait(guest.pid));
	EXPECT_STREQ("1200\nhost\n", read_file("log"));
}

TEST_F_SLOW(vm, every_kind_of_append_and_stat_sees_the_hosts_appends)
{
	static const char script[] =
		"import fcntl, os\n"
		"def host_appends(): print(flush=True); input()\n"
		"fd = os.open('log', os.O_RDWR | os.O_CREAT)\n"
		"host_appends(); os.pwritev(fd, [b'a'], 0, os.RWF_APPEND)\n"
		"fcntl.fcntl(fd, fcntl.F_SETFL, os.O_APPEND)\n"
		"host_appends(); os.write(fd, b'b')\n"
		"assert os.lseek(fd, 0, os.SEEK_CUR) == 4\n"
		"assert os.pread(fd, 9, 0) == b'HaHb'\n"
		"fcntl.fcntl(fd, fcntl.F_SETFL, 0)\n"
		"child = os.fork()\n"
		"while not child: os.pwrite(fd, b'H', 0)\n"
		"for size in range(5, 200): host_appends(); assert os.fstat(fd).st_size == size\n";
	const struct child guest =
		process_start_piped(VM("--", "/usr/bin/python3", "-IS", "-c", script));
	char *line;

	while (g_str_equal(line = read_until(guest.out, "\n"), "\n")) {
		ASSERT_EQ(0, system("printf H >>log"));
		guest_go_on(&guest);
	}
	EXPECT_STREQ("", g_strconcat(line, guest_last_words(&guest), NULL));
	EXPECT_EQ(0, process_wait(guest.pid));
}

TEST_F_SLOW(vm, appends_survive_a_mapping_and_stop_at_the_size_limit)
{
	const struct result result = process_run(VM("--", APPENDS));

	EXPECT_EQ(0, result.status) TH_LOG("%s", result.out);
}

TEST_F_SLOW(vm, temporary_directories_are_the_hosts)
{
	static const char script[] = "for directory; do echo kept >\"$directory/file\"; done";
	char *directories[] = { g_mkdtemp(g_strdup("/tmp/accel-vm-test.XXXXXX")),
				g_mkdtemp(g_strdup("/var/tmp/accel-vm-test.XXXXXX")),
				g_mkdtemp(g_strdup("/dev/shm/accel-vm-test.XXXXXX")) };

	setenv("TMPDIR", directories[2], 1);
	EXPECT_EQ(0, process_run(VM(SH(script, directories[0], directories[1], directories[2])))
			     .status);
	for (size_t i = 0; i < ARRAY_SIZE(directories); i++) {
		char *file = g_build_filename(directories[i], "file", NULL);

		EXPECT_STREQ("kept\n", read_file(file));
		unlink(file);
		rmdir(directories[i]);
	}
}

TEST_F_SLOW(vm, the_callers_limit_on_file_size_holds)
{
	static const char script[] = "head -c 3000000 /dev/zero >big; kill -l $?;"
				     "trap '' XFSZ; echo more 2>/dev/null >>big || echo refused";
	struct result result = process_run(
		ARGV("prlimit", "--fsize=1000000:", "--core=0", "accel-vm", SH(script)));
	struct stat file;

	EXPECT_STREQ("XFSZ\nrefused\n", result.out);
	ASSERT_EQ(0, stat("big", &file));
	EXPECT_EQ(1000000, file.st_size);
}

TEST_F_SLOW(vm, a_hard_limit_below_the_guests_memory_holds_or_is_refused)
{
	const bool privileged = !system("set -- /proc/$$/map_files/*; test -e \"$1\"");
	struct result result =
		process_run(ARGV("prlimit", "--fsize=1000000", "--core=0", "accel-vm",
				 SH("head -c 3000000 /dev/zero >big; kill -l $?; wc -c <big")));

	EXPECT_STREQ(privileged ? "XFSZ\n1000000\n" : "", result.out);
	EXPECT_EQ(privileged ? 0 : 125, result.status);
	EXPECT_EQ(!privileged, !!strstr(result.err, "ulimit -S -f"));
}

/* Without root there is no disk to fill, so the host refuses the daemons' writes by a limit. */
TEST_F_SLOW(vm, the_hosts_errors_reach_the_writer_or_fail_the_run)
{
	static const char script[] =
		"echo ready; read go; head -c 99999 /dev/zero >big; echo $?;"
		"dd if=/dev/zero of=log oflag=append conv=notrunc bs=99999 count=1;"
		"\"$1\" mapped";
	const struct rlimit limit = { 50000, 50000 };
	struct child guest;
	char *output;

	make_sparse_file("mapped");
	setenv("LC_ALL", "C", 1);
	guest = process_start_piped(VM(SH(script, STORE_MAPPED)));
	ASSERT_STREQ("ready\n", read_until(guest.out, "\n"));
	for (pid_t *daemon = guest_daemons(&guest); *daemon; daemon++)
		ASSERT_EQ(0, prlimit(*daemon, RLIMIT_FSIZE, &limit, NULL));
	guest_go_on(&guest);

	output = guest_last_words(&guest);
	EXPECT_CONTAINS(output, "File too large\n1\n");
	EXPECT_CONTAINS(output, "\n50000 bytes");
	EXPECT_CONTAINS(output, "stored\n");
	EXPECT_CONTAINS(output, "cannot write back what the command stored in a mapped file");
	EXPECT_EQ(125, process_wait(guest.pid));
}

TEST_F_SLOW(vm, mapped_pages_outlast_a_process_that_is_left_behind)
{
	make_sparse_file("mapped");
	EXPECT_EQ(0, process_run(VM(SH("{ \"$1\" mapped stay & } | read stored", STORE_MAPPED)))
			     .status);
	EXPECT_EQ(MAPPED_SIZE, strspn(read_file("mapped"), "x"));
}

TEST_F_SLOW(vm, mapped_pages_outlast_a_command_that_must_be_killed)
{
	struct child guest;

	make_sparse_file("mapped");
	guest = process_start_piped(
		VM("--tty", SH("trap '' TERM; \"$1\" mapped stay", STORE_MAPPED)));
	ASSERT_TRUE(strstr(read_until(guest.out, "stored"), "stored"));
	kill(guest.pid, SIGTERM);
	EXPECT_EQ(-SIGTERM, process_wait(guest.pid));
	EXPECT_EQ(MAPPED_SIZE, strspn(read_file("mapped"), "x"));
}

TEST_F_SLOW(vm, mapped_pages_do_not_outlast_a_truncation)
{
	struct result result = process_run(VM("--", TRUNCATE_MAPPED));

	EXPECT_STREQ("", result.err);
	EXPECT_EQ(0, result.status);
}

TEST_F(vm, the_guest_sees_the_hosts_changes)
{
	static const char script[] =
		"cat here ../there; ls ../new 2>/dev/null; echo ready; read go;"
		"cat here; sleep 1.1; cat ../there ../new";
	struct child guest;

	ASSERT_FALSE(mkdir("work", 0777) || chdir("work"));
	ASSERT_EQ(0, system("echo 1 >here; echo 2 >../there"));
	guest = process_start_piped(VM(SH(script)));
	ASSERT_STREQ("1\n2\nready\n", read_until(guest.out, "ready\n"));
	ASSERT_EQ(0, system("echo 3 >here; echo 4 >../there; echo 5 >../new"));
	guest_go_on(&guest);
	EXPECT_STREQ("3\n4\n5\n", guest_last_words(&guest));
}

TEST_F_SLOW(vm, a_tree_can_have_more_files_than_a_daemon_has_descriptors)
{
	struct result result;

	ASSERT_EQ(0, system("mkdir tree work && cd tree && seq 4000 | xargs touch"));
	ASSERT_EQ(0, chdir("work"));
	result = process_run(
		ARGV("prlimit", "--nofile=2500", "accel-vm", SH("find ../tree -size 0 | wc -l")));
	EXPECT_STREQ("4000\n", result.out);
	EXPECT_STREQ("", result.err);
}

TEST_F(vm, too_few_descriptors_are_refused_by_name)
{
	const struct result result =
		process_run(ARGV("prlimit", "--nofile=600", "accel-vm", "--", "true"));

	EXPECT_CONTAINS(result.err, "ulimit -n");
	EXPECT_EQ(125, result.status);
}

TEST_F_SLOW(vm, the_run_fails_if_a_daemon_dies)
{
	const struct child guest =
		process_start_piped(VM(SH("echo ready; while :; do ls /; done >log")));

	ASSERT_STREQ("ready\n", read_until(guest.out, "\n"));
	kill(guest_daemons(&guest)[0], SIGKILL);
	EXPECT_CONTAINS(guest_last_words(&guest), "the virtiofsd that serves / has died");
	EXPECT_EQ(125, process_wait(guest.pid));
}

TEST_F_SLOW(vm, daemons_die_with_accel_vm)
{
	const struct child guest = process_start_piped(VM(SH("echo ready; read go")));
	pid_t *daemons;

	ASSERT_EQ(0, prctl(PR_SET_CHILD_SUBREAPER, 1));
	ASSERT_STREQ("ready\n", read_until(guest.out, "\n"));
	daemons = guest_daemons(&guest);
	/* A stopped daemon cannot notice that QEMU has gone. */
	kill(daemons[0], SIGSTOP);
	kill(guest.pid, SIGKILL);
	EXPECT_EQ(-SIGKILL, process_wait(guest.pid));
	for (; *daemons; daemons++)
		EXPECT_EQ(*daemons, waitpid(*daemons, NULL, 0));
}

TEST_HARNESS_MAIN
