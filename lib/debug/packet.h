/* SPDX-License-Identifier: MIT */
/* Reading and writing the text of packets in GDB's remote protocol. */
#ifndef ACCEL_DEBUG_PACKET_H
#define ACCEL_DEBUG_PACKET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PACKET_SIZE 0x4000

/* What does not fit is left out. */
struct packet {
	size_t length;
	char text[PACKET_SIZE + 1];
};

void packet_printf(struct packet *packet, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
void packet_add_hex(struct packet *packet, const void *bytes, size_t size);
/* Takes up to twice the room. */
void packet_add_binary(struct packet *packet, const void *bytes, size_t size);
void packet_add_outcome(struct packet *packet, bool succeeded);

/* Each of these moves *text past what it has read, and returns whether that was there. */
bool scan_word(const char **text, const char *word);
bool scan_number(const char **text, uint64_t *number);
/* Two numbers with a comma between them. */
bool scan_pair(const char **text, uint64_t *first, uint64_t *second);
bool scan_bytes(const char **text, void *bytes, size_t size);

#endif
