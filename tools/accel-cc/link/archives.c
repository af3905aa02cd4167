// SPDX-License-Identifier: MIT
/* The user's libraries, and the members that the linker took from them. */
#include <ar.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "checks.h"
#include "common/toolchain.h"
#include "link.h"

#define THIN_ARCHIVE_MAGIC "!<thin>\n"
/* lld parses any unknown file as a linker script, which takes huge memory for a large file. */
#define MAX_SCRIPT_SIZE (16 << 20)

char **linker_inputs(char **flags)
{
	GStrvBuilder *paths = g_strv_builder_new();

	for (char **library = flags; *library; library++) {
		const char *name, *file;

		if (**library != '-' && g_file_test(*library, G_FILE_TEST_IS_REGULAR))
			g_strv_builder_add(paths, *library);
		if (!g_str_has_prefix(*library, "-l"))
			continue;
		name = *library + strlen("-l");
		file = *name == ':' ? name + 1 : g_strconcat("lib", name, ".a", NULL);
		for (char **flag = flags; *flag; flag++)
			if (g_str_has_prefix(*flag, "-L"))
				g_strv_builder_add(paths, g_build_filename(*flag + strlen("-L"),
									   file, NULL));
	}
	return g_strv_builder_end(paths);
}

void check_linker_inputs(char **flags)
{
	for (char **path = linker_inputs(flags); *path; path++) {
		const int fd = open(*path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
		char magic[SARMAG + 1] = "";
		struct stat status;

		if (fd < 0)
			continue;
		if (!fstat(fd, &status) && status.st_size > MAX_SCRIPT_SIZE &&
		    read(fd, magic, SARMAG) == SARMAG && !g_str_has_prefix(magic, ELFMAG) &&
		    !g_str_equal(magic, ARMAG) && !g_str_equal(magic, THIN_ARCHIVE_MAGIC))
			fail("%s is not an object or an archive", *path);
		close(fd);
	}
}

/* The archive in "ARCHIVE(MEMBER)". Either part may contain parentheses. */
static char *archive_of(const char *member)
{
	for (const char *bracket = member; (bracket = strchr(bracket, '(')); bracket++) {
		char *path = g_strndup(member, bracket - member);

		if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
			return path;
	}
	return NULL;
}

static void open_members(const char *path, GHashTable *wanted, GPtrArray *members)
{
	const int fd = open(path, O_RDONLY | O_CLOEXEC);
	Elf *archive = elf_begin(fd, ELF_C_READ_MMAP, NULL), *member;
	Elf_Cmd next = ELF_C_READ_MMAP;

	while (elf_kind(archive) == ELF_K_AR && (member = elf_begin(fd, next, archive))) {
		const Elf_Arhdr *header = elf_getarhdr(member);
		char *name = g_strdup_printf("%s(%s)", path, header ? header->ar_name : "");

		if (g_hash_table_contains(wanted, name) && is_riscv_file(member)) {
			size_t size = 0;
			const char *bytes = elf_rawfile(member, &size);

			g_ptr_array_add(members,
					elf_file_new(g_byte_array_new_take(g_memdup2(bytes, size),
									   size),
						     name));
		}
		next = elf_next(member);
		elf_end(member);
	}
	elf_end(archive);
	close(fd);
}

GPtrArray *extracted_members(const char *report)
{
	const char *const own[] = { runtime_path("libaccel-device.a"), LIBC, LIBGCC, NULL };
	GHashTable *wanted = g_hash_table_new(g_str_hash, g_str_equal);
	GPtrArray *archives = g_ptr_array_new(), *members = g_ptr_array_new();
	char *text;

	/* The user's own --why-extract sends the report elsewhere. */
	if (!g_file_get_contents(report, &text, NULL, NULL))
		return members;
	for (char **line = g_strsplit(text, "\n", -1); *line; line++) {
		/* The columns are the referring file, the member and the symbol. */
		char **columns = g_strsplit(*line, "\t", -1);
		char *archive = g_strv_length(columns) > 1 ? archive_of(columns[1]) : NULL;

		if (!archive || g_strv_contains(own, archive))
			continue;
		g_hash_table_add(wanted, columns[1]);
		if (!g_ptr_array_find_with_equal_func(archives, archive, g_str_equal, NULL))
			g_ptr_array_add(archives, archive);
	}
	for (guint i = 0; i < archives->len; i++)
		open_members(archives->pdata[i], wanted, members);
	return members;
}
