/* SPDX-License-Identifier: GPL-2.0 */
/* Tracepoints. Devices, queues and spaces go by the numbers that debugfs shows. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM rvaccel

#if !defined(RVACCEL_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define RVACCEL_TRACE_H

#include <linux/tracepoint.h>

#include "rvaccel_file.h"

/* clang-format off */

TRACE_DEFINE_ENUM(RVACCEL_DESCRIPTOR_NOP);
TRACE_DEFINE_ENUM(RVACCEL_DESCRIPTOR_WAIT);
TRACE_DEFINE_ENUM(RVACCEL_DESCRIPTOR_COPY);
TRACE_DEFINE_ENUM(RVACCEL_DESCRIPTOR_START);
TRACE_DEFINE_ENUM(RVACCEL_DESCRIPTOR_FILL);
TRACE_DEFINE_ENUM(RVACCEL_DESCRIPTOR_TIMESTAMP);
TRACE_DEFINE_ENUM(RVACCEL_DESCRIPTOR_SEQUENCE);

#define rvaccel_show_descriptor(value) \
	__print_symbolic(value, \
			 { RVACCEL_DESCRIPTOR_NOP, "nop" }, \
			 { RVACCEL_DESCRIPTOR_WAIT, "wait" }, \
			 { RVACCEL_DESCRIPTOR_COPY, "copy" }, \
			 { RVACCEL_DESCRIPTOR_START, "start" }, \
			 { RVACCEL_DESCRIPTOR_FILL, "fill" }, \
			 { RVACCEL_DESCRIPTOR_TIMESTAMP, "timestamp" }, \
			 { RVACCEL_DESCRIPTOR_SEQUENCE, "sequence" })

TRACE_DEFINE_ENUM(RVACCEL_EVENT_END);
TRACE_DEFINE_ENUM(RVACCEL_EVENT_SOFTWARE);
TRACE_DEFINE_ENUM(RVACCEL_EVENT_FAULT);
TRACE_DEFINE_ENUM(RVACCEL_EVENT_TEXT);

#define rvaccel_show_event(value) \
	__print_symbolic(value, \
			 { RVACCEL_EVENT_END, "end" }, \
			 { RVACCEL_EVENT_SOFTWARE, "software" }, \
			 { RVACCEL_EVENT_FAULT, "fault" }, \
			 { RVACCEL_EVENT_TEXT, "text" })

DECLARE_EVENT_CLASS(rvaccel_file,
		    TP_PROTO(const struct rvaccel_file *file),
		    TP_ARGS(file),
		    TP_STRUCT__entry(__field(u32, dev)
				     __field(u64, client)
				     __field(u32, space)),
		    TP_fast_assign(__entry->dev = file->rdev->drm.accel->index;
				   __entry->client = file->drm->client_id;
				   __entry->space = file->vm->space;),
		    TP_printk("dev=%u client=%llu space=%u",
			      __entry->dev, __entry->client, __entry->space)
);

DEFINE_EVENT(rvaccel_file, rvaccel_attach,
	     TP_PROTO(const struct rvaccel_file *file),
	     TP_ARGS(file)
);

DEFINE_EVENT(rvaccel_file, rvaccel_detach,
	     TP_PROTO(const struct rvaccel_file *file),
	     TP_ARGS(file)
);

DECLARE_EVENT_CLASS(rvaccel_bo,
		    TP_PROTO(struct drm_gem_object *gem),
		    TP_ARGS(gem),
		    TP_STRUCT__entry(__field(u32, dev)
				     __string(region, rvaccel_usage_region(gem))
				     __field(u64, size)),
		    TP_fast_assign(__entry->dev = gem->dev->accel->index;
				   __assign_str(region);
				   __entry->size = gem->size;),
		    TP_printk("dev=%u region=%s size=%llu",
			      __entry->dev, __get_str(region), __entry->size)
);

DEFINE_EVENT(rvaccel_bo, rvaccel_bo_create,
	     TP_PROTO(struct drm_gem_object *gem),
	     TP_ARGS(gem)
);

DEFINE_EVENT(rvaccel_bo, rvaccel_bo_free,
	     TP_PROTO(struct drm_gem_object *gem),
	     TP_ARGS(gem)
);

DECLARE_EVENT_CLASS(rvaccel_binding,
		    TP_PROTO(const struct rvaccel_vm *vm, const struct drm_gpuva *va),
		    TP_ARGS(vm, va),
		    TP_STRUCT__entry(__field(u32, dev)
				     __field(u32, space)
				     __field(u64, address)
				     __field(u64, size)
				     __string(region, rvaccel_usage_region(va->gem.obj))),
		    TP_fast_assign(__entry->dev = vm->base.drm->accel->index;
				   __entry->space = vm->space;
				   __entry->address = va->va.addr;
				   __entry->size = va->va.range;
				   __assign_str(region);),
		    TP_printk("dev=%u space=%u address=%#llx size=%llu region=%s",
			      __entry->dev, __entry->space, __entry->address, __entry->size,
			      __get_str(region))
);

DEFINE_EVENT(rvaccel_binding, rvaccel_bind,
	     TP_PROTO(const struct rvaccel_vm *vm, const struct drm_gpuva *va),
	     TP_ARGS(vm, va)
);

DEFINE_EVENT(rvaccel_binding, rvaccel_unbind,
	     TP_PROTO(const struct rvaccel_vm *vm, const struct drm_gpuva *va),
	     TP_ARGS(vm, va)
);

DECLARE_EVENT_CLASS(rvaccel_queue,
		    TP_PROTO(const struct rvaccel_queue *queue),
		    TP_ARGS(queue),
		    TP_STRUCT__entry(__field(u32, dev)
				     __field(u32, queue)
				     __field(u32, space)
				     __field(u32, handle)
				     __field(u32, cores)
				     __field(u32, priority)
				     __field(bool, fenced)),
		    TP_fast_assign(__entry->dev = queue->file->rdev->drm.accel->index;
				   __entry->queue = queue->id;
				   __entry->space = queue->file->vm->space;
				   __entry->handle = queue->handle;
				   __entry->cores = queue->cores;
				   __entry->priority = queue->priority;
				   __entry->fenced = queue->timeout;),
		    TP_printk("dev=%u queue=%u space=%u handle=%u cores=%u priority=%u fenced=%d",
			      __entry->dev, __entry->queue, __entry->space, __entry->handle,
			      __entry->cores, __entry->priority, __entry->fenced)
);

DEFINE_EVENT(rvaccel_queue, rvaccel_queue_create,
	     TP_PROTO(const struct rvaccel_queue *queue),
	     TP_ARGS(queue)
);

DEFINE_EVENT(rvaccel_queue, rvaccel_queue_destroy,
	     TP_PROTO(const struct rvaccel_queue *queue),
	     TP_ARGS(queue)
);

TRACE_EVENT(rvaccel_submit,
	    TP_PROTO(const struct rvaccel_queue *queue, const struct rvaccel_descriptor *op),
	    TP_ARGS(queue, op),
	    TP_STRUCT__entry(__field(u32, dev)
			     __field(u32, queue)
			     __field(u64, position)
			     __field(u32, op)
			     __field(u32, timeline)
			     __field(u64, value)),
	    TP_fast_assign(__entry->dev = queue->file->rdev->drm.accel->index;
			   __entry->queue = queue->id;
			   __entry->position = queue->filled;
			   __entry->op = op->opcode;
			   __entry->timeline = op->signal_timeline;
			   __entry->value = op->signal_value;),
	    TP_printk("dev=%u queue=%u position=%llu op=%s timeline=%u value=%llu",
		      __entry->dev, __entry->queue, __entry->position,
		      rvaccel_show_descriptor(__entry->op), __entry->timeline, __entry->value)
);

DECLARE_EVENT_CLASS(rvaccel_position,
		    TP_PROTO(const struct rvaccel_queue *queue, u64 position),
		    TP_ARGS(queue, position),
		    TP_STRUCT__entry(__field(u32, dev)
				     __field(u32, queue)
				     __field(u64, position)),
		    TP_fast_assign(__entry->dev = queue->file->rdev->drm.accel->index;
				   __entry->queue = queue->id;
				   __entry->position = position;),
		    TP_printk("dev=%u queue=%u position=%llu",
			      __entry->dev, __entry->queue, __entry->position)
);

DEFINE_EVENT(rvaccel_position, rvaccel_doorbell,
	     TP_PROTO(const struct rvaccel_queue *queue, u64 position),
	     TP_ARGS(queue, position)
);

DEFINE_EVENT(rvaccel_position, rvaccel_complete,
	     TP_PROTO(const struct rvaccel_queue *queue, u64 position),
	     TP_ARGS(queue, position)
);

TRACE_EVENT(rvaccel_interrupt,
	    TP_PROTO(const struct rvaccel_device *rdev, u32 vector, u32 source),
	    TP_ARGS(rdev, vector, source),
	    TP_STRUCT__entry(__field(u32, dev)
			     __field(u32, vector)
			     __field(u32, source)),
	    TP_fast_assign(__entry->dev = rdev->drm.accel->index;
			   __entry->vector = vector;
			   __entry->source = source;),
	    TP_printk("dev=%u vector=%u source=%u",
		      __entry->dev, __entry->vector, __entry->source)
);

TRACE_EVENT(rvaccel_event,
	    TP_PROTO(const struct rvaccel_queue *queue, const struct rvaccel_event *event),
	    TP_ARGS(queue, event),
	    TP_STRUCT__entry(__field(u32, dev)
			     __field(u32, queue)
			     __field(u8, kind)
			     __field(u16, core)
			     __field(u64, value)),
	    TP_fast_assign(__entry->dev = queue->file->rdev->drm.accel->index;
			   __entry->queue = queue->id;
			   __entry->kind = event->kind;
			   __entry->core = event->core;
			   __entry->value = event->point;),
	    TP_printk("dev=%u queue=%u kind=%s core=%u value=%llu",
		      __entry->dev, __entry->queue, rvaccel_show_event(__entry->kind),
		      __entry->core, __entry->value)
);

TRACE_EVENT(rvaccel_fault,
	    TP_PROTO(const struct rvaccel_queue *queue, const struct rvaccel_event *event),
	    TP_ARGS(queue, event),
	    TP_STRUCT__entry(__field(u32, dev)
			     __field(u32, queue)
			     __field(u16, core)
			     __field(u32, error)
			     __field(u64, address)
			     __field(u64, pc)),
	    TP_fast_assign(__entry->dev = queue->file->rdev->drm.accel->index;
			   __entry->queue = queue->id;
			   __entry->core = event->core;
			   __entry->error = event->fault.error;
			   __entry->address = event->fault.address;
			   __entry->pc = event->fault.pc;),
	    TP_printk("dev=%u queue=%u core=%u error=%u address=%#llx pc=%#llx",
		      __entry->dev, __entry->queue, __entry->core, __entry->error,
		      __entry->address, __entry->pc)
);

TRACE_EVENT(rvaccel_command,
	    TP_PROTO(const struct rvaccel_device *rdev, u16 opcode, u16 result),
	    TP_ARGS(rdev, opcode, result),
	    TP_STRUCT__entry(__field(u32, dev)
			     __field(u16, opcode)
			     __field(u16, result)),
	    TP_fast_assign(__entry->dev = rdev->drm.accel->index;
			   __entry->opcode = opcode;
			   __entry->result = result;),
	    TP_printk("dev=%u opcode=%u result=%u",
		      __entry->dev, __entry->opcode, __entry->result)
);

TRACE_EVENT(rvaccel_reset,
	    TP_PROTO(const struct rvaccel_device *rdev, const char *reason),
	    TP_ARGS(rdev, reason),
	    TP_STRUCT__entry(__field(u32, dev)
			     __string(reason, reason)),
	    TP_fast_assign(__entry->dev = rdev->drm.accel->index;
			   __assign_str(reason);),
	    TP_printk("dev=%u reason=%s",
		      __entry->dev, __get_str(reason))
);

DECLARE_EVENT_CLASS(rvaccel_sleep,
		    TP_PROTO(const struct rvaccel_device *rdev, bool intact),
		    TP_ARGS(rdev, intact),
		    TP_STRUCT__entry(__field(u32, dev)
				     __field(bool, intact)),
		    TP_fast_assign(__entry->dev = rdev->drm.accel->index;
				   __entry->intact = intact;),
		    TP_printk("dev=%u intact=%d",
			      __entry->dev, __entry->intact)
);

DEFINE_EVENT(rvaccel_sleep, rvaccel_suspend,
	     TP_PROTO(const struct rvaccel_device *rdev, bool intact),
	     TP_ARGS(rdev, intact)
);

DEFINE_EVENT(rvaccel_sleep, rvaccel_resume,
	     TP_PROTO(const struct rvaccel_device *rdev, bool intact),
	     TP_ARGS(rdev, intact)
);

/* clang-format on */

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH .
#undef TRACE_INCLUDE_FILE
#define TRACE_INCLUDE_FILE rvaccel_trace
#include <trace/define_trace.h>
