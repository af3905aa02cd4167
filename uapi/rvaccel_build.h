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

/*
 * In a guest of accel-vm, the host offers to run accel-cc, in any mode. A client connects to this
 * stream socket, sends a request, shuts its side down for writing, and reads a reply. If it gets
 * no whole reply, the host has declined, and the client must run accel-cc itself. Closing the
 * socket cancels the build. The number in the name is the version of all that follows.
 */
#define RVACCEL_BUILD_SOCKET "/dev/accel-vm-build-1"

/* The most bytes in a request or a reply. The largest source fits. */
#define RVACCEL_BUILD_MAX_MESSAGE (80 << 20)

/* All but the last are strings, each with its NUL. */
enum rvaccel_build_request_part {
	RVACCEL_BUILD_DIRECTORY,
	RVACCEL_BUILD_ARGUMENTS, /* the first is the path of the client's accel-cc */
	RVACCEL_BUILD_ENVIRONMENT,
	RVACCEL_BUILD_STDIN,
	RVACCEL_BUILD_REQUEST_PARTS
};

#define RVACCEL_BUILD_TERMINAL(fd) (1U << (fd)) /* standard output or error is a terminal */
#define RVACCEL_BUILD_ONE_OUTPUT (1U << 3) /* they are one file, and all goes in the first */

/* The parts follow, with no padding. */
struct rvaccel_build_request {
	uint32_t flags;
	uint32_t sizes[RVACCEL_BUILD_REQUEST_PARTS];
};

enum rvaccel_build_reply_part {
	/*
	 * Pairs of paths, each with its NUL: a finished output, and the name that the client must
	 * give it. inotify in a guest would not report the host's rename. Empty in libaccel's mode.
	 */
	RVACCEL_BUILD_RENAMES,
	/* The rest are what accel-cc wrote to the descriptor of that number. */
	RVACCEL_BUILD_STDOUT,
	RVACCEL_BUILD_STDERR,
	RVACCEL_BUILD_PROGRAM = RVACCEL_BUILD_PROGRAM_FD,
	RVACCEL_BUILD_INPUTS = RVACCEL_BUILD_INPUTS_FD,
	RVACCEL_BUILD_REPLY_PARTS
};

/* The parts follow, with no padding. */
struct rvaccel_build_reply {
	uint32_t exit_status;
	uint32_t sizes[RVACCEL_BUILD_REPLY_PARTS];
};

#endif
