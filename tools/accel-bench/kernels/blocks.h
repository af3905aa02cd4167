/* SPDX-License-Identifier: MIT */
/* The constants that the kernels in blocks.cpp share with their host. */
#ifndef BENCH_BLOCKS_H
#define BENCH_BLOCKS_H

#define BLOCK 256 /* threads in a one-dimensional block */
#define TILE 16 /* threads along each side of a square block */
#define WARP 32

#define TRANSPOSE_TILE 32
#define TRANSPOSE_ROWS 8
#define BINS 256
#define RADIUS 4
#define SOFTENING 0.01f
#define EPSILON 1e-5f
#define PATH_ROWS 16
#define SEQUENCE_LENGTH 64
#define MATCH 2
#define MISMATCH (-1)
#define GAP (-2)
#define WALSH_POINTS 1024

#endif
