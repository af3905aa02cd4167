/* SPDX-License-Identifier: MIT */
/* The guest's init. It runs one command, so long-lived memory is never freed. */
#ifndef INIT_H
#define INIT_H

#include <errno.h>
#include <stdio.h>
#include <sys/types.h>

#include "channel.h"

/* util.c */
/* Prints on the console, with the text of errnum unless that is 0, and stops the guest. */
_Noreturn void fail(int errnum, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Evaluates a call that returns a negative number and sets errno when it fails. */
#define check(call, ...)                          \
	do {                                      \
		if ((call) < 0)                   \
			fail(errno, __VA_ARGS__); \
	} while (0)

char *format_text(const char *format, ...) __attribute__((format(printf, 1, 2)));
void write_setting(const char *path, const char *value);
/* Reads to the end of the file, and adds a NUL. Returns NULL on failure, or past the limit. */
char *read_to_end(int fd, size_t limit, size_t *size);
void start_thread(void *(*function)(void *), void *data);

/* job.c */
struct job {
	char *fields;
	size_t size;
};

void job_receive(struct job *job, int control);
/* Returns all the values of a field, and then NULL. */
char **job_list(const struct job *job, enum job_field field);
const char *job_text(const struct job *job, enum job_field field);
uint64_t job_number(const struct job *job, enum job_field field);

/* ports.c */
int port_open(enum port port);
void port_expose(enum port port, const char *path, uid_t user);

/* inode_cache.c */
void inode_cache_limit(uint64_t daemon_descriptors);

/* writeback.c */
void writeback_init(void);
/* Returns 0, or the errno with which a page of a shared mapping failed to reach its file. */
int writeback_finish(void);
/* Whether some store to a shared mapping has yet to reach the host. */
bool writeback_is_pending(void);

/* build_client.c */
void build_clients_init(const struct job *job);
/*
 * Gives the umask and the mount points of struct build_client, for the process at the socket's other end.
 * Returns NULL, or why the host would not see the files as that process does.
 */
const char *build_client_describe(int connection, uint32_t *umask, FILE *mounts);

/* builds.c */
void builds_offer(const struct job *job);

/* gdb.c */
void autoprobe_disable(void);
void probe_after_gdb(int control);

/* terminal.c */
struct terminal {
	int master;
	int slave;
};

void terminal_open(struct terminal *terminal, int control, uid_t user);
/* Takes the value of a MESSAGE_WINDOW. */
void terminal_resize(const struct terminal *terminal, uint32_t window);
void terminal_end_input(const struct terminal *terminal);
void terminal_hang_up(const struct terminal *terminal);

/* leaks.c */
void leaks_report(void);

/* modules.c */
void modules_load(const char *directory);
void driver_check(unsigned int devices);
void nodes_watch(void);

/* mounts.c */
void mount_kernel_filesystems(void);
void mount_tracefs(void);
void enter_host_root(const struct job *job);

/* command.c */
void command_run(const struct job *job, const int *ports);

#endif
