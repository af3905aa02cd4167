// SPDX-License-Identifier: MIT
#include "rig.h"

#define GUILTY_CORE 2

RIG_FIXTURE(fault);

static int start_mischief(struct rig *rig, struct accel_group *group, enum mischief mischief,
			  uint64_t address)
{
	return rig_start(rig, group, "misbehave",
			 ARGS(ACCEL_ARG_U32(GUILTY_CORE), ACCEL_ARG_U32(mischief),
			      ACCEL_ARG_U64(address)));
}

/* Checks what every fault has in common, and that the group works afterwards. */
static struct accel_fault provoke(struct rig *rig, enum mischief mischief, uint64_t address,
				  int code, const char *text)
{
	struct accel_fault fault = { .size = sizeof(fault) };
	struct accel_group *group = rig_group(rig, 4);

	ASSERT_OK(start_mischief(rig, group, mischief, address));
	EXPECT_ERROR(code, text, accel_group_wait(group, PATIENCE));
	EXPECT_ERROR_HAS("kernel 'misbehave' faulted on core 2");
	ASSERT_OK(accel_group_get_fault(group, &fault));
	EXPECT_EQ(GUILTY_CORE, fault.core);
	rig_check_group(rig, group);
	EXPECT_EQ(-ENOENT, accel_group_get_fault(group, &fault));
	return fault;
}

TEST_F(fault, unmapped_load)
{
	struct accel_fault fault = provoke(rig, MISCHIEF_LOAD, 0x1230, EFAULT,
					   "unmapped memory, reading address 0x1230, in culprit");

	EXPECT_EQ(ACCEL_FAULT_UNMAPPED, fault.kind);
	EXPECT_EQ(0x1230, fault.address);
	EXPECT_STREQ("culprit", fault.function);
	EXPECT_LT(fault.pc - accel_program_address(rig->program), accel_program_size(rig->program));
}

TEST_F(fault, store_through_null)
{
	provoke(rig, MISCHIEF_STORE, 0, EFAULT, "writing address 0x0, in culprit");
}

TEST_F(fault, store_just_past_a_buffer)
{
	uint64_t end = accel_buffer_address(rig_buffer(rig, 8192, ACCEL_MEM_DEVICE)) + 8192;

	rig_buffer(rig, 8192, ACCEL_MEM_DEVICE);
	EXPECT_EQ(end, provoke(rig, MISCHIEF_STORE, end - 2, EFAULT, "unmapped").address);
}

TEST_F(fault, freed_buffer_is_out_of_reach)
{
	struct accel_buffer *buffer = rig_buffer(rig, 4, ACCEL_MEM_HOST);
	const struct accel_arg address = ACCEL_ARG_ADDRESS(accel_buffer_address(buffer)),
			       one = ACCEL_ARG_U32(1);
	struct accel_group *group = rig_group(rig, 1);

	ASSERT_OK(rig_run(rig, group, "add", ARGS(address, one, one)));
	accel_buffer_free(buffer);
	EXPECT_ERROR(EFAULT, "unmapped", rig_run(rig, group, "add", ARGS(address, one, one)));
}

TEST_F(fault, store_to_a_constant)
{
	uint64_t address;

	ASSERT_OK(accel_program_find_global(rig->program, "primes", &address, NULL));
	EXPECT_EQ(ACCEL_FAULT_PROTECTION,
		  provoke(rig, MISCHIEF_STORE, address, EFAULT, "protection").kind);
}

TEST_F(fault, call_to_nowhere_names_the_caller)
{
	uint64_t data = accel_buffer_address(rig_buffer(rig, 4, ACCEL_MEM_DEVICE));

	provoke(rig, MISCHIEF_CALL, 0, EFAULT, "executing address 0x0, called from culprit");
	EXPECT_EQ(ACCEL_FAULT_PROTECTION,
		  provoke(rig, MISCHIEF_CALL, data, EFAULT, "executing").kind);
}

TEST_F(fault, stack_overflow)
{
	struct accel_fault fault =
		provoke(rig, MISCHIEF_RECURSE, 0, EFAULT, "stack overflow, writing address");

	EXPECT_EQ(ACCEL_FAULT_STACK_OVERFLOW, fault.kind);
	EXPECT_STREQ("recurse", fault.function);
}

TEST_F(fault, illegal_instruction)
{
	struct accel_fault fault = provoke(rig, MISCHIEF_ILLEGAL, 0, EILSEQ,
					   "illegal instruction 0x30200073, in culprit");
	uint32_t instruction;

	EXPECT_EQ(ACCEL_FAULT_ILLEGAL_INSTRUCTION, fault.kind);
	ASSERT_OK(accel_device_read(rig->device, fault.pc, &instruction, sizeof(instruction)));
	EXPECT_EQ(0x30200073, instruction);
}

TEST_F(fault, other_kinds)
{
	uint64_t odd = accel_buffer_address(rig_buffer(rig, 8, ACCEL_MEM_DEVICE)) + 1;

	EXPECT_EQ(ACCEL_FAULT_BREAKPOINT,
		  provoke(rig, MISCHIEF_BREAKPOINT, 0, EILSEQ, "breakpoint").kind);
	EXPECT_EQ(ACCEL_FAULT_MISALIGNED,
		  provoke(rig, MISCHIEF_MISALIGNED, odd, EFAULT, "misaligned").kind);
	EXPECT_EQ(ACCEL_FAULT_BAD_OPERAND,
		  provoke(rig, MISCHIEF_BAD_PARAM, 32, EDOM, "bad operand 0x20").kind);
	EXPECT_EQ(ACCEL_FAULT_ABORT, provoke(rig, MISCHIEF_ABORT, 0, ECONNABORTED, "abort").kind);
}

static void record(struct accel_interrupt *irq, void *data)
{
	struct accel_core *core = accel_interrupt_core(irq);

	if (accel_interrupt_kind(irq) == ACCEL_INTERRUPT_FAULT &&
	    accel_core_index(core) == GUILTY_CORE &&
	    accel_interrupt_code(irq) == ACCEL_FAULT_UNMAPPED &&
	    accel_interrupt_clear_and_resume(irq) == -EINVAL)
		accel_group_get_fault(accel_core_group(core), data);
	accel_interrupt_clear(irq);
}

TEST_F(fault, reaches_the_handler_and_still_the_wait)
{
	struct accel_fault fault = { .size = sizeof(fault) };
	struct accel_group *group = rig_group(rig, 3);

	ASSERT_OK(accel_group_set_handler(group, record, &fault));
	ASSERT_OK(start_mischief(rig, group, MISCHIEF_LOAD, 0x40));
	EXPECT_EQ(-EFAULT, accel_device_wait_idle(rig->device, PATIENCE));
	EXPECT_EQ(0x40, fault.address);
}

TEST_F(fault, sticks_until_a_wait_collects_it)
{
	struct accel_group *group = rig_group(rig, 3);
	struct accel_interrupt *none;

	ASSERT_OK(start_mischief(rig, group, MISCHIEF_LOAD, 0x40));
	ASSERT_OK(accel_group_take_interrupt(group, PATIENCE, &none));
	EXPECT_ERROR(EFAULT, "must first collect", rig_start(rig, group, "nothing", NO_ARGS));
	EXPECT_EQ(-EFAULT, accel_group_wait(group, 0));
	ASSERT_OK(accel_group_wait(group, 0));
	rig_check_group(rig, group);
}

TEST_F(fault, each_groups_is_collected_and_others_go_on)
{
	struct accel_group *bystander = rig_spinning_group(rig, 8);
	int first, second;

	ASSERT_OK(start_mischief(rig, rig_group(rig, 3), MISCHIEF_LOAD, 0));
	ASSERT_OK(start_mischief(rig, rig_group(rig, 3), MISCHIEF_ILLEGAL, 0));
	rig_set_params(bystander, PARAM_RELEASE, 1);
	first = accel_device_wait_idle(rig->device, PATIENCE);
	second = accel_device_wait_idle(rig->device, 0);
	EXPECT_TRUE((first == -EFAULT && second == -EILSEQ) ||
		    (first == -EILSEQ && second == -EFAULT));
	ASSERT_OK(accel_device_wait_idle(rig->device, 0));
}

TEST_HARNESS_MAIN
