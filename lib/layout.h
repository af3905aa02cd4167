/* SPDX-License-Identifier: MIT */
/* Buffers as images. */
#ifndef ACCEL_LAYOUT_H
#define ACCEL_LAYOUT_H

#include <accel.h>

#include "rvaccel_image.h"

struct accel_layout layout_of(const struct accel_buffer *buffer);
/* Its sentence goes on from an argument's name. */
int layout_describe_image(const struct accel_buffer *buffer, struct accel_image *image);

#endif
