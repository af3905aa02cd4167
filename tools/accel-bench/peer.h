/* SPDX-License-Identifier: MIT */
/* Another process that measures on request, through its standard input and output. */
#ifndef PEER_H
#define PEER_H

#include <glib.h>
#include <stdio.h>

#define QEMU_USER "qemu-riscv64"
#define OCLGRIND "oclgrind"

/* Built from peers/, beside this program. */
#define RISCV_PEER "accel-bench-riscv"
#define OPENCL_PEER "accel-bench-opencl"

struct peer {
	const char *name;
	GPid pid;
	FILE *requests, *replies;
};

/* Exits if a program that these enum need bits call for is missing. */
void peers_check(unsigned int needs);

/* These exit if the peer fails. */
void peer_start(struct peer *peer, const char *name, const char *const *command);
void peer_ask(struct peer *peer, const void *request, size_t request_size, void *reply,
	      size_t reply_size);
void peer_stop(struct peer *peer);

#endif
