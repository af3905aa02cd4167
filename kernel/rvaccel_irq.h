/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RVACCEL_IRQ_H
#define RVACCEL_IRQ_H

struct rvaccel_device;
struct rvaccel_queue;

int rvaccel_irq_init(struct rvaccel_device *rdev);
void rvaccel_irq_poll(struct rvaccel_device *rdev);
void rvaccel_irq_handle_queue(struct rvaccel_queue *queue);
void rvaccel_irq_trace_fault(struct rvaccel_queue *queue);

#endif
