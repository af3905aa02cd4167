/* SPDX-License-Identifier: MIT */
/* How <accel/device.h> tells accel-cc about kernels. Not for programs to use. */
#ifndef ACCEL_SECTIONS_H
#define ACCEL_SECTIONS_H

/* Every function in this section is a kernel. */
#define __ACCEL_KERNEL_SECTION .text.accel_kernel

/* For each kernel in assembly, a string: its name and parameters, separated by commas. */
#define __ACCEL_SIGNATURE_SECTION .accel_signatures

/* Every variable in this section is shared memory, and dynamic if nothing defines it. */
#define __ACCEL_SHARED_SECTION .tbss.accel_shared

/* What <accel/cuda_names.h> turns a name into. */
#define __ACCEL_CUDA_NAME(name) name##__accel_cuda

#endif
