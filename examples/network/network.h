/* SPDX-License-Identifier: MIT */
#ifndef NETWORK_H
#define NETWORK_H

/* Pictures and feature maps are square, and their channels are innermost. */
#define PICTURE_SIDE 38
#define CHANNELS 3

#define TAPS 3
#define FILTERS 8
#define MAP_SIDE (PICTURE_SIDE - TAPS + 1)
/* Scales a convolution's sum back to eight bits. */
#define SCALE_SHIFT 9

#define POOL 2
#define POOLED_SIDE (MAP_SIDE / POOL)
#define FEATURES (POOLED_SIDE * POOLED_SIDE * FILTERS)

#define CLASSES 21

#endif
