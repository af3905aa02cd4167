// SPDX-License-Identifier: MIT
/* The sizes, alignments and result types here are those that nvcc 13.0 gives. */
#include <accel/cuda.h>
/* After <accel/cuda.h>, these change nothing. */
#include <accel/image.h>
#include <accel/vector.h>

#define LAYOUT(type, size, alignment) \
	static_assert(sizeof(type) == size && alignof(type) == alignment)
#define GIVES(type, ...) static_assert(__is_same(type, decltype(__VA_ARGS__)))

#define LAYOUTS(name, type, size1, size2, size3, size4, alignment4)                         \
	LAYOUT(name##1, size1, size1);                                                      \
	LAYOUT(name##2, size2, size2);                                                      \
	LAYOUT(name##3, size3, size1);                                                      \
	LAYOUT(name##4, size4, alignment4);                                                 \
	GIVES(type, name##1 ::x);                                                           \
	GIVES(type, name##4 ::w);                                                           \
	static_assert(make_##name##1(1).x == 1 && make_##name##2(1, 2).y == 2 &&            \
		      make_##name##3(1, 2, 3).z == 3 && make_##name##4(1, 2, 3, 4).w == 4); \
	static_assert(__is_aggregate(name##3) && __is_trivial(name##3))

LAYOUTS(char, signed char, 1, 2, 3, 4, 4);
LAYOUTS(uchar, unsigned char, 1, 2, 3, 4, 4);
LAYOUTS(short, short, 2, 4, 6, 8, 8);
LAYOUTS(ushort, unsigned short, 2, 4, 6, 8, 8);
LAYOUTS(int, int, 4, 8, 12, 16, 16);
LAYOUTS(uint, unsigned int, 4, 8, 12, 16, 16);
LAYOUTS(long, long, 8, 16, 24, 32, 16);
LAYOUTS(ulong, unsigned long, 8, 16, 24, 32, 16);
LAYOUTS(longlong, long long, 8, 16, 24, 32, 16);
LAYOUTS(ulonglong, unsigned long long, 8, 16, 24, 32, 16);
LAYOUTS(float, float, 4, 8, 12, 16, 16);
LAYOUTS(double, double, 8, 16, 24, 32, 16);
LAYOUT(double4_16a, 32, 16);
LAYOUT(ulong4_32a, 32, 32);
LAYOUT(dim3, 12, 4);
LAYOUT(accel_float3, 16, 16);
#ifndef float2 /* which is a macro if <accel/vector.h> came first */
LAYOUT(struct float2, 8, 8);
#endif
GIVES(uint3, threadIdx);
GIVES(dim3, blockDim);

#define UNARY(name)              \
	GIVES(float, name(1.f)); \
	GIVES(double, name(1.)); \
	GIVES(double, name(1))
#define BINARY(name)                  \
	GIVES(float, name(1.f, 1.f)); \
	GIVES(double, name(1.f, 1.)); \
	GIVES(double, name(1.f, 1))

UNARY(sqrt);
GIVES(float, fabs(1.f));
UNARY(exp);
UNARY(log2);
UNARY(sin);
UNARY(floor);
UNARY(logb);
UNARY(std::tanh);
BINARY(pow);
BINARY(fmax);
BINARY(atan2);
BINARY(copysign);
GIVES(int, abs(short(1)));
GIVES(long, abs(1L));
GIVES(long long, abs(1LL));
GIVES(float, abs(1.f));
GIVES(double, abs(1.));
GIVES(float, fma(1.f, 1.f, 1.f));
GIVES(double, fma(1.f, 1.f, 1));
GIVES(float, ldexp(1.f, 1));
GIVES(float, scalbn(1.f, 1));
UNARY(rsqrt);
UNARY(rcbrt);
UNARY(sinpi);
UNARY(cospi);
UNARY(exp10);
UNARY(j0);
GIVES(float, jn(1, 1.f));
GIVES(bool, isnan(1.f));
GIVES(unsigned int, min(1, 1U));

/* What CUDA programs commonly add. */
static float3 operator+(float3 a, float3 b)
{
	return make_float3(a.x + b.x, a.y + b.y, a.z + b.z);
}

static float2 fabs(float2 v)
{
	return { fabs(v.x), fabs(v.y) };
}

using namespace std;

template <class Pixel>
__global__ void shade(Pixel *pixels, float3 offset, float2 scale, double2 bias)
{
	Pixel &pixel = pixels[threadIdx.x];
	__shared__ float3 sums[2];
	const float3 &sum = sums[threadIdx.x] = accel_convert(float3, __ldg(&pixel)) + offset;
	const float *components = &sum.x;
	const auto [x, y] = fabs(scale);

	pixel = __shfl_xor_sync(3,
				make_uchar3(components[0] * x, components[1] * y, sum.z + bias.y),
				1);
}

template __global__ void shade(uchar3 *, float3, float2, double2);

__global__ void compute(double *out, float x, long big)
{
	float sine, cosine, whole;
	double half_sine, half_cosine;

	sincos(x, &sine, &cosine);
	sincospi(x - 0.5, &half_sine, &half_cosine);
	const double results[] = {
		abs(x),
		abs(double(x)),
		double(abs(big)),
		sqrt(-x),
		sine,
		cosine,
		modf(3 * x, &whole),
		whole,
		rsqrt(-x),
		rcbrt(x),
		sinpi(x),
		cospif(x),
		half_sine,
		half_cosine,
		exp10(x),
		sinpi(double(big)),
		cospi(big + 0.5),
		j0(x),
	};

	memcpy(out, results, sizeof(results));
}

__global__ void swap_channels(void *unused, accel_image image)
{
	const float4 read = accel_image_read_f32(image, 0, 0, 0);
	const int4 sampled = accel_image_sample_i32(image, ACCEL_SAMPLE_NEAREST, 0, 0, 0);

	accel_image_write_f32(image, 1, 0, 0, make_float4(read.w, read.z, read.y, sampled.x));
	accel_image_write_u32(image, 2, 0, 0, 9);
}
