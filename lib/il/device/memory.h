/* SPDX-License-Identifier: MIT */
/* How generated kernels reach memory. Every access checks its index. */

#define IL_NO_ELEMENT UINT64_MAX

/* The compiler takes minutes over a few thousand checks in one function. */
#if IL_ACCESSES > 128
#define IL_ACCESS static __attribute__((noinline))
#else
#define IL_ACCESS IL_INLINE
#endif

static uint32_t il_widen(uint32_t bits, unsigned int size, enum il_widening widening)
{
	const unsigned int spare = 32 - 8 * size;
	const uint32_t top = UINT32_MAX >> spare;
	const int32_t value = (int32_t)(bits << spare) >> spare;
	union {
		float real;
		uint32_t bits;
	} lane;

	if (widening == IL_UNSIGNED)
		return bits;
	if (widening == IL_SIGNED)
		return value;
	if (widening == IL_UNORM)
		lane.real = (float)bits / top;
	else
		lane.real = __builtin_fmaxf((float)value / (top >> 1), -1);
	return lane.bits;
}

/* Out of line, so that a loop over four-lane elements stays small. */
static __attribute__((noinline)) void il_unpack(const struct il_binding *memory, uint64_t index,
						uint4 *element)
{
	const uint64_t first = index * memory->components;
	const unsigned int size = memory->component_size;
	uint32_t *lanes = (uint32_t *)element;

	*element = 0;
	if (index >= memory->count)
		return;
	lanes[3] = memory->missing_w;
	for (unsigned int i = 0; i < memory->components; i++) {
		if (size == sizeof(uint32_t))
			lanes[i] = ((uint32_t *)memory->address)[first + i];
		else
			lanes[i] = il_widen(size == 1 ? ((uint8_t *)memory->address)[first + i] :
							((uint16_t *)memory->address)[first + i],
					    size, memory->widening[i]);
	}
}

static __attribute__((noinline)) void il_pack(const struct il_binding *memory, uint64_t index,
					      uint4 element, unsigned int mask)
{
	const uint64_t first = index * memory->components;

	for (unsigned int i = 0; index < memory->count && i < memory->components; i++) {
		if (!(mask >> i & 1))
			continue;
		if (memory->component_size == sizeof(uint32_t))
			((uint32_t *)memory->address)[first + i] = element[i];
		else if (memory->component_size == sizeof(uint16_t))
			((uint16_t *)memory->address)[first + i] = element[i];
		else
			((uint8_t *)memory->address)[first + i] = element[i];
	}
}

/* Both paths end in one load, which the compiler can then make a float or an integer load. */
IL_ACCESS uint4 il_read(const struct il_binding *memory, uint64_t index)
{
	const uint4 *element = (uint4 *)(memory->address + index * sizeof(*element));
	uint4 unpacked;

	if (__builtin_expect(index >= memory->plain_count, 0)) {
		il_unpack(memory, index, &unpacked);
		element = &unpacked;
	}
	return *element;
}

/* Another thread may be writing the other lanes. */
IL_INLINE void il_store_lanes(uint4 *element, uint4 value, unsigned int mask)
{
#pragma unroll
	for (int i = 0; i < IL_LANES; i++) {
		if (mask >> i & 1)
			((uint32_t *)element)[i] = value[i];
	}
}

IL_ACCESS void il_write(const struct il_binding *memory, uint64_t index, uint4 value,
			unsigned int mask)
{
	if (__builtin_expect(index < memory->plain_count, 1))
		il_store_lanes((uint4 *)memory->address + index, value, mask);
	else
		il_pack(memory, index, value, mask);
}

/* The copy of a loop that il_loop_is_within() guards shadows this with true. */
enum {
	IL_IN_RANGE = false
};

/* Whether aL plus the offset names an element of four whole lanes in every iteration. */
IL_INLINE bool il_loop_is_within(struct il_loop loop, const struct il_binding *memory,
				 int64_t offset, bool in_first_row)
{
	const int64_t last = loop.counter + (loop.left - 1) * loop.step;
	const uint64_t count = in_first_row && memory->width < memory->plain_count ?
				       memory->width :
				       memory->plain_count;

	return last == (int32_t)last && (uint64_t)(loop.counter + offset) < count &&
	       (uint64_t)(last + offset) < count;
}

IL_INLINE uint4 *il_unchecked(const struct il_binding *memory, int64_t index)
{
	return (uint4 *)memory->address + index;
}

IL_INLINE uint64_t il_element_at(const struct il_binding *memory, uint64_t x, uint64_t y)
{
	return x < memory->width && y < memory->height ? x + y * memory->pitch : IL_NO_ELEMENT;
}

IL_ACCESS uint4 il_load(const struct il_binding *memory, bool has_rows, uint4 place, int offset_x,
			int offset_y)
{
	return il_read(memory, il_element_at(memory, (int64_t)(int32_t)place.x + offset_x,
					     has_rows ? (int64_t)(int32_t)place.y + offset_y : 0));
}

IL_INLINE uint64_t il_texel(float place, uint32_t size, bool unnorm, int offset)
{
	const float far = 0x1p40f;
	int64_t texel;

	if (!unnorm)
		place *= size;
	/* Without an offset everything below zero is the first texel, so there is no need to floor. */
	if (offset)
		place = __builtin_floorf(place);
	texel = (int64_t)__builtin_fminf(__builtin_fmaxf(place, offset ? -far : 0), far) + offset;
	if (offset && texel < 0)
		return 0;
	return texel < size ? texel : size - 1;
}

IL_ACCESS uint4 il_sample(const struct il_binding *memory, bool has_rows, bool unnorm, float4 place,
			  int offset_x, int offset_y)
{
	const uint64_t x = il_texel(place.x, memory->width, unnorm, offset_x);
	const uint64_t y = has_rows ? il_texel(place.y, memory->height, unnorm, offset_y) : 0;

	return il_read(memory, x + y * memory->pitch);
}

IL_INLINE uint4 il_describe(const struct il_binding *memory, bool as_integers)
{
	const uint4 shape = { memory->width, memory->height, 1, 1 };

	return as_integers ? shape : (uint4)accel_convert(float4, shape);
}

IL_ACCESS uint4 il_array_read(const uint4 *array, uint64_t count, uint64_t index)
{
	return index < count ? array[index] : (uint4)0;
}

IL_ACCESS void il_array_write(uint4 *array, uint64_t count, uint64_t index, uint4 value,
			      unsigned int mask)
{
	if (index < count)
		il_store_lanes(&array[index], value, mask);
}

/* Each of a group's threads has `slots` elements of `shared`. */
IL_INLINE uint4 il_shared_read(const uint4 *shared, unsigned int threads, unsigned int slots,
			       enum il_sharing sharing, uint4 place)
{
	const uint32_t slot = place.y / IL_LANES;
	uint64_t thread = place.x;

	if (slot >= slots || (sharing == IL_RELATIVE && thread >= ACCEL_WARP_SIZE))
		return 0;
	if (sharing == IL_RELATIVE)
		thread += accel_thread_rank() / ACCEL_WARP_SIZE * ACCEL_WARP_SIZE;
	return il_array_read(shared, threads * slots, thread * slots + slot);
}

IL_INLINE void il_fence(bool threads, bool shared, bool memory)
{
	const bool all = !threads && !shared && !memory;

	if (memory || all)
		__atomic_thread_fence(__ATOMIC_SEQ_CST);
	if (threads || all)
		accel_block_barrier();
	accel_block_fence();
}
