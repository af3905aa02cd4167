/* SPDX-License-Identifier: MIT */
/* One more kernel for ../ioctl/kernels.h. */
#ifndef WORK_H
#define WORK_H

/*
 * (nanoseconds): ends once it has seen that much of the device's clock go by in short steps. A
 * longer step may be time off the core, so it has run for about that long or more.
 */
#define KERNEL_WORK 0x600
#define WORK_LONGEST_STEP_NS 10000

#endif
