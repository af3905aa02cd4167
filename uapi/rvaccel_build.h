/* SPDX-License-Identifier: MIT */
/*
 * How libaccel has accel-cc build source. The two are installed together, and nothing else may
 * rely on this.
 *
 *	accel-cc MODE NAME LANGUAGE [OPTION...]
 *
 * Standard input is the source. Standard output and error are one file, the log. Both are regular
 * files. On success, and only then, a whole struct rvaccel_embedded_program is written.
 */
#ifndef RVACCEL_BUILD_H
#define RVACCEL_BUILD_H

#define RVACCEL_BUILD_CACHED "--libaccel-1-cached"
#define RVACCEL_BUILD_AFRESH "--libaccel-1-afresh"

#define RVACCEL_BUILD_PROGRAM_FD 3

#endif
