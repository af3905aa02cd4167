/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RVACCEL_SCHED_H
#define RVACCEL_SCHED_H

#include <linux/types.h>

struct dma_fence;
struct rvaccel_device;
struct rvaccel_job;
struct rvaccel_out_syncs;
struct rvaccel_queue;

int rvaccel_sched_device_init(struct rvaccel_device *rdev);

int rvaccel_sched_create(struct rvaccel_queue *queue);
void rvaccel_sched_drain(struct rvaccel_queue *queue);
void rvaccel_sched_destroy(struct rvaccel_queue *queue);

struct rvaccel_job *rvaccel_job_create(struct rvaccel_queue *queue, struct dma_fence *dependency);
void rvaccel_job_discard(struct rvaccel_job *job);
void rvaccel_job_submit(struct rvaccel_job *job, struct rvaccel_out_syncs *out_syncs);

#endif
