// SPDX-License-Identifier: MIT
/* Calls and returns. Arguments vary by round, so that a compiler cannot reuse a result. */
#include <stdbool.h>

#include "workloads.h"

#define BOARD 9

static uint64_t fibonacci(unsigned int n)
{
	return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

double workload_fib(void *memory, uint64_t rounds)
{
	uint64_t checksum = 0;

	(void)memory;
	for (uint64_t round = 0; round < rounds; round++)
		checksum = add_to_checksum(checksum, fibonacci(24 + round % 3));
	return exact_checksum(checksum);
}

static bool is_safe(const int *columns, int row, int column)
{
	for (int above = 0; above < row; above++) {
		const int across = columns[above] - column;

		if (across == 0 || across == row - above || across == above - row)
			return false;
	}
	return true;
}

static uint64_t count_placements(int *columns, int row, int size)
{
	uint64_t count = 0;

	if (row == size)
		return 1;
	for (int column = 0; column < size; column++) {
		if (is_safe(columns, row, column)) {
			columns[row] = column;
			count += count_placements(columns, row + 1, size);
		}
	}
	return count;
}

double workload_queens(void *memory, uint64_t rounds)
{
	uint64_t checksum = 0;

	for (uint64_t round = 0; round < rounds; round++) {
		const int size = BOARD - (int)(round % 2);

		checksum = add_to_checksum(checksum, count_placements(memory, 0, size));
	}
	return exact_checksum(checksum);
}
