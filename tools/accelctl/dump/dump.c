// SPDX-License-Identifier: MIT
/* accelctl dump: finds crash dumps, saves them and prints them. */
#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <glob.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "../accelctl.h"
#include "decode.h"
#include "rvaccel_dump.h"

#define KERNEL_DUMPS "/sys/class/devcoredump/devcd*"
#define SUFFIX ".dump"
#define RELEASE_POLL_US 2000
#define RELEASE_POLLS 5000

struct request {
	const char *output;
	bool save;
};

struct contents {
	char *bytes;
	size_t size;
};

/* Reads at most a dump's maximum size, so an endless file is harmless. Sets errno on failure. */
static bool read_contents(const char *path, struct contents *contents)
{
	FILE *file = fopen(path, "re");
	int error;

	*contents = (struct contents){ 0 };
	if (!file)
		return false;
	contents->bytes = malloc(RVACCEL_DUMP_MAX_SIZE);
	if (contents->bytes)
		contents->size = fread(contents->bytes, 1, RVACCEL_DUMP_MAX_SIZE, file);
	error = !contents->bytes || ferror(file) ? errno : 0;
	fclose(file);
	errno = error;
	return !error;
}

static bool print_contents(const char *name, const struct contents *contents)
{
	char error[DUMP_ERROR_SIZE];
	bool ok = dump_decode(contents->bytes, contents->size, stdout, error);

	if (!ok) {
		fflush(stdout);
		warnx("%s: %s", name, error);
	}
	return ok;
}

static bool print_file(const char *path)
{
	struct contents contents;
	bool ok = read_contents(path, &contents);

	if (ok)
		ok = print_contents(path, &contents);
	else
		warn("cannot read %s", path);
	free(contents.bytes);
	return ok;
}

/* A dump holds a process's data, so the file is private. An existing file is never overwritten. */
static bool save(const char *output, const struct contents *contents)
{
	const time_t now = time(NULL);
	const char *path = output;
	char name[NAME_MAX];
	FILE *file;
	bool ok;
	int fd;

	if (output) {
		fd = open(output, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	} else {
		strftime(name, sizeof(name), "rvaccel-%Y%m%d-%H%M%S-XXXXXX" SUFFIX, gmtime(&now));
		fd = mkstemps(name, strlen(SUFFIX));
		path = name;
	}
	file = fd < 0 ? NULL : fdopen(fd, "w");
	ok = file && fwrite(contents->bytes, contents->size, 1, file) == 1;
	if (file && fclose(file))
		ok = false;

	if (ok) {
		warnx("saved as %s", path);
		return true;
	}
	warn("the dump stays with the kernel, since it cannot be saved as %s", path);
	if (fd >= 0)
		unlink(path);
	return false;
}

/* devcoredump frees a dump asynchronously, and accepts no new one until the link has gone. */
static void wait_for_unlink(const char *link, const struct stat *before)
{
	struct stat now;

	for (int i = 0; i < RELEASE_POLLS && !lstat(link, &now) && now.st_ino == before->st_ino;
	     i++)
		usleep(RELEASE_POLL_US);
}

static bool release(const char *directory, const char *data)
{
	const int fd = open(data, O_WRONLY | O_CLOEXEC);
	g_autofree char *failing = g_build_filename(directory, "failing_device", NULL);
	g_autofree char *device = realpath(failing, NULL);
	g_autofree char *link = g_build_filename(device ?: directory, "devcoredump", NULL);
	struct stat before;
	const bool linked = !lstat(link, &before);
	const bool ok = fd >= 0 && write(fd, "1", 1) == 1;

	if (!ok)
		warn("cannot release %s", data);
	if (fd >= 0)
		close(fd);
	if (ok && linked)
		wait_for_unlink(link, &before);
	return ok;
}

/* Skips other drivers' dumps. An unreadable dump counts as found, since it may be ours. */
static bool handle_dump(const char *directory, const struct request *request, unsigned int *found)
{
	g_autofree char *data = g_build_filename(directory, "data", NULL);
	struct contents contents;
	bool ok = read_contents(data, &contents);

	if (!ok) {
		if (errno == EACCES)
			warnx("dump needs root, to read %s: " NEEDS_ROOT, data);
		else
			warn("cannot read %s", data);
		++*found;
	} else if (dump_has_magic(contents.bytes, contents.size)) {
		if (request->save)
			ok = save(request->output, &contents) && release(directory, data);
		if ((*found)++)
			putchar('\n');
		ok &= print_contents(data, &contents);
	}
	free(contents.bytes);
	return ok;
}

static bool handle_kernel_dumps(const struct request *request)
{
	unsigned int found = 0;
	glob_t dumps = { 0 };
	bool ok = true;

	glob(KERNEL_DUMPS, 0, NULL, &dumps);
	/* --output names one file, so it takes only the first dump. */
	for (size_t i = 0; i < dumps.gl_pathc && !(found && request->output); i++)
		ok &= handle_dump(dumps.gl_pathv[i], request, &found);
	globfree(&dumps);

	if (!found)
		warnx("the kernel has no crash dump; it keeps one for five minutes after a fault or a reset");
	return ok && found;
}

bool run_dump(int argc, char **argv)
{
	static const struct option options[] = {
		{ "output", required_argument, NULL, 'o' },
		{ "save", no_argument, NULL, 's' },
		{ 0 },
	};
	struct request request = { 0 };
	const char *path;
	int option;

	while ((option = next_option(argc, argv, options)) != -1) {
		if (option == 'o')
			request.output = optarg;
		request.save = true;
	}
	path = only_operand(argc, argv);
	if (path && request.save)
		fail_usage("--save and --output are for the kernel's dump, not for '%s'", path);
	return path ? print_file(path) : handle_kernel_dumps(&request);
}
