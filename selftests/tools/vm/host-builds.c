// SPDX-License-Identifier: MIT
/* In a guest, as its root: which builds the host runs, and which it leaves to the guest. */
#include <accel.h>
#include <fcntl.h>
#include <glob.h>
#include <kselftest_harness.h>
#include <pty.h>
#include <sched.h>
#include <sys/inotify.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include "capabilities.h"
#include "process.h"
#include "remote_build.h"

#define ACCEL_CC BUILD_ROOT "/tools/accel-cc/accel-cc"
#define KERNEL "#include <accel/device.h>\nACCEL_KERNEL void kernel(void) {}\n"
#define NOBODY 65534
#define DECLINED (-1)

/* clang cannot start in so little memory, so this succeeds only if the host does the work. */
#define WITHOUT_CLANG(...) ARGV("prlimit", "--as=100000000", ACCEL_CC, __VA_ARGS__)
#define ASK(source, ...) ask(source, ARGV(ACCEL_CC, __VA_ARGS__))
#define PREPROCESS(source, ...) ASK(source, "-E", "-xc", "-", ##__VA_ARGS__)

/* Takes clang about a microsecond for each of its STEPS. */
#define SLOW_SOURCE                                                                                 \
	"constexpr long sum() { long s = 0; for (long i = 0; i < STEPS; i++) s += i; return s; }\n" \
	"static_assert(sum());\n" KERNEL
#define SLOW_COMMAND(steps)                                                                  \
	ARGV(ACCEL_CC, "-DSTEPS=" steps, "-fconstexpr-steps=2000000000", "-xc++", "-", "-o", \
	     "slow.elf")

SETUP_FIXTURE(host)
{
	const char *directory = enter_new_directory();

	g_assert_no_errno(mkdir("tmp", 0777));
	setenv("TMPDIR", FORMAT("%s/tmp", directory), 1);
	setenv("ACCEL_CACHE_DIR", FORMAT("%s/cache", directory), 1);
}

/* Returns accel-cc's exit status on the host, or DECLINED. */
static int ask(const char *source, const char *const *command)
{
	struct remote_reply reply;

	return remote_build(command, source, strlen(source), 0, &reply) ? reply.exit_status :
									  DECLINED;
}

static size_t count_files(const char *pattern)
{
	glob_t files = {};

	glob(pattern, 0, NULL, &files);
	return files.gl_pathc;
}

static void await_files(const char *pattern, size_t count)
{
	while (count_files(pattern) != count)
		usleep(10000);
}

static char *new_shared_memory_file(const char *text)
{
	char *path = FORMAT("/dev/shm/host-builds-%d.h", getpid());

	write_file(path, text);
	return path;
}

static int compile_word(const char *word)
{
	size_t size;
	void *data;

	return accel_compile(FORMAT("char word[] = \"%s\";\n" KERNEL, word), NULL, &data, &size, NULL) ?:
		       !memmem(data, size, word, strlen(word));
}

TEST_F(host, libaccel_starts_no_process_and_the_cache_is_filled)
{
	struct rusage children;
	size_t size;
	void *data;
	char *log;

	EXPECT_EQ(0, compile_word("<one>"));
	EXPECT_EQ(1, count_files("cache/kernels/*.build"));
	EXPECT_EQ(-ENOEXEC, accel_compile("int a = missing;", NULL, &data, &size, &log));
	EXPECT_CONTAINS(log, "source:1:9: error: use of undeclared identifier 'missing'");
	getrusage(RUSAGE_CHILDREN, &children);
	EXPECT_EQ(0, children.ru_minflt);
	EXPECT_EQ(0, count_files("tmp/*"));
}

TEST_F(host, outputs_have_the_umask_and_are_seen_by_inotify)
{
	const int watcher = inotify_init1(IN_NONBLOCK);
	char events[4096] = "";
	struct stat file;

	umask(027);
	ASSERT_LE(0, inotify_add_watch(watcher, ".", IN_MOVED_TO));
	ASSERT_SUCCEEDED(process_run_with_input(WITHOUT_CLANG("-xc", "-", "-o", "a b.elf"), KERNEL,
						strlen(KERNEL)));
	ASSERT_EQ(0, stat("a b.elf", &file));
	EXPECT_EQ(0640, file.st_mode & ALLPERMS);
	ASSERT_LT(0, read(watcher, events, sizeof(events)));
	EXPECT_STREQ("a b.elf", events + sizeof(struct inotify_event));
	EXPECT_EQ(2, count_files("*"));
}

TEST_F(host, a_build_never_reads_an_old_version_of_its_own_output)
{
	write_file("first.c", "int a;");
	write_file("first.s", "");
	write_file("second.c", "#embed \"first.s\"");
	EXPECT_EQ(DECLINED, ASK("", "-S", "first.c", "second.c"));
	EXPECT_EQ(4, count_files("*"));
}

TEST_F(host, errors_have_colours_on_a_terminal)
{
	int master, slave;

	setenv("TERM", "xterm", 1);
	unsetenv("NO_COLOR");
	write_file("bad.c", "#error plain\n");
	ASSERT_EQ(0, openpty(&master, &slave, NULL, NULL, NULL));
	EXPECT_EQ(1, process_wait(process_start(WITHOUT_CLANG("-c", "bad.c"), -1, -1, slave)));
	close(slave);
	EXPECT_MATCHES(read_until(master, "generated"), "\033\\[[0-9;]*merror: .*plain");
}

TEST_F(host, options_that_could_load_code_or_more_options_are_declined)
{
	static const char *const refused[][2] = {
		{ "-fplugin=./none.so" },
		{ "-fpass-plugin=./none.so" },
		{ "-Xclang", "-Wall" },
		{ "-mllvm", "-stats" },
		{ "-Wl,--gc-sections" },
		{ "-Xlinker", "-s" },
		{ "-Wp,-DA" },
		{ "-Wa,-L" },
		{ "--config=./options" },
		{ "-B." },
		{ "-fplugin=none.so" },
		{ "-fdebug-compilation-dir=@options" },
		{ "-fdebug-compilation-dir", "-Xclang" },
		{ "@options" },
		{ "-D", "@options" },
		{ "-I@options" },
		{ "-o", "./@options" },
		{ "-include-pch", "a" },
		{ "-O2\n" },
		{ "-I" },
	};

	write_file("options", "");
	EXPECT_EQ(0, PREPROCESS("", "-D", "A=a@b", "-Ia/@b/c", "-Wall", "-O3", "-ffast-math"));
	for (size_t i = 0; i < ARRAY_SIZE(refused); i++) {
		EXPECT_EQ(DECLINED, PREPROCESS("", refused[i][0], refused[i][1]))
		TH_LOG("%s", refused[i][0]);
	}
	EXPECT_EQ(DECLINED, ask("", ARGV("/bin/true")));
}

TEST_F(host, only_harmless_variables_reach_the_compiler)
{
	static const char *const refused[][2] = { { "CCC_OVERRIDE_OPTIONS", "+-DA" },
						  { "LD_PRELOAD", "./none.so" },
						  { "C_INCLUDE_PATH", "a:@options" } };

	for (size_t i = 0; i < ARRAY_SIZE(refused); i++) {
		setenv(refused[i][0], refused[i][1], 1);
		EXPECT_EQ(DECLINED, PREPROCESS(""));
		unsetenv(refused[i][0]);
	}
	/* The loader would refuse this library, if it looked there. */
	write_file("tmp/libglib-2.0.so.0", "not a library");
	write_file("tmp/found.h", "");
	setenv("LD_LIBRARY_PATH", "tmp", 1);
	setenv("CPATH", "tmp", 1);
	EXPECT_EQ(0, PREPROCESS("#include <found.h>"));
}

TEST_F(host, files_that_only_the_guest_has_are_declined_however_they_are_named)
{
	const char *path = new_shared_memory_file("");

	ASSERT_EQ(0, symlink("/dev/shm", "link") || mkfifo("fifo", 0600));
	EXPECT_EQ(DECLINED, PREPROCESS(FORMAT("#include \"%s\"", path)));
	EXPECT_EQ(DECLINED, PREPROCESS(FORMAT("#embed \"/usr/..%s\"", path)));
	EXPECT_EQ(DECLINED, PREPROCESS("#if __has_include(\"link/none.h\")\n#endif"));
	EXPECT_EQ(DECLINED, PREPROCESS("#include \"fifo\""));
	EXPECT_EQ(DECLINED, PREPROCESS("", "-o", path));
	EXPECT_EQ(DECLINED, ASK(FORMAT(".incbin \"%s\"", path), "-xassembler", "-", "-o", "a.elf"));
	EXPECT_EQ(3, count_files("*"));
	EXPECT_EQ(0, count_files("tmp/*"));
	unlink(path);
}

TEST_F(host, a_mount_in_the_guest_matters_only_to_builds_that_use_it)
{
	ASSERT_EQ(0, mkdir("own dir", 0777) || mount("none", "own dir", "tmpfs", 0, NULL));
	EXPECT_EQ(0, PREPROCESS(""));
	EXPECT_EQ(DECLINED, PREPROCESS("", "-Iown dir"));
	ASSERT_EQ(0, umount("own dir") || mount("tmp", "own dir", NULL, MS_BIND, NULL));
	EXPECT_EQ(DECLINED, PREPROCESS("", "-Iown dir"));
	ASSERT_EQ(0, umount("own dir"));

	ASSERT_EQ(0, unshare(CLONE_NEWNS));
	EXPECT_EQ(DECLINED, PREPROCESS(""));
}

TEST_F(host, mapped_stores_must_have_reached_the_host)
{
	char *text;

	write_file("mapped.h", "#error old\n");
	text = mmap(NULL, 2, PROT_WRITE, MAP_SHARED, open("mapped.h", O_RDWR), 0);
	ASSERT_NE(MAP_FAILED, text);
	text[0] = text[1] = '/';
	EXPECT_EQ(DECLINED, PREPROCESS("#include \"mapped.h\""));
	ASSERT_EQ(0, msync(text, 2, MS_SYNC));
	EXPECT_EQ(0, PREPROCESS("#include \"mapped.h\""));
}

static bool give_up_rights(int way)
{
	switch (way) {
	case 0:
		return !setuid(NOBODY);
	case 1:
		return !set_capabilities(ALL_CAPABILITIES_BUT(CAP_DAC_OVERRIDE));
	default:
		return !prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
	}
}

TEST_F(host, a_process_with_other_rights_does_not_get_the_callers)
{
	for (int way = 0; way < 3; way++) {
		const pid_t child = fork_tied();

		if (!child)
			_exit(!give_up_rights(way) || PREPROCESS("") != DECLINED);
		EXPECT_EQ(0, process_wait(child));
	}
}

static int connect_to_init(void)
{
	static const struct sockaddr_un address = { AF_UNIX, RVACCEL_BUILD_SOCKET };
	const int fd = socket(AF_UNIX, SOCK_STREAM, 0);

	REQUIRE(!connect(fd, (const struct sockaddr *)&address, sizeof(address)));
	return fd;
}

static void *compile_own_word(void *unused)
{
	return GINT_TO_POINTER(compile_word(FORMAT("<%d>", gettid())));
}

TEST_F(host, clients_that_stall_or_send_nonsense_hold_up_no_others)
{
	const struct rvaccel_build_request request = { .sizes = { UINT32_MAX, 1, 1, 1 } };

	for (size_t size = 0; size <= sizeof(request); size += sizeof(request) / 2) {
		const int stalled = connect_to_init(), ended = connect_to_init();

		ASSERT_EQ(size, write(stalled, &request, size));
		ASSERT_EQ(size, write(ended, &request, size));
		shutdown(ended, SHUT_WR);
		EXPECT_EQ(0, read(ended, &(char){ 0 }, 1));
	}
	EXPECT_EQ(0, run_threads(4, compile_own_word, NULL));
	EXPECT_EQ(4, count_files("cache/kernels/*"));
}

static pid_t start_asking(const char *const *command)
{
	const pid_t client = fork_tied();

	if (!client)
		_exit(ask(SLOW_SOURCE, command));
	return client;
}

TEST_F(host, killing_a_client_ends_its_build)
{
	/* The guest has two CPUs, so the host is now fully occupied. */
	const pid_t clients[] = { start_asking(SLOW_COMMAND("1L << 60")),
				  start_asking(SLOW_COMMAND("1L << 60")) };

	await_files("tmp/*", ARRAY_SIZE(clients));
	for (size_t i = 0; i < ARRAY_SIZE(clients); i++) {
		kill(clients[i], SIGKILL);
		EXPECT_EQ(-SIGKILL, process_wait(clients[i]));
	}
	await_files("tmp/*", 0);
	EXPECT_EQ(0, PREPROCESS(""));
}

TEST_F_SLOW(host, a_build_that_passes_a_limit_or_crashes_is_declined)
{
	EXPECT_EQ(DECLINED, ASK("#pragma clang __debug crash\n", "-xc", "-", "-o", "a.elf"));
	EXPECT_EQ(DECLINED, ASK(".data; .zero 300000000", "-c", "-xassembler", "-", "-o", "a.o"));
	/* A sparse file, larger than the guest's memory. */
	write_file("tmp/large", "");
	ASSERT_EQ(0, truncate("tmp/large", INT64_C(8) << 30));
	EXPECT_EQ(DECLINED, PREPROCESS("#include \"tmp/large\""));
	unlink("tmp/large");
	EXPECT_EQ(1, count_files("*"));
	EXPECT_EQ(0, count_files("tmp/*"));
}

TEST_F_SLOW(host, a_build_outlasts_a_suspend)
{
	const pid_t client = start_asking(SLOW_COMMAND("1000000"));

	await_files("tmp/*", 1);
	set_attribute("/sys/module/suspend/parameters/pm_test_delay", "3");
	set_attribute("/sys/power/pm_test", "devices");
	set_attribute("/sys/power/state", "freeze");
	set_attribute("/sys/power/pm_test", "none");
	EXPECT_EQ(0, process_wait(client));
	EXPECT_EQ(0, compile_word("<awake>"));
}

TEST_F_SLOW(host, the_guest_compiles_what_the_host_declines)
{
	const char *path = new_shared_memory_file("char word[] = \"<own>\";\n");
	const char *source = FORMAT("#include \"%s\"\n" KERNEL, path);
	struct result result;
	size_t size;
	void *data;

	ASSERT_EQ(0, accel_compile(source, NULL, &data, &size, NULL));
	EXPECT_NE(NULL, memmem(data, size, "<own>", strlen("<own>")));
	result = process_run_with_input(ARGV(ACCEL_CC, "-E", "-xc", "-"), source, strlen(source));
	EXPECT_CONTAINS(result.out, "\"<own>\"");
	unlink(path);
}

TEST_HARNESS_MAIN
