// SPDX-License-Identifier: GPL-2.0
/* Starts and stops the device, and gives it commands in between. */

#include <linux/dma-mapping.h>
#include <linux/iopoll.h>

#include <drm/drm_print.h>

#include "rvaccel_command.h"
#include "rvaccel_coredump.h"
#include "rvaccel_device.h"
#include "rvaccel_health.h"
#include "rvaccel_irq.h"
#include "rvaccel_state_port.h"
#include "rvaccel_trace.h"
#include "rvaccel_watchdog.h"

#define RVACCEL_RESET_POLL_US 200

int rvaccel_commands_init(struct rvaccel_device *rdev)
{
	struct rvaccel_commands *commands = &rdev->commands;
	const size_t size = RVACCEL_COMMAND_RING_SIZE * sizeof(*commands->ring);

	mutex_init(&commands->lock);
	init_waitqueue_head(&commands->done);
	init_waitqueue_head(&commands->unpaused);
	commands->ring = dmam_alloc_coherent(rdev->drm.dev, size, &commands->bus, GFP_KERNEL);
	return commands->ring ? 0 : -ENOMEM;
}

static int rvaccel_hardware_reset(struct rvaccel_device *rdev)
{
	u32 status;

	rvaccel_write(rdev, RVACCEL_REG_CONTROL, RVACCEL_CONTROL_RESET);
	readl_poll_timeout(rdev->regs + RVACCEL_REG_STATUS, status,
			   !status || PCI_POSSIBLE_ERROR(status), RVACCEL_RESET_POLL_US,
			   RVACCEL_TIMEOUT_SECONDS * USEC_PER_SEC);
	if (rvaccel_health_is_gone(rdev, status))
		return -ENODEV;
	if (!status)
		return 0;

	drm_err(&rdev->drm, "the device does not reset: status %#x\n", status);
	return -EIO;
}

int rvaccel_commands_start(struct rvaccel_device *rdev)
{
	struct rvaccel_commands *commands = &rdev->commands;
	u32 status;
	int err;

	guard(mutex)(&commands->lock);

	/* The reset also zeroes the memory that was freed, but not discarded, while stopped. */
	err = rvaccel_hardware_reset(rdev);
	if (err)
		return err;

	WRITE_ONCE(rdev->reset_reason, NULL);
	WRITE_ONCE(rdev->reset_wanted, false);
	rvaccel_state_port_reset(rdev);
	commands->count = 0;
	pci_set_master(rvaccel_pci(rdev));
	rvaccel_write(rdev, RVACCEL_REG_VECTOR_COUNT, rdev->info.vectors);
	rvaccel_write(rdev, RVACCEL_REG_COMMAND_RING_LO, lower_32_bits(commands->bus));
	rvaccel_write(rdev, RVACCEL_REG_COMMAND_RING_HI, upper_32_bits(commands->bus));
	rvaccel_write(rdev, RVACCEL_REG_CONTROL, RVACCEL_CONTROL_ENABLE);

	status = rvaccel_read(rdev, RVACCEL_REG_STATUS);
	if (status != RVACCEL_STATUS_ENABLED) {
		drm_err(&rdev->drm, "the device does not start: status %#x\n", status);
		pci_clear_master(rvaccel_pci(rdev));
		return -EIO;
	}
	commands->running = true;
	return 0;
}

static void rvaccel_commands_stop_locked(struct rvaccel_device *rdev)
{
	lockdep_assert_held(&rdev->commands.lock);

	if (!rdev->commands.running)
		return;
	rdev->commands.running = false;
	trace_rvaccel_reset(rdev, READ_ONCE(rdev->reset_reason) ?: "the host asked");
	if (READ_ONCE(rdev->reset_wanted))
		rvaccel_coredump_take_reset(rdev);

	/* Even a device that ignores the reset cannot reach memory after this. */
	rvaccel_hardware_reset(rdev);
	pci_clear_master(rvaccel_pci(rdev));
	/* Last, since a program that learns of the reset may reuse the pages of its copies. */
	smp_store_release(&rdev->reset_count, rdev->reset_count + 1);
}

/* Stops the device. Every open file is lost: see rvaccel_file_error(). */
void rvaccel_commands_stop(struct rvaccel_device *rdev)
{
	guard(mutex)(&rdev->commands.lock);

	rvaccel_commands_stop_locked(rdev);
}

/*
 * Stops the device at once and schedules a reset. Returns -EIO for an ioctl to pass on: a program
 * that sees the error may reuse the pages of its copies, so DMA must have ended by then.
 */
int rvaccel_commands_fail(struct rvaccel_device *rdev, const char *reason)
{
	rvaccel_health_request_reset(rdev, reason);
	rvaccel_commands_stop(rdev);
	return -EIO;
}

static int rvaccel_commands_error(struct rvaccel_device *rdev)
{
	return READ_ONCE(rdev->removed) ? -ENODEV : -EIO;
}

int rvaccel_commands_poll_locked(struct rvaccel_device *rdev)
{
	int err = rvaccel_health_check(rdev);

	if (!err)
		rvaccel_irq_poll(rdev);
	return err;
}

/* Handles any lost interrupt. Returns an error if the device is stopped or has failed. */
int rvaccel_commands_poll(struct rvaccel_device *rdev)
{
	guard(mutex)(&rdev->commands.lock);

	if (!rdev->commands.running)
		return rvaccel_commands_error(rdev);
	return rvaccel_commands_poll_locked(rdev);
}

static struct rvaccel_command *rvaccel_command_slot(struct rvaccel_commands *commands, u32 number)
{
	return &commands->ring[number % RVACCEL_COMMAND_RING_SIZE];
}

static int rvaccel_command_wait(struct rvaccel_device *rdev, const struct rvaccel_command *slot,
				u16 opcode)
{
	bool creates = opcode == RVACCEL_COMMAND_SPACE_CREATE ||
		       opcode == RVACCEL_COMMAND_QUEUE_CREATE;
	u16 result;

	rvaccel_watchdog_await_command(rdev, slot);
	result = READ_ONCE(slot->result);
	/* The command's effects were written before its result. */
	dma_rmb();
	trace_rvaccel_command(rdev, opcode, result);

	if (result == RVACCEL_RESULT_OK)
		return 0;
	if (result == RVACCEL_RESULT_NO_MEMORY && creates)
		return -ENOMEM;

	drm_dbg_driver(&rdev->drm, "command %u has result %u\n", opcode, result);
	rvaccel_health_request_reset(rdev, result ? "it refused a command" :
						    "it does not answer commands");
	rvaccel_commands_stop_locked(rdev);
	return rvaccel_commands_error(rdev);
}

static int rvaccel_commands_run_locked(struct rvaccel_device *rdev,
				       const struct rvaccel_command *batch, u32 count)
{
	struct rvaccel_commands *commands = &rdev->commands;
	u32 first = commands->count;
	int err = 0;

	if (!commands->running)
		return rvaccel_commands_error(rdev);

	for (u32 i = 0; i < count; i++)
		*rvaccel_command_slot(commands, commands->count++) = batch[i];
	rvaccel_write(rdev, RVACCEL_REG_COMMAND_DOORBELL, commands->count);

	for (u32 i = 0; i < count && !err; i++)
		err = rvaccel_command_wait(rdev, rvaccel_command_slot(commands, first + i),
					   batch[i].opcode);
	return err;
}

/**
 * rvaccel_commands_run() - Run commands and wait for them. It sleeps while commands are paused.
 * @rdev: The device.
 * @batch: The commands. A command that creates something must be the only one.
 * @count: How many, up to %RVACCEL_COMMAND_RING_SIZE.
 *
 * Return: 0, -ENOMEM if there is no room for what a command creates, or else -EIO or -ENODEV. After
 * those the device has stopped, so a caller that only wants it to let go of memory can ignore them.
 */
int rvaccel_commands_run(struct rvaccel_device *rdev, const struct rvaccel_command *batch,
			 u32 count)
{
	struct rvaccel_commands *commands = &rdev->commands;
	int err;

	mutex_lock(&commands->lock);
	while (commands->paused) {
		mutex_unlock(&commands->lock);
		wait_event(commands->unpaused, !READ_ONCE(commands->paused));
		mutex_lock(&commands->lock);
	}
	err = rvaccel_commands_run_locked(rdev, batch, count);
	mutex_unlock(&commands->lock);
	return err;
}

/* Runs a command although commands are paused. Only the task that paused them may call this. */
int rvaccel_commands_run_paused(struct rvaccel_device *rdev, const struct rvaccel_command *command)
{
	guard(mutex)(&rdev->commands.lock);

	return rvaccel_commands_run_locked(rdev, command, 1);
}

/* Waits for the commands that are running, and makes later ones wait. */
void rvaccel_commands_pause(struct rvaccel_device *rdev)
{
	guard(mutex)(&rdev->commands.lock);

	WRITE_ONCE(rdev->commands.paused, true);
}

void rvaccel_commands_unpause(struct rvaccel_device *rdev)
{
	guard(mutex)(&rdev->commands.lock);

	WRITE_ONCE(rdev->commands.paused, false);
	wake_up_all(&rdev->commands.unpaused);
}
