/* SPDX-License-Identifier: MIT */
/* The connection to GDB: where it is made, and how packets cross it. */
#ifndef ACCEL_DEBUG_CONNECTION_H
#define ACCEL_DEBUG_CONNECTION_H

#include "packet.h"

struct connection {
	int listener; /* a socket, or a serial port that is its own connection */
	bool is_port;
	char *path; /* of the socket's file, if we made one */

	int fd;
	bool acknowledges;
	size_t next, end;
	char received[PACKET_SIZE];
};

enum connection_event {
	CONNECTION_NOTHING,
	CONNECTION_PACKET,
	CONNECTION_INTERRUPT,
	CONNECTION_CLOSED,
};

/* The place is a TCP port on the loopback interface, or the path of a socket or a serial port. */
int connection_listen(struct connection *connection, const char *place);
void connection_remove_socket(const struct connection *connection);
void connection_unlisten(struct connection *connection);
void connection_accept(struct connection *connection);
void connection_close(struct connection *connection);

/* The timeout, which is as in poll(), is for the first byte. */
enum connection_event connection_receive(struct connection *connection, struct packet *packet,
					 int timeout_ms);
/* A failure shows in the next connection_receive(). */
void connection_send(struct connection *connection, const struct packet *packet);

#endif
