/* SPDX-License-Identifier: MIT */
/* The connection to GDB: where it is made, and how packets cross it. */
#ifndef ACCEL_DEBUG_LINK_H
#define ACCEL_DEBUG_LINK_H

#include "packet.h"

struct link {
	int listener; /* a socket, or a serial port that is its own connection */
	bool is_port;
	char *path; /* of the socket's file, if we made one */

	int fd;
	bool acknowledges;
	size_t next, end;
	char received[PACKET_SIZE];
};

enum link_event {
	LINK_NOTHING,
	LINK_PACKET,
	LINK_INTERRUPT,
	LINK_CLOSED,
};

/* The place is a TCP port on the loopback interface, or the path of a socket or a serial port. */
int link_listen(struct link *link, const char *place);
void link_remove_socket(const struct link *link);
void link_unlisten(struct link *link);
void link_accept(struct link *link);
void link_close(struct link *link);

/* The timeout, which is as in poll(), is for the first byte. */
enum link_event link_receive(struct link *link, struct packet *packet, int timeout_ms);
/* A failure shows in the next link_receive(). */
void link_send(struct link *link, const struct packet *packet);

#endif
