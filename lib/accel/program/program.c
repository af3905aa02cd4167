// SPDX-License-Identifier: MIT
#include "program/program.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/sized.h"
#include "driver/hooks.h"
#include "program/functions.h"

/* Where a program's bytes are: in memory, or else in the file that it is named for. */
struct source {
	const char *name;
	const void *data;
	uint64_t size;
};

/* A file that is no program is refused by its size or first bytes, before the rest is read. */
static int allocate_bytes(struct elf_file *elf, uint64_t size, const void *start, size_t start_size)
{
	int ret;

	if (size > ELF_FILE_MAX_SIZE)
		return fail(EFBIG, "%s has %" PRIu64 " bytes, and the limit is %" PRIu64, elf->name,
			    size, ELF_FILE_MAX_SIZE);
	ret = elf_file_check_start(elf, start, start_size);
	if (ret)
		return ret;
	elf->bytes = malloc(size ?: 1);
	return elf->bytes ? 0 : fail_memory();
}

static int read_open_file(struct elf_file *elf, int fd)
{
	struct stat status;
	Elf64_Ehdr start;
	ssize_t count;
	int ret;

	if (fstat(fd, &status) || !S_ISREG(status.st_mode))
		return fail_elf(elf, "is not a regular file");
	count = TEMP_FAILURE_RETRY(pread(fd, &start, sizeof(start), 0));
	if (count < 0)
		return fail_errno("cannot read %s", elf->name);
	ret = allocate_bytes(elf, status.st_size, &start, count);
	while (!ret && count && elf->byte_count < (size_t)status.st_size) {
		count = TEMP_FAILURE_RETRY(
			read(fd, elf->bytes + elf->byte_count, status.st_size - elf->byte_count));
		if (count < 0)
			return fail_errno("cannot read %s", elf->name);
		elf->byte_count += count;
	}
	return ret;
}

static int read_source(struct elf_file *elf, const struct source *source)
{
	int ret, fd;

	elf->name = strdup(source->name);
	if (!elf->name)
		return fail_memory();
	if (source->data) {
		ret = allocate_bytes(elf, source->size, source->data, source->size);
		if (ret)
			return ret;
		memcpy(elf->bytes, source->data, source->size);
		elf->byte_count = source->size;
		return 0;
	}
	/* Opening a FIFO would otherwise wait for a writer. */
	fd = open(elf->name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (fd < 0)
		return fail_errno("cannot open %s", elf->name);
	ret = read_open_file(elf, fd);
	close(fd);
	return ret;
}

static int check_needs(const struct accel_device *device, const struct elf_file *elf)
{
	if (elf->note.isa & ~device->limits.isa)
		return fail_elf(elf, "needs extensions that %s lacks (misa bits %#x)",
				device->info.isa, elf->note.isa & ~device->limits.isa);
	for (size_t i = 0; i < elf->kernel_count; i++) {
		const struct accel_kernel *kernel = &elf->kernels[i];

		if (kernel->note.vmem_size > device->limits.vmem_size)
			return fail_elf(elf,
					"needs %u bytes of VMEM for kernel '%s', but a core has %u",
					kernel->note.vmem_size, kernel->name,
					device->limits.vmem_size);
	}
	return 0;
}

static int place(struct accel_program *program, const struct accel_program_options *options)
{
	const struct elf_file *elf = &program->elf;
	uint64_t offset = options->load_offset;

	program->memory.segments = elf->segments;
	program->memory.segment_count = elf->segment_count;
	if (!offset && !(options->flags & ACCEL_PROGRAM_AT_OFFSET))
		return memory_bind(&program->memory, &program->device->vm->code, elf->alignment);
	if (offset % elf->alignment || offset >= ACCEL_MAX_LOAD_OFFSET)
		return fail(EINVAL,
			    "the load offset %#" PRIx64 " is not a multiple of %#" PRIx64
			    " below %#" PRIx64,
			    offset, elf->alignment, ACCEL_MAX_LOAD_OFFSET);
	return memory_bind_code_at(&program->memory, offset);
}

static int upload(struct accel_program *program, const struct accel_program_options *options)
{
	struct memory *memory = &program->memory;
	int ret = memory_create(memory, program->device, program->elf.size, ACCEL_MEM_DEVICE);

	if (!ret)
		ret = place(program, options);
	if (!ret)
		ret = memory_map(memory);
	if (ret)
		return ret;
	program->address = memory->range.start;
	ret = elf_file_write(&program->elf, memory->mapping, memory->range.start);
	memory_unmap(memory);
	return ret;
}

void program_free_memory(struct accel_program *program, const struct point *kernel_ends,
			 size_t count)
{
	if (program->lends_globals)
		memory_free(&program->memory);
	else
		memory_free_after(&program->memory, kernel_ends, count);
}

void program_get(struct accel_program *program)
{
	program->references++;
}

static void destroy(struct accel_program *program)
{
	CALL_HOOKS(program->device, remove_program, program);
	program_free_memory(program, NULL, 0);
	function_table_put(program->functions);
	elf_file_fini(&program->elf);
	free(program);
}

void program_put(struct accel_program *program)
{
	if (!--program->references)
		destroy(program);
}

static void release(struct child *child)
{
	program_put(container_of(child, struct accel_program, child));
}

static int load(struct accel_device *device, const struct source *source,
		const struct accel_program_options *options, struct accel_program **program)
{
	struct accel_program_options chosen;
	struct accel_program *loaded;
	int ret;

	if (!program)
		return fail(EINVAL, "there is nowhere to put the program: 'program' is NULL");
	*program = NULL;
	ret = options_read(&chosen, options, ACCEL_PROGRAM_AT_OFFSET, "accel_program_options") ?:
		      allocate_zeroed(loaded);
	if (ret)
		return ret;
	loaded->device = device;
	loaded->references = 1;

	ret = read_source(&loaded->elf, source) ?: elf_file_parse(&loaded->elf);
	if (!ret)
		ret = check_needs(device, &loaded->elf) ?: upload(loaded, &chosen);
	for (size_t i = 0; !ret && i < loaded->elf.kernel_count; i++)
		loaded->elf.kernels[i].program = loaded;
	if (!ret)
		ret = TRY_HOOKS(device, add_program, loaded);
	if (ret) {
		destroy(loaded);
		return ret;
	}
	device_add_child(device, &loaded->child, release);
	*program = loaded;
	return 0;
}

int accel_program_load_file(struct accel_device *device, const char *path,
			    const struct accel_program_options *options,
			    struct accel_program **program)
{
	TRACE_CALL(accel_program_load_file, device, path, options, program);
	const struct source source = { .name = path };

	return null_check(path) ?: device_check(device) ?: load(device, &source, options, program);
}

int accel_program_load_memory(struct accel_device *device, const void *data, size_t size,
			      const struct accel_program_options *options,
			      struct accel_program **program)
{
	TRACE_CALL(accel_program_load_memory, device, data, size, options, program);
	const struct source source = { "the program", data, size };

	return null_check(data) ?: device_check(device) ?: load(device, &source, options, program);
}

int program_load_named(struct accel_device *device, const char *name, const void *data, size_t size,
		       struct accel_program **program)
{
	return load(device, &(struct source){ name, data, size }, NULL, program);
}

int accel_program_load_embedded(struct accel_device *device,
				const struct accel_embedded_program *embedded,
				const struct accel_program_options *options,
				struct accel_program **program)
{
	TRACE_CALL(accel_program_load_embedded, device, embedded, options, program);
	const struct rvaccel_embedded_program *stored = (const void *)embedded;

	return null_check(embedded) ?:
		       accel_program_load_memory(device, stored->elf, stored->size, options,
						 program);
}

uint64_t accel_program_address(const struct accel_program *program)
{
	return program->address;
}

uint64_t accel_program_load_offset(const struct accel_program *program)
{
	return accel_program_address(program) - program->device->vm->code_region.start;
}

uint64_t accel_program_size(const struct accel_program *program)
{
	return program->elf.size;
}
