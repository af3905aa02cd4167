// SPDX-License-Identifier: MIT
/* Dense arrays of floats. */
#include "workloads.h"

#define ORDER 128
#define PLATE 512

static void multiply(float *c, const float *a, const float *b, int n)
{
	for (int i = 0; i < n; i++) {
		for (int j = 0; j < n; j++) {
			float sum = 0;

			for (int k = 0; k < n; k++)
				sum += a[i * n + k] * b[k * n + j];
			c[i * n + j] = sum;
		}
	}
}

/* The weights make the sum depend on where each value is. */
static double weighted_sum(const float *values, int count)
{
	double sum = 0;

	for (int i = 0; i < count; i++)
		sum += (double)values[i] * (i % 7 + 1);
	return sum;
}

double workload_matmul(void *memory, uint64_t rounds)
{
	const int cells = ORDER * ORDER;
	float *a = memory, *b = a + cells, *c = b + cells;
	uint64_t seed = 1;
	double sum = 0;

	for (int i = 0; i < cells; i++) {
		a[i] = next_fraction(&seed);
		b[i] = next_fraction(&seed);
	}
	for (uint64_t round = 0; round < rounds; round++) {
		a[round % cells] += 1;
		multiply(c, a, b, ORDER);
		sum += weighted_sum(c, cells);
	}
	return sum;
}

static void diffuse(float *to, const float *from, int n)
{
	for (int y = 1; y < n - 1; y++) {
		for (int x = 1; x < n - 1; x++) {
			const int at = y * n + x;
			const float around =
				from[at - 1] + from[at + 1] + from[at - n] + from[at + n];

			to[at] = 0.5f * from[at] + 0.125f * around;
		}
	}
}

/* Heat spreads over a plate whose edge stays cold. */
double workload_stencil(void *memory, uint64_t rounds)
{
	const int cells = PLATE * PLATE;
	float *now = memory, *next = now + cells;
	uint64_t seed = 2;

	for (int y = 0; y < PLATE; y++) {
		for (int x = 0; x < PLATE; x++) {
			const int inside = x > 0 && y > 0 && x < PLATE - 1 && y < PLATE - 1;

			now[y * PLATE + x] = inside ? next_fraction(&seed) : 0;
			next[y * PLATE + x] = 0;
		}
	}
	for (uint64_t round = 0; round < rounds; round++) {
		float *const old = now;

		diffuse(next, now, PLATE);
		now = next;
		next = old;
	}
	return weighted_sum(now, cells);
}
