/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RVACCEL_SNAPSHOT_H
#define RVACCEL_SNAPSHOT_H

#include <linux/sizes.h>
#include <linux/types.h>

/* The room that a dump is written in. The largest queue takes about a seventh. */
#define RVACCEL_SNAPSHOT_SIZE SZ_512K

struct rvaccel_device;
struct rvaccel_dump_header;

bool rvaccel_snapshot_queue(struct rvaccel_device *rdev, struct rvaccel_dump_header *dump, u32 id);
void rvaccel_snapshot_device(struct rvaccel_device *rdev, struct rvaccel_dump_header *dump);

#endif
