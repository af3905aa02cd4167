/* SPDX-License-Identifier: MIT */
#ifndef RVACCEL_CORE_STRIDES_H
#define RVACCEL_CORE_STRIDES_H

#include "region.h"

struct rv_loop {
	struct rv_region *region;
	const struct rv_block *head;
	const struct rv_sum *next; /* the registers, as the next iteration finds them */
	unsigned int effort; /* steps looked at; zero before each call below */
};

/* Both may set the stride of steps that they rely on. The first also sets the group's stride. */
enum rv_hoisting rv_loop_choose_hoisting(struct rv_loop *loop, struct rv_group *group);
void rv_loop_examine_branch(struct rv_loop *loop, struct rv_step *step);

#endif
