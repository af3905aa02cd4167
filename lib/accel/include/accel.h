/* SPDX-License-Identifier: MIT */
#ifndef ACCEL_H
#define ACCEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "libaccel/shapes.h"

#ifdef __cplusplus
extern "C" {
#endif

#include "libaccel/base.h"
#include "libaccel/backends.h"
#include "libaccel/devices.h"
#include "libaccel/buffers.h"
#include "libaccel/programs.h"
#include "libaccel/arguments.h"
#include "libaccel/groups.h"
#include "libaccel/interrupts.h"
#include "libaccel/streams.h"
#include "libaccel/launches.h"
#include "libaccel/copies.h"
#include "libaccel/images.h"
#include "libaccel/sequences.h"
#include "libaccel/build.h"
#include "libaccel/sharing.h"
#include "libaccel/profiles.h"

#ifdef __cplusplus
}
#endif

#endif
