// SPDX-License-Identifier: MIT
/* What --kernel refuses, which it does before it builds anything. own-kernel.sh boots trees. */
#include "vm.h"

#define ON_TREE VM("--kernel=.", "--", "true")

/* Gives the current directory the stock kernel's configuration, edited by a sed script. */
static void configure(const char *edits)
{
	write_file(".config", process_run(ARGV("sed", "-E", edits, KERNEL_CONFIG)).out);
}

DIRECTORY_FIXTURE(vm);

TEST_F(vm, what_is_no_tree_is_refused)
{
	EXPECT_REFUSED(VM("--kernel", "no such", "--", "true"), "'no such': No such file");
	EXPECT_REFUSED(VM("--kernel=", "--", "true"), "not ''");
	EXPECT_REFUSED(ON_TREE, "has no .config");
	EXPECT_REFUSED(VM("--kernel=newest", "--debug-kernel", "--", "true"), "exclude each other");
	EXPECT_REFUSED(VM("--debug-kernel", "--kernel=.", "--", "true"), "exclude each other");
}

TEST_F(vm, every_wrong_option_is_named)
{
	struct result result;

	configure("/CONFIG_(VIRTIO_FS|DRM_SCHED|DRM_ACCEL)=/d; $a CONFIG_MODULE_SIG_FORCE=y");
	result = process_run(ON_TREE);
	EXPECT_EQ(125, result.status);
	EXPECT_CONTAINS(result.err, "CONFIG_VIRTIO_FS must be y or m\n");
	EXPECT_CONTAINS(result.err, "CONFIG_DRM_SCHED must be y or m; it has no prompt");
	EXPECT_CONTAINS(result.err, "CONFIG_DRM_ACCEL must be y\n");
	EXPECT_CONTAINS(result.err, "CONFIG_MODULE_SIG_FORCE must not be y");
	EXPECT_EQ(4 + 1, g_strv_length(g_strsplit(result.err, " must ", 0)));
}

TEST_F(vm, an_unfinished_build_is_refused)
{
	configure("/CONFIG_PVH=/d");
	EXPECT_REFUSED(ON_TREE, "has no Module.symvers; run make");

	ASSERT_EQ(0, system("touch Module.symvers modules.order modules.builtin vmlinux"));
	EXPECT_REFUSED(ON_TREE, "bzImage is missing or older than vmlinux");
	ASSERT_EQ(0, system("mkdir -p arch/x86/boot && touch -d yesterday arch/x86/boot/bzImage"));
	EXPECT_REFUSED(ON_TREE, "bzImage is missing or older than vmlinux");

	ASSERT_EQ(0,
		  system("touch arch/x86/boot/bzImage && echo fs/fuse/virtiofs.o >modules.order"));
	setenv("ACCEL_CACHE_DIR", "cache", 1);
	EXPECT_REFUSED(ON_TREE, "fs/fuse/virtiofs.ko");
}

TEST_HARNESS_MAIN
