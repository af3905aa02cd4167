// SPDX-License-Identifier: MIT
/*
 * Usage: file-operations SEED
 *
 * Makes seeded operations on a few names in the current directory, and prints each result. The
 * workers take turns, so the results are fixed, but each has its own descriptors and mappings. One
 * more process looks at the files all the while.
 */
#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	WORKERS = 3,
	TURNS = 700,
	SLOTS = 2,
	MAX_OFFSET = 40000,
	MAX_LENGTH = 10000,
	MAP_SIZE = MAX_OFFSET + MAX_LENGTH
};

static const char *const names[] = { "a", "b", "c", "d/e" };

/* A file that a worker has open, and mapped whatever its size. */
struct slot {
	int fd;
	char *map;
};

struct turn {
	struct slot *slot;
	const char *name, *other_name;
	int choice;
	off_t offset;
	size_t length;
	char data[MAX_LENGTH];
};

static long checksum(const char *bytes, ssize_t count)
{
	uint32_t sum = (uint32_t)count;

	for (ssize_t i = 0; i < count; i++)
		sum = sum * 31 + (unsigned char)bytes[i];
	return count < 0 ? -1 : (long)sum;
}

/* How much of the turn's range lies in the file. Beyond that, the mapping faults. */
static size_t mapped_length(const struct turn *turn)
{
	const off_t size = lseek(turn->slot->fd, 0, SEEK_END);

	return CLAMP(size - turn->offset, 0, (off_t)turn->length);
}

static long do_reopen(struct turn *turn)
{
	static const int flags[] = { 0, 0, O_APPEND, O_TRUNC, O_EXCL };
	const int fd = open(turn->name,
			    O_RDWR | O_CREAT | flags[turn->choice % G_N_ELEMENTS(flags)], 0644);
	struct slot *slot = turn->slot;

	if (fd < 0)
		return -1;
	if (slot->map) {
		close(slot->fd);
		munmap(slot->map, MAP_SIZE);
	}
	*slot = (struct slot){ fd,
			       mmap(NULL, MAP_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0) };
	return slot->map == MAP_FAILED ? -1 : 0;
}

static long do_write(struct turn *turn)
{
	return write(turn->slot->fd, turn->data, turn->length);
}

static long do_pwrite(struct turn *turn)
{
	return pwrite(turn->slot->fd, turn->data, turn->length, turn->offset);
}

static long do_pread(struct turn *turn)
{
	return checksum(turn->data, pread(turn->slot->fd, turn->data, turn->length, turn->offset));
}

static long do_store(struct turn *turn)
{
	const size_t length = mapped_length(turn);

	memcpy(turn->slot->map + turn->offset, turn->data, length);
	return (long)length;
}

static long do_load(struct turn *turn)
{
	return checksum(turn->slot->map + turn->offset, (ssize_t)mapped_length(turn));
}

static long do_ftruncate(struct turn *turn)
{
	return ftruncate(turn->slot->fd, turn->offset);
}

static long do_fstat(struct turn *turn)
{
	struct stat file;

	return fstat(turn->slot->fd, &file) ? -1 : file.st_size * 10 + (long)file.st_nlink;
}

static long do_stat(struct turn *turn)
{
	struct stat file;

	return stat(turn->name, &file) ? -1 : file.st_size * 01000 + (file.st_mode & 0777);
}

static long do_change_names(struct turn *turn)
{
	switch (turn->choice % 5) {
	case 0:
		return rename(turn->name, turn->other_name);
	case 1:
		return link(turn->name, turn->other_name);
	case 2:
		return unlink(turn->name);
	case 3:
		return chmod(turn->name, 0600 | (turn->offset & 077));
	default:
		return mkdir("d", 0755) ? rmdir("d") : 0;
	}
}

#define OPERATION(name) { #name, do_##name }

static const struct {
	const char *name;
	long (*run)(struct turn *turn);
} operations[] = {
	OPERATION(reopen), OPERATION(write),	    OPERATION(pwrite),	  OPERATION(pread),
	OPERATION(store),  OPERATION(load),	    OPERATION(ftruncate), OPERATION(fstat),
	OPERATION(stat),   OPERATION(change_names),
};

static void take_turn(GRand *random, struct slot *slots, int worker)
{
	static struct turn turn;
	int index = g_rand_int_range(random, 0, G_N_ELEMENTS(operations));
	long result;

	turn.slot = &slots[g_rand_int_range(random, 0, SLOTS)];
	turn.name = names[g_rand_int_range(random, 0, G_N_ELEMENTS(names))];
	turn.other_name = names[g_rand_int_range(random, 0, G_N_ELEMENTS(names))];
	turn.choice = g_rand_int_range(random, 0, 1000);
	turn.offset = g_rand_int_range(random, 0, MAX_OFFSET);
	turn.length = g_rand_int_range(random, 1, MAX_LENGTH);
	for (size_t i = 0; i < turn.length; i++)
		turn.data[i] = (char)(turn.choice + i % 251);
	if (!turn.slot->map)
		index = 0;

	result = operations[index].run(&turn);
	dprintf(STDOUT_FILENO, "%d %s %ld\n", worker, operations[index].name,
		result < 0 ? -errno : result);
}

/* It exits with its mappings still dirty. */
static void work(int worker, uint32_t seed, int baton_in, int baton_out)
{
	GRand *random = g_rand_new_with_seed(seed * WORKERS + worker);
	struct slot slots[SLOTS] = {};
	char baton;

	for (int turn = 0; turn < TURNS; turn++) {
		g_assert_true(read(baton_in, &baton, 1) == 1);
		take_turn(random, slots, worker);
		g_assert_true(write(baton_out, &baton, 1) == 1);
	}
}

static _Noreturn void observe(void)
{
	for (unsigned int i = 0;; i++) {
		const char *name = names[i % G_N_ELEMENTS(names)];
		char *contents = NULL;
		struct stat file;

		stat(name, &file);
		g_file_get_contents(name, &contents, NULL, NULL);
		g_free(contents);
	}
}

int main(int argc, char **argv)
{
	pid_t observer = fork();
	int batons[WORKERS][2];
	int status = 0;

	g_assert_no_errno(observer);
	if (!observer)
		observe();
	for (int i = 0; i < WORKERS; i++)
		g_assert_no_errno(pipe(batons[i]));
	for (int i = 0; i < WORKERS; i++) {
		if (!fork()) {
			work(i, atoi(argv[1]), batons[i][0], batons[(i + 1) % WORKERS][1]);
			return EXIT_SUCCESS;
		}
	}
	g_assert_true(write(batons[0][1], "", 1) == 1);
	for (int i = 0; i < WORKERS && !status; i++)
		wait(&status);
	kill(observer, SIGKILL);
	return status ? EXIT_FAILURE : EXIT_SUCCESS;
}
