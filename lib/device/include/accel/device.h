/* SPDX-License-Identifier: MIT */
/*
 * What code on the cores can use beyond C itself. For C, C++ and preprocessed assembly.
 *
 * It brings in assert(), abort(), printf(), libm and the string functions.
 */
#ifndef ACCEL_DEVICE_H
#define ACCEL_DEVICE_H

#include <accel/sections.h>
#include <rvaccel_isa.h>

#define ACCEL_PARAM_COUNT RVACCEL_PARAM_COUNT

#define __ACCEL_QUOTE(...) #__VA_ARGS__
#define __ACCEL_STRING(...) __ACCEL_QUOTE(__VA_ARGS__)

#ifdef __ASSEMBLER__

/* clang-format off */

/* The custom instruction RVACCEL_INSN_<name>. */
#define ACCEL_INSN(name, rd, rs1, rs2) \
	.insn r RVACCEL_OPCODE_CUSTOM, 0, RVACCEL_INSN_##name, rd, rs1, rs2

/*
 * Begins a kernel, which is called like a C function and ends with ret. Each parameter is a type
 * (ptr, i8 to i64, u8 to u64, f32 or f64) and a name:
 *
 *	ACCEL_KERNEL(fill, ptr out, u32 count)
 */
#define ACCEL_KERNEL(name, ...)						\
	.section __ACCEL_SIGNATURE_SECTION;				\
	.asciz __ACCEL_QUOTE(name, __VA_ARGS__);			\
	.section __ACCEL_KERNEL_SECTION, "ax";				\
	.balign 2;							\
	.globl name;							\
	.type name, @function;						\
	name:

/* clang-format on */

#else

#include <assert.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <accel/atomic.h>
#ifdef __cplusplus
#include <accel/overloads.h>
#endif

/**
 * define ACCEL_KERNEL - Marks a function that the host can start.
 *
 * It returns void and is not variadic. Its parameters may have any type, and take
 * at most %RVACCEL_MAX_PARAMS_SIZE bytes together.
 */
#define ACCEL_KERNEL __attribute__((used, section(__ACCEL_STRING(__ACCEL_KERNEL_SECTION))))

/**
 * define ACCEL_VMEM - Puts a global or static variable in VMEM.
 *
 * Each core has its own copy, which is initialised whenever a kernel starts. Its address is the
 * same on every core, and always means that core's own copy.
 */
#define ACCEL_VMEM __thread

/* Takes the operands %0, %1 and %2 as rd, rs1 and rs2. */
#define __ACCEL_INSN(operation) \
	".insn r " __ACCEL_STRING(RVACCEL_OPCODE_CUSTOM, 0, operation) ", %z0, %z1, %z2"

#define __ACCEL_PERFORM(operation, first, second) \
	__asm__ volatile(__ACCEL_INSN(operation) : : "J"(0), "rJ"(first), "rJ"(second) : "memory")

#define __ACCEL_EVALUATE(operation, first, second)           \
	__extension__({                                      \
		uint64_t __result;                           \
		__asm__ volatile(__ACCEL_INSN(operation)     \
				 : "=r"(__result)            \
				 : "rJ"(first), "rJ"(second) \
				 : "memory");                \
		__result;                                    \
	})

/* Not volatile: these registers are constant, so the compiler may move and merge the reads. */
#define __ACCEL_READ_CSR(number)                                             \
	__extension__({                                                      \
		uint64_t __value;                                            \
		__asm__("csrr %0, " __ACCEL_STRING(number) : "=r"(__value)); \
		__value;                                                     \
	})

/**
 * accel_core_index() - Which core of its group this is.
 *
 * Return: From zero to accel_core_count() - 1.
 */
static inline uint32_t accel_core_index(void)
{
	return (uint32_t)__ACCEL_READ_CSR(RVACCEL_CSR_CORE_INDEX);
}

/**
 * accel_core_count() - The size of the group.
 *
 * Return: How many cores run this kernel.
 */
static inline uint32_t accel_core_count(void)
{
	return (uint32_t)__ACCEL_READ_CSR(RVACCEL_CSR_CORE_COUNT);
}

/**
 * accel_cluster_size() - How many consecutive cores form a cluster.
 *
 * Return: The size of a full cluster. The group's last cluster may have fewer cores.
 */
static inline uint32_t accel_cluster_size(void)
{
	return (uint32_t)__ACCEL_READ_CSR(RVACCEL_CSR_CLUSTER_CORES);
}

/**
 * accel_cluster_index() - Which cluster of its group this core is in.
 *
 * Return: From zero to accel_cluster_count() - 1.
 */
static inline uint32_t accel_cluster_index(void)
{
	return accel_core_index() / accel_cluster_size();
}

/**
 * accel_cluster_count() - How many clusters the group spans.
 *
 * Return: The count, including a partly used last cluster.
 */
static inline uint32_t accel_cluster_count(void)
{
	return (accel_core_count() + accel_cluster_size() - 1) / accel_cluster_size();
}

/**
 * accel_cluster_core_index() - Which core of its cluster this is.
 *
 * Return: From zero to accel_cluster_size() - 1.
 */
static inline uint32_t accel_cluster_core_index(void)
{
	return accel_core_index() % accel_cluster_size();
}

/**
 * accel_group_barrier() - Wait until every core of the group has arrived or ended.
 *
 * What any core wrote before the barrier is visible to all after it.
 */
static inline void accel_group_barrier(void)
{
	__ACCEL_PERFORM(RVACCEL_INSN_BARRIER, 0, 0);
}

/**
 * accel_interrupt_host() - Interrupt the host, and wait until it resumes this core.
 * @code: What accel_interrupt_code() gives the host.
 *
 * The host sees this core's earlier writes, and the core then sees the host's.
 */
static inline void accel_interrupt_host(uint32_t code)
{
	__ACCEL_PERFORM(RVACCEL_INSN_INTERRUPT, code, 0);
}

/**
 * accel_clock() - Read the device's clock, which all cores share and which never goes back.
 *
 * Return: Nanoseconds since an unspecified moment.
 */
static inline uint64_t accel_clock(void)
{
	uint64_t now;

	__asm__ volatile("rdtime %0" : "=r"(now) : : "memory");
	return now;
}

/* The variables' end, rounded up so that the scratch area suits any standard type. */
static inline size_t __accel_vmem_scratch_offset(void)
{
	return (__ACCEL_READ_CSR(RVACCEL_CSR_VMEM_USED) + 15) & ~(size_t)15;
}

/**
 * accel_vmem_scratch() - The part of this core's VMEM that holds no variables.
 *
 * It starts as zeroes in a new group, and keeps its contents from one kernel to the next.
 *
 * Return: Its address, aligned to 16 bytes.
 */
static inline void *accel_vmem_scratch(void)
{
	return (char *)__builtin_thread_pointer() + __accel_vmem_scratch_offset();
}

/**
 * accel_vmem_scratch_size() - The size of accel_vmem_scratch().
 *
 * Return: Bytes.
 */
static inline size_t accel_vmem_scratch_size(void)
{
	return __ACCEL_READ_CSR(RVACCEL_CSR_VMEM_SIZE) - __accel_vmem_scratch_offset();
}

/**
 * accel_param_read_u64() - Read one of this core's parameter registers, with acquire order.
 * @index: Less than %ACCEL_PARAM_COUNT, or the kernel faults.
 *
 * The readers that end in _i64, _f64, _u32, _i32 and _f32 reinterpret the register's bits, or those
 * of its low half.
 *
 * Return: The register.
 */
static inline uint64_t accel_param_read_u64(uint32_t index)
{
	return __ACCEL_EVALUATE(RVACCEL_INSN_PARAM_READ, (uint64_t)index, 0);
}

static inline int64_t accel_param_read_i64(uint32_t index)
{
	return (int64_t)accel_param_read_u64(index);
}

static inline uint32_t accel_param_read_u32(uint32_t index)
{
	return (uint32_t)accel_param_read_u64(index);
}

static inline int32_t accel_param_read_i32(uint32_t index)
{
	return (int32_t)accel_param_read_u64(index);
}

static inline float accel_param_read_f32(uint32_t index)
{
	uint32_t bits = accel_param_read_u32(index);
	float value;

	__builtin_memcpy(&value, &bits, sizeof(value));
	return value;
}

static inline double accel_param_read_f64(uint32_t index)
{
	uint64_t bits = accel_param_read_u64(index);
	double value;

	__builtin_memcpy(&value, &bits, sizeof(value));
	return value;
}

/**
 * accel_param_write_u64() - Write one of this core's parameter registers, with release order.
 * @index: Less than %ACCEL_PARAM_COUNT, or the kernel faults.
 * @value: The register's new value.
 *
 * The writers of other types set the whole register too: an i32 is sign-extended, and a u32 or
 * the bits of an f32 are zero-extended.
 */
static inline void accel_param_write_u64(uint32_t index, uint64_t value)
{
	__ACCEL_PERFORM(RVACCEL_INSN_PARAM_WRITE, (uint64_t)index, value);
}

static inline void accel_param_write_i64(uint32_t index, int64_t value)
{
	accel_param_write_u64(index, (uint64_t)value);
}

static inline void accel_param_write_u32(uint32_t index, uint32_t value)
{
	accel_param_write_u64(index, value);
}

static inline void accel_param_write_i32(uint32_t index, int32_t value)
{
	accel_param_write_i64(index, value);
}

static inline void accel_param_write_f32(uint32_t index, float value)
{
	uint32_t bits;

	__builtin_memcpy(&bits, &value, sizeof(bits));
	accel_param_write_u32(index, bits);
}

static inline void accel_param_write_f64(uint32_t index, double value)
{
	uint64_t bits;

	__builtin_memcpy(&bits, &value, sizeof(bits));
	accel_param_write_u64(index, bits);
}

/* These headers use the definitions above. */
#include <accel/grid.h>
#include <accel/warp.h>

#endif /* __ASSEMBLER__ */
#endif
