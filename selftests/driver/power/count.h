/* SPDX-License-Identifier: MIT */
/* What kernels.S adds to the kernels of the ioctl tests. */
#ifndef COUNT_H
#define COUNT_H

/*
 * (out): counts in every place that a core has state, until parameter 0 is not zero. Parameter 1
 * follows the count. Each core has COUNT_SIZE bytes of out, for the words below.
 */
#define KERNEL_COUNT 0xc00
#define COUNT_SIZE 64

/* After n rounds: n, n (n + 1) / 2, n from a float register, 3 n from VMEM, and 5 n from out. */
#define COUNT_ROUNDS 0
#define COUNT_SUM 1
#define COUNT_FLOAT 2
#define COUNT_VMEM 3
#define COUNT_MEMORY 4

#endif
