// SPDX-License-Identifier: MIT
/* The device's side of the trace: turns the times that it wrote into slices of queues and cores. */
#include <string.h>
#include <sys/param.h>

#include "base/deadline.h"
#include "program/shape.h"
#include "tracer.h"

#define TRACK_NAME_SIZE 160
#define MAX_FUNCTIONS 8

/* By the device's clock. Zero is for what it has not written. */
struct span {
	uint64_t begin;
	uint64_t end;
};

/* A core's track or, for RVACCEL_NO_CORE, the queue's own. */
static struct track *find_track(struct queue_trace *queue, unsigned int core)
{
	static const char *const roles[] = {
		[QUEUE_STREAM] = "stream",
		[QUEUE_DEFAULT_STREAM] = "default stream",
		[QUEUE_GROUP] = "group",
		[QUEUE_COPY] = "synchronous copies",
	};
	struct track *track = core == RVACCEL_NO_CORE ? &queue->track : &queue->core_tracks[core];
	const struct tracer *tracer = queue->tracer;
	char name[TRACK_NAME_SIZE], handle[24] = "", number[16] = "", place[24] = "";

	if (log_knows_track(track))
		return track;
	if (tracer->number > 1)
		snprintf(handle, sizeof(handle), " (handle %u)", tracer->number);
	if (queue->role != QUEUE_DEFAULT_STREAM)
		snprintf(number, sizeof(number), " %u", queue->number);
	if (core != RVACCEL_NO_CORE)
		snprintf(place, sizeof(place), " core %u", core);
	snprintf(name, sizeof(name), "%s%s %s%s%s", basename(tracer->device->info.node), handle,
		 roles[queue->role], number, place);
	log_name_track(track, name);
	return track;
}

static struct span read_span(const __u64 *begin, const __u64 *end)
{
	return (struct span){ __atomic_load_n(begin, __ATOMIC_RELAXED),
			      __atomic_load_n(end, __ATOMIC_RELAXED) };
}

static struct span core_span(const struct work *work, unsigned int core)
{
	const struct recording *recording = work->kernel.recording;
	const struct rvaccel_profile *block = recording ? recording->memory.mapping : work->slot;

	return read_span(&block->cores[core].begin_ns, &block->cores[core].end_ns);
}

static struct span work_span(const struct work *work)
{
	const __u64 *stamps = work->slot;
	struct span whole = { 0, 0 };

	if (work->type != DRM_RVACCEL_OP_START)
		return read_span(&stamps[0], &stamps[1]);
	for (unsigned int core = 0; core < work->kernel.cores; core++) {
		const struct span span = core_span(work, core);

		if (span.begin && (!whole.begin || span.begin < whole.begin))
			whole.begin = span.begin;
		whole.end = MAX(whole.end, MAX(span.begin, span.end));
	}
	return whole;
}

/* However the clocks disagree, nothing happens before it was asked for or out of order. */
static int64_t place(const struct queue_trace *queue, const struct work *work, struct track *track,
		     uint64_t device_time)
{
	const int64_t time = device_time ? clock_to_host(queue->tracer, device_time) : 0;

	return track_advance(track, MAX(time, work->submitted + MIN_TIME_STEP));
}

static const char *kernel_name(const struct work *work)
{
	return work->kernel.name ?: "kernel";
}

static void log_dim3(const char *key, size_t x, size_t y, size_t z)
{
	char text[DIM3_TEXT_SIZE];

	accel_dim3_format(ACCEL_3D(x, y, z), text, sizeof(text));
	log_string(key, text);
}

static void begin(struct queue_trace *queue, struct work *work, uint64_t device_time)
{
	struct track *track = find_track(queue, RVACCEL_NO_CORE);
	const int64_t time = place(queue, work, track, device_time);

	if (work->type == DRM_RVACCEL_OP_START) {
		const struct rvaccel_grid *grid = &work->kernel.grid;

		log_named_event(PHASE_BEGIN, track, time, "kernel", kernel_name(work));
		log_number("cores", work->kernel.cores);
		if (grid->blocks[0]) {
			log_dim3("grid", grid->blocks[0], grid->blocks[1], grid->blocks[2]);
			log_dim3("block", grid->block_size[0], grid->block_size[1],
				 grid->block_size[2]);
		}
	} else {
		log_named_event(PHASE_BEGIN, track, time, "transfer", work->transfer.name);
		log_number(work->transfer.unit, (int64_t)work->transfer.amount);
	}
	log_end();
	if (work->flow)
		log_flow(PHASE_FLOW_FINISH, track, time, work->flow);
	work->has_begun = true;
}

void slice_show_progress(struct queue_trace *queue, struct work *work)
{
	const struct span span = work_span(work);

	if (span.begin && !work->has_begun)
		begin(queue, work, span.begin);
}

static void log_traffic(const struct accel_profile_figures *figures)
{
	for (int kind = 0; kind < RVACCEL_MEMORY_KINDS; kind++) {
		const struct accel_traffic *bytes = traffic_of(figures, kind);

		log_enter(traffic_kinds[kind].name);
		if (figures->flags & ACCEL_PROFILE_COUNT) {
			log_number("loaded", bytes->loaded);
			log_number("stored", bytes->stored);
		}
		log_number("dma_read", bytes->dma_read);
		log_number("dma_written", bytes->dma_written);
		log_leave();
	}
}

static void log_functions(const struct recording *recording)
{
	log_enter("functions");
	for (size_t rank = 0; rank < MIN(recording->ranked_count, MAX_FUNCTIONS); rank++) {
		const struct accel_profile_function *function = &recording->ranked[rank];

		log_enter((char[]){ (char)('0' + rank), '\0' });
		log_string("name", function->name);
		log_number("ns", function->ns);
		if (recording->flags & ACCEL_PROFILE_COUNT)
			log_number("instructions", function->instructions);
		log_leave();
	}
	log_leave();
}

/* The keys are the members of struct accel_profile_figures. */
static void log_profile(struct recording *recording)
{
	const struct accel_profile_figures total = recording_total(recording);

	log_number("translation_ns", total.translation_ns);
	log_number("run_ns", total.run_ns);
	log_number("interpreted_ns", total.interpreted_ns);
	log_number("dma_wait_ns", total.dma_wait_ns);
	log_number("block_barrier_ns", total.block_barrier_ns);
	log_number("group_barrier_ns", total.group_barrier_ns);
	log_number("host_wait_ns", total.host_wait_ns);
	log_number("turn_wait_ns", total.turn_wait_ns);
	if (total.flags & ACCEL_PROFILE_COUNT)
		log_number("instructions", total.instructions);
	log_traffic(&total);
	log_functions(recording);
}

static void log_cores(struct queue_trace *queue, const struct work *work)
{
	for (unsigned int core = 0; core < work->kernel.cores; core++) {
		const struct span span = core_span(work, core);
		struct track *track;

		if (!span.begin)
			continue;
		track = find_track(queue, core);
		log_named_event(PHASE_BEGIN, track, place(queue, work, track, span.begin), "core",
				kernel_name(work));
		log_end();
		log_event(PHASE_END, track, place(queue, work, track, span.end));
		log_end();
	}
}

static void log_error(uint32_t error, bool has_run)
{
	char text[128];

	snprintf(text, sizeof(text), "%s%s", has_run ? "" : "not run: ",
		 error == RVACCEL_ERROR_DEVICE_LOST ? "the device was lost" :
						      fault_type_of(error)->name);
	log_string("error", text);
}

void slice_finish(struct queue_trace *queue, struct work *work, uint32_t error)
{
	struct track *track = find_track(queue, RVACCEL_NO_CORE);
	const bool is_kernel = work->type == DRM_RVACCEL_OP_START;
	const struct span span = work_span(work);

	if (!work->has_begun)
		begin(queue, work, span.begin);
	if (is_kernel)
		log_cores(queue, work);
	if (error) {
		log_named_event(PHASE_INSTANT, track, place(queue, work, track, span.end),
				"failure", "failed");
		log_error(error, span.begin);
		log_end();
	}
	log_event(PHASE_END, track, place(queue, work, track, span.end));
	log_enter("args");
	if (error)
		log_error(error, span.begin);
	if (is_kernel && work->kernel.recording)
		log_profile(work->kernel.recording);
	log_end();
}

void slice_mark_interrupt(struct queue_trace *queue, const struct rvaccel_event *event)
{
	const int64_t now = deadline_after(0);
	int64_t time = now;

	if (event->software.time_ns)
		time = MIN(clock_to_host(queue->tracer, event->software.time_ns), now);
	log_named_event(PHASE_INSTANT, find_track(queue, event->core), time, "interrupt",
			"interrupt");
	log_number("code", event->software.code);
	log_end();
}
