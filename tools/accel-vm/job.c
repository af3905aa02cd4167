// SPDX-License-Identifier: MIT
/* Describes the command and its surroundings to the guest. */
#include <inttypes.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "machine/machine.h"
#include "supervise.h"

static void add_text(GString *job, enum job_field field, const char *text)
{
	g_string_append_c(job, field);
	g_string_append_len(job, text, (gssize)strlen(text) + 1);
}

static void add_number(GString *job, enum job_field field, uint64_t number)
{
	g_autofree char *text = g_strdup_printf("%" PRIu64, number);

	add_text(job, field, text);
}

static void add_list(GString *job, enum job_field field, char *const *texts, unsigned int count)
{
	for (unsigned int i = 0; i < count; i++)
		add_text(job, field, texts[i]);
}

static void add_user(GString *job, bool root)
{
	int count = getgroups(0, NULL);
	g_autofree gid_t *groups = g_new(gid_t, count);
	mode_t mask = umask(0);
	struct rlimit file_size;

	umask(mask);
	add_number(job, JOB_UMASK, mask);
	getrlimit(RLIMIT_FSIZE, &file_size);
	add_number(job, JOB_FILE_SIZE_SOFT, file_size.rlim_cur);
	add_number(job, JOB_FILE_SIZE_HARD, file_size.rlim_max);
	add_number(job, JOB_UID, root ? 0 : geteuid());
	add_number(job, JOB_GID, root ? 0 : getegid());
	count = getgroups(count, groups);
	for (int i = 0; i < count; i++)
		add_number(job, JOB_GROUP, groups[i]);
}

static unsigned int terminal_streams(bool tty)
{
	unsigned int outputs = isatty(STDOUT_FILENO) << PORT_STDOUT;

	outputs |= isatty(STDERR_FILENO) << PORT_STDERR;
	if (!tty)
		return outputs;
	/* A redirected output stays off the terminal, unless both are redirected. */
	return 1 << PORT_STDIN | (outputs ? outputs : 1 << PORT_STDOUT | 1 << PORT_STDERR);
}

static void add_streams(GString *job, bool tty)
{
	struct stat out, err;

	add_number(job, JOB_TERMINAL, terminal_streams(tty));
	add_number(job, JOB_TTY, tty);
	add_number(job, JOB_ONE_OUTPUT,
		   !fstat(STDOUT_FILENO, &out) && !fstat(STDERR_FILENO, &err) &&
			   out.st_dev == err.st_dev && out.st_ino == err.st_ino);
}

static char **guest_environment(const struct options *options)
{
	char **environment = g_environ_setenv(g_get_environ(), "ACCEL_BACKEND", "drm", true);

	if (options->device_gdb)
		environment =
			g_environ_setenv(environment, DEVICE_GDB_VARIABLE, DEVICE_GDB_PATH, true);
	return environment;
}

GString *job_describe(const struct options *options, const struct exports *exports,
		      unsigned int build_ports)
{
	g_auto(GStrv) environment = guest_environment(options);
	g_autofree char *modules = kernel_part_path("modules");
	GString *job = g_string_new(NULL);

	add_list(job, JOB_ARGUMENT, options->command, g_strv_length(options->command));
	add_list(job, JOB_ENVIRONMENT, environment, g_strv_length(environment));
	add_list(job, JOB_EXPORT, (char **)exports->paths->pdata, exports->paths->len);
	add_number(job, JOB_READ_ONLY, exports->read_only);
	add_number(job, JOB_SERVER_FILES, virtiofsd_max_files());
	add_text(job, JOB_DIRECTORY, exports->directory);
	add_text(job, JOB_MODULES, modules);
	add_number(job, JOB_DEVICES, options->devices->len);
	add_number(job, JOB_DEBUG_KERNEL, options->kernel == KERNEL_DEBUG);
	add_number(job, JOB_DEVICE_GDB, !!options->device_gdb);
	add_number(job, JOB_BUILD_PORTS, build_ports);
	add_number(job, JOB_GDB, options->gdb);
	add_number(job, JOB_TIME, g_get_real_time());
	add_user(job, options->root);
	add_streams(job, options->tty);
	return job;
}
