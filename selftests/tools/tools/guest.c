// SPDX-License-Identifier: MIT
/* What a command finds in accel-vm's guest. */
#include <fcntl.h>
#include <kselftest_harness.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "process.h"

TEST(anyone_can_open_the_device)
{
	struct stat node;

	ASSERT_EQ(0, stat("/dev/accel/accel0", &node));
	EXPECT_EQ(S_IFCHR | 0666, node.st_mode);
	EXPECT_GE(open("/dev/accel/accel0", O_RDWR), 0);
}

TEST(the_hosts_files_are_read_only)
{
	static const char *const paths[] = { "/new-file", "/etc/new-file", "/lib/new-file" };

	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		EXPECT_EQ(-1, creat(paths[i], 0666));
		EXPECT_EQ(EROFS, errno);
	}
}

TEST(a_shared_mapping_writes_to_its_file)
{
	int fd = open("mapped", O_RDWR | O_CREAT, 0666);
	char *map;

	ASSERT_EQ(0, ftruncate(fd, 3));
	map = mmap(NULL, 3, PROT_WRITE, MAP_SHARED, fd, 0);
	ASSERT_NE(MAP_FAILED, map);
	memcpy(map, "abc", 3);
	munmap(map, 3);
	close(fd);
	EXPECT_STREQ("abc", read_file("mapped"));
}

TEST(temporary_files_can_be_made)
{
	EXPECT_NE(NULL, tmpfile());
	EXPECT_GE(shm_open("/guest-test", O_RDWR | O_CREAT, 0600), 0);
}

TEST(pinned_memory_has_no_limit)
{
	struct rlimit limit;

	ASSERT_EQ(0, getrlimit(RLIMIT_MEMLOCK, &limit));
	EXPECT_EQ(RLIM_INFINITY, limit.rlim_cur);
}

TEST(a_warning_or_an_oops_would_stop_the_guest)
{
	EXPECT_STREQ("1\n", read_file("/proc/sys/kernel/panic_on_warn"));
	EXPECT_STREQ("1\n", read_file("/proc/sys/kernel/panic_on_oops"));
}

TEST_HARNESS_MAIN
