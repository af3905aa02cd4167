// SPDX-License-Identifier: MIT
#include <accel/device.h>
#include <stdatomic.h>

#include "intrinsics.h"

ACCEL_KERNEL void identify(struct identity *out)
{
	out[accel_core_index()] = (struct identity){
		accel_core_index(),    accel_core_count(),   accel_cluster_index(),
		accel_cluster_count(), accel_cluster_size(), accel_cluster_core_index(),
	};
}

/* Each round, every core takes its neighbour's value and adds one. */
ACCEL_KERNEL void rotate(uint32_t *values, uint32_t rounds)
{
	uint32_t core = accel_core_index();

	while (rounds--) {
		uint32_t next = values[(core + 1) % accel_core_count()];

		accel_group_barrier();
		values[core] = next + 1;
		accel_group_barrier();
	}
}

/* Reads registers 0 to 5, one for each type, and writes twice as much to 26 to 31. */
ACCEL_KERNEL void double_params(void *unused)
{
	accel_param_write_u32(26, accel_param_read_u32(0) * 2);
	accel_param_write_i32(27, accel_param_read_i32(1) * 2);
	accel_param_write_u64(28, accel_param_read_u64(2) * 2);
	accel_param_write_i64(29, accel_param_read_i64(3) * 2);
	accel_param_write_f32(30, accel_param_read_f32(4) * 2);
	accel_param_write_f64(31, accel_param_read_f64(5) * 2);
}

ACCEL_KERNEL void read_param(uint64_t *out, uint32_t index)
{
	*out = accel_param_read_u64(index);
}

ACCEL_KERNEL void ask_host(uint32_t *slots)
{
	uint32_t *slot = &slots[accel_core_index()];

	*slot = 1;
	accel_interrupt_host(0xffffff00 + accel_core_index());
	*slot *= 10;
}

static ACCEL_VMEM uint64_t initialised = 42;
static ACCEL_VMEM uint64_t zeroed[1000];

ACCEL_KERNEL void use_vmem(struct vmem_report *reports)
{
	struct vmem_report *report = &reports[accel_core_index()];
	unsigned char *scratch = accel_vmem_scratch();
	volatile uint64_t *last = &zeroed[999];

	report->initialised = initialised++;
	report->zeroed = *last;
	report->scratch = (uintptr_t)scratch;
	report->scratch_size = accel_vmem_scratch_size();
	report->scratch_was = scratch[report->scratch_size - 1];
	report->variables_end = (uintptr_t)(last + 1);
	*last = accel_core_index();
	memset(scratch, 1 + accel_core_index(), report->scratch_size);
	accel_group_barrier();
	report->after_barrier = *last;
}

struct triple {
	uint64_t values[3];
};

static _Atomic struct triple triple;

static void count_triple(void)
{
	struct triple old = atomic_load(&triple), next;

	do {
		for (int i = 0; i < 3; i++)
			next.values[i] = old.values[i] + i + 1;
	} while (!atomic_compare_exchange_weak(&triple, &old, next));
}

ACCEL_KERNEL void contend(struct totals *totals, uint32_t rounds)
{
	while (rounds--) {
		uint32_t seen;

		atomic_fetch_add((_Atomic uint8_t *)&totals->u8, 1);
		atomic_fetch_add((_Atomic uint16_t *)&totals->u16, 1);
		atomic_fetch_add((_Atomic unsigned __int128 *)&totals->u128, UINT64_MAX);
		count_triple();
		accel_atomic_add(&totals->u32, 1);
		accel_atomic_add(&totals->u64, UINT64_C(1) << 32);
		accel_atomic_sub(&totals->down, 1);
		accel_atomic_add(&totals->f32, 0.5f);
		accel_atomic_add(&totals->f64, 0.25);
		do
			seen = accel_atomic_load(&totals->by_compare);
		while (accel_atomic_compare_exchange(&totals->by_compare, seen, seen + 1) != seen);

		while (accel_atomic_exchange(&totals->lock, 1))
			accel_yield();
		totals->locked++;
		accel_atomic_store(&totals->lock, 0);
	}
	accel_group_barrier();

	struct triple final = atomic_load(&triple);

	memcpy(totals->triple, &final, sizeof(final));
}

/* For each type: what six operations with 10 give back when -4 is there, and what they leave. */
#define TRY_OPERATIONS(type)                               \
	do {                                               \
		type v[] = { -4, -4, -4, -4, -4, -4 };     \
		*out++ = accel_atomic_min(&v[0], 10);      \
		*out++ = accel_atomic_max(&v[1], 10);      \
		*out++ = accel_atomic_and(&v[2], 10);      \
		*out++ = accel_atomic_or(&v[3], 10);       \
		*out++ = accel_atomic_xor(&v[4], 10);      \
		*out++ = accel_atomic_exchange(&v[5], 10); \
		for (int i = 0; i < 6; i++)                \
			*out++ = v[i];                     \
	} while (0)

ACCEL_KERNEL void try_operations(int32_t *out)
{
	TRY_OPERATIONS(int32_t);
	TRY_OPERATIONS(int64_t);
	TRY_OPERATIONS(uint32_t);
	TRY_OPERATIONS(uint64_t);
}

ACCEL_KERNEL void try_float_operations(float *f, double *d)
{
	accel_atomic_min(&f[0], -1.5f);
	accel_atomic_max(&f[1], 2.5f);
	accel_atomic_sub(&f[2], 0.25f);
	accel_atomic_store(&d[0], accel_atomic_load(&f[3]));
	accel_atomic_max(&d[1], -3.0);
}

/* A token goes round the cores, with plain data behind it. */
ACCEL_KERNEL void relay(volatile uint32_t *shared, uint32_t laps)
{
	for (uint32_t turn = accel_core_index(); laps--; turn += accel_core_count()) {
		while (shared[0] != turn)
			accel_yield();
		accel_fence();
		shared[1] += turn;
		accel_fence();
		shared[0] = turn + 1;
	}
}

ACCEL_KERNEL void read_clock(uint64_t *out)
{
	out[0] = accel_clock();
	accel_interrupt_host(0);
	out[1] = accel_clock();
}
