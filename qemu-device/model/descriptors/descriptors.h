/* SPDX-License-Identifier: MIT */
/* Carries out a queue's descriptors. Each _begin() returns false for a malformed descriptor. */
#ifndef RVACCEL_DESCRIPTORS_H
#define RVACCEL_DESCRIPTORS_H

#include "debug/debug.h"

/* ring.c */
bool ring_read_descriptor(struct queue *queue);
void ring_advance(struct queue *queue);
void ring_recover(struct queue *queue);

/* transfer.c */
bool copy_begin(struct queue *queue);
bool fill_begin(struct queue *queue, const struct rvaccel_fill *fill);
bool timestamp_begin(struct queue *queue);
bool sequence_begin(struct queue *queue);
void transfer_run(struct worker *worker, struct queue *queue);
void transfer_finish_turn(struct queue *queue);

/* launch.c */
bool launch_begin(struct queue *queue);
bool launch_is_done(struct queue *queue);
void launch_resume(struct queue *queue, uint32_t index);
void launch_finish_turn(struct vcore *core);

#endif
