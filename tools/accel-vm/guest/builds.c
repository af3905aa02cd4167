// SPDX-License-Identifier: MIT
/*
 * Passes requests for builds to the host, and its replies back. Each client has a thread, and holds
 * a port only while the host works, so a client that stalls holds up no other.
 */
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "init.h"
#include "rvaccel_build.h"

enum {
	ACCEPT_RETRY_US = 10000
};

static int listener;
/* A pipe that holds the descriptors of the ports that are free. */
static int free_ports[2];

/* Returns the message for the host, or NULL if the client must compile by itself. */
static char *make_message(int client, const char *request, size_t request_size, size_t *size)
{
	struct {
		struct message message;
		struct build_client client;
	} header = { .message.type = MESSAGE_DATA };
	char *bytes = NULL;
	FILE *out = open_memstream(&bytes, size);
	const char *obstacle;
	bool failed;

	if (!out)
		return NULL;
	fwrite(&header, sizeof(header), 1, out);
	obstacle = build_client_describe(client, &header.client.umask, out);
	header.client.mounts_size = ftell(out) - sizeof(header);
	if (obstacle)
		dprintf(STDERR_FILENO, DECLINED_PREFIX "%s\n", obstacle);
	else
		fwrite(request, 1, request_size, out);
	failed = ferror(out);
	if (fclose(out) || failed || obstacle) {
		free(bytes);
		return NULL;
	}
	header.message.value = *size - sizeof(header.message);
	memcpy(bytes, &header, sizeof(header));
	return bytes;
}

/* Returns the reply, or NULL. */
static char *ask_host(int port, int client, const char *message, size_t size, size_t *reply_size)
{
	struct pollfd fds[] = { { .fd = port, .events = POLLIN }, { .fd = client } };
	struct message answer;
	char *reply;

	/* The client may have gone by now. So may the builder, and a write would then block. */
	if (poll(fds, 2, 0) || !write_all(port, message, size))
		return NULL;
	if (poll(fds, 2, -1) > 0 && !fds[0].revents)
		message_send(port, MESSAGE_CLOSED, 0);
	if (!message_receive(port, &answer))
		return NULL;

	*reply_size = answer.value;
	reply = malloc(*reply_size + 1);
	if (reply && read_all(port, reply, *reply_size))
		return reply;
	/* What is left of the reply makes the port readable, which keeps it out of use. */
	free(reply);
	return NULL;
}

static void *serve_client(void *data)
{
	const int client = (int)(intptr_t)data;
	size_t request_size, message_size, reply_size = 0;
	char *request = read_to_end(client, RVACCEL_BUILD_MAX_MESSAGE, &request_size);
	char *message = NULL, *reply = NULL;
	int port;

	pthread_detach(pthread_self());
	if (request)
		message = make_message(client, request, request_size, &message_size);
	free(request);
	if (message && read_all(free_ports[0], &port, sizeof(port))) {
		reply = ask_host(port, client, message, message_size, &reply_size);
		write_all(free_ports[1], &port, sizeof(port));
	}
	free(message);
	/* Init is immune to SIGPIPE. */
	if (reply)
		write_all(client, reply, reply_size);
	free(reply);
	close(client);
	return NULL;
}

static void *accept_clients(void *unused)
{
	for (;;) {
		const int client = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
		pthread_t thread;

		if (client < 0)
			usleep(ACCEPT_RETRY_US);
		else if (pthread_create(&thread, NULL, serve_client, (void *)(intptr_t)client))
			close(client);
	}
	return NULL;
}

void builds_offer(const struct job *job)
{
	static const struct sockaddr_un address = { AF_UNIX, RVACCEL_BUILD_SOCKET };
	const unsigned int count = job_number(job, JOB_BUILD_PORTS);

	if (!count)
		return;
	build_clients_init(job);
	check(pipe2(free_ports, O_CLOEXEC), "cannot create a pipe");
	for (unsigned int i = 0; i < count; i++) {
		const int port = port_open(PORT_FIRST_BUILD + i);

		write_all(free_ports[1], &port, sizeof(port));
	}

	listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	if (listener < 0 || fchmod(listener, S_IRUSR | S_IWUSR) ||
	    bind(listener, (const struct sockaddr *)&address, sizeof(address)) ||
	    chown(address.sun_path, job_number(job, JOB_UID), -1) || listen(listener, SOMAXCONN))
		fail(errno, "cannot create %s", address.sun_path);
	start_thread(accept_clients, NULL);
}
