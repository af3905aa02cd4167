/* SPDX-License-Identifier: MIT */
/* Work that the cores do with their C library, and the host with its own. */
#ifndef RUNTIME_H
#define RUNTIME_H

#include <stdint.h>
#include <string.h>

/* X(name, lowest argument, highest argument, error allowed in units of the last place) */
/* clang-format off */
#define UNARY_FUNCTIONS(X)                                                                    \
	X(sqrt, 0, 1e6, 0) X(floor, -99, 99, 0) X(ceil, -99, 99, 0) X(round, -99, 99, 0)      \
	X(trunc, -99, 99, 0) X(rint, -99, 99, 0) X(nearbyint, -99, 99, 0) X(fabs, -99, 99, 0) \
	X(sin, -1e4, 1e4, 2) X(cos, -1e4, 1e4, 2) X(tan, -9, 9, 2) X(asin, -1.1, 1.1, 2)      \
	X(acos, -1.1, 1.1, 2) X(atan, -9, 9, 2) X(sinh, -9, 9, 3) X(cosh, -9, 9, 3)           \
	X(tanh, -9, 9, 3) X(exp, -80, 80, 2) X(exp2, -99, 99, 2) X(expm1, -1, 1, 2)           \
	X(log, -1, 99, 2) X(log2, 0, 99, 3) X(log10, 0, 99, 3) X(log1p, -1, 1, 2)             \
	X(cbrt, -99, 99, 3) X(erf, -3, 3, 2)

#define BINARY_FUNCTIONS(X)                                                       \
	X(fmax, -9, 9, 0) X(fmin, -9, 9, 0) X(fmod, -99, 99, 0) X(pow, 0, 9, 2)   \
	X(atan2, -9, 9, 2) X(hypot, -99, 99, 2)
/* clang-format on */

struct sample {
	double x, y, as_double, as_float;
};

#define FORMATS(print)                                                                           \
	print("%d %u %x %#o %c %s %%\n", -42, 4000000000U, 0xbeef, 8, 'z', "text");              \
	print("%lld %llu %zu %hhd\n", -9000000000000000000LL, ~0ULL, (size_t)7, (char)100);      \
	print("%f %.3e %g %.17g %8.2f|%-8.2f|\n", 3.25, 12345.678, 1e-7, 0.1 + 0.2, 1.5f, -2.5); \
	print("%5d|%-5d|%05d|%+d|%*d|%.2s|\n", 1, 2, 3, 4, 3, 5, "abc");                         \
	print("%f %f %300d\n", __builtin_inf(), -0.0, 1)

enum {
	MOVES_SIZE = 512,
	MOVES = 3000
};

/* Seeded calls at all alignments and overlaps. Gives a digest of the bytes and the comparisons. */
static inline uint64_t shuffle_memory(unsigned char *bytes)
{
	uint64_t state = 1, digest = 0;

	for (int i = 0; i < MOVES; i++) {
		state = state * 6364136223846793005 + 1442695040888963407;

		unsigned char *a = bytes + (state >> 56 & 127), *b = bytes + (state >> 48 & 127);
		size_t size = state >> 40 & 127;
		int order;

		for (int j = 0; j < MOVES_SIZE; j++)
			bytes[j] = j * 7 + i;
		memmove(a, b, size);
		memcpy(b + MOVES_SIZE / 2, a, size);
		a[state >> 32 & 127] ^= state >> 24;
		order = memcmp(a, b + MOVES_SIZE / 2, size);
		memset(b, state >> 16, size / 2);
		digest += (order > 0) - (order < 0);
		for (int j = 0; j < MOVES_SIZE; j++)
			digest = digest * 31 + bytes[j];
	}
	return digest;
}

#endif
