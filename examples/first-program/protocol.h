/* SPDX-License-Identifier: MIT */
/* Shared by the host and the kernel. */
#ifndef PROTOCOL_H
#define PROTOCOL_H

/* The code of the interrupt with which a core asks for its factor. */
enum {
	WANT_FACTOR = 1
};

/* Parameter registers: one for the host's answer, and one for the core's report. */
enum {
	FACTOR_REGISTER,
	SCALED_REGISTER
};

#endif
