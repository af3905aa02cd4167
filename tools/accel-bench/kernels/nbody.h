/* SPDX-License-Identifier: MIT */
/* The constants that both forms of the n-body step use. */
#ifndef NBODY_H
#define NBODY_H

#define TIME_STEP 0.125f
/* Added to a squared distance, so that a body's pull on itself is zero and not NaN. */
#define SOFTENING 0.01f

#endif
