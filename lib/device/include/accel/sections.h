/* SPDX-License-Identifier: MIT */
/* How <accel/device.h> tells accel-cc about kernels. Not for programs to use. */
#ifndef ACCEL_SECTIONS_H
#define ACCEL_SECTIONS_H

/* Every function in this section is a kernel. */
#define __ACCEL_KERNEL_SECTION .text.accel_kernel

/* For each kernel in assembly, a string: its name and parameters, separated by commas. */
#define __ACCEL_SIGNATURE_SECTION .accel_signatures

/* In an object with this section, a VMEM variable that nothing defines is dynamic shared memory. */
#define __ACCEL_EXTERN_SHARED_SECTION .accel_extern_shared

/* What <accel/cuda_names.h> turns a name into. */
#define __ACCEL_CUDA_NAME(name) name##__accel_cuda

#endif
