/* SPDX-License-Identifier: MIT */
#ifndef TRANSFORMER_H
#define TRANSFORMER_H

#define BLOCK_SIZE 128
#define HEAD_SIZE 32
#define MAX_TOKENS 256
#define NORM_EPSILON 1e-5f
#define ROTARY_BASE 10000.0f

#endif
