/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RVACCEL_COMMAND_H
#define RVACCEL_COMMAND_H

#include <linux/mutex.h>
#include <linux/wait.h>

#include "rvaccel_hw.h"

struct rvaccel_device;

/**
 * struct rvaccel_commands - The command ring.
 * @ring: The ring.
 * @bus: Its bus address.
 * @count: Commands placed in it since the device started.
 * @running: The device is enabled. While it is not, it touches no memory.
 * @done: Woken when a command finishes.
 * @paused: The device is suspending, suspended or resuming, so commands wait.
 * @unpaused: Woken when @paused is cleared.
 */
struct rvaccel_commands {
	/** @lock: Guards the other members, and is held until the commands in the ring are done. */
	struct mutex lock;
	struct rvaccel_command *ring;
	dma_addr_t bus;
	u32 count;
	bool running;
	wait_queue_head_t done;
	bool paused;
	wait_queue_head_t unpaused;
};

int rvaccel_commands_init(struct rvaccel_device *rdev);
int rvaccel_commands_start(struct rvaccel_device *rdev);
void rvaccel_commands_stop(struct rvaccel_device *rdev);
int rvaccel_commands_fail(struct rvaccel_device *rdev, const char *reason);
void rvaccel_commands_pause(struct rvaccel_device *rdev);
void rvaccel_commands_unpause(struct rvaccel_device *rdev);
int rvaccel_commands_poll_locked(struct rvaccel_device *rdev);
int rvaccel_commands_poll(struct rvaccel_device *rdev);
int rvaccel_commands_run(struct rvaccel_device *rdev, const struct rvaccel_command *batch,
			 u32 count);
int rvaccel_commands_run_paused(struct rvaccel_device *rdev, const struct rvaccel_command *command);

static inline int rvaccel_command_run(struct rvaccel_device *rdev,
				      const struct rvaccel_command *command)
{
	return rvaccel_commands_run(rdev, command, 1);
}

#endif
