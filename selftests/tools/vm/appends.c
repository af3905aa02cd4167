// SPDX-License-Identifier: MIT
/* Appends within one guest. files.c runs this on the stock kernel, since newer ones have a race. */
#include <fcntl.h>
#include <kselftest_harness.h>
#include <sys/mman.h>
#include <sys/resource.h>

enum {
	APPENDS = 600,
	/* The most that the guest sends in one request. */
	REQUEST_SIZE = (1 << 20) - 4096
};

TEST(writing_back_a_mapping_undoes_no_append)
{
	const int file = open("log", O_RDWR | O_CREAT, 0666),
		  appender = open("log", O_WRONLY | O_APPEND);
	char bytes[APPENDS + 1];
	volatile char *mapping;
	pid_t child;

	ASSERT_EQ(1, write(file, "x", 1));
	mapping = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
	child = fork();
	while (!child) {
		*mapping = 'y';
		sync_file_range(file, 0, 1, SYNC_FILE_RANGE_WRITE | SYNC_FILE_RANGE_WAIT_AFTER);
	}
	for (int i = 0; i < APPENDS; i++)
		EXPECT_EQ(1, write(appender, "z", 1));
	kill(child, SIGKILL);
	waitpid(child, NULL, 0);
	ASSERT_EQ(sizeof(bytes), pread(file, bytes, sizeof(bytes), 0));
	EXPECT_EQ(NULL, memchr(bytes, 0, sizeof(bytes)));
}

TEST(an_append_that_reaches_the_size_limit_is_short_and_gets_no_signal)
{
	const struct rlimit limit = { REQUEST_SIZE, REQUEST_SIZE };
	static char bytes[2 * REQUEST_SIZE];

	ASSERT_EQ(0, setrlimit(RLIMIT_FSIZE, &limit));
	EXPECT_EQ(REQUEST_SIZE,
		  write(open("full", O_WRONLY | O_CREAT | O_APPEND, 0666), bytes, sizeof(bytes)));
}

TEST_HARNESS_MAIN
