// SPDX-License-Identifier: GPL-2.0
/*
 * Looks at the device while it has work, since one that has gone wrong raises no interrupt. Work
 * may rightly run for ever, so slow work only earns the device a ping. Not answering is a wedge.
 */

#include <linux/moduleparam.h>

#include "rvaccel_compat.h"
#include "rvaccel_device.h"
#include "rvaccel_queue.h"
#include "rvaccel_watchdog.h"

#define RVACCEL_WATCHDOG_MIN_MS 40
#define RVACCEL_WATCHDOG_MAX_MS 600000
#define RVACCEL_WATCHDOG_MAX_PERIOD (HZ / 4)
#define RVACCEL_WATCHDOG_MIN_PERIODS 4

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
unsigned long rvaccel_watchdog_timeout(void)
{
	return msecs_to_jiffies(READ_ONCE(rvaccel_watchdog_ms));
}

/* Jiffies between looks, which is the longest that a lost interrupt delays anything. */
unsigned long rvaccel_watchdog_period(void)
{
	return min_t(unsigned long, rvaccel_watchdog_timeout() / RVACCEL_WATCHDOG_MIN_PERIODS,
		     RVACCEL_WATCHDOG_MAX_PERIOD);
}

struct rvaccel_survey {
	bool busy;
	/* A queue has completed nothing of what it had at the last look. */
	bool stalled;
	bool wants_dump;
};

static void rvaccel_survey_queue(struct rvaccel_survey *survey, struct rvaccel_queue *queue)
{
	u64 completed = rvaccel_progress_read(&queue->progress);

	if (completed != READ_ONCE(queue->submitted)) {
		survey->busy = true;
		survey->stalled |= queue->watchdog_next == completed + 1;
		queue->watchdog_next = completed + 1;
	}
	survey->wants_dump |= rvaccel_coredump_is_due(queue);
}

static struct rvaccel_survey rvaccel_survey_queues(struct rvaccel_device *rdev)
{
	struct rvaccel_survey survey = {};
	struct rvaccel_queue *queue;
	unsigned long id;

	xa_lock_irq(&rdev->queues);
	xa_for_each(&rdev->queues, id, queue)
		rvaccel_survey_queue(&survey, queue);
	xa_unlock_irq(&rdev->queues);
	return survey;
}

static void rvaccel_watchdog_work(struct work_struct *work)
{
	struct rvaccel_device *rdev = container_of(work, struct rvaccel_device, watchdog.work);
	const struct rvaccel_command ping = { .opcode = RVACCEL_COMMAND_PING };
	struct rvaccel_survey survey = rvaccel_survey_queues(rdev);

	/* This comes second, so that it finds the interrupts of all the work that was seen done. */
	if (rvaccel_commands_poll(rdev))
		return;

	if (survey.wants_dump)
		queue_work(system_dfl_wq, &rdev->coredump.work);
	if (survey.stalled && rvaccel_device_has_minor(rdev, 1))
		rvaccel_command_run(rdev, &ping);
	if (survey.busy)
		rvaccel_watchdog_kick(rdev);
}

void rvaccel_watchdog_init(struct rvaccel_device *rdev)
{
	INIT_DELAYED_WORK(&rdev->watchdog, rvaccel_watchdog_work);
}

/* The device has been given work. */
void rvaccel_watchdog_kick(struct rvaccel_device *rdev)
{
	queue_delayed_work(system_dfl_wq, &rdev->watchdog, rvaccel_watchdog_period());
}

/* Until as many calls of rvaccel_watchdog_start(), it and its dumps leave the device alone. */
void rvaccel_watchdog_stop(struct rvaccel_device *rdev)
{
	disable_delayed_work_sync(&rdev->watchdog);
	disable_work_sync(&rdev->coredump.work);
}

void rvaccel_watchdog_start(struct rvaccel_device *rdev)
{
	enable_work(&rdev->coredump.work);
	enable_delayed_work(&rdev->watchdog);
	rvaccel_watchdog_kick(rdev);
}
