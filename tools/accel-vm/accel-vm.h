/* SPDX-License-Identifier: MIT */
/* accel-vm's host side. It runs one command and exits, so memory that lasts is never freed. */
#ifndef ACCEL_VM_H
#define ACCEL_VM_H

#include <error.h>
#include <glib.h>
#include <sys/types.h>
#include <termios.h>

#include "channel.h"

/* Prints a message, with the text of errnum unless that is 0, and exits. */
#define fail(errnum, ...)                      \
	do {                                   \
		error(0, errnum, __VA_ARGS__); \
		exit(EXIT_OWN_FAILURE);        \
	} while (0)

/* Where a debugger for device code connects on the host, and what libaccel opens in the guest. */
#define DEVICE_GDB_VARIABLE "ACCEL_GDB"

/* The default of --accel, for callers such as the test runner that pass no options on. */
#define ACCELERATOR_VARIABLE "ACCEL_VM_ACCEL"

/* Starts the line of the log that says that cpu_seconds have run out. */
#define KVM_TOO_SLOW "KVM is slower than emulation"

#define QEMU_PART "qemu/bin/qemu-system-x86_64"

enum accelerator {
	ACCELERATOR_AUTO,
	ACCELERATOR_KVM,
	ACCELERATOR_TCG
};

enum kernel {
	KERNEL_STOCK,
	KERNEL_DEBUG,
	KERNEL_NEWEST,
	KERNEL_TREE
};

struct options {
	unsigned int cpus;
	uint64_t memory; /* bytes */
	int64_t timeout; /* microseconds, or 0 for none */
	int cpu_seconds; /* the CPU time after which KVM counts as failed, or 0 for none */
	bool root;
	bool iommu;
	bool s3;
	bool hotplug;
	bool tty;
	bool console;
	bool gdb;
	enum accelerator accelerator;
	enum kernel kernel;
	const char *kernel_tree; /* for KERNEL_TREE */
	const char *device_gdb; /* the value of DEVICE_GDB_VARIABLE, or NULL */
	const char *qmp; /* the path of a socket to create, or NULL */
	GPtrArray *devices; /* the properties of each */
	GPtrArray *writable;
	GPtrArray *qemu_args;
	GString *kernel_args;
	char **command;
};

/* The installed programs and libraries, which a guest caches for its whole run. */
#define SYSTEM_DIRECTORY "/usr"

/* How the host's directories appear in the guest. All are real paths. */
struct view {
	char *directory;
	GPtrArray *exports; /* "/" is first */
	unsigned int read_only; /* how many of the first exports are */
};

/* The virtiofsd that serves one export. */
struct server {
	pid_t pid;
	int socket; /* QEMU's end */
};

struct log {
	char *path;
	int fd;
};

struct vm {
	pid_t pid;
	int ports[PORT_COUNT];
	struct server *servers;
	unsigned int server_count;
};

enum ending {
	ENDING_EXITED, /* value: the command's wait status */
	ENDING_SIGNALLED, /* value: a signal that the command was not there to take */
	ENDING_TIMED_OUT,
	ENDING_GUEST_STOPPED,
	ENDING_WRITE_FAILED, /* value: errno */
	ENDING_WRITEBACK_FAILED, /* value: errno */
	ENDING_SERVER_DIED, /* value: the export's index */
};

struct outcome {
	enum ending ending;
	int value;
};

/* options.c */
void options_parse(struct options *options, int argc, char **argv);

/* paths.c */
char *cache_directory(const char *name);
char *real_directory(const char *path);
char *real_part_path(const char *directory, const char *name);
char *part_path(const char *name);
void view_init(struct view *view, const struct options *options);

/* cleanup.c */
void cleanup_add(const char *path);
void cleanup_run(void);

/* kernel.c */
void kernel_prepare(const struct options *options);
bool kernel_has_part(const char *name);
char *kernel_part_path(const char *name);

/* kvm.c */
enum accelerator accelerator_choose(enum accelerator wanted);

/* gdb.c */
int gdb_listen(void);
void gdb_invite(const char *sections);

/* terminal.c */
const struct termios *terminal_make_raw(void);
bool terminal_is_raw(void);
void terminal_restore(void);
void terminal_suspend(void);
uint32_t terminal_window(void);

/* sockets.c */
void connect_to_listener(int *listener, int *client);
int connect_unix(const char *path);
int listen_unix(const char *origin, const char *path);
int listen_at(const char *origin, const char *place);

/* job.c */
GString *job_describe(const struct options *options, const struct view *view);

/* log.c */
void log_open(struct log *log);
char *log_find_cause(const struct log *log);
char *log_find_report(const struct log *log);
char *log_find_kvm_failure(const struct log *log);
bool log_line_is_kvm_failure(const char *line);

/* follow.c */
struct follower *follower_start(const struct log *log, const struct options *options, pid_t qemu);
void follower_finish(struct follower *self, bool wait);

/* child.c */
pid_t child_start(GPtrArray *argv, char **environment, const GArray *fds, int log_fd);

/* ram.c */
int ram_open(uint64_t size);

/* virtiofsd.c */
uint64_t server_max_files(void);
void server_start(struct server *server, const struct view *view, unsigned int index,
		  bool guest_is_root, int log_fd);
bool server_has_died(const struct server *server);

/* qemu.c */
void vm_start(struct vm *vm, const struct options *options, const struct view *view, int log_fd);
void vm_stop(const struct vm *vm);
void vm_reap(const struct vm *vm);

/* supervise.c */
struct outcome guest_run(const struct options *options, const struct view *view, struct log *log);

#endif
