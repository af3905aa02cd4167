// SPDX-License-Identifier: GPL-2.0
/*
 * Polls the device while it has work, since a failed device raises no interrupt. Work may rightly
 * run for ever, so a stalled queue only causes a ping. A device that leaves a ping or any other
 * command unanswered for watchdog_ms is reset.
 */

#include <linux/moduleparam.h>

#include <drm/drm_managed.h>

#include "rvaccel_compat.h"
#include "rvaccel_coredump.h"
#include "rvaccel_device.h"
#include "rvaccel_queue.h"
#include "rvaccel_state_port.h"
#include "rvaccel_watchdog.h"

#define RVACCEL_WATCHDOG_MIN_MS 40
#define RVACCEL_WATCHDOG_MAX_MS 600000
#define RVACCEL_WATCHDOG_MAX_PERIOD (HZ / 4)
#define RVACCEL_WATCHDOG_MIN_PERIODS 4

struct rvaccel_watchdog {
	struct rvaccel_device *rdev;
	struct delayed_work work;
	/* Dumps the faults that their processes have not collected. */
	struct work_struct dump_work;
};

struct rvaccel_scan {
	bool busy;
	/* A busy queue has completed nothing since the last poll. */
	bool stalled;
	bool wants_dump;
};

static unsigned int rvaccel_watchdog_ms = 5000;

static int rvaccel_watchdog_set_ms(const char *value, const struct kernel_param *param)
{
	return param_set_uint_minmax(value, param, RVACCEL_WATCHDOG_MIN_MS,
				     RVACCEL_WATCHDOG_MAX_MS);
}

static const struct kernel_param_ops rvaccel_watchdog_ms_ops = {
	.set = rvaccel_watchdog_set_ms,
	.get = param_get_uint,
};

module_param_cb(watchdog_ms, &rvaccel_watchdog_ms_ops, &rvaccel_watchdog_ms, 0644);
MODULE_PARM_DESC(watchdog_ms, "Time to answer a command before a reset (40-600000, default 5000)");

/* Jiffies that the device has to answer a command. */
static unsigned long rvaccel_watchdog_timeout(void)
{
	return msecs_to_jiffies(READ_ONCE(rvaccel_watchdog_ms));
}

/* Jiffies between polls of the device: the longest that a lost interrupt delays anything. */
static unsigned long rvaccel_watchdog_period(void)
{
	return min_t(unsigned long, rvaccel_watchdog_timeout() / RVACCEL_WATCHDOG_MIN_PERIODS,
		     RVACCEL_WATCHDOG_MAX_PERIOD);
}

static bool rvaccel_command_is_done(struct rvaccel_device *rdev, const struct rvaccel_command *slot)
{
	return READ_ONCE(slot->result) || READ_ONCE(rdev->reset_wanted);
}

/*
 * Returns when the command is done, or the device has failed or run out of time to answer.
 *
 * A busy host can starve the device's threads for any length of time. So a period counts towards
 * the timeout only after a ping of the state port, whose answer shows that those threads have run.
 */
void rvaccel_watchdog_await_command(struct rvaccel_device *rdev, const struct rvaccel_command *slot)
{
	const unsigned long period = rvaccel_watchdog_period();

	lockdep_assert_held(&rdev->commands.lock);

	for (unsigned long waited = 0; waited < rvaccel_watchdog_timeout(); waited += period) {
		/* wait_event_timeout() also returns 1 if the interrupt was lost, so poll then. */
		if (wait_event_timeout(rdev->commands.done, rvaccel_command_is_done(rdev, slot),
				       period) > 1)
			return;
		if (rvaccel_commands_poll_locked(rdev) || rvaccel_command_is_done(rdev, slot) ||
		    rvaccel_state_port_ping(rdev))
			return;
	}
}

static void rvaccel_scan_queue(struct rvaccel_scan *scan, struct rvaccel_queue *queue)
{
	u64 completed = rvaccel_seqno_read(&queue->seqno);

	if (completed != READ_ONCE(queue->submitted)) {
		scan->busy = true;
		scan->stalled |= queue->watchdog_next == completed + 1;
		queue->watchdog_next = completed + 1;
	}
	scan->wants_dump |= rvaccel_coredump_is_due(queue);
}

static void rvaccel_watchdog_work(struct work_struct *work)
{
	struct rvaccel_watchdog *watchdog = container_of(work, struct rvaccel_watchdog, work.work);
	struct rvaccel_device *rdev = watchdog->rdev;
	const struct rvaccel_command ping = { .opcode = RVACCEL_COMMAND_PING };
	struct rvaccel_scan scan = {};
	struct rvaccel_queue *queue;
	unsigned long id;

	xa_lock_irq(&rdev->queues);
	xa_for_each(&rdev->queues, id, queue)
		rvaccel_scan_queue(&scan, queue);
	xa_unlock_irq(&rdev->queues);

	/* Poll after the scan, to catch lost interrupts of all the work that it saw complete. */
	if (rvaccel_commands_poll(rdev))
		return;

	if (scan.wants_dump)
		queue_work(system_dfl_wq, &watchdog->dump_work);
	if (scan.stalled)
		rvaccel_command_run(rdev, &ping);
	if (scan.busy)
		rvaccel_watchdog_kick(rdev);
}

static void rvaccel_watchdog_dump_work(struct work_struct *work)
{
	rvaccel_coredump_all_faults(container_of(work, struct rvaccel_watchdog, dump_work)->rdev);
}

int rvaccel_watchdog_init(struct rvaccel_device *rdev)
{
	rdev->watchdog = drmm_kzalloc(&rdev->drm, sizeof(*rdev->watchdog), GFP_KERNEL);
	if (!rdev->watchdog)
		return -ENOMEM;
	rdev->watchdog->rdev = rdev;
	INIT_DELAYED_WORK(&rdev->watchdog->work, rvaccel_watchdog_work);
	INIT_WORK(&rdev->watchdog->dump_work, rvaccel_watchdog_dump_work);
	return 0;
}

/* Call this after giving the device work. */
void rvaccel_watchdog_kick(struct rvaccel_device *rdev)
{
	queue_delayed_work(system_dfl_wq, &rdev->watchdog->work, rvaccel_watchdog_period());
}

/* Stops polls and dumps until rvaccel_watchdog_start(). Calls nest. */
void rvaccel_watchdog_stop(struct rvaccel_device *rdev)
{
	disable_delayed_work_sync(&rdev->watchdog->work);
	disable_work_sync(&rdev->watchdog->dump_work);
}

void rvaccel_watchdog_start(struct rvaccel_device *rdev)
{
	enable_work(&rdev->watchdog->dump_work);
	enable_delayed_work(&rdev->watchdog->work);
	rvaccel_watchdog_kick(rdev);
}
