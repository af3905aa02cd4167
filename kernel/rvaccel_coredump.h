/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RVACCEL_COREDUMP_H
#define RVACCEL_COREDUMP_H

#include <linux/mutex.h>
#include <linux/workqueue.h>

#include "rvaccel_state.h"

struct rvaccel_dump_header;
struct rvaccel_queue;

/**
 * struct rvaccel_coredump - What a device needs to take crash dumps.
 * @work: Dumps a fault that its process has not dealt with.
 * @last_was_reset: The last dump that was published is of the whole device.
 * @area: Receives the cores' registers. &rvaccel_commands.lock guards it.
 * @reserve: Room for the dump of a reset, which fences wait for. Its size is zero while unused.
 */
struct rvaccel_coredump {
	/** @lock: Held to take a fault's dump, and to publish any. Guards @last_was_reset. */
	struct mutex lock;
	struct work_struct work;
	bool last_was_reset;
	struct rvaccel_save_area area;
	struct rvaccel_dump_header *reserve;
};

void rvaccel_coredump_init(struct rvaccel_device *rdev);
int rvaccel_coredump_alloc(struct rvaccel_device *rdev);
bool rvaccel_coredump_is_due(const struct rvaccel_queue *queue);
void rvaccel_coredump_fault(struct rvaccel_queue *queue);
void rvaccel_coredump_take_reset(struct rvaccel_device *rdev);
void rvaccel_coredump_publish_reset(struct rvaccel_device *rdev);

#endif
