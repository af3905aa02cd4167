/* SPDX-License-Identifier: MIT */
/* Code whose instructions and bytes can be counted by reading it. */
#include <accel/device.h>

/* Nine instructions a round, and one to return. It has no size, as assembly often has not. */
ACCEL_KERNEL(touch_all, ptr device, ptr host, ptr sram, u32 rounds)
1:	ld	t0, 0(a0)
	amoadd.w zero, t0, (a0)
	sw	t0, 0(a1)
	lh	t0, 0(a2)
	sb	t0, 0(a2)
	sd	t0, 0(tp)
	sh	t0, -8(sp)
	addi	a3, a3, -1
	bnez	a3, 1b
	ret

/* Three instructions a round and three more, besides those of the function that it calls. */
ACCEL_KERNEL(call_leaf, u32 rounds)
	mv	a1, ra
1:	jal	leaf
	addi	a0, a0, -1
	bnez	a0, 1b
	mv	ra, a1
	ret

/* Five instructions. */
	.text
	.type	leaf, @function
leaf:
	nop
	nop
	nop
	nop
	ret
	.size	leaf, . - leaf
