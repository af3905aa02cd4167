/* SPDX-License-Identifier: MIT */
/*
 * Reading, writing and sampling images. A kernel's parameter is a struct accel_image, whose width,
 * height, depth and components it may read. Pass zero for an axis that the image lacks.
 *
 * Any function works on any image. A value that changes type is clamped to the new type's range; a
 * float is rounded towards zero, and NaN is zero. Missing components read as those of (0, 0, 0, 1).
 */
#ifndef ACCEL_IMAGE_H
#define ACCEL_IMAGE_H

#include <stdbool.h>
#include <stdlib.h>

#include <accel/vector.h>
#include <rvaccel_image.h>

/**
 * enum accel_sampler - How to sample: a filter, a rule for what is outside, and units, ORed.
 * @ACCEL_SAMPLE_NEAREST: The element that holds the point. Element i reaches from i to i + 1.
 * @ACCEL_SAMPLE_LINEAR: A blend of the elements whose centres surround the point.
 * @ACCEL_SAMPLE_CLAMP: Outside, the nearest element at the edge.
 * @ACCEL_SAMPLE_BORDER: Outside, elements of zeroes.
 * @ACCEL_SAMPLE_REPEAT: Outside, the image repeats.
 * @ACCEL_SAMPLE_MIRROR: Outside, the image repeats, with every other copy reflected.
 * @ACCEL_SAMPLE_NORMALISED: Each axis reaches from 0 to 1, not to its extent.
 *
 * Give at most one filter and one rule. The defaults are the nearest element, clamping, and units
 * of elements.
 */
enum accel_sampler {
	ACCEL_SAMPLE_NEAREST = 0,
	ACCEL_SAMPLE_LINEAR = 1 << 0,
	ACCEL_SAMPLE_CLAMP = 0,
	ACCEL_SAMPLE_BORDER = 1 << 4,
	ACCEL_SAMPLE_REPEAT = 2 << 4,
	ACCEL_SAMPLE_MIRROR = 3 << 4,
	ACCEL_SAMPLE_NORMALISED = 1 << 8,
};

#define __ACCEL_SAMPLE_OUTSIDE (0xf << 4)
#define __ACCEL_IMAGE_BORDER (-1)

/* Forced inlining makes a constant sampler and unused components free. */
#define __ACCEL_IMAGE_INLINE static inline __attribute__((always_inline))

#define __ACCEL_IMAGE_INTEGER_TYPES(X)        \
	X(U8, uint8_t, 0, UINT8_MAX)          \
	X(I8, int8_t, INT8_MIN, INT8_MAX)     \
	X(U16, uint16_t, 0, UINT16_MAX)       \
	X(I16, int16_t, INT16_MIN, INT16_MAX) \
	X(U32, uint32_t, 0, UINT32_MAX)       \
	X(I32, int32_t, INT32_MIN, INT32_MAX)

/* A double holds a component of any type exactly, so every conversion goes through one. */
__ACCEL_IMAGE_INLINE double __accel_saturate(double value, double least, double most)
{
	return value != value ? 0 : __builtin_fmin(__builtin_fmax(value, least), most);
}

__ACCEL_IMAGE_INLINE accel_double4 __accel_saturate4(accel_double4 value, double least, double most)
{
	return make_accel_double4(__accel_saturate(value.x, least, most),
				  __accel_saturate(value.y, least, most),
				  __accel_saturate(value.z, least, most),
				  __accel_saturate(value.w, least, most));
}

__ACCEL_IMAGE_INLINE uintptr_t __accel_image_row(const struct accel_image *image, int y, int z)
{
	return image->address + (uint64_t)y * image->row_pitch + (uint64_t)z * image->slice_pitch;
}

#define __ACCEL_IMAGE_LOAD(name, type, ...)                                            \
	case RVACCEL_IMAGE_##name: {                                                   \
		const type *element = (const type *)row + (size_t)x * components;      \
		return make_accel_double4(element[0], components > 1 ? element[1] : 0, \
					  components > 2 ? element[2] : 0,             \
					  components > 2 ? element[3] : 1);            \
	}

/* Each index is within the image or is the border. */
__ACCEL_IMAGE_INLINE accel_double4 __accel_image_load(const struct accel_image *image, int x, int y,
						      int z)
{
	const uintptr_t row = __accel_image_row(image, y, z);
	const unsigned int components = image->components;

	if ((x | y | z) < 0)
		return make_accel_double4(0, 0, 0, components > 2 ? 0 : 1);
	switch (image->type) {
		__ACCEL_IMAGE_INTEGER_TYPES(__ACCEL_IMAGE_LOAD)
		__ACCEL_IMAGE_LOAD(F32, float, )
	default:
		abort();
	}
}

#define __ACCEL_IMAGE_STORE(name, type, converted)                    \
	case RVACCEL_IMAGE_##name: {                                  \
		type *element = (type *)row + (size_t)x * components; \
		const accel_double4 stored = converted;               \
		element[0] = (type)stored.x;                          \
		if (components > 1)                                   \
			element[1] = (type)stored.y;                  \
		if (components > 2) {                                 \
			element[2] = (type)stored.z;                  \
			element[3] = (type)stored.w;                  \
		}                                                     \
		return;                                               \
	}

#define __ACCEL_IMAGE_STORE_INTEGER(name, type, least, most) \
	__ACCEL_IMAGE_STORE(name, type, __accel_saturate4(value, least, most))

__ACCEL_IMAGE_INLINE void __accel_image_store(const struct accel_image *image, int x, int y, int z,
					      accel_double4 value)
{
	const uintptr_t row = __accel_image_row(image, y, z);
	const unsigned int components = image->components;

	if ((x | y | z) < 0 || x >= image->width || y >= image->height || z >= image->depth)
		return;
	switch (image->type) {
		__ACCEL_IMAGE_INTEGER_TYPES(__ACCEL_IMAGE_STORE_INTEGER)
		__ACCEL_IMAGE_STORE(F32, float, value)
	default:
		abort();
	}
}

/* Applies the sampler's rule to an index outside the axis. The result may be the border. */
__ACCEL_IMAGE_INLINE int __accel_image_index(int64_t index, int64_t extent, unsigned int sampler)
{
	if (index >= 0 && index < extent)
		return (int)index;
	switch (sampler & __ACCEL_SAMPLE_OUTSIDE) {
	case ACCEL_SAMPLE_BORDER:
		return __ACCEL_IMAGE_BORDER;
	case ACCEL_SAMPLE_REPEAT:
		return (int)((index % extent + extent) % extent);
	case ACCEL_SAMPLE_MIRROR:
		index = (index < 0 ? -1 - index : index) % (2 * extent);
		return (int)(index < extent ? index : 2 * extent - 1 - index);
	default:
		return index < 0 ? 0 : (int)(extent - 1);
	}
}

__ACCEL_IMAGE_INLINE accel_double4 __accel_image_read(const struct accel_image *image, int x, int y,
						      int z)
{
	return __accel_image_load(image, __accel_image_index(x, image->width, ACCEL_SAMPLE_CLAMP),
				  __accel_image_index(y, image->height, ACCEL_SAMPLE_CLAMP),
				  __accel_image_index(z, image->depth, ACCEL_SAMPLE_CLAMP));
}

/* The two elements that a sample takes along one axis, and the second's weight. */
struct __accel_image_taps {
	int first, second;
	double share;
};

__ACCEL_IMAGE_INLINE struct __accel_image_taps
__accel_image_find_taps(float coordinate, int extent, unsigned int sampler, bool has_axis)
{
	const bool linear = sampler & ACCEL_SAMPLE_LINEAR;
	const double scale = sampler & ACCEL_SAMPLE_NORMALISED ? extent : 1;
	const double place = __accel_saturate(coordinate * scale, -0x1p62, 0x1p62) - linear * 0.5;
	const int64_t below = (int64_t)place - ((double)(int64_t)place > place);
	struct __accel_image_taps taps = { 0, 0, 0 };

	if (has_axis) {
		taps.first = __accel_image_index(below, extent, sampler);
		taps.second = __accel_image_index(below + 1, extent, sampler);
		taps.share = linear ? place - (double)below : 0;
	}
	return taps;
}

__ACCEL_IMAGE_INLINE accel_double4 __accel_image_sample(const struct accel_image *image,
							unsigned int sampler, float x, float y,
							float z)
{
	const struct __accel_image_taps i = __accel_image_find_taps(x, image->width, sampler, true),
					j = __accel_image_find_taps(y, image->height, sampler,
								    image->height > 1 ||
									    image->depth > 1),
					k = __accel_image_find_taps(z, image->depth, sampler,
								    image->depth > 1);
	accel_double4 sum = 0;

	if (!(sampler & ACCEL_SAMPLE_LINEAR))
		return __accel_image_load(image, i.first, j.first, k.first);
	/* An element with zero weight is not read, so an infinity there does not spread. */
#pragma nounroll
	for (int corner = 0; corner < 8; corner++) {
		const double share = (corner & 1 ? i.share : 1 - i.share) *
				     (corner & 2 ? j.share : 1 - j.share) *
				     (corner & 4 ? k.share : 1 - k.share);

		if (share != 0)
			sum += share * __accel_image_load(image, corner & 1 ? i.second : i.first,
							  corner & 2 ? j.second : j.first,
							  corner & 4 ? k.second : k.first);
	}
	return sum;
}

__ACCEL_IMAGE_INLINE accel_int4 __accel_to_int4(accel_double4 value)
{
	return accel_convert(accel_int4, __accel_saturate4(value, INT32_MIN, INT32_MAX));
}

__ACCEL_IMAGE_INLINE accel_uint4 __accel_to_uint4(accel_double4 value)
{
	return accel_convert(accel_uint4, __accel_saturate4(value, 0, UINT32_MAX));
}

/**
 * accel_image_read_f32() - Read an element. Outside the image, read the nearest at its edge.
 * @image: The image.
 * @x: The element's column.
 * @y: Its row.
 * @z: Its slice.
 *
 * Return: Its components. The i32 and u32 forms give an int4 and a uint4.
 */
__ACCEL_IMAGE_INLINE accel_float4 accel_image_read_f32(struct accel_image image, int x, int y,
						       int z)
{
	return accel_convert(accel_float4, __accel_image_read(&image, x, y, z));
}

__ACCEL_IMAGE_INLINE accel_int4 accel_image_read_i32(struct accel_image image, int x, int y, int z)
{
	return __accel_to_int4(__accel_image_read(&image, x, y, z));
}

__ACCEL_IMAGE_INLINE accel_uint4 accel_image_read_u32(struct accel_image image, int x, int y, int z)
{
	return __accel_to_uint4(__accel_image_read(&image, x, y, z));
}

/**
 * accel_image_write_f32() - Write an element. Outside the image, do nothing.
 * @image: The image.
 * @x: The element's column.
 * @y: Its row.
 * @z: Its slice.
 * @value: Its components, or one scalar for all. The i32 and u32 forms take an int4 and a uint4.
 */
__ACCEL_IMAGE_INLINE void accel_image_write_f32(struct accel_image image, int x, int y, int z,
						accel_float4 value)
{
	__accel_image_store(&image, x, y, z, accel_convert(accel_double4, value));
}

__ACCEL_IMAGE_INLINE void accel_image_write_i32(struct accel_image image, int x, int y, int z,
						accel_int4 value)
{
	__accel_image_store(&image, x, y, z, accel_convert(accel_double4, value));
}

__ACCEL_IMAGE_INLINE void accel_image_write_u32(struct accel_image image, int x, int y, int z,
						accel_uint4 value)
{
	__accel_image_store(&image, x, y, z, accel_convert(accel_double4, value));
}

/**
 * accel_image_sample_f32() - Find an image's value at a point.
 * @image: The image.
 * @sampler: &enum accel_sampler values, ORed.
 * @x: The point along a row. NaN counts as zero.
 * @y: Along a column. It is ignored if the height and the depth are one.
 * @z: Through the slices. It is ignored if the depth is one.
 *
 * Return: The components. The i32 and u32 forms give an int4 and a uint4.
 */
__ACCEL_IMAGE_INLINE accel_float4 accel_image_sample_f32(struct accel_image image,
							 unsigned int sampler, float x, float y,
							 float z)
{
	return accel_convert(accel_float4, __accel_image_sample(&image, sampler, x, y, z));
}

__ACCEL_IMAGE_INLINE accel_int4 accel_image_sample_i32(struct accel_image image,
						       unsigned int sampler, float x, float y,
						       float z)
{
	return __accel_to_int4(__accel_image_sample(&image, sampler, x, y, z));
}

__ACCEL_IMAGE_INLINE accel_uint4 accel_image_sample_u32(struct accel_image image,
							unsigned int sampler, float x, float y,
							float z)
{
	return __accel_to_uint4(__accel_image_sample(&image, sampler, x, y, z));
}

#endif
