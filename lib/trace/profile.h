/* SPDX-License-Identifier: MIT */
/* What a launch or a start does with the profile that it names. */
#ifndef ACCEL_TRACE_PROFILE_H
#define ACCEL_TRACE_PROFILE_H

#include "recording.h"

/* Makes the recording for a kernel that is about to be submitted. */
int profile_begin(const struct accel_profile *profile, const struct accel_kernel *kernel,
		  unsigned int cores, struct recording **recording);
/* Once it has been, perhaps on fewer cores: the profile holds it now. Needs the device's lock. */
void profile_adopt(struct accel_profile *profile, struct recording *recording, unsigned int cores,
		   struct point end);
void profiles_free_all(struct accel_device *device);

#endif
