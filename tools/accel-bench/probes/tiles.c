// SPDX-License-Identifier: MIT
/* DMA sequences that move pitched tiles. A run lasts from its submission to the end of its wait. */
#include <string.h>

#include "../kernels/tiles.h"
#include "client.h"

/* Bytes between rows in device memory, so that DMA cannot merge rows. In VMEM they are packed. */
#define GAP 64
#define TILES_PER_MIB (MIB / TILE_SIZE)

ACCEL_DECLARE_PROGRAM(tiles_program);

struct rig {
	const struct settings *settings;
	int32_t width, height, pitch;
	uint32_t tiles;
	size_t span; /* of all the rows and their gaps */
	uint8_t *input, *output; /* the host's copies of the source and the destination */
	struct accel_device *device;
	struct accel_program *program;
	struct accel_group *group;
	struct accel_buffer *source, *destination;
	struct accel_sequence *sequence;
};

static void rig_init(struct rig *rig, const struct settings *settings, int32_t width)
{
	*rig = (struct rig){
		.settings = settings,
		.width = width,
		.height = TILE_SIZE / width,
		.pitch = width + GAP,
		.tiles = settings->mebibytes * TILES_PER_MIB,
	};
	rig->span = (size_t)rig->tiles * rig->height * rig->pitch;
	rig->input = g_malloc(rig->span);
	rig->output = g_malloc(rig->span);
	fill_with_noise(rig->input, rig->span);

	MUST(accel_device_open(NULL, &rig->device));
	MUST(accel_program_load_embedded(rig->device, &tiles_program, NULL, &rig->program));
	MUST(accel_group_alloc(rig->device, 1, NULL, &rig->group));
	MUST(accel_buffer_alloc_copy(rig->device, rig->input, rig->span, ACCEL_MEM_DEVICE, NULL,
				     &rig->source));
	MUST(accel_buffer_alloc(rig->device, rig->span, ACCEL_MEM_DEVICE, NULL, &rig->destination));
	MUST(accel_sequence_create(rig->device, NULL, &rig->sequence));
}

static void rig_fini(struct rig *rig)
{
	accel_sequence_free(rig->sequence);
	accel_device_close(rig->device);
	g_free(rig->output);
	g_free(rig->input);
}

static struct accel_tile_side buffer_side(const struct rig *rig, const struct accel_buffer *buffer)
{
	const int32_t advance = rig->height * rig->pitch;

	return (struct accel_tile_side){
		.address = accel_buffer_address(buffer),
		.pitch = rig->pitch,
		.dims = { { VMEM_TILES, advance },
			  { TILES_PER_MIB / VMEM_TILES, VMEM_TILES * advance },
			  { (int32_t)rig->settings->mebibytes, TILES_PER_MIB * advance } },
	};
}

static struct accel_tile_side vmem_side(const struct rig *rig)
{
	struct accel_tile_side side = {
		.pitch = rig->width,
		.dims = { { VMEM_TILES, TILE_SIZE },
			  { TILES_PER_MIB / VMEM_TILES, 0 },
			  { (int32_t)rig->settings->mebibytes, 0 } },
	};

	MUST(accel_program_find_vmem(rig->program, "vmem_tiles", &side.address, NULL));
	return side;
}

static struct accel_tile_side first_dimension(struct accel_tile_side side)
{
	side.dims[1].count = side.dims[2].count = 1;
	return side;
}

static void add_transfer(struct rig *rig, enum accel_trigger_mode mode, struct accel_tile_side from,
			 struct accel_tile_side to)
{
	const struct accel_tile_transfer transfer = {
		.size = sizeof(transfer),
		.width = rig->width,
		.height = rig->height,
		.mode = mode,
		.source = from,
		.destination = to,
	};

	MUST(accel_sequence_add(rig->sequence, &transfer));
}

static void clear_destination(struct rig *rig)
{
	memset(rig->output, 0, rig->span);
	MUST(accel_buffer_write(rig->destination, 0, rig->output, rig->span));
}

/* The destination must repeat the source's first tiles, with zeroes in the gaps. */
static void check_destination(struct rig *rig, uint32_t source_tiles)
{
	static const uint8_t empty_gap[GAP];
	const size_t period = (size_t)source_tiles * rig->height * rig->pitch;

	MUST(accel_buffer_read(rig->destination, 0, rig->output, rig->span));
	for (size_t at = 0; at < rig->span; at += rig->pitch) {
		if (memcmp(rig->output + at, rig->input + at % period, rig->width) != 0 ||
		    memcmp(rig->output + at + rig->width, empty_gap, GAP) != 0)
			fail("row %zu of the tiles with rows of %d bytes is wrong", at / rig->pitch,
			     rig->width);
	}
}

static void check_hash(const struct rig *rig, uint32_t stride)
{
	const size_t row_words = rig->width / sizeof(uint64_t);
	const size_t pitch_words = rig->pitch / sizeof(uint64_t);
	const uint64_t *words = (const uint64_t *)rig->input;
	uint64_t expected = 0, hash;

	for (uint32_t tile = 0; tile < rig->tiles; tile++, words += rig->height * pitch_words) {
		for (size_t i = 0; i < TILE_WORDS; i += stride)
			expected = hash_word(expected,
					     words[i / row_words * pitch_words + i % row_words]);
	}
	MUST(accel_core_read_param_u64(accel_group_core(rig->group, 0), 0, &hash));
	if (hash != expected)
		fail("the tiles with rows of %d bytes are wrong in VMEM", rig->width);
}

static double time_kernel(struct rig *rig, const char *name, const struct accel_arg *args,
			  size_t count)
{
	struct accel_kernel *kernel;
	int64_t start;

	MUST(accel_program_find_kernel(rig->program, name, &kernel));
	start = g_get_monotonic_time();
	MUST(accel_group_start(rig->group, kernel, args, count, NULL));
	MUST(accel_group_wait(rig->group, ACCEL_FOREVER));
	return bandwidth_since(start, rig->settings);
}

static double time_stream(struct rig *rig)
{
	struct accel_stream *stream;
	int64_t start;
	double rate;

	MUST(accel_stream_default(rig->device, &stream));
	clear_destination(rig);
	start = g_get_monotonic_time();
	MUST(accel_sequence_submit(rig->sequence, stream));
	MUST(accel_stream_wait(stream, ACCEL_FOREVER));
	rate = bandwidth_since(start, rig->settings);
	check_destination(rig, rig->tiles);
	return rate;
}

static double time_loads(struct rig *rig, uint32_t stride)
{
	const struct accel_arg args[] = { ACCEL_ARG_SEQUENCE(rig->sequence),
					  ACCEL_ARG_U32(rig->tiles), ACCEL_ARG_U32(stride) };
	const double rate = time_kernel(rig, "load_tiles", args, ACCEL_COUNT(args));

	check_hash(rig, stride);
	return rate;
}

static double time_stores(struct rig *rig)
{
	const struct accel_arg args[] = { ACCEL_ARG_SEQUENCE(rig->sequence),
					  ACCEL_ARG_U32(rig->tiles) };
	double rate;

	clear_destination(rig);
	rate = time_kernel(rig, "store_tiles", args, ACCEL_COUNT(args));
	check_destination(rig, VMEM_TILES);
	return rate;
}

static void measure_stream(const struct settings *settings, unsigned int width, double *rates)
{
	struct rig rig;

	rig_init(&rig, settings, (int32_t)width);
	add_transfer(&rig, ACCEL_MODE_CONTINUOUS, buffer_side(&rig, rig.source),
		     buffer_side(&rig, rig.destination));
	time_stream(&rig);
	for (unsigned int run = 0; run < settings->runs; run++)
		rates[run] = time_stream(&rig);
	rig_fini(&rig);
}

static void measure_to_vmem(const struct settings *settings, unsigned int width, double *rates)
{
	struct rig rig;

	rig_init(&rig, settings, (int32_t)width);
	add_transfer(&rig, ACCEL_MODE_TILE, buffer_side(&rig, rig.source), vmem_side(&rig));
	/* Reading every word would time the core, so timed runs check each tile's first and last. */
	time_loads(&rig, 1);
	for (unsigned int run = 0; run < settings->runs; run++)
		rates[run] = time_loads(&rig, TILE_WORDS - 1);
	rig_fini(&rig);
}

static void measure_from_vmem(const struct settings *settings, unsigned int width, double *rates)
{
	struct rig rig;

	rig_init(&rig, settings, (int32_t)width);
	/* The first trigger fills VMEM too. Those bytes are timed, but not counted. */
	add_transfer(&rig, ACCEL_MODE_CONTINUOUS, first_dimension(buffer_side(&rig, rig.source)),
		     first_dimension(vmem_side(&rig)));
	add_transfer(&rig, ACCEL_MODE_TILE, vmem_side(&rig), buffer_side(&rig, rig.destination));
	time_stores(&rig);
	for (unsigned int run = 0; run < settings->runs; run++)
		rates[run] = time_stores(&rig);
	rig_fini(&rig);
}

const struct probe tiles_on_stream = { .name = "tiles on a stream", .measure = measure_stream };
const struct probe tiles_to_vmem = { .name = "tiles to VMEM", .measure = measure_to_vmem };
const struct probe tiles_from_vmem = { .name = "tiles from VMEM", .measure = measure_from_vmem };
