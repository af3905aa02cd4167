// SPDX-License-Identifier: MIT
/* The A extension. Every operation is sequentially consistent, whatever its aq and rl bits. */
#include "interpret.h"

static RV_GUEST_ACCESS int64_t load(const void *host, unsigned int size)
{
	if (size == 4)
		return __atomic_load_n((const int32_t *)host, __ATOMIC_SEQ_CST);
	return __atomic_load_n((const int64_t *)host, __ATOMIC_SEQ_CST);
}

static RV_GUEST_ACCESS bool replace(void *host, unsigned int size, uint64_t old, uint64_t new)
{
	if (size == 4)
		return __sync_bool_compare_and_swap((uint32_t *)host, old, new);
	return __sync_bool_compare_and_swap((uint64_t *)host, old, new);
}

/* Words arrive sign-extended, which preserves both their signed and their unsigned order. */
static uint64_t combine(enum rv_operation operation, uint64_t old, uint64_t operand)
{
	switch (operation) {
	case RV_AMOADD:
		return old + operand;
	case RV_AMOXOR:
		return old ^ operand;
	case RV_AMOAND:
		return old & operand;
	case RV_AMOOR:
		return old | operand;
	case RV_AMOMIN:
		return MIN((int64_t)old, (int64_t)operand);
	case RV_AMOMAX:
		return MAX((int64_t)old, (int64_t)operand);
	case RV_AMOMINU:
		return MIN(old, operand);
	case RV_AMOMAXU:
		return MAX(old, operand);
	default:
		return operand;
	}
}

bool rv_atomic_execute(struct rv_context *context, struct rv_insn insn)
{
	struct rv_hart *hart = &context->hart;
	enum rv_operation operation = rv_insn_operation(insn);
	unsigned int size = rv_insn_size(insn);
	uint64_t address = hart->x[insn.rs1];
	uint64_t operand = rv_sign_extend(hart->x[insn.rs2], 8 * size), result;
	uint32_t access = operation == RV_LR ? RVACCEL_ACCESS_READ : RVACCEL_ACCESS_WRITE;
	void *host = rv_memory_atomic(context, address, size, access);

	if (!host)
		return false;
	if (operation == RV_LR) {
		/* For lr.aqrl, which earlier plain stores must not pass. */
		__atomic_thread_fence(__ATOMIC_SEQ_CST);
		result = load(host, size);
		hart->reservation_size = size;
		hart->reservation_address = address;
		hart->reservation_value = result;
	} else if (operation == RV_SC) {
		result = hart->reservation_size != size || hart->reservation_address != address ||
			 !replace(host, size, hart->reservation_value, operand);
		hart->reservation_size = 0;
	} else {
		do
			result = load(host, size);
		while (!replace(host, size, result, combine(operation, result, operand)));
	}
	hart->x[insn.rd] = result;
	return true;
}
