// SPDX-License-Identifier: MIT
#include "profile/profile.h"

#include <stdlib.h>

#include "base/sized.h"
#include "program/program.h"

/* The device's lock guards what changes. */
struct accel_profile {
	struct accel_device *device;
	struct child child;
	uint32_t flags;
	struct recording *recording;
};

static void release(struct child *child)
{
	struct accel_profile *profile = container_of(child, struct accel_profile, child);

	recording_put(profile->recording);
	free(profile);
}

int accel_profile_create(struct accel_device *device, const struct accel_profile_options *options,
			 struct accel_profile **profile)
{
	struct accel_profile_options chosen;
	int ret = clear_output(profile) ?: device_check(device);

	if (!ret)
		ret = options_read(&chosen, options, ACCEL_PROFILE_COUNT, "accel_profile_options");
	if (!ret)
		ret = allocate_zeroed(*profile);
	if (ret)
		return ret;
	**profile = (struct accel_profile){ .device = device, .flags = chosen.flags };
	device_add_child(device, &(*profile)->child, release);
	return 0;
}

void accel_profile_free(struct accel_profile *profile)
{
	if (profile)
		device_free_child(profile->device, &profile->child);
}

int profile_begin(const struct accel_profile *profile, const struct accel_kernel *kernel,
		  unsigned int cores, struct recording **recording)
{
	if (profile->device != kernel->program->device)
		return fail(EINVAL, "the profile belongs to another device handle");
	return recording_create(kernel, cores, profile->flags, recording);
}

void profile_adopt(struct accel_profile *profile, struct recording *recording, unsigned int cores,
		   struct point end)
{
	recording->cores = cores;
	recording->end = point_copy(end);
	recording_put(profile->recording);
	profile->recording = recording_get(recording);
}

/* Gives a reference to the recording of a kernel that is over, or NULL. */
static int get_ended(struct accel_profile *profile, struct recording **recording)
{
	int ret = 0;

	device_lock(profile->device);
	if (!profile->recording)
		ret = fail(ENOENT, "no launch or start has named the profile");
	else if (!point_is_reached(profile->recording->end))
		ret = fail(EBUSY, "kernel '%s' is not over yet; wait before reading its profile",
			   profile->recording->kernel_name);
	*recording = ret ? NULL : recording_get(profile->recording);
	device_unlock(profile->device);
	return ret;
}

static int give_figures(const struct recording *recording, struct accel_profile_figures ours,
			struct accel_profile_figures *theirs)
{
	ours.failed = !point_has_succeeded(recording->end);
	return sized_write(theirs, &ours, sizeof(ours), "accel_profile_figures");
}

int accel_profile_get_total(struct accel_profile *profile, struct accel_profile_figures *figures)
{
	struct recording *recording;
	int ret = null_check(figures) ?: object_check(profile) ?: get_ended(profile, &recording);

	if (ret)
		return ret;
	ret = give_figures(recording, recording_total(recording), figures);
	recording_put(recording);
	return ret;
}

int accel_profile_get_core(struct accel_profile *profile, unsigned int core,
			   struct accel_profile_figures *figures)
{
	struct recording *recording;
	int ret = null_check(figures) ?: object_check(profile) ?: get_ended(profile, &recording);

	if (ret)
		return ret;
	if (core < recording->cores)
		ret = give_figures(recording, recording_core(recording, core), figures);
	else
		ret = fail(ERANGE, "there is no core %u: kernel '%s' ran on %u", core,
			   recording->kernel_name, recording->cores);
	recording_put(recording);
	return ret;
}

int accel_profile_get_function(struct accel_profile *profile, size_t rank,
			       struct accel_profile_function *function)
{
	struct recording *recording;
	int ret = null_check(function) ?: object_check(profile) ?: get_ended(profile, &recording);

	if (ret)
		return ret;
	recording_rank(recording);
	if (rank < recording->ranked_count)
		ret = sized_write(function, &recording->ranked[rank], sizeof(*function),
				  "accel_profile_function");
	else
		ret = fail(ERANGE, "there is no function of rank %zu: kernel '%s' was seen in %zu",
			   rank, recording->kernel_name, recording->ranked_count);
	recording_put(recording);
	return ret;
}

int accel_profile_print(struct accel_profile *profile, FILE *file)
{
	struct recording *recording;
	int ret = null_check(file) ?: object_check(profile) ?: get_ended(profile, &recording);

	if (ret)
		return ret;
	ret = recording_print(recording, file);
	recording_put(recording);
	return ret;
}
