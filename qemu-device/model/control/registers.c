// SPDX-License-Identifier: MIT
/* The registers. An access only records what is wanted and wakes the thread that does it. */
#include "control.h"

#define REGISTER_SIZE 4
#define COUNTER_STRIDE (RVACCEL_REG_COUNTER_LO(1) - RVACCEL_REG_COUNTER_LO(0))

/* Whether offset is in an array of count registers, and where. */
static bool in_array(uint32_t offset, uint32_t first, uint32_t count, uint32_t *index)
{
	*index = (offset - first) / REGISTER_SIZE;
	return *index < count && offset % REGISTER_SIZE == 0;
}

static uint64_t counter_value(struct model *model, enum rvaccel_counter counter)
{
	struct rv_engine_stats stats;

	rv_engine_get_stats(model->engine, &stats);
	switch (counter) {
	case RVACCEL_COUNTER_INTERPRETED_INSTRUCTIONS:
		return stats.interpreted_instructions;
	case RVACCEL_COUNTER_TRANSLATED_INSTRUCTIONS:
		return stats.translated_instructions;
	case RVACCEL_COUNTER_TRANSLATION_NS:
		return stats.translation_ns;
	case RVACCEL_COUNTER_CLOCK_NS:
		return rv_time_ns();
	default:
		return counter < RVACCEL_COUNTER_CORE_NS ?
			       0 :
			       model->physical_cores->busy_ns[counter - RVACCEL_COUNTER_CORE_NS];
	}
}

static uint32_t read_counter(struct model *model, uint32_t offset)
{
	const uint32_t counter = (offset - RVACCEL_REG_COUNTER_LO(0)) / COUNTER_STRIDE;
	uint64_t value;

	if (offset == RVACCEL_REG_COUNTER_HI(counter))
		return model->control->counter_high[counter];
	value = counter_value(model, counter);
	model->control->counter_high[counter] = value >> 32;
	return (uint32_t)value;
}

static uint32_t read_register(struct model *model, uint32_t offset)
{
	const struct model_config *config = &model->config;
	uint32_t index;

	switch (offset) {
	case RVACCEL_REG_MAGIC:
		return RVACCEL_MAGIC;
	case RVACCEL_REG_VERSION:
		return DEVICE_VERSION;
	case RVACCEL_REG_ISA:
		return RVACCEL_ISA_RV64GC;
	case RVACCEL_REG_CLUSTERS:
		return config->clusters;
	case RVACCEL_REG_CLUSTER_CORES:
		return config->cluster_cores;
	case RVACCEL_REG_VMEM_SIZE:
		return RVACCEL_VMEM_SIZE;
	case RVACCEL_REG_DRAM_SIZE_LO:
		return (uint32_t)config->dram_size;
	case RVACCEL_REG_DRAM_SIZE_HI:
		return config->dram_size >> 32;
	case RVACCEL_REG_RING_SIZE:
		return config->ring_size;
	case RVACCEL_REG_HOST_THREADS:
		return config->threads;
	case RVACCEL_REG_SRAM_SIZE:
		return RVACCEL_SRAM_SIZE;
	case RVACCEL_REG_CONTROL:
		return model->status & RVACCEL_STATUS_ENABLED ? RVACCEL_CONTROL_ENABLE : 0;
	case RVACCEL_REG_STATUS:
		return model->status;
	case RVACCEL_REG_VECTOR_COUNT:
		return model->vector_count;
	case RVACCEL_REG_COMMAND_RING_LO:
		return (uint32_t)model->control->command_ring;
	case RVACCEL_REG_COMMAND_RING_HI:
		return model->control->command_ring >> 32;
	case RVACCEL_REG_STATE_RESULT:
		return state_port_result(model->state_port);
	case RVACCEL_REG_SAVE_QUEUE_SIZE:
		return AREA_QUEUE_SIZE;
	case RVACCEL_REG_SAVE_CORE_SIZE:
		return AREA_CORE_SIZE;
	default:
		break;
	}

	if (in_array(offset, RVACCEL_REG_NOTIFY(0), config->vectors, &index))
		return notify_take(model, index);
	if (in_array(offset, RVACCEL_REG_COUNTER_LO(0), 2 * RVACCEL_COUNTER_COUNT, &index))
		return read_counter(model, offset);
	device_guest_error(model, "no readable register at 0x%x", offset);
	return 0;
}

static bool write_control(struct model *model, uint32_t value)
{
	if (value & ~(RVACCEL_CONTROL_ENABLE | RVACCEL_CONTROL_RESET))
		return false;
	if (value & RVACCEL_CONTROL_RESET) {
		device_reset(model);
	} else if (value & RVACCEL_CONTROL_ENABLE) {
		if (model->status == RVACCEL_STATUS_RESETTING)
			return false;
		model->status |= RVACCEL_STATUS_ENABLED;
		pthread_cond_broadcast(&model->changed);
	}
	return true;
}

/* The registers that are fixed while the device is enabled. */
static bool write_setup(struct model *model, uint32_t offset, uint32_t value)
{
	switch (offset) {
	case RVACCEL_REG_VECTOR_COUNT:
		if (!value || value > model->config.vectors)
			return false;
		model->vector_count = value;
		return true;
	case RVACCEL_REG_COMMAND_RING_LO:
	case RVACCEL_REG_COMMAND_RING_HI:
		write_half(&model->control->command_ring, offset == RVACCEL_REG_COMMAND_RING_HI,
			   value);
		return true;
	default:
		return false;
	}
}

/* The registers that work only while the device is enabled. */
static bool write_work(struct model *model, uint32_t offset, uint32_t value)
{
	uint32_t index;

	if (offset == RVACCEL_REG_COMMAND_DOORBELL) {
		command_doorbell(model, value);
	} else if (offset == RVACCEL_REG_RESUME) {
		index = value >> RVACCEL_RESUME_QUEUE_SHIFT;
		if (index < RVACCEL_MAX_QUEUES && model->queues[index])
			launch_resume(model->queues[index],
				      value - rvaccel_resume_encode(index, 0));
	} else if (in_array(offset, RVACCEL_REG_DOORBELL(0), RVACCEL_MAX_QUEUES, &index) &&
		   model->queues[index]) {
		queue_doorbell(model->queues[index], value);
	} else if (in_array(offset, RVACCEL_REG_EVENT_TAIL(0), RVACCEL_MAX_QUEUES, &index) &&
		   model->queues[index]) {
		event_set_tail(model->queues[index], value);
	} else {
		return false;
	}
	workers_wake(model);
	return true;
}

uint32_t model_read(struct model *model, uint32_t offset)
{
	uint32_t value;

	pthread_mutex_lock(&model->lock);
	value = device_is_gone(model) ? UINT32_MAX : read_register(model, offset);
	pthread_mutex_unlock(&model->lock);
	return value;
}

void model_write(struct model *model, uint32_t offset, uint32_t value)
{
	bool accepted;

	pthread_mutex_lock(&model->lock);
	if (model->vanished)
		accepted = true;
	else if (offset == RVACCEL_REG_CONTROL)
		accepted = write_control(model, value);
	else if (offset == RVACCEL_REG_INJECT)
		accepted = inject_write(model, value);
	else if (offset >= RVACCEL_REG_STATE_PAGES_LO && offset <= RVACCEL_REG_STATE_CONTROL)
		accepted = state_port_write(model, offset, value);
	else if (model->status & RVACCEL_STATUS_ENABLED)
		accepted = write_work(model, offset, value);
	else
		accepted = write_setup(model, offset, value);
	if (!accepted)
		device_guest_error(model, "ignored a write of 0x%x at 0x%x, with status 0x%x",
				   value, offset, model->status);
	pthread_mutex_unlock(&model->lock);
}
