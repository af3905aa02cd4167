/* SPDX-License-Identifier: MIT */
/* Arithmetic on struct rv_sum, modulo 2^64. */
#ifndef RVACCEL_CORE_SUM_H
#define RVACCEL_CORE_SUM_H

#include "region.h"

static inline struct rv_sum rv_sum_of_term(unsigned int term)
{
	return (struct rv_sum){ .terms = { term }, .factors = { !!term } };
}

static inline struct rv_sum rv_sum_of_constant(uint64_t constant)
{
	return (struct rv_sum){ .constant = constant };
}

static inline bool rv_sum_is_constant(const struct rv_sum *sum)
{
	return !sum->terms[0];
}

/* Whether the two differ only by a constant. */
static inline bool rv_sums_are_parallel(const struct rv_sum *a, const struct rv_sum *b)
{
	return !memcmp(a->terms, b->terms, sizeof(a->terms)) &&
	       !memcmp(a->factors, b->factors, sizeof(a->factors));
}

static inline bool rv_sums_are_equal(const struct rv_sum *a, const struct rv_sum *b)
{
	return rv_sums_are_parallel(a, b) && a->constant == b->constant;
}

/* Adds multiple * other. Returns false, and changes nothing, if the result has too many terms. */
static inline bool rv_sum_add(struct rv_sum *sum, const struct rv_sum *other, uint64_t multiple)
{
	struct rv_sum total = { .constant = sum->constant + other->constant * multiple };

	for (unsigned int i = 0, j = 0, count = 0;;) {
		unsigned int own = i < RV_SUM_TERMS ? sum->terms[i] : 0;
		unsigned int theirs = j < RV_SUM_TERMS ? other->terms[j] : 0;
		uint64_t factor = 0;

		if (!own && !theirs)
			break;
		if (own >= theirs)
			factor += sum->factors[i++];
		if (theirs >= own)
			factor += other->factors[j++] * multiple;
		if (!factor)
			continue;
		if (count == RV_SUM_TERMS)
			return false;
		total.terms[count] = MAX(own, theirs);
		total.factors[count++] = factor;
	}
	*sum = total;
	return true;
}

#endif
