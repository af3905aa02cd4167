// SPDX-License-Identifier: MIT
#include "workloads.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define NOINLINE __attribute__((noinline))

static uint32_t next_random(uint64_t *state)
{
	*state = *state * 6364136223846793005 + 1442695040888963407;
	return *state >> 33;
}

static uint64_t hash_words(const void *memory, size_t size)
{
	uint64_t hash = 0, word;

	for (size_t i = 0; i < size; i += sizeof(word)) {
		memcpy(&word, (const char *)memory + i, sizeof(word));
		hash = (hash ^ hash >> 29) * 31 + word;
	}
	return hash;
}

static void fill_floats(float *values, size_t count, uint64_t seed)
{
	for (size_t i = 0; i < count; i++)
		values[i] = (float)(next_random(&seed) % 2001) / 1000 - 1;
}

static NOINLINE void multiply(float *c, const float *a, const float *b, int n)
{
	for (int i = 0; i < n; i++)
		for (int k = 0; k < n; k++) {
			float scale = a[i * n + k];

			for (int j = 0; j < n; j++)
				c[i * n + j] += scale * b[k * n + j];
		}
}

static uint64_t matrix(void *memory, uint64_t rounds)
{
	const int n = 96 + (rounds & 1);
	float *a = memory, *b = a + n * n, *c = b + n * n;

	fill_floats(a, 2 * n * n, 1);
	while (rounds--)
		multiply(c, a, b, n);
	return hash_words(c, n * n * sizeof(*c));
}

static NOINLINE void relax(float *to, const float *from, int n)
{
	for (int y = 1; y < n - 1; y++)
		for (int i = y * n + 1; i < y * n + n - 1; i++)
			to[i] = 0.2f *
				(from[i] + from[i - 1] + from[i + 1] + from[i - n] + from[i + n]);
}

static uint64_t stencil(void *memory, uint64_t rounds)
{
	const int n = 200 + (rounds & 1);
	float *a = memory, *b = a + n * n;

	fill_floats(a, 2 * n * n, 2);
	while (rounds--) {
		relax(b, a, n);
		relax(a, b, n);
	}
	return hash_words(a, n * n * sizeof(*a));
}

static int clamp(int value, int limit)
{
	return value < 0 ? 0 : value >= limit ? limit - 1 : value;
}

static NOINLINE void blur(uint8_t *to, const uint8_t *from, int n)
{
	static const float weights[] = { 0.06f, 0.24f, 0.4f, 0.24f, 0.06f };

	for (int y = 0; y < n; y++)
		for (int x = 0; x < n; x++) {
			float sum = 0.5f;

			for (int dy = -2; dy <= 2; dy++)
				for (int dx = -2; dx <= 2; dx++)
					sum += weights[dy + 2] * weights[dx + 2] *
					       from[clamp(y + dy, n) * n + clamp(x + dx, n)];
			to[y * n + x] = (uint8_t)sum;
		}
}

static NOINLINE void sobel(uint8_t *to, const uint8_t *from, int n)
{
	for (int y = 1; y < n - 1; y++)
		for (int x = 1; x < n - 1; x++) {
			const uint8_t *p = from + y * n + x;
			float across =
				p[1 - n] + 2 * p[1] + p[1 + n] - p[-1 - n] - 2 * p[-1] - p[n - 1];
			float down =
				p[n - 1] + 2 * p[n] + p[n + 1] - p[-n - 1] - 2 * p[-n] - p[1 - n];

			to[y * n + x] = (uint8_t)fminf(sqrtf(across * across + down * down), 255);
		}
}

static uint64_t image(void *memory, uint64_t rounds)
{
	const int n = 100 + (rounds & 1);
	uint8_t *picture = memory, *blurred = picture + n * n, *edges = blurred + n * n;
	uint64_t seed = 3;

	for (int i = 0; i < n * n; i++)
		picture[i] = next_random(&seed);
	while (rounds--) {
		blur(blurred, picture, n);
		sobel(edges, blurred, n);
	}
	return hash_words(blurred, 2 * n * n);
}

/* Only functions whose results are exact, and so the same in every libm. */
static uint64_t doubles(void *memory, uint64_t rounds)
{
	double sum = 0;
	uint64_t seed = 4;

	for (uint64_t i = 0; i < 5000 * rounds; i++) {
		double x = next_random(&seed) / 4096.0 - 200000;
		int exponent;

		sum += floor(x) / 3 + ceil(x / 7) + round(x / 2) + sqrt(fabs(x)) + fmod(x, 977.25);
		sum += frexp(x, &exponent) + floorf((float)x) + (double)lrint(x);
		sum = fma(sum, 0.999, exponent);
	}
	return hash_words(&sum, sizeof(sum));
}

static uint32_t rotate(uint32_t value, int bits)
{
	return value << bits | value >> (32 - bits);
}

static uint64_t hashes(void *memory, uint64_t rounds)
{
	uint32_t *table = memory, crc = 0, a = 1, b = 2, c = 3, d = 4;
	uint8_t *bytes = (uint8_t *)(table + 256);
	uint64_t seed = 5;

	for (int i = 0; i < 256 + 8192; i++)
		table[i] = next_random(&seed);
	while (rounds--) {
		for (int i = 0; i < 32768; i++)
			crc = table[(crc ^ bytes[i]) & 255] ^ crc >> 8;
		for (int i = 0; i < 8192; i++) {
			a += b + table[i];
			d = rotate(d ^ a, 16);
			c += d;
			b = rotate(b ^ c, 12);
		}
	}
	return (uint64_t)crc << 32 | (a ^ b ^ c ^ d);
}

static void quicksort(uint32_t *values, long low, long high)
{
	while (low < high) {
		uint32_t pivot = values[(low + high) / 2];
		long i = low, j = high;

		while (i <= j) {
			while (values[i] < pivot)
				i++;
			while (values[j] > pivot)
				j--;
			if (i <= j) {
				uint32_t swapped = values[i];

				values[i++] = values[j];
				values[j--] = swapped;
			}
		}
		quicksort(values, low, j);
		low = i;
	}
}

static uint64_t sort(void *memory, uint64_t rounds)
{
	const int count = 10000;
	uint32_t *values = memory;
	uint64_t seed = 6;

	while (rounds--) {
		for (int i = 0; i < count; i++)
			values[i] = next_random(&seed);
		quicksort(values, 0, count - 1);
	}
	return hash_words(values, count * sizeof(*values));
}

static NOINLINE uint64_t fibonacci(uint64_t n)
{
	return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

static uint64_t recursion(void *memory, uint64_t rounds)
{
	uint64_t sum = 0;

	while (rounds--)
		sum += fibonacci(21 + rounds % 2);
	return sum;
}

static NOINLINE uint64_t descend(uint64_t depth, uint64_t value)
{
	uint64_t below = depth ? descend(depth - 1, value * 3 + 1) : 0;

	return (below ^ below >> 7) + value;
}

/* Deeper than the host's stack is allowed to follow. */
static uint64_t deep_recursion(void *memory, uint64_t rounds)
{
	uint64_t value = 7;

	while (rounds--)
		value = descend(30000, value);
	return value;
}

static uint64_t chase(void *memory, uint64_t rounds)
{
	const int count = 1 << 16;
	struct node {
		struct node *next;
		uint64_t value;
	} *nodes = memory, *node = nodes;
	uint64_t sum = 0;

	for (uint64_t i = 0; i < count; i++)
		nodes[i] = (struct node){ &nodes[(i * 40505 + 12345) % count], i };
	for (uint64_t i = 0; i < rounds * count; i++, node = node->next)
		sum = sum * 3 + node->value;
	return sum;
}

static uint64_t jump_table(void *memory, uint64_t rounds)
{
	const int length = 500;
	uint8_t *program = memory;
	uint64_t seed = 8, a = 1, b = 2, *cells = (uint64_t *)memory + length;

	for (int i = 0; i < length; i++)
		program[i] = next_random(&seed) % 8;
	for (rounds *= 50; rounds--;)
		for (int i = 0; i < length; i++)
			switch (program[i]) {
			case 0:
				a += b;
				break;
			case 1:
				b ^= a >> 3;
				break;
			case 2:
				a *= 77;
				break;
			case 3:
				cells[a % 64] = b;
				break;
			case 4:
				b += cells[b % 64];
				break;
			case 5:
				a -= i;
				break;
			case 6:
				b = b / (a % 256 + 1) + a;
				break;
			default:
				a = ~a;
			}
	return a ^ b;
}

static uint64_t add(uint64_t a, uint64_t b)
{
	return a + b;
}

static uint64_t mix(uint64_t a, uint64_t b)
{
	return a * 33 ^ b;
}

static uint64_t fold(uint64_t a, uint64_t b)
{
	return (a ^ a >> 11) - b;
}

static uint64_t indirect_calls(void *memory, uint64_t rounds)
{
	const int count = 300;
	uint64_t (**steps)(uint64_t, uint64_t) = memory;
	uint64_t seed = 9, value = 0;

	for (int i = 0; i < count; i++) {
		uint32_t choice = next_random(&seed) % 3;

		steps[i] = choice == 0 ? add : choice == 1 ? mix : fold;
	}
	for (rounds *= 100; rounds--;)
		for (int i = 0; i < count; i++)
			value = steps[i](value, i);
	return value;
}

uint64_t run_workload(uint64_t which, void *memory, uint64_t rounds)
{
	static uint64_t (*const workloads[])(void *, uint64_t) = {
#define X(name) name,
		WORKLOADS(X)
#undef X
	};

	return workloads[which](memory, rounds);
}
