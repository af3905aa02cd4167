// SPDX-License-Identifier: MIT
#include "rig.h"

RIG_FIXTURE(buffer);

TEST_F(buffer, describes_itself)
{
	struct accel_buffer *buffer = rig_buffer(rig, 5000, ACCEL_MEM_HOST);

	EXPECT_EQ(5000, accel_buffer_size(buffer));
	EXPECT_EQ(ACCEL_MEM_HOST, accel_buffer_memory(buffer));
	EXPECT_EQ(ACCEL_TYPE_U8, accel_buffer_type(buffer));
	EXPECT_EQ(1, accel_buffer_rank(buffer));
	EXPECT_EQ(5000, accel_buffer_extent(buffer, 0));
	EXPECT_EQ(0, accel_buffer_address(buffer) & 4095);
}

TEST_F(buffer, tensor_is_sized_by_shape_and_type)
{
	const size_t shape[] = { 2, 3, 5 };
	const size_t element_sizes[] = { 1, 1, 2, 2, 4, 4, 8, 8, sizeof(float), sizeof(double) };
	struct accel_buffer *tensor;

	for (enum accel_type type = ACCEL_TYPE_U8; type <= ACCEL_TYPE_F64; type++) {
		ASSERT_OK(accel_buffer_alloc_tensor(rig->device, type, shape, 3, ACCEL_MEM_DEVICE,
						    NULL, &tensor));
		EXPECT_EQ(30 * element_sizes[type], accel_buffer_size(tensor));
		EXPECT_EQ(type, accel_buffer_type(tensor));
	}
	EXPECT_EQ(3, accel_buffer_rank(tensor));
	EXPECT_EQ(5, accel_buffer_extent(tensor, 2));
	EXPECT_EQ(1, accel_buffer_extent(tensor, 3));
}

TEST_F(buffer, bad_tensors_are_refused)
{
	const size_t shape[ACCEL_MAX_RANK + 1] = { (size_t)1 << 32, (size_t)1 << 31 };
	struct accel_device *device = rig->device;
	struct accel_buffer *tensor;

	EXPECT_ERROR(EOVERFLOW, "axis 1",
		     accel_buffer_alloc_tensor(device, ACCEL_TYPE_F32, shape, 2, ACCEL_MEM_DEVICE,
					       NULL, &tensor));
	EXPECT_ERROR(EINVAL, "not 9",
		     accel_buffer_alloc_tensor(device, ACCEL_TYPE_F32, shape, 9, ACCEL_MEM_DEVICE,
					       NULL, &tensor));
	EXPECT_ERROR(EINVAL, "type 77",
		     accel_buffer_alloc_tensor(device, 77, shape, 1, ACCEL_MEM_DEVICE, NULL,
					       &tensor));
	EXPECT_ERROR(EINVAL, "memory 3", accel_buffer_alloc(device, 1, 3, NULL, &tensor));
	EXPECT_ERROR(EINVAL, "memory -1", accel_buffer_alloc(device, 1, -1, NULL, &tensor));
	EXPECT_ERROR(EINVAL, "memory 9", accel_buffer_alloc(device, 1, 9, NULL, &tensor));
	EXPECT_EQ(NULL, tensor);
}

TEST_F(buffer, may_be_empty)
{
	struct accel_buffer *buffer = rig_buffer(rig, 0, ACCEL_MEM_DEVICE);

	ASSERT_OK(accel_buffer_write(buffer, 0, NULL, 0));
	EXPECT_ERROR(ERANGE, "which has 0", accel_buffer_write(buffer, 0, "x", 1));
}

TEST_F(buffer, is_aligned_on_request)
{
	struct accel_buffer_options options = { .size = sizeof(options), .alignment = 16 * MIB };
	struct accel_buffer *buffer;

	rig_buffer(rig, 1, ACCEL_MEM_DEVICE);
	ASSERT_OK(accel_buffer_alloc(rig->device, 1, ACCEL_MEM_DEVICE, &options, &buffer));
	EXPECT_EQ(0, accel_buffer_address(buffer) & (16 * MIB - 1));
	options.alignment = 3000;
	EXPECT_ERROR(EINVAL, "3000",
		     accel_buffer_alloc(rig->device, 1, ACCEL_MEM_DEVICE, &options, &buffer));
}

TEST_F(buffer, starts_as_zeroes_even_when_reused)
{
	uint8_t *zeroes = calloc(1, MIB);

	for (int i = 0; i < 6; i++) {
		struct accel_buffer *buffer = rig_buffer(rig, MIB, i % 3);
		void *bytes = rig_map(buffer);

		ASSERT_EQ(0, memcmp(bytes, zeroes, MIB));
		memset(bytes, 0xa5, MIB);
		accel_buffer_free(buffer);
	}
}

TEST_F(buffer, mapping_is_shared_with_kernels)
{
	struct accel_group *group = rig_group(rig, 3);

	for (enum accel_memory kind = ACCEL_MEM_DEVICE; kind <= ACCEL_MEM_SRAM; kind++) {
		struct accel_buffer *buffer = rig_buffer(rig, 400000, kind);
		uint32_t *values = rig_map(buffer);

		EXPECT_EQ((void *)values, rig_map(buffer));
		for (uint32_t i = 0; i < 100000; i++)
			values[i] = i;
		ASSERT_OK(rig_run(rig, group, "add",
				  ARGS(ACCEL_ARG_BUFFER(buffer), ACCEL_ARG_U32(100000),
				       ACCEL_ARG_U32(7))));
		for (uint32_t i = 0; i < 100000; i++)
			ASSERT_EQ(i + 7, values[i]);
	}
}

TEST_F(buffer, is_found_by_address)
{
	struct accel_buffer *buffer = rig_buffer(rig, 100, ACCEL_MEM_DEVICE), *found;
	uint64_t address = accel_buffer_address(buffer);
	size_t offset;

	ASSERT_OK(accel_buffer_find(rig->device, address + 99, &found, &offset));
	EXPECT_EQ(buffer, found);
	EXPECT_EQ(99, offset);
	EXPECT_ERROR(ENOENT, "no buffer",
		     accel_buffer_find(rig->device, address + 100, &found, NULL));
	accel_buffer_free(buffer);
	EXPECT_EQ(-ENOENT, accel_buffer_find(rig->device, address, &found, NULL));
}

TEST_F(buffer, addresses_differ_from_pointers)
{
	struct accel_buffer *buffer = rig_buffer(rig, 1, ACCEL_MEM_HOST);

	EXPECT_TRUE(accel_is_device_address(accel_buffer_address(buffer)));
	EXPECT_TRUE(accel_is_device_address(accel_program_address(rig->program)));
	EXPECT_FALSE(accel_is_device_address((uintptr_t)rig_map(buffer)));
	EXPECT_FALSE(accel_is_device_address((uintptr_t)&buffer));
	EXPECT_FALSE(accel_is_device_address(0));
}

TEST_F(buffer, exhaustion_is_an_error_that_passes)
{
	uint64_t available = rig_free_memory(rig);
	struct accel_buffer *all = rig_buffer(rig, available, ACCEL_MEM_DEVICE), *more;

	EXPECT_ERROR(ENOMEM, "out of device memory, with 0 of",
		     accel_buffer_alloc(rig->device, 1, ACCEL_MEM_DEVICE, NULL, &more));
	accel_buffer_free(all);
	EXPECT_EQ(available, rig_free_memory(rig));
	EXPECT_ERROR(ENOMEM, "18446744073709551615 bytes",
		     accel_buffer_alloc(rig->device, SIZE_MAX, ACCEL_MEM_DEVICE, NULL, &more));
	EXPECT_ERROR(ENOMEM, "out of host memory",
		     accel_buffer_alloc(rig->device, MIB * MIB, ACCEL_MEM_HOST, NULL, &more));
	rig_check_group(rig, rig_group(rig, 2));
}

TEST_F(buffer, sram_is_a_small_pool_that_handles_share)
{
	const uint64_t available = rig_free_memory(rig);
	struct accel_buffer *most = rig_buffer(rig, 3 * MIB - 1, ACCEL_MEM_SRAM), *more;
	struct accel_device *other;
	uint64_t sram;

	EXPECT_EQ(ACCEL_MEM_SRAM, accel_buffer_memory(most));
	EXPECT_EQ(available, rig_free_memory(rig));
	ASSERT_OK(accel_device_open(NULL, &other));
	EXPECT_EQ(4 * MIB, device_info(other).sram_size);
	EXPECT_ERROR(ENOMEM, "1048577 bytes: out of SRAM, with 1048576 of 4194304 bytes free",
		     accel_buffer_alloc(other, MIB + 1, ACCEL_MEM_SRAM, NULL, &more));

	accel_buffer_free(most);
	ASSERT_OK(accel_buffer_alloc(other, 4 * MIB, ACCEL_MEM_SRAM, NULL, &more));
	ASSERT_OK(accel_device_get_free_sram(rig->device, &sram));
	EXPECT_EQ(0, sram);
	accel_device_close(other);
	ASSERT_OK(accel_device_get_free_sram(rig->device, &sram));
	EXPECT_EQ(4 * MIB, sram);
}

TEST_F(buffer, sram_is_copied_to_and_from)
{
	const size_t size = 3 * MIB + 5;
	uint8_t *bytes = random_bytes(size, 1), *back = malloc(size);
	struct accel_buffer *buffer;

	ASSERT_OK(accel_buffer_alloc_copy(rig->device, bytes, size, ACCEL_MEM_SRAM, NULL, &buffer));
	ASSERT_OK(accel_buffer_read(buffer, 0, back, size));
	EXPECT_EQ(0, memcmp(bytes, back, size));
	EXPECT_EQ(0, memcmp(bytes, rig_map(buffer), size));
}

TEST_F(buffer, outlives_its_free_while_a_kernel_runs)
{
	struct accel_group *group = rig_group(rig, 1);
	uint64_t available = rig_free_memory(rig);
	struct accel_buffer *buffer = rig_buffer(rig, 4000, ACCEL_MEM_DEVICE);

	memset(rig_map(buffer), 1, 4000);
	ASSERT_OK(rig_start(rig, group, "sum_when_released",
			    ARGS(ACCEL_ARG_BUFFER(buffer), ACCEL_ARG_U32(1000))));
	accel_buffer_free(buffer);
	EXPECT_LT(rig_free_memory(rig), available);
	rig_set_params(group, PARAM_RELEASE, 1);
	ASSERT_OK(accel_group_wait(group, PATIENCE));
	EXPECT_EQ(1000 * UINT64_C(0x01010101), rig_param(group, 0, PARAM_OUT));
	EXPECT_EQ(available, rig_free_memory(rig));
}

TEST_F(buffer, close_frees_what_is_left)
{
	uint64_t available = rig_free_memory(rig);
	struct rig other = rig_open(NULL);

	rig_map(rig_buffer(&other, 64 * MIB, ACCEL_MEM_DEVICE));
	rig_spinning_group(&other, 2);
	accel_device_close(other.device);
	EXPECT_EQ(available, rig_free_memory(rig));
}

TEST_F(buffer, tensor_is_allocated_and_copied_at_once)
{
	const int16_t matrix[2][3] = { { 1, 2, 3 }, { -4, -5, -6 } };
	const size_t shape[] = { 2, 3 };
	struct accel_buffer *tensor;

	ASSERT_OK(accel_buffer_alloc_tensor_copy(rig->device, matrix, ACCEL_TYPE_I16, shape, 2,
						 ACCEL_MEM_DEVICE, NULL, &tensor));
	EXPECT_EQ(3, accel_buffer_extent(tensor, 1));
	EXPECT_EQ(0, memcmp(matrix, rig_map(tensor), sizeof(matrix)));
}

TEST_HARNESS_MAIN
