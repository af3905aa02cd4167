// SPDX-License-Identifier: MIT
/* --gdb: a private directory with the socket of QEMU's GDB stub, and a script that connects to it. */
#include <elf.h>
#include <unistd.h>

#include "../cleanup.h"
#include "machine.h"

/* Not in TMPDIR: a socket's path must be short, and GDB's commands each quote in their own way. */
static char directory[] = "/tmp/accel-vm-gdb.XXXXXX";

static char *private_path(const char *name)
{
	return g_build_filename(directory, name, NULL);
}

/* Frees the target. */
static void add_link(const char *name, char *target)
{
	g_autofree char *path = private_path(name);

	if (symlink(target, path))
		fail_errno("cannot create %s", path);
	cleanup_add(path);
	g_free(target);
}

/*
 * GDB relocates a module's variables only if all its sections start at zero, and the kernel's linker
 * script leaves some that do not. The loader ignores those addresses, so GDB's copy has none.
 */
static void add_driver(void)
{
	g_autofree char *original = kernel_part_path("rvaccel.ko");
	g_autofree char *path = private_path("rvaccel.ko");
	g_autoptr(GError) problem = NULL;
	g_autofree Elf64_Ehdr *elf = NULL;
	Elf64_Shdr *sections;
	gsize size;

	if (!g_file_get_contents(original, (char **)&elf, &size, &problem))
		fail("%s", problem->message);
	if (size < sizeof(*elf) || elf->e_shoff > size ||
	    elf->e_shnum > (size - elf->e_shoff) / sizeof(*sections))
		fail("%s is not a kernel module", original);
	sections = (Elf64_Shdr *)((char *)elf + elf->e_shoff);
	for (unsigned int i = 0; i < elf->e_shnum; i++)
		sections[i].sh_addr = 0;
	if (!g_file_set_contents(path, (char *)elf, (gssize)size, &problem))
		fail("%s", problem->message);
	cleanup_add(path);
}

int gdb_listen(void)
{
	g_autofree char *path = NULL;

	if (!mkdtemp(directory))
		fail_errno("cannot create a directory in /tmp for --gdb");
	cleanup_add(directory);
	add_driver();
	add_link("source", part_path("source/kernel"));
	if (kernel_has_part("symbols"))
		add_link("vmlinux", kernel_part_path("symbols"));
	path = private_path("socket");
	return listen_unix("--gdb", path);
}

/* QEMU stops the guest when a client connects, and leaves it stopped unless the client detaches. */
static void stop_guest(void)
{
	static const char ask_why_stopped[] = "$?#3f";
	g_autofree char *path = private_path("socket");
	int fd = connect_unix(path);
	char byte = 0;

	write_all(fd, ask_why_stopped, strlen(ask_why_stopped));
	while (byte != '#')
		if (!read_all(fd, &byte, 1))
			fail("QEMU's GDB stub does not answer");
	write_all(fd, "+", 1);
	close(fd);
}

static void write_script(const char *path, const char *sections)
{
	g_autoptr(GString) script = g_string_new("set architecture i386:x86-64\n");
	g_autoptr(GError) problem = NULL;

	if (kernel_has_part("symbols"))
		g_string_append_printf(script, "file %s/vmlinux\n", directory);
	g_string_append_printf(script, "directory %s/source\n", directory);
	g_string_append_printf(script, "with confirm off -- add-symbol-file %s/rvaccel.ko%s\n",
			       directory, sections);
	/* A busy host can take longer than GDB's two seconds. */
	g_string_append(script, "set remotetimeout 60\n");
	g_string_append_printf(script, "target remote %s/socket\n", directory);
	if (!g_file_set_contents(path, script->str, -1, &problem))
		fail("%s", problem->message);
}

/* Called once the driver is loaded, with the text of a MESSAGE_SECTIONS. */
void gdb_announce(const char *sections)
{
	static bool announced;
	g_autofree char *path = private_path("gdbinit");

	write_script(path, sections);
	/* After a reset through QMP, a debugger may be connected already. */
	if (announced)
		return;
	announced = true;
	cleanup_add(path);
	stop_guest();
	warnx("the guest is stopped before the driver's probe; in another terminal, run:\n"
	      "  gdb-multiarch -q -x %s",
	      path);
}
