// SPDX-License-Identifier: MIT
/* Layouts, and copies and fills of regions. */
#include <math.h>
#include <sys/param.h>

#include "capabilities.h"
#include "stream_rig.h"

STAGE_FIXTURE(region);

static struct accel_buffer *make_image(struct rig *rig, struct accel_layout layout)
{
	struct accel_buffer *image;

	ASSERT_OK(accel_buffer_alloc_image(rig->device, &layout, ACCEL_MEM_DEVICE, NULL, &image));
	return image;
}

static bool same_dim3(struct accel_dim3 a, struct accel_dim3 b)
{
	return a.x == b.x && a.y == b.y && a.z == b.z;
}

TEST_F(region, layouts_of_images_and_tensors)
{
	struct accel_layout layout = accel_layout_make(ACCEL_TYPE_I16, 4, ACCEL_3D(65, 3, 2));
	struct accel_buffer *buffer = make_image(rig, layout);
	struct accel_layout found = { .size = sizeof(found) };
	const size_t shape[] = { 2, 3, 4, 5 };

	ASSERT_OK(accel_buffer_get_layout(buffer, &found));
	EXPECT_TRUE(found.type == ACCEL_TYPE_I16 && found.components == 4 && found.pitch == 128);
	EXPECT_TRUE(same_dim3(found.extent, layout.extent));
	EXPECT_EQ(8 * 128 * 3 * 2, accel_buffer_size(buffer));
	layout.pitch = 67;
	EXPECT_EQ(67, accel_buffer_pitch(make_image(rig, layout)));

	ASSERT_OK(accel_buffer_alloc_tensor(rig->device, ACCEL_TYPE_F64, shape, 4, ACCEL_MEM_HOST,
					    NULL, &buffer));
	ASSERT_OK(accel_buffer_get_layout(buffer, &found));
	EXPECT_TRUE(found.type == ACCEL_TYPE_F64 && found.components == 1 && found.pitch == 5);
	EXPECT_TRUE(same_dim3(found.extent, ACCEL_3D(5, 4, 6)));
}

static int try_image(struct rig *rig, uint32_t type, uint32_t components, struct accel_dim3 extent,
		     size_t pitch)
{
	const struct accel_layout layout = { sizeof(layout), 0, type, components, extent, pitch };
	struct accel_buffer *image;

	return accel_buffer_alloc_image(rig->device, &layout, ACCEL_MEM_DEVICE, NULL, &image);
}

TEST_F(region, bad_layouts_are_refused)
{
	const size_t most = ACCEL_MAX_IMAGE_EXTENT;

	EXPECT_ERROR(EINVAL, "type 10", try_image(rig, 10, 1, ACCEL_1D(1), 0));
	EXPECT_ERROR(EINVAL, "not 3", try_image(rig, 0, 3, ACCEL_1D(1), 0));
	EXPECT_ERROR(EINVAL, "not 4 x 0 x 1", try_image(rig, 0, 1, ACCEL_2D(4, 0), 0));
	EXPECT_ERROR(EINVAL, "not 2147483648 x", try_image(rig, 0, 1, ACCEL_1D(most + 1), 0));
	EXPECT_ERROR(EINVAL, "pitch 4 is less than the width 5",
		     try_image(rig, 0, 1, ACCEL_1D(5), 4));
	EXPECT_ERROR(EOVERFLOW, "overflows", try_image(rig, 0, 1, ACCEL_3D(most, most, most), 0));
	EXPECT_ERROR(EOVERFLOW, "overflows", try_image(rig, 0, 2, ACCEL_1D(1), SIZE_MAX));
	EXPECT_EQ(-ENOMEM, try_image(rig, 0, 1, ACCEL_2D(most, most), 0));
}

/* An array of u16 components, and what it should hold. */
enum home {
	IN_IMAGE,
	IN_OTHER_HANDLE,
	IN_BUFFER,
	IN_MAPPING,
	IN_HOST,
	HOMES,
};

struct array {
	enum home home;
	struct accel_view view;
	struct accel_dim3 extent;
	size_t pitch;
	size_t components;
	size_t size;
	uint16_t *memory;
	uint16_t *expected;
};

static size_t pick(uint64_t *seed, size_t count)
{
	return next_random(seed) % count;
}

static void array_init(struct array *array, struct rig *rig, enum home home,
		       struct accel_dim3 extent, size_t components, uint64_t seed)
{
	const bool is_image = home == IN_IMAGE || home == IN_OTHER_HANDLE;
	struct accel_buffer *buffer = NULL;

	*array = (struct array){ .home = home, .extent = extent, .components = components };
	array->pitch = is_image ? roundup(extent.x, 64) : extent.x;
	array->size = array->pitch * extent.y * extent.z * components * sizeof(uint16_t);
	if (is_image)
		buffer = make_image(rig, accel_layout_make(ACCEL_TYPE_U16, components, extent));
	else if (home != IN_HOST)
		buffer = rig_buffer(rig, array->size,
				    home == IN_BUFFER ? ACCEL_MEM_DEVICE : ACCEL_MEM_HOST);
	array->memory = buffer ? rig_map(buffer) : malloc(array->size);
	array->expected = random_bytes(array->size, seed);
	memcpy(array->memory, array->expected, array->size);

	if (is_image)
		array->view = accel_view_buffer(buffer, ACCEL_ORIGIN);
	else
		array->view = accel_view_array(home == IN_BUFFER ? accel_buffer_address(buffer) :
								   ACCEL_HOST(array->memory),
					       ACCEL_TYPE_U16, components, extent, ACCEL_ORIGIN);
}

static void array_fini(struct array *array)
{
	if (array->home == IN_HOST)
		free(array->memory);
	free(array->expected);
}

static uint16_t *expected_row(const struct array *array, struct accel_dim3 origin, size_t y,
			      size_t z)
{
	const size_t row = (origin.z + z) * array->extent.y + origin.y + y;

	return array->expected + (row * array->pitch + origin.x) * array->components;
}

static struct accel_view view_at(const struct array *array, struct accel_dim3 origin)
{
	struct accel_view view = array->view;

	view.origin = origin;
	return view;
}

/* A third of the time all of it, so that rows and slices join up. */
static size_t pick_length(uint64_t *seed, size_t most)
{
	return pick(seed, 3) ? 1 + pick(seed, most) : most;
}

static struct accel_dim3 pick_extent(uint64_t *seed, struct accel_dim3 a, struct accel_dim3 b)
{
	const size_t x = pick_length(seed, MIN(a.x, b.x)), y = pick_length(seed, MIN(a.y, b.y));

	return ACCEL_3D(x, y, pick_length(seed, MIN(a.z, b.z)));
}

static struct accel_dim3 pick_origin(uint64_t *seed, struct accel_dim3 limit,
				     struct accel_dim3 extent)
{
	const size_t x = pick(seed, limit.x - extent.x + 1), y = pick(seed, limit.y - extent.y + 1);

	return ACCEL_3D(x, y, pick(seed, limit.z - extent.z + 1));
}

static bool boxes_meet(struct accel_dim3 a, struct accel_dim3 b, struct accel_dim3 extent)
{
	return a.x < b.x + extent.x && b.x < a.x + extent.x && a.y < b.y + extent.y &&
	       b.y < a.y + extent.y && a.z < b.z + extent.z && b.z < a.z + extent.z;
}

static void expect_copy(struct array *to, struct accel_dim3 at, const struct array *from,
			struct accel_dim3 origin, struct accel_dim3 extent)
{
	for (size_t z = 0; z < extent.z; z++) {
		for (size_t y = 0; y < extent.y; y++)
			memcpy(expected_row(to, at, y, z), expected_row(from, origin, y, z),
			       extent.x * to->components * sizeof(uint16_t));
	}
}

static void copy_at_random(struct rig *rig, struct array *to, const struct array *from,
			   uint64_t *seed)
{
	const struct accel_dim3 extent = pick_extent(seed, to->extent, from->extent);
	const struct accel_dim3 at = pick_origin(seed, to->extent, extent);
	const struct accel_dim3 origin = pick_origin(seed, from->extent, extent);
	struct accel_stream *stream = NULL;
	int ret;

	if (to->home == IN_HOST && from->home == IN_HOST)
		ASSERT_OK(accel_stream_default(rig->device, &stream));
	if (pick(seed, 2))
		ret = accel_copy_region(view_at(to, at), view_at(from, origin), extent);
	else
		ret = accel_copy_region_async(view_at(to, at), view_at(from, origin), extent,
					      stream);

	if (to == from && boxes_meet(at, origin, extent)) {
		EXPECT_ERROR(EINVAL, "overlap", ret);
	} else {
		ASSERT_OK(ret);
		expect_copy(to, at, from, origin, extent);
	}
}

static void fill_at_random(struct array *to, uint64_t *seed)
{
	const struct accel_dim3 extent = pick_extent(seed, to->extent, to->extent);
	const struct accel_dim3 at = pick_origin(seed, to->extent, extent);
	const size_t first = pick(seed, 60000);
	const struct accel_element value =
		accel_element_make(first, first + 1, first + 2, first + 3);

	ASSERT_OK(pick(seed, 2) ? accel_fill_region(view_at(to, at), extent, value) :
				  accel_fill_region_async(view_at(to, at), extent, value, NULL));
	for (size_t z = 0; z < extent.z; z++) {
		for (size_t y = 0; y < extent.y; y++) {
			for (size_t i = 0; i < extent.x * to->components; i++)
				expected_row(to, at, y, z)[i] = first + i % to->components;
		}
	}
}

/* Every pair of homes, each with itself too. */
static void check_random_regions(struct rig *rig, uint64_t seed)
{
	const struct accel_dim3 most = ACCEL_3D(64, 9, 5);
	const size_t components = 1 << seed % 3;
	struct array arrays[HOMES];
	struct rig other = rig_open(NULL);

	for (enum home home = 0; home < HOMES; home++)
		array_init(&arrays[home], home == IN_OTHER_HANDLE ? &other : rig, home,
			   pick_extent(&seed, most, most), components, seed + home);
	for (int step = 0; step < 3 * HOMES * (HOMES + 1); step++) {
		const enum home to = step % HOMES, from = step / HOMES % (HOMES + 1);

		if (from < HOMES)
			copy_at_random(rig, &arrays[to], &arrays[from], &seed);
		else if (to != IN_HOST)
			fill_at_random(&arrays[to], &seed);
		ASSERT_OK(accel_device_wait_idle(rig->device, PATIENCE));
		ASSERT_OK(accel_device_wait_idle(other.device, PATIENCE));
		ASSERT_EQ(0, memcmp(arrays[to].memory, arrays[to].expected, arrays[to].size))
		TH_LOG("step %d, to home %d from %d", step, to, from);
	}
	for (enum home home = 0; home < HOMES; home++)
		array_fini(&arrays[home]);
	accel_device_close(other.device);
}

TEST_F(region, seeded_regions_match_the_cpu)
{
	for (uint64_t seed = 0; seed < 6; seed++)
		check_random_regions(rig, seed);
}

TEST_F(region, seeded_regions_match_with_no_lockable_memory)
{
	ASSERT_EQ(0, enforce_memlock_limit(0));
	for (uint64_t seed = 6; seed < 9; seed++)
		check_random_regions(rig, seed);
}

/* Between the host, an image and another handle's, with margins that must not change. */
static void check_large_region(struct rig *rig, struct accel_dim3 extent)
{
	const enum home homes[] = { IN_HOST, IN_IMAGE, IN_OTHER_HANDLE, IN_HOST };
	const struct accel_dim3 shape = ACCEL_3D(extent.x + 3, extent.y + 1, extent.z);
	const struct accel_dim3 origin = ACCEL_3D(2, 1, 0);
	struct array arrays[ACCEL_COUNT(homes)];
	struct rig other = rig_open(NULL);

	for (size_t i = 0; i < ACCEL_COUNT(homes); i++)
		array_init(&arrays[i], homes[i] == IN_OTHER_HANDLE ? &other : rig, homes[i], shape,
			   1, i);
	for (size_t i = 1; i < ACCEL_COUNT(homes); i++) {
		ASSERT_OK(accel_copy_region(view_at(&arrays[i], origin),
					    view_at(&arrays[i - 1], origin), extent));
		expect_copy(&arrays[i], origin, &arrays[i - 1], origin, extent);
		ASSERT_EQ(0, memcmp(arrays[i].memory, arrays[i].expected, arrays[i].size));
	}
	for (size_t i = 0; i < ACCEL_COUNT(homes); i++)
		array_fini(&arrays[i]);
	accel_device_close(other.device);
}

TEST_F(region, is_split_within_rows_within_slices_and_between_them)
{
	const rlim_t limits[] = { MIB, 0 };

	for (size_t i = 0; i < ACCEL_COUNT(limits); i++) {
		ASSERT_EQ(0, enforce_memlock_limit(limits[i]));
		check_large_region(rig, ACCEL_3D(530001, 2, 1));
		check_large_region(rig, ACCEL_3D(1001, 530, 2));
		check_large_region(rig, ACCEL_3D(123, 50, 101));
	}
}

static uint8_t *reserve(size_t size)
{
	return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE,
		    -1, 0);
}

TEST_F(region, may_span_more_than_the_driver_pins_and_have_holes)
{
	const size_t pitch = 33 * MIB, rows = 5;
	struct accel_buffer *buffer = rig_buffer(rig, 2 * rows, ACCEL_MEM_DEVICE);
	const struct accel_view packed = accel_view_packed(accel_buffer_address(buffer));
	uint8_t *host = reserve(pitch * rows);
	const struct accel_view sparse = accel_view_array(ACCEL_HOST(host), ACCEL_TYPE_U8, 1,
							  ACCEL_2D(pitch, rows), ACCEL_ORIGIN);

	ASSERT_OK(accel_buffer_write(buffer, 0, "aAbBcCdDeE", 2 * rows));
	ASSERT_OK(accel_copy_region_async(sparse, packed, ACCEL_2D(2, rows), NULL));
	ASSERT_OK(accel_device_wait_idle(rig->device, PATIENCE));
	for (size_t row = 0; row < rows; row++) {
		EXPECT_TRUE(host[row * pitch] == 'a' + row && host[row * pitch + 1] == 'A' + row);
		ASSERT_EQ(0, mprotect(host + row * pitch + 4096, 4096, PROT_NONE));
	}
	ASSERT_OK(accel_copy_region_async(packed, sparse, ACCEL_2D(1, rows), NULL));
	ASSERT_OK(accel_buffer_read(buffer, 0, host, rows));
	EXPECT_STREQ("abcde", (char *)host);
}

/* A descriptor for each row would fill the ring of the held stream, and the call would not return. */
TEST_F(region, many_rows_take_few_descriptors)
{
	const struct accel_dim3 shape = ACCEL_3D(2, 301, 300), extent = ACCEL_3D(1, 300, 300);
	struct accel_stream *stream = stage_stream(stage, 0);
	struct array image, host;

	array_init(&image, rig, IN_BUFFER, shape, 1, 1);
	array_init(&host, rig, IN_HOST, shape, 1, 2);
	stage_launch(stage, stream, "await_gate", 0);
	ASSERT_OK(accel_fill_region_async(image.view, extent, accel_element_all(7), stream));
	ASSERT_OK(accel_copy_region_async(host.view, image.view, extent, stream));
	stage->board->gates[0] = 1;
	ASSERT_OK(accel_stream_wait(stream, PATIENCE));
	for (size_t row = 0; row < extent.y * extent.z; row++)
		*expected_row(&host, ACCEL_ORIGIN, row % extent.y, row / extent.y) = 7;
	EXPECT_EQ(0, memcmp(host.memory, host.expected, host.size));
	array_fini(&image);
	array_fini(&host);
}

#define EXPECT_FILL(type, c_type, value, ...)                                                  \
	do {                                                                                   \
		const c_type expected[4] = { __VA_ARGS__ };                                    \
		c_type seen[4];                                                                \
		const struct accel_view view =                                                 \
			accel_view_buffer(make_image(&self->stage.rig,                         \
						     accel_layout_make(type, 4, ACCEL_1D(2))), \
					  ACCEL_3D(1, 0, 0));                                  \
		ASSERT_OK(accel_fill_region(view, ACCEL_1D(1), value));                        \
		ASSERT_OK(accel_copy_region(accel_view_packed(ACCEL_HOST(seen)), view,         \
					    ACCEL_1D(1)));                                     \
		for (int i = 0; i < 4; i++)                                                    \
			EXPECT_TRUE(seen[i] == expected[i]);                                   \
	} while (0)

TEST_F(region, a_fill_converts_its_value)
{
	const struct accel_element value = accel_element_make(-2.75, 1e30, -1e30, 100.5);

	EXPECT_FILL(ACCEL_TYPE_U8, uint8_t, value, 0, 255, 0, 100);
	EXPECT_FILL(ACCEL_TYPE_I8, int8_t, value, -2, 127, -128, 100);
	EXPECT_FILL(ACCEL_TYPE_U16, uint16_t, value, 0, 65535, 0, 100);
	EXPECT_FILL(ACCEL_TYPE_I16, int16_t, value, -2, 32767, -32768, 100);
	EXPECT_FILL(ACCEL_TYPE_U32, uint32_t, value, 0, UINT32_MAX, 0, 100);
	EXPECT_FILL(ACCEL_TYPE_I32, int32_t, value, -2, INT32_MAX, INT32_MIN, 100);
	EXPECT_FILL(ACCEL_TYPE_U64, uint64_t, value, 0, UINT64_MAX, 0, 100);
	EXPECT_FILL(ACCEL_TYPE_I64, int64_t, value, -2, INT64_MAX, INT64_MIN, 100);
	EXPECT_FILL(ACCEL_TYPE_F32, float, value, -2.75F, 1e30F, -1e30F, 100.5F);
	EXPECT_FILL(ACCEL_TYPE_F64, double, value, -2.75, 1e30, -1e30, 100.5);
	EXPECT_FILL(ACCEL_TYPE_I32, int32_t, accel_element_all(NAN), 0, 0, 0, 0);
}

TEST_F(region, bad_regions_are_refused)
{
	struct accel_buffer *image =
		make_image(rig, accel_layout_make(ACCEL_TYPE_F32, 2, ACCEL_3D(5, 4, 3)));
	const struct accel_view whole = accel_view_buffer(image, ACCEL_ORIGIN);
	const uint64_t address = accel_buffer_address(image);
	const uint64_t next = accel_buffer_address(rig_buffer(rig, 1, ACCEL_MEM_DEVICE));
	const struct accel_element one = accel_element_all(1);
	float bytes[120];
	const struct accel_view host = accel_view_packed(ACCEL_HOST(bytes));
	struct accel_view view = whole;

	EXPECT_ERROR(ERANGE, "6 elements from x = 0 do not fit in the source, which has 5",
		     accel_copy_region(host, whole, ACCEL_1D(6)));
	view.origin = ACCEL_3D(0, 3, 0);
	EXPECT_ERROR(ERANGE, "from y = 3", accel_copy_region(view, host, ACCEL_2D(1, 2)));
	view.origin = ACCEL_3D(0, 0, SIZE_MAX);
	EXPECT_ERROR(ERANGE, "from z =", accel_fill_region(view, ACCEL_3D(1, 1, 2), one));
	view.reserved[1] = 1;
	EXPECT_ERROR(EINVAL, "reserved", accel_fill_region(view, ACCEL_1D(1), one));

	view = accel_view_array(ACCEL_HOST(bytes), ACCEL_TYPE_I32, 2, ACCEL_1D(5), ACCEL_ORIGIN);
	EXPECT_ERROR(EINVAL, "2 x f32, but the source's are 2 x i32",
		     accel_copy_region(whole, view, ACCEL_1D(1)));
	view.components = 3;
	EXPECT_ERROR(EINVAL, "not 3", accel_copy_region(whole, view, ACCEL_1D(1)));
	view.components = 0;
	EXPECT_ERROR(EINVAL, "0 components", accel_copy_region(whole, view, ACCEL_1D(1)));
	EXPECT_ERROR(EINVAL, "both views are packed", accel_copy_region(host, host, ACCEL_1D(1)));
	EXPECT_ERROR(EINVAL, "packed",
		     accel_fill_region(accel_view_packed(address), ACCEL_1D(1), one));
	EXPECT_ERROR(EINVAL, "the source is NULL",
		     accel_copy_region(whole, accel_view_buffer(NULL, ACCEL_ORIGIN), ACCEL_1D(1)));

	view = accel_view_array(address, ACCEL_TYPE_U8, 1, ACCEL_3D(SIZE_MAX / 2, 3, 1),
				ACCEL_ORIGIN);
	EXPECT_ERROR(EOVERFLOW, "overflows", accel_fill_region(view, ACCEL_1D(1), one));
	view.shape = ACCEL_2D(next - address, 2);
	EXPECT_ERROR(ERANGE, "do not fit", accel_fill_region(view, ACCEL_2D(1, 2), one));
	view.origin.y = 1;
	EXPECT_ERROR(ERANGE, "do not fit", accel_fill_region(view, ACCEL_1D(1), one));
	view.buffer = image;
	view.address = 0;
	EXPECT_ERROR(ERANGE, "do not fit in the destination",
		     accel_fill_region(view, ACCEL_1D(1), one));

	ASSERT_OK(accel_fill_region(whole, ACCEL_3D(5, 0, 3), one));
	ASSERT_OK(accel_copy_region(host, whole, ACCEL_3D(5, 4, 3)));
	for (size_t i = 0; i < ACCEL_COUNT(bytes); i++)
		ASSERT_TRUE(bytes[i] == 0);
}

TEST_HARNESS_MAIN
