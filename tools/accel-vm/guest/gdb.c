// SPDX-License-Identifier: MIT
/* For --gdb: pauses between the driver's loading and its probe, and reports its addresses. */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "init.h"

#define PCI "/sys/bus/pci/"
#define SECTIONS "/sys/module/rvaccel/sections/"

void autoprobe_disable(void)
{
	write_setting(PCI "drivers_autoprobe", "0");
}

static void describe_section(FILE *text, const char *path)
{
	const char *name = path + strlen(SECTIONS);
	char address[32];
	FILE *file;

	/* Init sections have been freed, and the symbol tables are only the kernel's copies. */
	if (!strncmp(name, ".init", strlen(".init")) || !strcmp(name, ".symtab") ||
	    !strcmp(name, ".strtab"))
		return;
	file = fopen(path, "re");
	if (!file || fscanf(file, "%31s", address) != 1)
		fail(errno, "cannot read %s", path);
	fclose(file);
	fprintf(text, " -s %s %s", name, address);
}

/* The host replies after it has stopped the guest, so this returns when a debugger continues. */
static void report_sections(int control)
{
	struct message answer;
	glob_t sections;
	char *data;
	size_t size;
	FILE *text = open_memstream(&data, &size);

	if (glob(SECTIONS "{.[!.]*,*}", GLOB_BRACE, NULL, &sections))
		fail(0, "--gdb needs a kernel with CONFIG_KALLSYMS");
	for (size_t i = 0; i < sections.gl_pathc; i++)
		describe_section(text, sections.gl_pathv[i]);
	globfree(&sections);
	if (fclose(text) || !message_send(control, MESSAGE_SECTIONS, size) ||
	    !write_all(control, data, size) || !message_receive(control, &answer))
		fail(errno, "cannot report the driver's sections");
	free(data);
}

void probe_after_gdb(int control)
{
	glob_t devices = {};

	report_sections(control);
	write_setting(PCI "drivers_autoprobe", "1");
	glob(PCI "devices/*", 0, NULL, &devices);
	for (size_t i = 0; i < devices.gl_pathc; i++)
		write_setting(PCI "drivers_probe", strrchr(devices.gl_pathv[i], '/') + 1);
	globfree(&devices);
}
