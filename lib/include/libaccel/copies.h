/* SPDX-License-Identifier: MIT */
/* A part of <accel.h>, which is what to include. */
