// SPDX-License-Identifier: MIT
/* A virtual core and its parameter registers. */
#include <string.h>

#include "work/group.h"

_Static_assert(ACCEL_PARAM_COUNT == RVACCEL_PARAM_COUNT, "the public header cannot include uapi");

unsigned int accel_group_core_count(const struct accel_group *group)
{
	return group->core_count;
}

struct accel_core *accel_group_core(struct accel_group *group, unsigned int index)
{
	return index < group->core_count ? &group->cores[index] : NULL;
}

unsigned int accel_core_index(const struct accel_core *core)
{
	return core->index;
}

struct accel_group *accel_core_group(const struct accel_core *core)
{
	return core->group;
}

enum accel_core_state accel_core_get_state(const struct accel_core *core)
{
	enum accel_core_state state;

	if (device_is_inherited(core->device))
		return ACCEL_CORE_IDLE;
	device_lock(core->device);
	group_wake_thread(core->group);
	state = core->state;
	device_unlock(core->device);
	return state;
}

static int find_param(const struct accel_core *core, unsigned int index, __u64 **param)
{
	if (!core)
		return fail(EINVAL, "the core is NULL; is its index within the group?");
	if (index >= ACCEL_PARAM_COUNT)
		return fail(EINVAL, "there is no parameter register %u; the last is %d", index,
			    ACCEL_PARAM_COUNT - 1);
	*param = &core->group->mailboxes[core->index].params[index];
	return device_check_usable(core->device);
}

static int read_param(const struct accel_core *core, unsigned int index, void *value, size_t size)
{
	uint64_t bits;
	__u64 *param;
	int ret = find_param(core, index, &param);

	if (ret)
		return ret;
	if (!value)
		return fail(EINVAL,
			    "there is nowhere to put parameter register %u: 'value' is NULL",
			    index);
	bits = __atomic_load_n(param, __ATOMIC_ACQUIRE);
	memcpy(value, &bits, size);
	return 0;
}

static int write_param(struct accel_core *core, unsigned int index, const void *value, size_t size)
{
	uint64_t bits = 0;
	__u64 *param;
	int ret = find_param(core, index, &param);

	if (ret)
		return ret;
	memcpy(&bits, value, size);
	__atomic_store_n(param, bits, __ATOMIC_RELEASE);
	return 0;
}

int accel_core_read_param_u32(const struct accel_core *core, unsigned int index, uint32_t *value)
{
	return read_param(core, index, value, sizeof(*value));
}

int accel_core_read_param_i32(const struct accel_core *core, unsigned int index, int32_t *value)
{
	return read_param(core, index, value, sizeof(*value));
}

int accel_core_read_param_u64(const struct accel_core *core, unsigned int index, uint64_t *value)
{
	return read_param(core, index, value, sizeof(*value));
}

int accel_core_read_param_i64(const struct accel_core *core, unsigned int index, int64_t *value)
{
	return read_param(core, index, value, sizeof(*value));
}

int accel_core_read_param_f32(const struct accel_core *core, unsigned int index, float *value)
{
	return read_param(core, index, value, sizeof(*value));
}

int accel_core_read_param_f64(const struct accel_core *core, unsigned int index, double *value)
{
	return read_param(core, index, value, sizeof(*value));
}

int accel_core_write_param_u32(struct accel_core *core, unsigned int index, uint32_t value)
{
	return write_param(core, index, &value, sizeof(value));
}

int accel_core_write_param_i32(struct accel_core *core, unsigned int index, int32_t value)
{
	return accel_core_write_param_i64(core, index, value);
}

int accel_core_write_param_u64(struct accel_core *core, unsigned int index, uint64_t value)
{
	return write_param(core, index, &value, sizeof(value));
}

int accel_core_write_param_i64(struct accel_core *core, unsigned int index, int64_t value)
{
	return write_param(core, index, &value, sizeof(value));
}

int accel_core_write_param_f32(struct accel_core *core, unsigned int index, float value)
{
	return write_param(core, index, &value, sizeof(value));
}

int accel_core_write_param_f64(struct accel_core *core, unsigned int index, double value)
{
	return write_param(core, index, &value, sizeof(value));
}
