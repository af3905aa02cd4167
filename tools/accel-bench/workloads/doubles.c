// SPDX-License-Identifier: MIT
/* Doubles, with libm. */
#include <math.h>

#include "workloads.h"

#define PI 3.14159265358979323846
#define OPTIONS 4096
#define BODIES 128
#define POINTS 8192

struct call_option {
	double spot, strike, years, volatility;
};

struct body {
	double x, y, z, vx, vy, vz, mass;
};

struct point {
	double re, im;
};

static double normal_distribution(double x)
{
	return 0.5 * erfc(-x / sqrt(2));
}

/* The Black-Scholes formula. */
static double price(const struct call_option *option, double rate)
{
	const double deviation = option->volatility * sqrt(option->years);
	const double d = (log(option->spot / option->strike) + rate * option->years) / deviation;

	return option->spot * normal_distribution(d + deviation / 2) -
	       option->strike * exp(-rate * option->years) * normal_distribution(d - deviation / 2);
}

double workload_options(void *memory, uint64_t rounds)
{
	struct call_option *options = memory;
	uint64_t seed = 3;
	double sum = 0;

	for (int i = 0; i < OPTIONS; i++) {
		options[i].spot = 50.0 + 100.0 * next_fraction(&seed);
		options[i].strike = 50.0 + 100.0 * next_fraction(&seed);
		options[i].years = 0.25 + 4.0 * next_fraction(&seed);
		options[i].volatility = 0.1 + 0.5 * next_fraction(&seed);
	}
	for (uint64_t round = 0; round < rounds; round++) {
		const double rate = 0.03 + 0.02 * sin((double)round);

		for (int i = 0; i < OPTIONS; i++)
			sum += price(&options[i], rate);
	}
	return sum;
}

static void advance(struct body *bodies, int count, double dt)
{
	/* This keeps close encounters from magnifying differences in rounding. */
	const double softening = 0.05;

	for (int i = 0; i < count; i++) {
		struct body *a = &bodies[i];

		for (int j = i + 1; j < count; j++) {
			struct body *b = &bodies[j];
			const double dx = b->x - a->x, dy = b->y - a->y, dz = b->z - a->z;
			const double squared = dx * dx + dy * dy + dz * dz + softening;
			const double pull = dt / (squared * sqrt(squared));

			a->vx += dx * b->mass * pull;
			a->vy += dy * b->mass * pull;
			a->vz += dz * b->mass * pull;
			b->vx -= dx * a->mass * pull;
			b->vy -= dy * a->mass * pull;
			b->vz -= dz * a->mass * pull;
		}
	}
	for (int i = 0; i < count; i++) {
		bodies[i].x += dt * bodies[i].vx;
		bodies[i].y += dt * bodies[i].vy;
		bodies[i].z += dt * bodies[i].vz;
	}
}

double workload_nbody(void *memory, uint64_t rounds)
{
	struct body *bodies = memory;
	uint64_t seed = 4;
	double sum = 0;

	for (int i = 0; i < BODIES; i++) {
		bodies[i] = (struct body){ .mass = 1.0 / BODIES };
		bodies[i].x = next_fraction(&seed);
		bodies[i].y = next_fraction(&seed);
		bodies[i].z = next_fraction(&seed);
	}
	for (uint64_t round = 0; round < rounds; round++)
		advance(bodies, BODIES, 1e-4);
	for (int i = 0; i < BODIES; i++)
		sum += fabs(bodies[i].vx) + fabs(bodies[i].vy) + fabs(bodies[i].vz);
	return sum;
}

static struct point times(struct point a, struct point b)
{
	return (struct point){ a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re };
}

/* Radix 2, by decimation in frequency, which leaves the indices' bits reversed. */
static void transform(struct point *points, int count)
{
	for (int half = count / 2; half; half /= 2) {
		const struct point step = { cos(PI / half), -sin(PI / half) };

		for (int start = 0; start < count; start += 2 * half) {
			struct point twiddle = { 1, 0 };

			for (int i = start; i < start + half; i++) {
				const struct point a = points[i], b = points[i + half];
				const struct point difference = { a.re - b.re, a.im - b.im };

				points[i] = (struct point){ a.re + b.re, a.im + b.im };
				points[i + half] = times(difference, twiddle);
				twiddle = times(twiddle, step);
			}
		}
	}
}

double workload_fft(void *memory, uint64_t rounds)
{
	struct point *points = memory;
	uint64_t seed = 5;
	double sum = 0;

	for (uint64_t round = 0; round < rounds; round++) {
		for (int i = 0; i < POINTS; i++)
			points[i] = (struct point){ next_fraction(&seed), 0 };
		transform(points, POINTS);
		for (int i = 0; i < POINTS; i++)
			sum += (fabs(points[i].re) + fabs(points[i].im)) * (i % 7 + 1);
	}
	return sum;
}
