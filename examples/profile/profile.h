/* SPDX-License-Identifier: MIT */
#ifndef PROFILE_H
#define PROFILE_H

/* Each kernel adds up every run of this many values. */
#define RUN_LENGTH 256

#endif
