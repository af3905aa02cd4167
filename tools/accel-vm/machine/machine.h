/* SPDX-License-Identifier: MIT */
/* The processes that run the guest: QEMU, a virtiofsd for each export, and the builders. */
#ifndef ACCEL_VM_MACHINE_H
#define ACCEL_VM_MACHINE_H

#include <sys/types.h>

#include "../files.h"

/* The virtiofsd that serves one export. */
struct virtiofsd {
	pid_t pid;
	int socket; /* QEMU's end */
};

struct vm {
	pid_t pid;
	int ports[PORT_COUNT];
	struct virtiofsd *servers;
	unsigned int server_count;
	pid_t builders[MAX_BUILD_PORTS];
	unsigned int builder_count;
};

/* child.c */
pid_t child_start(GPtrArray *argv, char **environment, const GArray *fds, int log_fd);

/* ram.c */
int ram_open(uint64_t size);

/* virtiofsd.c */
uint64_t virtiofsd_max_files(void);
void virtiofsd_start(struct virtiofsd *server, const struct exports *exports, unsigned int index,
		     bool guest_is_root, int log_fd);
bool virtiofsd_has_died(const struct virtiofsd *server);

/* qemu.c */
void vm_start(struct vm *vm, const struct options *options, const struct exports *exports,
	      int log_fd);
void vm_stop(const struct vm *vm);
void vm_reap(const struct vm *vm);

/* gdb.c */
int gdb_listen(void);
void gdb_announce(const char *sections);

/* sockets.c */
void connect_to_listener(int *listener, int *client);
int connect_unix(const char *path);
int listen_unix(const char *origin, const char *path);
int listen_at(const char *origin, const char *place);

#endif
