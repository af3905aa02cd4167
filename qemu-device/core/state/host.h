/* SPDX-License-Identifier: MIT */
/* All that the cores know of the host's processor. */
#ifndef RVACCEL_CORE_HOST_H
#define RVACCEL_CORE_HOST_H

#ifndef __x86_64__
#error "the cores run only on x86-64 hosts"
#endif

#include <stdint.h>
#include <xmmintrin.h>

#define RV_HOST_PAGE_SIZE 4096

/* LLVM's numbers for two conventions that its C API does not name on every host. */
#define RV_HOST_CALL_PRESERVE_ALL 15
#define RV_HOST_CALL_PRESERVE_NONE 21

/* Round to nearest, keep subnormals, trap nothing. */
#define RV_HOST_DEFAULT_MXCSR _MM_MASK_MASK

struct rv_host_float_state {
	unsigned int mxcsr;
};

static inline struct rv_host_float_state rv_host_float_enter(void)
{
	struct rv_host_float_state saved = { _mm_getcsr() };

	if ((saved.mxcsr & ~_MM_EXCEPT_MASK) != RV_HOST_DEFAULT_MXCSR)
		_mm_setcsr(RV_HOST_DEFAULT_MXCSR);
	return saved;
}

static inline void rv_host_float_leave(struct rv_host_float_state saved)
{
	if (_mm_getcsr() != saved.mxcsr)
		_mm_setcsr(saved.mxcsr);
}

/* A kernel's races are its own affair, so ThreadSanitizer does not watch its accesses. */
#define RV_GUEST_ACCESS __attribute__((no_sanitize("thread")))

/* The host is little-endian, takes any alignment, and does not tear an aligned access. */
union rv_host_word {
	uint8_t u8;
	uint16_t u16;
	uint32_t u32;
	uint64_t u64;
} __attribute__((packed, may_alias));

static inline RV_GUEST_ACCESS uint64_t rv_host_load(const void *host, unsigned int size)
{
	const volatile union rv_host_word *word = host;

	switch (size) {
	case 1:
		return word->u8;
	case 2:
		return word->u16;
	case 4:
		return word->u32;
	default:
		return word->u64;
	}
}

static inline RV_GUEST_ACCESS void rv_host_store(void *host, unsigned int size, uint64_t value)
{
	volatile union rv_host_word *word = host;

	switch (size) {
	case 1:
		word->u8 = value;
		break;
	case 2:
		word->u16 = value;
		break;
	case 4:
		word->u32 = value;
		break;
	default:
		word->u64 = value;
	}
}

#endif
