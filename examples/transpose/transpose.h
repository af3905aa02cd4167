/* SPDX-License-Identifier: MIT */
#ifndef TRANSPOSE_H
#define TRANSPOSE_H

/* A block of TILE x BLOCK_ROWS threads moves TILE x TILE elements. */
#define TILE 32
#define BLOCK_ROWS 8

#endif
