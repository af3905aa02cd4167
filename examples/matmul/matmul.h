/* SPDX-License-Identifier: MIT */
#ifndef MATMUL_H
#define MATMUL_H

/* A block is TILE x TILE threads. */
#define TILE 16

#endif
