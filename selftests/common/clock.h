/* SPDX-License-Identifier: MIT */
/* Times are in nanoseconds. */
#ifndef SELFTESTS_CLOCK_H
#define SELFTESTS_CLOCK_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>
#include <unistd.h>

#define MILLISECOND INT64_C(1000000)
#define SECOND (1000 * MILLISECOND)
/* For what should happen promptly, on however slow a machine. */
#define PATIENCE (60 * SECOND)

/* Polls the condition, and gives false if PATIENCE runs out first. */
#define COMES_TRUE(condition)                                    \
	({                                                       \
		const int64_t limit_ = now() + PATIENCE;         \
		bool true_;                                      \
		while (!(true_ = (condition)) && now() < limit_) \
			usleep(1000);                            \
		true_;                                           \
	})

static inline int64_t read_clock(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return time.tv_sec * SECOND + time.tv_nsec;
}

static inline int64_t now(void)
{
	return read_clock(CLOCK_MONOTONIC);
}

#endif
