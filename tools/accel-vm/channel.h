/* SPDX-License-Identifier: MIT */
/*
 * The protocol between accel-vm and the guest's init, over virtio serial ports. The two are always
 * built together, so the protocol has no version.
 */
#ifndef CHANNEL_H
#define CHANNEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Each standard stream has its own port, so that a blocked stream does not block the others. */
enum port {
	PORT_STDIN,
	PORT_STDOUT,
	PORT_STDERR,
	PORT_CONTROL,
	PORT_COUNT,
	/* Optional: connects a debugger on the host to the command's libaccel. */
	PORT_DEVICE_GDB = PORT_COUNT,
	/* This and the ports after it each carry one build at a time. JOB_BUILD_PORTS counts them. */
	PORT_FIRST_BUILD
};

#define MAX_BUILD_PORTS 8

/*
 * On a build port, init sends MESSAGE_DATA with this, the mount points, and a client's request as
 * rvaccel_build.h defines it. It may then cancel the build with MESSAGE_CLOSED. Either way the host
 * answers once, by MESSAGE_DATA with the reply, which is empty if it declines.
 */
struct build_client {
	uint32_t umask;
	uint32_t mounts_size; /* strings: where the guest has mounted something since its boot */
};

/* A port is found by its name, since the number in its node depends on the other virtio devices. */
#define PORT_NAME_FORMAT "accel-vm-port%d"
/* A link to the node of PORT_DEVICE_GDB. */
#define DEVICE_GDB_PATH "/dev/accel-vm-gdb"

/* virtiofs tags. Exports are numbered in the order of their JOB_EXPORT fields. */
#define EXPORT_TAG_FORMAT "accel-vm-export%u"
/* The installed programs and libraries, which a guest caches for its whole run. */
#define SYSTEM_DIRECTORY "/usr"

/* Starts a line on the guest's console that says why init gave up. */
#define FAILURE_PREFIX "accel-vm: "
/* Starts a line in the log that says why the host did not run a build. */
#define DECLINED_PREFIX "accel-vm leaves a build to the guest: "

/* accel-vm's own exit statuses, which are those of timeout(1). */
enum {
	EXIT_TIMED_OUT = 124,
	EXIT_OWN_FAILURE,
	EXIT_CANNOT_RUN,
	EXIT_NOT_FOUND
};

enum message_type {
	MESSAGE_READY, /* the receiver of a stream or of the job asks for it */
	MESSAGE_DATA, /* value: how many bytes follow */
	MESSAGE_END, /* the stream has no more data */
	MESSAGE_CLOSED, /* nobody reads the stream any longer */
	MESSAGE_STARTED, /* the command is running */
	MESSAGE_SIGNAL, /* value: a signal for the command; the guest echoes it */
	MESSAGE_EXITED, /* value: the command's wait status */
	MESSAGE_WRITEBACK_FAILED, /* in place of MESSAGE_EXITED; value: errno */
	/*
	 * The guest asks for the terminal. The host makes its terminal raw and replies with this
	 * type, whose value is 1 if a struct termios follows. Then the host sends a MESSAGE_WINDOW.
	 */
	MESSAGE_TERMINAL,
	MESSAGE_WINDOW, /* value: the terminal's rows and columns */
	/*
	 * value: how many bytes follow, which are " -s NAME ADDRESS" for each of the driver's
	 * sections. The host answers with MESSAGE_READY.
	 */
	MESSAGE_SECTIONS,
};

#define WINDOW_ROWS_SHIFT 16

struct message {
	uint32_t type;
	uint32_t value;
};

/*
 * A job describes the command to run. It is a list of strings, each of which starts with one of
 * these characters. Numbers are decimal.
 */
enum job_field {
	JOB_ARGUMENT = 'a', /* repeated */
	JOB_ENVIRONMENT = 'e', /* repeated */
	JOB_DIRECTORY = 'd',
	JOB_UID = 'u',
	JOB_GID = 'g',
	JOB_GROUP = 'G', /* repeated */
	JOB_UMASK = 'm',
	JOB_FILE_SIZE_SOFT = 'f', /* RLIMIT_FSIZE */
	JOB_FILE_SIZE_HARD = 'F',
	JOB_EXPORT = 's', /* repeated: a directory of the host's; "/" is first */
	JOB_READ_ONLY = 'r', /* how many of the first exports are read-only */
	JOB_SERVER_FILES = 'n', /* how many files an export's daemon can have open */
	JOB_MODULES = 'M', /* the directory of the guest kernel's modules */
	JOB_DEVICES = 'D', /* how many devices the driver must bind */
	JOB_DEBUG_KERNEL = 'K', /* 1 if init must look for leaks after the command */
	JOB_DEVICE_GDB = 'P', /* 1 if there is a PORT_DEVICE_GDB */
	JOB_BUILD_PORTS = 'B', /* how many builds the host runs at once */
	JOB_TERMINAL = 't', /* a bit for each stream that is a terminal */
	JOB_TTY = 'y', /* 1 if those streams are one terminal, which controls the command */
	JOB_GDB = 'b', /* 1 if the driver's probe must wait for a debugger */
	JOB_ONE_OUTPUT = 'o', /* 1 if stderr goes where stdout does, so that their order matters */
	JOB_TIME = 'T', /* microseconds since the epoch */
};

/* These return false if the other side has gone. */
bool read_all(int fd, void *data, size_t size);
bool write_all(int fd, const void *data, size_t size);
bool message_send(int port, enum message_type type, uint32_t value);
bool message_receive(int port, struct message *message);

/* Sends what it reads from fd, until that ends or the receiver closes the stream. */
void stream_send(int port, int fd);

/* Writes a stream to fd, and returns when the stream ends: 0, or the errno of a failed write. */
int stream_receive(int port, int fd);

#endif
