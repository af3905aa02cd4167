// SPDX-License-Identifier: MIT
/* accelctl top */
#include <accel.h>
#include <limits.h>
#include <unistd.h>

#include "../accelctl.h"
#include "frame.h"
#include "screen.h"

struct request {
	int64_t interval;
	unsigned int count; /* zero for no end */
	bool json;
};

static bool is_last(const struct request *request, unsigned int frames)
{
	return request->count && frames == request->count;
}

static void print_frames(const struct request *request, struct sampler *sampler)
{
	for (unsigned int frames = 0; !is_last(request, frames); frames++) {
		g_usleep(request->interval);
		sampler_update(sampler);
		if (request->json) {
			frame_print_json(&sampler->frame);
		} else {
			if (frames)
				putchar('\n');
			frame_print(&sampler->frame, DEFAULT_WIDTH, stdout);
		}
		flush_output();
	}
}

static void draw(const struct frame *frame)
{
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		fail_errno("cannot make a frame");
	if (frame)
		frame_print(frame, screen_width(), out);
	else
		fputs("accelctl top is measuring...\n", out);
	fclose(out);
	screen_draw(text);
	free(text);
}

static void draw_frames(const struct request *request, struct sampler *sampler)
{
	enum screen_event event = SCREEN_DEADLINE;
	unsigned int frames = 0;
	int64_t deadline = 0;

	screen_open();
	while (event != SCREEN_QUIT && !is_last(request, frames)) {
		if (event == SCREEN_DEADLINE)
			deadline = g_get_monotonic_time() + request->interval;
		draw(frames ? &sampler->frame : NULL);
		event = screen_wait(deadline);
		if (event == SCREEN_DEADLINE) {
			sampler_update(sampler);
			frames++;
		}
	}
	screen_close();
	/* The last frame went with the alternate screen, so print it again. */
	if (event != SCREEN_QUIT)
		frame_print(&sampler->frame, screen_width(), stdout);
}

/* Avoids opening a device, which would wake it. */
static bool has_something_to_watch(void)
{
	const char *backend;

	if (accel_backend_get_active(&backend) || accel_backend_check(backend)) {
		warnx("%s", accel_last_error());
		return false;
	}
	if (g_str_equal(backend, "emu")) {
		warnx("there is nothing to watch: with the emu backend, each process has its own devices; "
		      "run the program with ACCEL_TRACE=FILE for a timeline, or both in one accel-vm guest");
		return false;
	}
	return true;
}

bool run_top(int argc, char **argv)
{
	static const struct option options[] = {
		{ "interval", required_argument, NULL, 'i' },
		{ "count", required_argument, NULL, 'c' },
		{ "json", no_argument, NULL, 'j' },
		{ 0 },
	};
	struct request request = { .interval = G_TIME_SPAN_SECOND };
	struct sampler sampler = { 0 };
	int option;

	while ((option = next_option(argc, argv, options)) != -1) {
		if (option == 'i')
			request.interval = parse_seconds("--interval", optarg);
		else if (option == 'c')
			request.count = parse_number("--count", optarg, INT_MAX);
		else
			request.json = true;
	}
	refuse_arguments(argc, argv);
	if (!has_something_to_watch())
		return false;

	sampler_update(&sampler);
	if (!request.json && isatty(STDOUT_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb"))
		draw_frames(&request, &sampler);
	else
		print_frames(&request, &sampler);
	sampler_clear(&sampler);
	return true;
}
