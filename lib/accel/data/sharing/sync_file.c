// SPDX-License-Identifier: MIT
/* Finds out whether the work behind a sync file failed. */
#include <linux/sync_file.h>
#include <stdlib.h>
#include <sys/ioctl.h>

#include "data/sharing/sharing.h"

int sync_file_keep_pending(int fd, int *kept)
{
	struct sync_merge_data merge = { .fd2 = fd };

	if (ioctl(fd, SYNC_IOC_MERGE, &merge))
		return fail_errno("cannot keep the syncobj's fences");
	*kept = merge.fence;
	return 0;
}

/* The status of a timeline's point shows no error, unless its fences are listed too. */
static int read_status(int fd, int *status)
{
	struct sync_file_info info = { 0 };
	struct sync_fence_info *fences = NULL;
	int ret = ioctl(fd, SYNC_IOC_FILE_INFO, &info);

	if (!ret && info.num_fences) {
		fences = calloc(info.num_fences, sizeof(*fences));
		if (!fences)
			return fail_memory();
		info.sync_fence_info = (uintptr_t)fences;
		ret = ioctl(fd, SYNC_IOC_FILE_INFO, &info);
	}
	if (ret)
		ret = fail_errno("cannot read the status of the syncobj's fences");
	free(fences);
	*status = info.status;
	return ret;
}

int sync_file_result(int fd)
{
	int status, ret = read_status(fd, &status);

	if (ret || status >= 0)
		return ret;
	error_set_cause(status, "the work that the syncobj waited for failed, with the status %d",
			status);
	return -ECANCELED;
}
