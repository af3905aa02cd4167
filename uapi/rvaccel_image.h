/* SPDX-License-Identifier: MIT */
/* The descriptor that passes an image to a kernel. The host writes it; device code reads it. */
#ifndef RVACCEL_IMAGE_H
#define RVACCEL_IMAGE_H

#include <stdint.h>

#define RVACCEL_IMAGE_VERSION 1

/**
 * enum rvaccel_image_type - The type of an image's components. A kernel aborts on any other value.
 * @RVACCEL_IMAGE_U8: uint8_t.
 * @RVACCEL_IMAGE_I8: int8_t.
 * @RVACCEL_IMAGE_U16: uint16_t.
 * @RVACCEL_IMAGE_I16: int16_t.
 * @RVACCEL_IMAGE_U32: uint32_t.
 * @RVACCEL_IMAGE_I32: int32_t.
 * @RVACCEL_IMAGE_F32: float.
 */
enum rvaccel_image_type {
	RVACCEL_IMAGE_U8 = 1,
	RVACCEL_IMAGE_I8 = 2,
	RVACCEL_IMAGE_U16 = 3,
	RVACCEL_IMAGE_I16 = 4,
	RVACCEL_IMAGE_U32 = 5,
	RVACCEL_IMAGE_I32 = 6,
	RVACCEL_IMAGE_F32 = 7,
};

/**
 * struct accel_image - An image, as a kernel's parameter. Its size never changes.
 * @version: %RVACCEL_IMAGE_VERSION. Later versions only give meaning to reserved members.
 * @type: An &enum rvaccel_image_type.
 * @components: In each element: 1, 2 or 4.
 * @address: The device address of element (0, 0, 0).
 * @row_pitch: Bytes from one row to the next.
 * @slice_pitch: Bytes from one slice to the next.
 * @width: Elements along x, at least one.
 * @height: Elements along y, at least one.
 * @depth: Elements along z, at least one.
 * @reserved: Zero.
 */
struct accel_image {
	uint32_t version;
	uint16_t type;
	uint16_t components;
	uint64_t address;
	uint64_t row_pitch;
	uint64_t slice_pitch;
	int32_t width;
	int32_t height;
	int32_t depth;
	uint32_t reserved[5];
};

#endif
