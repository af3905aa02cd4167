/* SPDX-License-Identifier: MIT */
/*
 * The parts of a builder. The guest is not trusted, and the compiler only to be honest about its
 * results. allowed.c refuses a command that could load code or read more options. The compiler then
 * runs under a seccomp filter, with no way to name a file: broker.c does each such system call for
 * it, on the file that view.c says the guest would get. Landlock confines the broker in turn.
 *
 * Whatever is in doubt declines the build, and the guest compiles by itself. Each build has a
 * process of its own, so memory is not freed unless a compiler could make it grow.
 */
#ifndef ACCEL_VM_BUILDS_H
#define ACCEL_VM_BUILDS_H

#include <limits.h>
#include <linux/seccomp.h>
#include <sys/stat.h>

#include "../files.h"
#include "rvaccel_build.h"

/* A builder's descriptors. Those below these are accel-cc's. */
enum {
	PORT_FD = RVACCEL_BUILD_INPUTS_FD + 1,
	LOG_FD,
};

#define MAX_BUILD_SECONDS 300

/* The programs that a build may start. */
enum program {
	PROGRAM_ACCEL_CC,
	PROGRAM_CLANG,
	PROGRAM_LLD,
	PROGRAM_LOADER,
	PROGRAM_COUNT
};

/* What a builder knows before the guest starts. */
struct host {
	const struct exports *exports;
	uint64_t guest_memory;
	struct timespec start;
	struct {
		char *path; /* the real one, or NULL if the program is missing */
		int fd;
	} programs[PROGRAM_COUNT];
};

struct request {
	uint32_t flags;
	mode_t umask;
	char **mounts; /* where the guest has mounted something of its own */
	char *directory;
	char **arguments;
	char **environment;
	const char *input;
	size_t input_size;
};

/* What a build has done to the files. */
struct outputs {
	GPtrArray *created; /* real paths, in order */
	GByteArray *renames; /* for RVACCEL_BUILD_RENAMES; NULL if the client does none */
};

struct build {
	const struct host *host;
	struct request request;
	struct outputs outputs;
};

/* decline.c */
/* A result beside zero and a negative errno: the build must be left to the guest. */
#define DECLINED INT_MIN
/* Logs the reason, and returns DECLINED. */
int decline(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* request.c */
/* The request points into the bytes. */
int request_parse(struct request *request, char *bytes, size_t size);

/* allowed.c */
bool is_libaccel_command(char *const *arguments);
int check_arguments(char *const *arguments);
/* Leaves only the variables that the compiler may have. */
int filter_environment(char **environment);

/* view.c */
/* Where a path leads. Both descriptors have O_PATH. */
struct place {
	char path[PATH_MAX]; /* the real path */
	const char *name; /* in the parent */
	int parent;
	int fd; /* -1 if the parent has no such entry */
	struct stat status;
	bool is_guests_own; /* a directory, such as /dev, that has other entries in the guest */
};

/* The place must come from DEFINE_PLACE(), which closes it at the end of its scope. */
int view_find(const struct build *build, const char *path, bool follows_link, struct place *place);
void place_close(struct place *place);
#define DEFINE_PLACE(name) \
	__attribute__((cleanup(place_close))) struct place name = { .parent = -1, .fd = -1 }

/* outputs.c */
int outputs_add_created(struct outputs *outputs, const struct place *place);
int outputs_rename(struct outputs *outputs, const struct place *from, const struct place *to);
/* Declines if the client has yet to rename a file to or from the place. */
int outputs_check_in_place(const struct outputs *outputs, const struct place *place);
void outputs_remove_created(const struct outputs *outputs);

/* broker.c */
/* The number of each system call that the broker always answers, and then -1. */
int brokered_call(unsigned int index);
/* Answers the call that a compiler waits in. */
int broker_answer(struct build *build, int listener);

/* confine.c */
int confine_broker(const struct host *host);
/* For the process that is about to run accel-cc. Returns the listener, or a negative errno. */
int confine_compiler(const struct host *host);

/* run.c */
/* Returns the reply, which is empty if the build is declined or cancelled. */
GByteArray *build_run(struct build *build);

#endif
