/* SPDX-License-Identifier: MIT */
/* Resource limits do not apply to root, so a test that runs as root drops capabilities. */
#ifndef SELFTESTS_CAPABILITIES_H
#define SELFTESTS_CAPABILITIES_H

#include <linux/capability.h>
#include <stdint.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#define ALL_CAPABILITIES_BUT(capability) (~(uint32_t)CAP_TO_MASK(capability))

/* Makes only these of the thread's first 32 capabilities effective. Returns 0 or -1. */
static inline int set_capabilities(uint32_t mask)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];

	if (syscall(SYS_capget, &header, sets))
		return -1;
	sets[0].effective = sets[0].permitted & mask;
	return (int)syscall(SYS_capset, &header, sets);
}

/* Returns 0 or -1. */
static inline int enforce_memlock_limit(rlim_t bytes)
{
	return setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ bytes, bytes }) ?:
		       set_capabilities(ALL_CAPABILITIES_BUT(CAP_IPC_LOCK));
}

#endif
