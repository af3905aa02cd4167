/* SPDX-License-Identifier: MIT */
/*
 * The private protocol by which libaccel runs accel-cc to build source. The two are installed
 * together, and nothing else may rely on it.
 *
 *	accel-cc MODE NAME LANGUAGE [OPTION...]
 *
 * Standard input is the source. Standard output and error are one file, the log. Both are regular
 * files. Only on success does accel-cc write a complete struct rvaccel_embedded_program. In the
 * cached mode it first writes a list of the input files, other than the toolchain's own.
 */
#ifndef RVACCEL_BUILD_H
#define RVACCEL_BUILD_H

#include <stdint.h>

#define RVACCEL_BUILD_CACHED "--libaccel-2-cached"
#define RVACCEL_BUILD_AFRESH "--libaccel-2-afresh"

#define RVACCEL_BUILD_PROGRAM_FD 3
#define RVACCEL_BUILD_INPUTS_FD 4

enum rvaccel_build_input_state {
	RVACCEL_BUILD_INPUT_READ,
	RVACCEL_BUILD_INPUT_ABSENT, /* the build would have read a regular file here */
	RVACCEL_BUILD_INPUT_CHANGED, /* while the build ran, so what it read is not known */
};

/*
 * An input file. Its NUL-terminated path follows, and then the next entry, with no padding. A
 * changed input with an empty path stands for files that cannot be listed.
 */
struct rvaccel_build_input {
	uint32_t state;
	uint32_t crc; /* zlib's CRC-32 of the contents */
	uint64_t size;
};

#endif
