// SPDX-License-Identifier: MIT
/* The CPU runs some code, the device overwrites it, and the CPU runs it again. QEMU must notice. */
#include <sched.h>

#include "guest_code.h"
#include "rig.h"

#define PAGE (4 * KIB)
#define SIZE (3 * PAGE)
#define PLACE (PAGE + 512)
#define ALL_ACCESS (PROT_READ | PROT_WRITE | PROT_EXEC)

FIXTURE(code)
{
	struct rig rig;
	struct accel_buffer *buffer, *source;
	uint8_t *code;
	uint64_t address;
};

FIXTURE_VARIANT(code)
{
	enum accel_memory memory;
};

FIXTURE_VARIANT_ADD(code, device){ ACCEL_MEM_DEVICE };
FIXTURE_VARIANT_ADD(code, host){ ACCEL_MEM_HOST };
FIXTURE_VARIANT_ADD(code, sram){ ACCEL_MEM_SRAM };

static uint32_t call(const void *code)
{
	return ((uint32_t (*)(void))code)();
}

static uint8_t *map_executable(struct accel_buffer *buffer)
{
	uint8_t *pages = rig_map(buffer);

	ASSERT_EQ(0, mprotect(pages, SIZE, ALL_ACCESS));
	return pages;
}

FIXTURE_SETUP(code)
{
	self->rig = rig_open(NULL);
	rig = &self->rig;
	self->buffer = rig_buffer(&self->rig, SIZE, variant->memory);
	self->source = rig_buffer(&self->rig, sizeof(uint64_t), variant->memory);
	self->address = accel_buffer_address(self->buffer) + PLACE;
	self->code = map_executable(self->buffer) + PLACE;
	*(volatile uint64_t *)self->code = code_returning(0);
	ASSERT_EQ(0, call(self->code));
}

CLOSING_TEARDOWN(code, rig.device);

/* After the first round, the device has the address in its caches. */
#define FOR_EACH_ROUND(code, overwrite)                      \
	for (uint32_t round = 1; round <= ROUNDS; round++) { \
		const uint64_t word = code_returning(round); \
                                                             \
		*(uint64_t *)rig_map(self->source) = word;   \
		ASSERT_OK(overwrite);                        \
		ASSERT_EQ(round, call(code));                \
	}

TEST_F(code, is_replaced_by_a_copy)
{
	FOR_EACH_ROUND(self->code, accel_buffer_copy(self->buffer, PLACE, self->source, 0, 8));
}

TEST_F(code, in_the_programs_own_pages_is_replaced_by_a_copy)
{
	uint8_t *own = mmap(NULL, SIZE, ALL_ACCESS, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	FOR_EACH_ROUND(own + PLACE, accel_buffer_read(self->source, 0, own + PLACE, 8));
}

TEST_F(code, is_replaced_by_a_fill)
{
	FOR_EACH_ROUND(self->code, accel_fill(self->address - PLACE, SIZE, &word, sizeof(word)));
}

TEST_F(code, is_replaced_by_a_sequence)
{
	const struct accel_tile_transfer transfer = {
		.size = sizeof(transfer),
		.width = sizeof(uint64_t),
		.source.address = accel_buffer_address(self->source),
		.destination.address = self->address,
	};
	struct accel_sequence *sequence;

	ASSERT_OK(accel_sequence_create(rig->device, NULL, &sequence));
	ASSERT_OK(accel_sequence_add(sequence, &transfer));
	FOR_EACH_ROUND(self->code, accel_sequence_submit(sequence, NULL) ?:
					   accel_device_wait_idle(rig->device, PATIENCE));
}

TEST_F(code, is_replaced_by_a_kernel)
{
	struct accel_group *group = rig_group(rig, 1);

	FOR_EACH_ROUND(self->code,
		       rig_run(rig, group, "store",
			       ARGS(ACCEL_ARG_ADDRESS(self->address), ACCEL_ARG_U64(word))));
}

TEST_F(code, is_replaced_by_a_kernel_that_goes_on_running)
{
	struct accel_buffer *shared = rig_buffer(rig, PAGE, ACCEL_MEM_HOST);
	struct handshake *handshake = rig_map(shared);

	ASSERT_OK(rig_start(rig, rig_group(rig, 1), "store_on_request",
			    ARGS(ACCEL_ARG_ADDRESS(self->address), ACCEL_ARG_BUFFER(shared))));
	for (uint32_t round = 1; round <= ROUNDS; round++) {
		__atomic_store_n(&handshake->asked, round, __ATOMIC_RELEASE);
		while (__atomic_load_n(&handshake->done, __ATOMIC_ACQUIRE) != round)
			sched_yield();
		ASSERT_EQ(round, call(self->code));
	}
}

/* The CPU and the core keep taking the page from each other, and both must make progress. */
TEST_F(code, that_runs_meanwhile_is_replaced_by_a_kernel)
{
	struct handshake *handshake = (struct handshake *)(self->code + 256);

	ASSERT_OK(rig_start(rig, rig_group(rig, 1), "store_on_request",
			    ARGS(ACCEL_ARG_BUFFER_AT(self->buffer, PLACE),
				 ACCEL_ARG_BUFFER_AT(self->buffer, PLACE + 256))));
	for (uint32_t round = 1; round <= ROUNDS; round++) {
		__atomic_store_n(&handshake->asked, round, __ATOMIC_RELEASE);
		while (__atomic_load_n(&handshake->done, __ATOMIC_ACQUIRE) != round)
			call(self->code);
		ASSERT_EQ(round, call(self->code));
	}
}

/* Zeroes are "add %al, (%rax)", so a call of them slides on to the next code. */
static uint32_t call_through_zeroes(const void *code)
{
	uint8_t scratch = 0;
	uintptr_t result = (uintptr_t)&scratch;

	__asm__ volatile("sub $128, %%rsp; call *%1; add $128, %%rsp"
			 : "+a"(result)
			 : "r"(code)
			 : "memory", "cc");
	return result;
}

/* The device's allocator gives the same pages again, which the device has zeroed. */
TEST_F(code, goes_with_its_buffer)
{
	const uint64_t available = rig_free_memory(rig);
	uint8_t *code;

	accel_buffer_free(self->buffer);
	if (variant->memory == ACCEL_MEM_DEVICE)
		EVENTUALLY(rig_free_memory(rig) > available);
	code = map_executable(rig_buffer(rig, SIZE, variant->memory)) + PLACE;
	*(volatile uint64_t *)(code + 64) = code_returning(1);
	EXPECT_EQ(1, call_through_zeroes(code));
}

TEST_HARNESS_MAIN
