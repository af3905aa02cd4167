/* SPDX-License-Identifier: MIT */
/* Finds out whether the work behind a sync file failed. */
#ifndef ACCEL_DATA_SHARING_SYNC_FILE_H
#define ACCEL_DATA_SHARING_SYNC_FILE_H

/*
 * Linux drops a timeline's earlier fences once they have signalled, and their errors with them.
 * This gives a new sync file that keeps those which have yet to signal.
 */
int sync_file_keep_pending(int fd, int *kept);
/* Of one that has signalled: zero, or -ECANCELED if any of its fences failed. */
int sync_file_result(int fd);

#endif
