// SPDX-License-Identifier: MIT
/*
 * The driver cannot tell a bad pointer from one that it cannot pin, so the kernel makes these
 * copies, through a pipe.
 */
#include <fcntl.h>
#include <inttypes.h>
#include <sys/param.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/error.h"
#include "data/copy/pin_or_stage.h"

/* What a pipe holds by default. */
#define BATCH_BYTES 65536
#define BATCH_ROWS 256

/* One side of the copy, with its own rows joined, and how far it has got. */
struct cursor {
	struct box box;
	struct box_size size;
	uint64_t done;
};

static struct cursor cursor_at_start(struct box box, struct box_size size)
{
	struct copy alone = { box, box, size };

	copy_simplify(&alone);
	return (struct cursor){ alone.to, alone.size, 0 };
}

/* Moves some of the bytes before end between the cursor and the pipe. */
static int advance(struct cursor *cursor, uint64_t end, int fd, bool is_source)
{
	const struct box_size size = cursor->size;
	struct iovec rows[BATCH_ROWS];
	int count = 0;
	ssize_t moved;

	for (uint64_t at = cursor->done; at < end && count < BATCH_ROWS; count++) {
		rows[count].iov_base = (void *)(uintptr_t)box_address(&cursor->box, size, at);
		rows[count].iov_len = MIN(size.row_bytes - at % size.row_bytes, end - at);
		at += rows[count].iov_len;
	}
	moved = is_source ? writev(fd, rows, count) : readv(fd, rows, count);
	if (moved <= 0)
		return fail_errno("cannot %s the %" PRIu64 " bytes of host memory at %#" PRIx64,
				  is_source ? "read" : "write", box_span(&cursor->box, size),
				  cursor->box.start);
	cursor->done += moved;
	return 0;
}

int copy_by_cpu(const struct copy *copy)
{
	struct cursor from = cursor_at_start(copy->from, copy->size);
	struct cursor to = cursor_at_start(copy->to, copy->size);
	const uint64_t total = box_bytes(copy->size);
	int fds[2];
	int ret = 0;

	if (pipe2(fds, O_CLOEXEC | O_NONBLOCK))
		return fail_errno("cannot copy the host's memory");
	while (!ret && to.done < total) {
		if (to.done < from.done)
			ret = advance(&to, from.done, fds[0], false);
		else
			ret = advance(&from, from.done + MIN(total - from.done, BATCH_BYTES),
				      fds[1], true);
	}
	close(fds[0]);
	close(fds[1]);
	return ret;
}
