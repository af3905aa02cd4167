// SPDX-License-Identifier: MIT
#include <fcntl.h>

#include "patching.h"
#include "rig.h"

ACCEL_DECLARE_PROGRAM(embedded_kernels);

FIXTURE(program)
{
	struct rig rig;
	uint8_t bytes[MIB];
	size_t size;
};

FIXTURE_SETUP(program)
{
	FILE *file = fopen(KERNELS_PATH, "rb");

	self->rig = rig_open(NULL);
	rig = &self->rig;
	ASSERT_NE(NULL, file);
	self->size = fread(self->bytes, 1, sizeof(self->bytes), file);
	ASSERT_TRUE(feof(file));
	fclose(file);
}

CLOSING_TEARDOWN(program, rig.device);

static int load(FIXTURE_DATA(program) * self, size_t size)
{
	return accel_program_load_memory(self->rig.device, self->bytes, size, NULL,
					 &self->rig.program);
}

static int load_at(FIXTURE_DATA(program) * self, uint64_t offset)
{
	const struct accel_program_options options = { sizeof(options), ACCEL_PROGRAM_AT_OFFSET,
						       offset };

	return accel_program_load_file(self->rig.device, KERNELS_PATH, &options,
				       &self->rig.program);
}

static uint32_t counter_after_kernel(struct rig *rig)
{
	uint32_t counter;

	ASSERT_OK(rig_run(rig, rig_group(rig, 1), "use_globals", NO_ARGS));
	ASSERT_OK(accel_program_read_global(rig->program, "counter", 0, &counter, sizeof(counter)));
	return counter;
}

TEST_F(program, loads_from_memory)
{
	ASSERT_OK(load(self, self->size));
	memset(self->bytes, 0, self->size);
	EXPECT_EQ(46, counter_after_kernel(rig));
}

TEST_F(program, loads_when_linked_in)
{
	ASSERT_OK(accel_program_load_embedded(rig->device, &embedded_kernels, NULL, &rig->program));
	EXPECT_EQ(46, counter_after_kernel(rig));
}

TEST_F(program, loads_at_an_offset)
{
	uint64_t start;

	ASSERT_OK(load_at(self, 0));
	start = accel_program_address(rig->program);
	ASSERT_OK(load_at(self, 0x7654000));
	EXPECT_EQ(start + 0x7654000, accel_program_address(rig->program));
	EXPECT_EQ(0x7654000, accel_program_load_offset(rig->program));
	EXPECT_EQ(46, counter_after_kernel(rig));
}

TEST_F(program, overlap_is_refused_and_adjacency_is_not)
{
	uint64_t size = accel_program_size(rig->program);

	ASSERT_OK(load_at(self, MIB));
	EXPECT_ERROR(EEXIST, "at 0x100000", load_at(self, MIB + size - 4096));
	EXPECT_EQ(-EEXIST, load_at(self, MIB - size + 4096));
	ASSERT_OK(load_at(self, MIB + size));
	EXPECT_EQ(46, counter_after_kernel(rig));
	EXPECT_ERROR(EINVAL, "0x123", load_at(self, 0x123));
	EXPECT_EQ(-EINVAL, load_at(self, ACCEL_MAX_LOAD_OFFSET));
}

TEST_F(program, new_code_replaces_old_at_the_same_offset)
{
	const struct accel_program_options options = { .size = sizeof(options),
						       .load_offset = MIB };
	struct accel_group *group = rig_group(rig, 1);

	ASSERT_OK(load_at(self, MIB));
	rig_check_group(rig, group);
	accel_program_free(rig->program);
	ASSERT_OK(
		accel_program_load_file(rig->device, OTHER_KERNELS_PATH, &options, &rig->program));
	EXPECT_EQ(MIB, accel_program_load_offset(rig->program));
	ASSERT_OK(rig_run(rig, group, "other", NO_ARGS));
	EXPECT_EQ(1234, rig_param(group, 0, PARAM_OUT));
}

TEST_F(program, outlives_its_free_while_it_runs)
{
	struct accel_group *group = rig_spinning_group(rig, 2);
	uint64_t available = rig_free_memory(rig);
	uint64_t size = accel_program_size(rig->program);

	accel_program_free(rig->program);
	rig_set_params(group, PARAM_RELEASE, 1);
	ASSERT_OK(accel_group_wait(group, PATIENCE));
	EXPECT_EQ(available + size, rig_free_memory(rig));
}

TEST_F(program, lists_its_kernels)
{
	struct accel_program *other;

	ASSERT_OK(accel_program_load_file(rig->device, OTHER_KERNELS_PATH, NULL, &other));
	ASSERT_EQ(1, accel_program_kernel_count(other));
	EXPECT_STREQ("other", accel_kernel_name(accel_program_kernel(other, 0)));
	EXPECT_EQ(NULL, accel_program_kernel(other, 1));
	EXPECT_EQ(3, accel_kernel_arg_count(rig_kernel(rig, "add")));
}

TEST_F(program, unknown_kernel_is_refused_with_the_known_ones)
{
	struct accel_kernel *kernel;

	EXPECT_ERROR(ENOENT, "no kernel 'culprit'",
		     accel_program_find_kernel(rig->program, "culprit", &kernel));
	EXPECT_ERROR_HAS("use_globals");
	EXPECT_EQ(NULL, kernel);
}

TEST_F(program, globals_are_read_and_written_by_name)
{
	struct accel_program *program = rig->program;
	uint32_t value = 1000;
	uint64_t address;
	size_t size;

	ASSERT_OK(accel_program_write_global(program, "zeroed", 999 * 4, &value, 4));
	EXPECT_EQ(1046, counter_after_kernel(rig));
	ASSERT_OK(accel_program_find_global(program, "primes", &address, &size));
	EXPECT_EQ(16, size);
	ASSERT_OK(accel_device_read(rig->device, address + 12, &value, 4));
	EXPECT_EQ(7, value);
}

TEST_F(program, each_load_has_its_own_globals)
{
	EXPECT_EQ(46, counter_after_kernel(rig));
	EXPECT_EQ(51, counter_after_kernel(rig));
	ASSERT_OK(load(self, self->size));
	EXPECT_EQ(46, counter_after_kernel(rig));
}

TEST_F(program, bad_uses_of_globals_are_refused)
{
	struct accel_program *program = rig->program;
	uint64_t value = 0;

	EXPECT_ERROR(ENOENT, "'absent'", accel_program_find_global(program, "absent", NULL, NULL));
	EXPECT_EQ(-ENOENT, accel_program_find_global(program, "add", NULL, NULL));
	EXPECT_ERROR(EINVAL, "VMEM", accel_program_find_global(program, "in_vmem", NULL, NULL));
	EXPECT_ERROR(ERANGE, "'counter', which has 4",
		     accel_program_read_global(program, "counter", 0, &value, 8));
	EXPECT_ERROR(EACCES, "constant",
		     accel_program_write_global(program, "primes", 0, &value, 4));
}

TEST_F(program, bad_files_are_refused_by_name)
{
	struct accel_device *device = rig->device;
	int fd = open("not a program", O_WRONLY | O_CREAT, 0600);
	struct accel_program *program;

	EXPECT_ERROR(ENOENT, "cannot open absent.elf",
		     accel_program_load_file(device, "absent.elf", NULL, &program));
	EXPECT_ERROR(ENOEXEC, "not a regular file",
		     accel_program_load_file(device, "/", NULL, &program));
	EXPECT_ERROR(ENOEXEC, "not RISC-V",
		     accel_program_load_file(device, "/proc/self/exe", NULL, &program));
	EXPECT_ERROR(ENOEXEC, "not a program is not an ELF file",
		     accel_program_load_file(device, "not a program", NULL, &program));
	ASSERT_EQ(0, ftruncate(fd, 1025 * MIB));
	EXPECT_ERROR(EFBIG, "limit",
		     accel_program_load_file(device, "not a program", NULL, &program));
	unlink("not a program");
	EXPECT_EQ(NULL, program);
}

TEST_F(program, a_huge_file_that_is_no_program_is_not_read)
{
	const int fd = open("huge", O_WRONLY | O_CREAT, 0600);
	uint8_t *memory = mmap(NULL, 1000 * MIB, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	const uint64_t before = read_number("/proc/thread-self/io", "rchar:");
	struct accel_program *program;

	ASSERT_EQ(0, ftruncate(fd, 1000 * MIB));
	EXPECT_ERROR(ENOEXEC, "huge is not an ELF file",
		     accel_program_load_file(rig->device, "huge", NULL, &program));
	ASSERT_EQ(SELFMAG, write(fd, ELFMAG, SELFMAG));
	EXPECT_ERROR(ENOEXEC, "huge is not RISC-V",
		     accel_program_load_file(rig->device, "huge", NULL, &program));
	unlink("huge");
	EXPECT_LT(read_number("/proc/thread-self/io", "rchar:") - before, MIB);

	ASSERT_EQ(0, mprotect(memory, 4 * KIB, PROT_READ));
	EXPECT_ERROR(ENOEXEC, "not an ELF file",
		     accel_program_load_memory(rig->device, memory, 1000 * MIB, NULL, &program));
}

TEST_F(program, a_program_cannot_pass_for_one_without_a_checksum)
{
	struct rvaccel_program_note *note =
		find_note(self->bytes, self->size, RVACCEL_NOTE_PROGRAM);

	note->version = 1;
	EXPECT_ERROR(ENOEXEC, "does not match its checksum", load(self, self->size));
	note->version = RVACCEL_PROGRAM_VERSION;
	((char *)find_note(self->bytes, self->size, RVACCEL_NOTE_CHECKSUM))[-2] = '?';
	EXPECT_ERROR(ENOEXEC, "has no checksum", load(self, self->size));
	EXPECT_LT(1, __builtin_popcount(RVACCEL_PROGRAM_VERSION ^ 1));
}

TEST_F(program, every_truncation_is_refused)
{
	for (size_t size = SELFMAG; size < self->size; size += size < 100 ? 1 : 997)
		EXPECT_ERROR(ENOEXEC, "is truncated", load(self, size));
	EXPECT_ERROR(ENOEXEC, "is truncated", load(self, self->size - 1));
}

TEST_F(program, foreign_risc_v_files_are_refused)
{
	Elf64_Ehdr *header = (Elf64_Ehdr *)self->bytes;

	((char *)find_note(self->bytes, self->size, RVACCEL_NOTE_PROGRAM))[-2] = '?';
	EXPECT_ERROR(ENOEXEC, "not built by accel-cc", load(self, self->size));
	header->e_type = ET_REL;
	EXPECT_ERROR(ENOEXEC, "not a position-independent executable", load(self, self->size));
	header->e_ident[EI_CLASS] = ELFCLASS32;
	EXPECT_ERROR(ENOEXEC, "not 64-bit", load(self, self->size));
}

TEST_F(program, needs_beyond_this_release_are_refused)
{
	struct rvaccel_program_note *note =
		find_note(self->bytes, self->size, RVACCEL_NOTE_PROGRAM);
	uint8_t *kernel = find_note(self->bytes, self->size, RVACCEL_NOTE_KERNEL);
	const uint32_t vmem_size = 1000000;

	memcpy(kernel + offsetof(struct rvaccel_kernel_note, vmem_size), &vmem_size, 4);
	EXPECT_ERROR(ENOEXEC, "does not match its checksum", load(self, self->size));
	update_checksum(self->bytes, self->size);
	EXPECT_ERROR(ENOEXEC, "1000000 bytes of VMEM", load(self, self->size));
	note->isa |= 1 << ('v' - 'a');
	update_checksum(self->bytes, self->size);
	EXPECT_ERROR(ENOEXEC, "needs extensions", load(self, self->size));
	note->version = 999;
	EXPECT_ERROR(ENOEXEC, "format version 999", load(self, self->size));
}

TEST_F(program, seeded_damage_never_crashes_or_leaks)
{
	const Elf64_Ehdr *header = (Elf64_Ehdr *)self->bytes;
	const size_t notes =
		(uint8_t *)find_note(self->bytes, self->size, RVACCEL_NOTE_KERNEL) - self->bytes;
	const size_t areas[] = { 0, notes, header->e_shoff, self->size - 400 };
	uint64_t available = rig_free_memory(rig), seed = 6;
	unsigned int refused = 0;

	for (int i = 0; i < 600; i++) {
		uint8_t *byte = &self->bytes[areas[i & 3] + next_random(&seed) % 400];
		uint8_t original = *byte;

		*byte = next_random(&seed);
		if (load(self, self->size))
			refused++;
		else
			accel_program_find_global(rig->program, "counter", NULL, NULL);
		accel_program_free(rig->program);
		*byte = original;
	}
	EXPECT_GT(refused, 150);
	EXPECT_EQ(available, rig_free_memory(rig));
}

TEST_F(program, offset_is_free_at_once_whatever_else_runs)
{
	rig_spinning_group(rig, 1);
	ASSERT_OK(load_at(self, MIB));
	accel_program_free(rig->program);
	ASSERT_OK(load_at(self, MIB));
}

static Elf64_Shdr *find_section(FIXTURE_DATA(program) * self, uint32_t type)
{
	Elf64_Shdr *section = (Elf64_Shdr *)(self->bytes + ((Elf64_Ehdr *)self->bytes)->e_shoff);

	while (section->sh_type != type)
		section++;
	return section;
}

TEST_F(program, packed_relocations_are_refused)
{
	find_section(self, SHT_RELA)->sh_type = SHT_RELR;
	EXPECT_ERROR(ENOEXEC, "packed relocations", load(self, self->size));
}

TEST_F(program, repeated_sections_are_refused)
{
	Elf64_Ehdr *header = (Elf64_Ehdr *)self->bytes;
	Elf64_Shdr *sections = (Elf64_Shdr *)(self->bytes + header->e_shoff);

	for (int i = 0; i < 1000; i++)
		sections[header->e_shnum++] = *find_section(self, SHT_NOTE);
	EXPECT_ERROR(ENOEXEC, "sections overlap",
		     load(self, self->size + 1000 * sizeof(*sections)));
}

TEST_HARNESS_MAIN
