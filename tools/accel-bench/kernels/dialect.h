/* SPDX-License-Identifier: MIT */
/* Lets one source in CUDA's spelling compile both for the device and as OpenCL C. */
#ifndef BENCH_DIALECT_H
#define BENCH_DIALECT_H

#ifdef __OPENCL_C_VERSION__

/* What a pointer points into, which only OpenCL C spells out. */
#define GLOBAL global
#define SHARED local

#define __global__ kernel
#define __device__
#define __shared__ local
#define __syncthreads() barrier(CLK_LOCAL_MEM_FENCE)

#define AXES(query) ((uint2)(query(0), query(1)))
#define threadIdx AXES(get_local_id)
#define blockIdx AXES(get_group_id)
#define blockDim AXES(get_local_size)
#define gridDim AXES(get_num_groups)

#define atomicAdd atomic_add
#define expf exp
#define fmaxf fmax
#define rsqrtf rsqrt

#else

#include <accel/cuda.h>

#define GLOBAL
#define SHARED

#endif

#endif
