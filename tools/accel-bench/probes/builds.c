// SPDX-License-Identifier: MIT
/* How long accel-cc takes on the host to build generated programs with barriers. */
#include <glib/gstdio.h>

#include "common/toolchain.h"
#include "probes.h"

#define ACCEL_CC "accel-cc"
#define FEWER_KERNELS 20
#define FEWER_EXCHANGES 10 /* each has two barriers */

struct rig {
	char *directory, *source, *preprocessed, *output;
};

/*
 * In each exchange, a thread takes another's value through shared memory. It also uses the value
 * of the exchange with half the number, so more values live across a barrier in a longer kernel.
 */
static void add_kernel(GString *text, size_t number, size_t exchanges, bool conditional)
{
	g_string_append_printf(
		text,
		"ACCEL_KERNEL void kernel%zu(const float *in, const int *chosen, float *out)\n"
		"{\n"
		"ACCEL_SHARED float tile[256];\n"
		"const int t = accel_thread_index().x, i = accel_global_index().x;\n"
		"const float v0 = in[i] + %zu;\n",
		number, number);
	for (size_t i = 1; i <= exchanges; i++) {
		g_string_append_printf(text, "float v%zu = v%zu;\n", i, i - 1);
		if (conditional)
			g_string_append_printf(text, "if (chosen[%zu]) ", i);
		g_string_append_printf(text,
				       "{\n"
				       "tile[t] = v%zu;\n"
				       "accel_block_barrier();\n"
				       "v%zu = tile[(t + %zu) %% 256] * in[i + %zu] + v%zu;\n"
				       "accel_block_barrier();\n"
				       "}\n",
				       i, i, i, i, i / 2);
	}
	g_string_append_printf(text, "out[i] = v%zu;\n}\n", exchanges);
}

/* Returns the milliseconds that the command took. */
static double time_command(const char *const *command)
{
	const int64_t start = g_get_monotonic_time();
	GError *error = NULL;
	int status;

	if (!g_spawn_sync(NULL, (char **)command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL,
			  &status, &error) ||
	    !g_spawn_check_wait_status(status, &error))
		fail("cannot measure %s: %s", command[0], error->message);
	return microseconds_since(start) / 1000;
}

static double run_accel_cc(void *state)
{
	const struct rig *rig = state;

	return time_command((const char *[]){ ACCEL_CC, rig->source, "-o", rig->output, NULL });
}

static double run_clang(void *state)
{
	const struct rig *rig = state;

	return time_command((const char *[]){ CLANG, DEVICE_FLAGS, "-Qunused-arguments", "-c",
					      rig->preprocessed, "-o", rig->output, NULL });
}

static struct rig *new_rig(size_t kernels, size_t exchanges, bool conditional)
{
	g_autoptr(GString) text = g_string_new("#include <accel/device.h>\n");
	struct rig *rig = g_new(struct rig, 1);
	GError *error = NULL;

	for (size_t i = 0; i < kernels; i++)
		add_kernel(text, i, exchanges, conditional);
	rig->directory = g_dir_make_tmp("accel-bench-XXXXXX", &error);
	if (!rig->directory)
		fail("cannot write a program to build: %s", error->message);
	rig->source = g_build_filename(rig->directory, "kernels.c", NULL);
	rig->preprocessed = g_build_filename(rig->directory, "kernels.i", NULL);
	rig->output = g_build_filename(rig->directory, "kernels.elf", NULL);
	if (!g_file_set_contents(rig->source, text->str, -1, &error))
		fail("cannot write a program to build: %s", error->message);
	return rig;
}

static void close_rig(void *state)
{
	struct rig *rig = state;
	char *const paths[] = { rig->source, rig->preprocessed, rig->output, rig->directory };

	for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
		g_remove(paths[i]);
		g_free(paths[i]);
	}
	g_free(rig);
}

static void *open_for_accel_cc(size_t kernels, size_t exchanges, bool conditional)
{
	struct rig *rig = new_rig(kernels, exchanges, conditional);

	run_accel_cc(rig);
	return rig;
}

static void *open_small(const struct trial *trial)
{
	return open_for_accel_cc(1, 1, false);
}

/* Only accel-cc knows where the device's headers are. */
static void *open_small_for_clang(const struct trial *trial)
{
	struct rig *rig = new_rig(1, 1, false);

	time_command(
		(const char *[]){ ACCEL_CC, "-E", rig->source, "-o", rig->preprocessed, NULL });
	run_clang(rig);
	return rig;
}

static size_t count_for(const struct trial *trial, size_t fewer)
{
	return scaled(&trial->settings, fewer) * trial->parameter;
}

static void *open_kernels(const struct trial *trial)
{
	return open_for_accel_cc(count_for(trial, FEWER_KERNELS), 1, false);
}

static void *open_barriers(const struct trial *trial)
{
	return open_for_accel_cc(1, count_for(trial, FEWER_EXCHANGES), false);
}

static void *open_branches(const struct trial *trial)
{
	return open_for_accel_cc(1, count_for(trial, FEWER_EXCHANGES), true);
}

#define BUILD(title, opener, runner) \
	{ .name = title, .place = ON_HOST, .open = opener, .run = runner, .close = close_rig }

const struct probe small_build = BUILD(ACCEL_CC, open_small, run_accel_cc);
const struct probe small_build_by_clang = BUILD("clang -c", open_small_for_clang, run_clang);
const struct probe build_of_kernels = BUILD(ACCEL_CC, open_kernels, run_accel_cc);
const struct probe build_of_barriers = BUILD(ACCEL_CC, open_barriers, run_accel_cc);
const struct probe build_of_branches = BUILD(ACCEL_CC, open_branches, run_accel_cc);
