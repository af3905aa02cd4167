/* SPDX-License-Identifier: MIT */
/* What a launch or a start does with the profile that it names. */
#ifndef ACCEL_PROFILE_PROFILE_H
#define ACCEL_PROFILE_PROFILE_H

#include "profile/recording.h"

/* Makes the recording for a kernel that is about to be submitted. */
int profile_begin(const struct accel_profile *profile, const struct accel_kernel *kernel,
		  unsigned int cores, struct recording **recording);
/* Gives the profile the recording of a kernel that was submitted. Needs the device's lock. */
void profile_adopt(struct accel_profile *profile, struct recording *recording, unsigned int cores,
		   struct point end);

#endif
