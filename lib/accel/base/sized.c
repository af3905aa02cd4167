// SPDX-License-Identifier: MIT
#include "base/sized.h"

#include <string.h>
#include <sys/param.h>

#include "base/error.h"

/* No public structure will grow this large, so a larger size member is uninitialised. */
#define MAX_STRUCT_SIZE 4096

static int read_size(const void *theirs, const char *name, uint32_t *size)
{
	memcpy(size, theirs, sizeof(*size));
	if (*size < sizeof(*size) || *size > MAX_STRUCT_SIZE)
		return fail(EINVAL, "the size member of struct %s is %u; set it with sizeof", name,
			    *size);
	return 0;
}

int sized_read(void *ours, size_t our_size, const void *theirs, const char *name)
{
	const uint8_t *bytes = theirs;
	uint32_t size;
	int ret;

	memset(ours, 0, our_size);
	if (!theirs)
		return 0;
	ret = read_size(theirs, name, &size);
	if (ret)
		return ret;
	for (size_t i = our_size; i < size; i++) {
		if (bytes[i])
			return fail(
				E2BIG,
				"struct %s sets a member at offset %zu that libaccel %s does not know",
				name, i, RVACCEL_VERSION);
	}
	memcpy(ours, theirs, MIN(size, our_size));
	return 0;
}

int sized_write(void *theirs, const void *ours, size_t our_size, const char *name)
{
	uint32_t size;
	int ret = read_size(theirs, name, &size);

	if (ret)
		return ret;
	memset(theirs, 0, size);
	memcpy(theirs, ours, MIN(size, our_size));
	memcpy(theirs, &size, sizeof(size));
	return 0;
}

int sized_check_flags(uint32_t flags, uint32_t known, const char *name)
{
	if (flags & ~known)
		return fail(EINVAL, "struct %s has unknown flags %#x", name, flags & ~known);
	return 0;
}
