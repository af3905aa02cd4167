// SPDX-License-Identifier: MIT
/* Builds a kernel and runs it. Either may hang or crash, so each is done by a child process. */
#include <accel.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/fail.h"
#include "doctor.h"

#define THREADS 1000

/* The sum of the first n odd numbers is n squared. */
static const char source[] = "ACCEL_KERNEL void square(uint32_t *values)\n"
			     "{\n"
			     "	uint32_t *value = &values[accel_global_index().x];\n"
			     "	uint32_t sum = 0;\n"
			     "\n"
			     "	for (uint32_t i = 0; i < *value; i++)\n"
			     "		sum += 2 * i + 1;\n"
			     "	*value = sum;\n"
			     "}\n";

/* Writes its output and returns 0, or sets libaccel's last error and returns a negative errno. */
typedef int (*step_fn)(const void *input, FILE *output);

struct outcome {
	int error; /* ETIME if the limit passed */
	GString *output; /* the step's output, or the error message */
	double seconds;
};

struct run {
	unsigned int index;
	GBytes *program;
};

static G_NORETURN void run_child(step_fn step, const void *input, int fd)
{
	FILE *output = fdopen(fd, "w");
	int ret;

	if (!output)
		abort();
	setpgid(0, 0);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	ret = step(input, output);
	if (ret)
		fputs(accel_last_error(), output);
	fclose(output);
	_exit(-ret);
}

/* Returns false if the deadline passes before end of file. */
static bool read_until_end(int fd, int64_t deadline, GString *output)
{
	struct pollfd readable = { .fd = fd, .events = POLLIN };
	char bytes[BUFSIZ];
	ssize_t size;

	do {
		const int64_t left = deadline - g_get_monotonic_time();

		if (left <= 0 || poll(&readable, 1, (int)(left / G_TIME_SPAN_MILLISECOND)) <= 0)
			return false;
		size = read(fd, bytes, sizeof(bytes));
		g_string_append_len(output, bytes, MAX(size, 0));
	} while (size > 0);
	return true;
}

static struct outcome run_in_child(step_fn step, const void *input, int64_t limit)
{
	struct outcome outcome = { .output = g_string_new(NULL) };
	const int64_t start = g_get_monotonic_time();
	int ends[2], status = 0;
	pid_t child;

	if (pipe2(ends, O_CLOEXEC) || (child = fork()) < 0)
		fail_errno("cannot start a process");
	if (!child)
		run_child(step, input, ends[1]);
	setpgid(child, child);
	close(ends[1]);

	if (!read_until_end(ends[0], start + limit, outcome.output)) {
		/* accel-cc cleans up on SIGTERM. Do not wait: the child may hang in the driver. */
		kill(-child, SIGTERM);
		kill(child, SIGKILL);
		outcome.error = ETIME;
		g_string_printf(outcome.output, "it did not end in %g s",
				(double)limit / G_USEC_PER_SEC);
	} else if (waitpid(child, &status, 0) == child && WIFEXITED(status)) {
		outcome.error = WEXITSTATUS(status);
	} else {
		outcome.error = EINTR;
		g_string_printf(outcome.output, "its process died: %s",
				g_strsignal(WTERMSIG(status)));
	}
	close(ends[0]);
	outcome.seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
	return outcome;
}

static int build(const void *unused, FILE *output)
{
	const struct accel_build_options options = { .size = sizeof(options),
						     .flags = ACCEL_BUILD_NO_CACHE,
						     .name = "trial.c" };
	void *program;
	size_t size;
	const int ret = accel_compile(source, &options, &program, &size, NULL);

	if (!ret)
		fwrite(program, 1, size, output);
	return ret;
}

GBytes *check_build(int64_t limit)
{
	struct outcome outcome;

	report_progress("building a kernel");
	outcome = run_in_child(build, NULL, limit);
	if (!outcome.error) {
		report(VERDICT_OK, "build", "accel-cc built a kernel in %.1f s", outcome.seconds);
		return g_string_free_to_bytes(outcome.output);
	}

	report(VERDICT_FAILURE, "build", "a kernel was not built: %s", outcome.output->str);
	if (outcome.error == ETIME)
		remedy("if the machine is busy, raise --timeout; accel-cc -v shows each step");
	else if (access(g_get_tmp_dir(), W_OK | X_OK))
		remedy("set TMPDIR to a directory that is writable, which %s is not",
		       g_get_tmp_dir());
	else
		remedy("accel-cc and its runtime must be whole, and where libaccel expects them: " REINSTALL);
	return NULL;
}

static int compare_squares(const uint32_t *values)
{
	for (uint32_t i = 0; i < THREADS; i++) {
		if (values[i] != i * i) {
			accel_set_last_error("it gave %u as the square of %u", values[i], i);
			return -EDOM;
		}
	}
	return 0;
}

static int launch(const struct accel_kernel *kernel, const struct accel_buffer *buffer)
{
	struct accel_launch_config config = accel_launch_global(ACCEL_1D(THREADS));
	const struct accel_arg argument = ACCEL_ARG_BUFFER(buffer);

	config.flags = ACCEL_LAUNCH_WAIT;
	return accel_launch(kernel, &config, &argument, 1);
}

static int run(const void *input, FILE *unused)
{
	const struct run *request = input;
	size_t size;
	const void *bytes = g_bytes_get_data(request->program, &size);
	struct accel_device *device;
	struct accel_program *program;
	struct accel_kernel *kernel;
	struct accel_buffer *buffer;
	uint32_t values[THREADS];
	int ret;

	for (uint32_t i = 0; i < THREADS; i++)
		values[i] = i;
	ret = accel_device_open_index(request->index, NULL, &device);
	if (!ret)
		ret = accel_program_load_memory(device, bytes, size, NULL, &program);
	if (!ret)
		ret = accel_program_find_kernel(program, "square", &kernel);
	if (!ret)
		ret = accel_buffer_alloc_copy(device, values, sizeof(values), ACCEL_MEM_DEVICE,
					      NULL, &buffer);
	if (!ret)
		ret = launch(kernel, buffer) ?:
					       accel_buffer_read(buffer, 0, values, sizeof(values));
	accel_device_close(device);
	return ret ?: compare_squares(values);
}

void check_run(unsigned int index, GBytes *program, int64_t limit)
{
	const char *backend = NULL, *busy;
	struct outcome outcome;

	report_progress("running it");
	outcome = run_in_child(run, &(struct run){ index, program }, limit);
	if (!outcome.error) {
		report(VERDICT_OK, "run", "device %u ran it and was right, in %.1f s", index,
		       outcome.seconds);
		return;
	}

	report(VERDICT_FAILURE, "run", "the kernel failed on device %u: %s", index,
	       outcome.output->str);
	accel_backend_get_active(&backend);
	busy = outcome.error == ETIME ? "if the machine is busy, raise --timeout; " : "";
	if (outcome.error == ENOMEM)
		remedy("end what holds the memory, which accelctl top shows, or give the device more");
	else if (g_strcmp0(backend, "emu"))
		remedy("%stake away any inject= from the device's properties; failing that, " RESTART_DEVICE,
		       busy);
	else
		remedy("%stake away any inject= from ACCEL_EMU_DEVICES; failing that, " REINSTALL,
		       busy);
}
