/* SPDX-License-Identifier: MIT */
/* Buffers as images. */
#ifndef ACCEL_DATA_IMAGE_H
#define ACCEL_DATA_IMAGE_H

#include <accel.h>

#include "rvaccel_image.h"

struct accel_layout buffer_layout(const struct accel_buffer *buffer);
/* Its error message is made to follow an argument's name. */
int image_describe(const struct accel_buffer *buffer, struct accel_image *image);

#endif
