// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Checks operations, and encodes them as descriptors. */

#include "rvaccel_op.h"

#define RVACCEL_COPY_USER (DRM_RVACCEL_COPY_FROM_USER | DRM_RVACCEL_COPY_TO_USER)

static bool rvaccel_op_uses_only(const struct drm_rvaccel_op *op, size_t size)
{
	const size_t word = sizeof(op->words[0]);

	for (size_t i = size / word; i < sizeof(op->words) / word; i++)
		if (op->words[i])
			return false;
	return true;
}

static int rvaccel_op_use_point(const struct drm_rvaccel_point *point,
				const struct rvaccel_op_limits *limits)
{
	if (rvaccel_check_point(point))
		return -EINVAL;
	return limits->timeline_use(limits->context, point->timeline) ? 0 : -ENOENT;
}

static int rvaccel_op_encode_wait(const struct drm_rvaccel_op *op,
				  const struct rvaccel_op_limits *limits,
				  struct rvaccel_descriptor *descriptor)
{
	if (!rvaccel_op_uses_only(op, sizeof(op->wait)) || limits->timeout)
		return -EINVAL;

	descriptor->opcode = RVACCEL_DESCRIPTOR_WAIT;
	descriptor->wait.value = op->wait.value;
	descriptor->wait.timeline = op->wait.timeline;
	if (op->flags & DRM_RVACCEL_OP_IGNORE_ERROR)
		descriptor->wait.flags = RVACCEL_WAIT_IGNORE_ERROR;
	return rvaccel_op_use_point(&op->wait, limits);
}

static int rvaccel_op_encode_copy(const struct drm_rvaccel_op *op,
				  struct rvaccel_descriptor *descriptor,
				  struct rvaccel_op_pages *pages)
{
	const struct drm_rvaccel_op_copy *copy = &op->copy;
	__u64 to_span, from_span;

	if (!rvaccel_op_uses_only(op, sizeof(*copy)) || copy->reserved ||
	    (copy->flags & ~RVACCEL_COPY_USER) || copy->flags == RVACCEL_COPY_USER)
		return -EINVAL;
	if (!rvaccel_region_span(copy->size, &copy->repeat, &copy->destination_pitches, &to_span) ||
	    !rvaccel_region_span(copy->size, &copy->repeat, &copy->source_pitches, &from_span))
		return -EINVAL;
	if (!copy->size)
		return 0;

	descriptor->opcode = RVACCEL_DESCRIPTOR_COPY;
	descriptor->copy.destination.address = copy->destination;
	descriptor->copy.source.address = copy->source;
	descriptor->copy.size = copy->size;
	descriptor->copy.repeat = copy->repeat;
	descriptor->copy.destination_pitches = copy->destination_pitches;
	descriptor->copy.source_pitches = copy->source_pitches;

	if (copy->flags & DRM_RVACCEL_COPY_TO_USER)
		*pages = (struct rvaccel_op_pages){ &descriptor->copy.destination, to_span, true };
	else if (copy->flags & DRM_RVACCEL_COPY_FROM_USER)
		*pages = (struct rvaccel_op_pages){ &descriptor->copy.source, from_span, false };
	return pages->span > RVACCEL_MAX_USER_COPY ? -E2BIG : 0;
}

static int rvaccel_op_encode_start(const struct drm_rvaccel_op *op,
				   const struct rvaccel_op_limits *limits,
				   struct rvaccel_descriptor *descriptor)
{
	if (!rvaccel_op_uses_only(op, sizeof(op->start)) ||
	    !rvaccel_start_is_valid(&op->start.kernel, limits->vmem_size, limits->cores))
		return -EINVAL;

	descriptor->opcode = RVACCEL_DESCRIPTOR_START;
	descriptor->start = op->start.kernel;
	if (limits->timeout) {
		descriptor->start.flags |= RVACCEL_START_INDEPENDENT;
		if (!descriptor->start.time_limit || descriptor->start.time_limit > limits->timeout)
			descriptor->start.time_limit = limits->timeout;
	}
	return 0;
}

/**
 * rvaccel_op_encode() - Check an operation and make its descriptor.
 * @op: The operation.
 * @limits: What its queue can run.
 * @descriptor: Receives the descriptor. A start's argument block is left to the caller.
 * @pages: Receives the user memory of a copy, which the caller must describe to the device.
 *
 * Return: 0, -EINVAL, -ENOENT or -E2BIG.
 */
int rvaccel_op_encode(const struct drm_rvaccel_op *op, const struct rvaccel_op_limits *limits,
		      struct rvaccel_descriptor *descriptor, struct rvaccel_op_pages *pages)
{
	const __u32 known_flags = op->type == DRM_RVACCEL_OP_WAIT ? DRM_RVACCEL_OP_IGNORE_ERROR : 0;
	const struct drm_rvaccel_point *signal = &op->signal;
	bool valid = false;

	*descriptor =
		(struct rvaccel_descriptor){ .opcode = RVACCEL_DESCRIPTOR_NOP, .words = { 0 } };
	*pages = (struct rvaccel_op_pages){};

	if (op->flags & ~known_flags)
		return -EINVAL;

	if (signal->timeline || signal->value || signal->reserved) {
		int err = rvaccel_op_use_point(signal, limits);

		if (err)
			return err;
		descriptor->signal_timeline = signal->timeline;
		descriptor->signal_value = signal->value;
	}

	switch (op->type) {
	case DRM_RVACCEL_OP_NOP:
		return rvaccel_op_uses_only(op, 0) ? 0 : -EINVAL;
	case DRM_RVACCEL_OP_WAIT:
		return rvaccel_op_encode_wait(op, limits, descriptor);
	case DRM_RVACCEL_OP_COPY:
		return rvaccel_op_encode_copy(op, descriptor, pages);
	case DRM_RVACCEL_OP_START:
		return rvaccel_op_encode_start(op, limits, descriptor);
	case DRM_RVACCEL_OP_FILL:
		descriptor->opcode = RVACCEL_DESCRIPTOR_FILL;
		descriptor->fill = op->fill;
		valid = rvaccel_op_uses_only(op, sizeof(op->fill)) &&
			rvaccel_fill_is_valid(&op->fill);
		break;
	case DRM_RVACCEL_OP_TIMESTAMP:
		descriptor->opcode = RVACCEL_DESCRIPTOR_TIMESTAMP;
		descriptor->timestamp.address = op->timestamp;
		valid = rvaccel_op_uses_only(op, sizeof(op->timestamp)) &&
			!(op->timestamp % sizeof(__u64));
		break;
	case DRM_RVACCEL_OP_SEQUENCE:
		descriptor->opcode = RVACCEL_DESCRIPTOR_SEQUENCE;
		descriptor->sequence = op->sequence;
		valid = rvaccel_op_uses_only(op, sizeof(op->sequence)) &&
			rvaccel_sequence_is_valid(&op->sequence);
		break;
	}
	return valid ? 0 : -EINVAL;
}
