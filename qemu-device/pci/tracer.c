/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Turns what the model does into trace events.
 */
#include "qemu/osdep.h"

#include "rvaccel.h"
#include "trace-rvaccel.h"

static void trace_command(void *opaque, const struct rvaccel_command *command)
{
    trace_rvaccel_command(rvaccel_trace_id(opaque), command->opcode,
                          command->space, command->queue, command->result);
}

static void trace_descriptor(void *opaque, uint32_t queue,
                             const struct rvaccel_descriptor *descriptor)
{
    trace_rvaccel_descriptor(rvaccel_trace_id(opaque), queue,
                             descriptor->opcode, descriptor->signal_timeline,
                             descriptor->signal_value);
}

static void trace_completion(void *opaque, uint32_t queue,
                             const struct rvaccel_descriptor *descriptor,
                             uint32_t error)
{
    trace_rvaccel_completion(rvaccel_trace_id(opaque), queue,
                             descriptor->signal_timeline,
                             descriptor->signal_value, error);
}

static void trace_event(void *opaque, uint32_t queue,
                        const struct rvaccel_event *event)
{
    if (event->kind == RVACCEL_EVENT_FAULT) {
        trace_rvaccel_fault(rvaccel_trace_id(opaque), queue, event->fault.error,
                            event->fault.address, event->fault.pc);
    } else {
        trace_rvaccel_event(rvaccel_trace_id(opaque), queue, event->kind,
                            event->core);
    }
}

const struct model_tracer rvaccel_tracer = {
    .command = trace_command,
    .descriptor = trace_descriptor,
    .completion = trace_completion,
    .event = trace_event,
};
