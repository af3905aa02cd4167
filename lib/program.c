// SPDX-License-Identifier: MIT
#include "program.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "copy.h"
#include "debug/debug.h"
#include "device.h"
#include "sized.h"
#include "trace/trace.h"

/* Where a program's bytes are: in memory, or else in the file that it is named for. */
struct source {
	const char *name;
	const void *data;
	uint64_t size;
};

/* What is no program is refused by its size or its first bytes, before the rest is touched. */
static int allocate_bytes(struct image *image, uint64_t size, const void *start, size_t start_size)
{
	int ret;

	if (size > IMAGE_MAX_SIZE)
		return fail(EFBIG, "%s has %" PRIu64 " bytes, and the limit is %" PRIu64,
			    image->name, size, IMAGE_MAX_SIZE);
	ret = image_check_start(image, start, start_size);
	if (ret)
		return ret;
	image->bytes = malloc(size ?: 1);
	return image->bytes ? 0 : fail_memory();
}

static int read_open_file(struct image *image, int fd)
{
	struct stat status;
	Elf64_Ehdr start;
	ssize_t count;
	int ret;

	if (fstat(fd, &status) || !S_ISREG(status.st_mode))
		return fail_image(image, "is not a regular file");
	count = TEMP_FAILURE_RETRY(pread(fd, &start, sizeof(start), 0));
	if (count < 0)
		return fail_errno("cannot read %s", image->name);
	ret = allocate_bytes(image, status.st_size, &start, count);
	while (!ret && count && image->byte_count < (size_t)status.st_size) {
		count = TEMP_FAILURE_RETRY(read(fd, image->bytes + image->byte_count,
						status.st_size - image->byte_count));
		if (count < 0)
			return fail_errno("cannot read %s", image->name);
		image->byte_count += count;
	}
	return ret;
}

static int read_source(struct image *image, const struct source *source)
{
	int ret, fd;

	image->name = strdup(source->name);
	if (!image->name)
		return fail_memory();
	if (source->data) {
		ret = allocate_bytes(image, source->size, source->data, source->size);
		if (ret)
			return ret;
		memcpy(image->bytes, source->data, source->size);
		image->byte_count = source->size;
		return 0;
	}
	/* Opening a FIFO would otherwise wait for a writer. */
	fd = open(image->name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (fd < 0)
		return fail_errno("cannot open %s", image->name);
	ret = read_open_file(image, fd);
	close(fd);
	return ret;
}

static int check_needs(const struct accel_device *device, const struct image *image)
{
	if (image->note.isa & ~device->limits.isa)
		return fail_image(image, "needs extensions that %s lacks (misa bits %#x)",
				  device->info.isa, image->note.isa & ~device->limits.isa);
	for (size_t i = 0; i < image->kernel_count; i++) {
		const struct accel_kernel *kernel = &image->kernels[i];

		if (kernel->note.vmem_size > device->limits.vmem_size)
			return fail_image(
				image, "needs %u bytes of VMEM for kernel '%s', but a core has %u",
				kernel->note.vmem_size, kernel->name, device->limits.vmem_size);
	}
	return 0;
}

static int place(struct accel_program *program, const struct accel_program_options *options)
{
	const struct image *image = &program->image;
	uint64_t offset = options->load_offset;

	program->memory.segments = image->segments;
	program->memory.segment_count = image->segment_count;
	if (!offset && !(options->flags & ACCEL_PROGRAM_AT_OFFSET))
		return memory_bind(&program->memory, &program->device->code, image->alignment);
	if (offset % image->alignment || offset >= ACCEL_MAX_LOAD_OFFSET)
		return fail(EINVAL,
			    "the load offset %#" PRIx64 " is not a multiple of %#" PRIx64
			    " below %#" PRIx64,
			    offset, image->alignment, ACCEL_MAX_LOAD_OFFSET);
	return memory_bind_code_at(&program->memory, offset);
}

static int upload(struct accel_program *program, const struct accel_program_options *options)
{
	struct memory *memory = &program->memory;
	int ret = memory_create(memory, program->device, program->image.size, ACCEL_MEM_DEVICE);

	if (!ret)
		ret = place(program, options);
	if (!ret)
		ret = memory_map(memory);
	if (ret)
		return ret;
	program->address = memory->range.start;
	ret = image_write(&program->image, memory->mapping, memory->range.start);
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

static void destroy(struct accel_program *program)
{
	program_free_memory(program, NULL, 0);
	function_table_put(program->functions);
	image_fini(&program->image);
	free(program->recipe.bytes);
	watch_free(program->recipe.watch);
	free(program);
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
	ret = options_read(&chosen, options, ACCEL_PROGRAM_AT_OFFSET, "accel_program_options");
	if (ret)
		return ret;
	loaded = calloc(1, sizeof(*loaded));
	if (!loaded)
		return fail_memory();
	loaded->device = device;
	loaded->references = 1;

	ret = read_source(&loaded->image, source) ?: image_parse(&loaded->image);
	if (!ret)
		ret = check_needs(device, &loaded->image) ?: upload(loaded, &chosen);
	if (ret) {
		destroy(loaded);
		return ret;
	}
	for (size_t i = 0; i < loaded->image.kernel_count; i++)
		loaded->image.kernels[i].program = loaded;
	device_lock(device);
	LIST_INSERT_HEAD(&device->programs, loaded, link);
	device_unlock(device);
	if (device->debugged)
		debug_add_program(loaded);
	*program = loaded;
	return 0;
}

int accel_program_load_file(struct accel_device *device, const char *path,
			    const struct accel_program_options *options,
			    struct accel_program **program)
{
	TRACE_CALL(accel_program_load_file, device, path, options, program);
	const struct source source = { .name = path };

	if (!path)
		return fail_null(path);
	return device_check(device) ?: load(device, &source, options, program);
}

int accel_program_load_memory(struct accel_device *device, const void *data, size_t size,
			      const struct accel_program_options *options,
			      struct accel_program **program)
{
	TRACE_CALL(accel_program_load_memory, device, data, size, options, program);
	const struct source source = { "the program", data, size };

	if (!data)
		return fail_null(data);
	return device_check(device) ?: load(device, &source, options, program);
}

int program_load_named(struct accel_device *device, const char *name, const void *data, size_t size,
		       struct accel_program **program)
{
	const struct source source = { name, data, size };

	return load(device, &source, NULL, program);
}

int accel_program_load_embedded(struct accel_device *device,
				const struct accel_embedded_program *embedded,
				const struct accel_program_options *options,
				struct accel_program **program)
{
	TRACE_CALL(accel_program_load_embedded, device, embedded, options, program);
	const struct rvaccel_embedded_program *stored = (const void *)embedded;

	if (!embedded)
		return fail_null(embedded);
	return accel_program_load_memory(device, stored->elf, stored->size, options, program);
}

void program_get(struct accel_program *program)
{
	program->references++;
}

void program_put(struct accel_program *program)
{
	if (--program->references)
		return;
	if (program->device->debugged)
		debug_remove_program(program);
	destroy(program);
}

uint64_t accel_program_address(const struct accel_program *program)
{
	return program->address;
}

uint64_t accel_program_load_offset(const struct accel_program *program)
{
	return accel_program_address(program) - program->device->code_region.start;
}

uint64_t accel_program_size(const struct accel_program *program)
{
	return program->image.size;
}

size_t accel_program_kernel_count(const struct accel_program *program)
{
	return program->image.kernel_count;
}

struct accel_kernel *accel_program_kernel(struct accel_program *program, size_t index)
{
	return index < program->image.kernel_count ? &program->image.kernels[index] : NULL;
}

static int fail_unknown_kernel(const struct image *image, const char *name)
{
	char names[ERROR_MESSAGE_SIZE / 2] = "none";
	size_t length = 0;

	for (size_t i = 0; i < image->kernel_count && length < sizeof(names); i++)
		length += snprintf(names + length, sizeof(names) - length, "%s%s", i ? ", " : "",
				   image->kernels[i].name);
	return fail(ENOENT, "%s has no kernel '%s'; it has %s%s", image->name, name, names,
		    length < sizeof(names) ? "" : "...");
}

int accel_program_find_kernel(struct accel_program *program, const char *name,
			      struct accel_kernel **kernel)
{
	int ret = object_check(program);

	if (ret)
		return ret;
	if (!name)
		return fail_null(name);
	if (!kernel)
		return fail_null(kernel);
	for (size_t i = 0; i < program->image.kernel_count; i++) {
		*kernel = &program->image.kernels[i];
		if (!strcmp((*kernel)->name, name))
			return 0;
	}
	*kernel = NULL;
	return fail_unknown_kernel(&program->image, name);
}

static int find_variable(struct accel_program *program, const char *name, bool in_vmem,
			 uint64_t *address, size_t *size)
{
	const struct variable *variable;
	int ret = object_check(program);

	if (ret)
		return ret;
	if (!name)
		return fail_null(name);
	ret = image_find_variable(&program->image, name, in_vmem, &variable);
	if (ret)
		return ret;
	if (address)
		*address = (in_vmem ? RVACCEL_APERTURE_VMEM : accel_program_address(program)) +
			   variable->address;
	if (size)
		*size = variable->size;
	return 0;
}

int accel_program_find_global(struct accel_program *program, const char *name, uint64_t *address,
			      size_t *size)
{
	int ret = find_variable(program, name, false, address, size);

	if (!ret && address)
		program->lends_globals = true;
	return ret;
}

int accel_program_find_vmem(struct accel_program *program, const char *name, uint64_t *address,
			    size_t *size)
{
	return find_variable(program, name, true, address, size);
}

static int locate_in_global(struct accel_program *program, const char *name, size_t offset,
			    size_t size, uint64_t *address)
{
	char what[ERROR_MESSAGE_SIZE / 2];
	size_t limit;
	int ret = find_variable(program, name, false, address, &limit);

	if (ret)
		return ret;
	*address += offset;
	snprintf(what, sizeof(what), "the variable '%s'", name);
	return copy_check_range(offset, size, limit, what);
}

int accel_program_write_global(struct accel_program *program, const char *name, size_t offset,
			       const void *data, size_t size)
{
	TRACE_CALL(accel_program_write_global, program, name, offset, data, size);
	uint64_t address;
	int ret = locate_in_global(program, name, offset, size, &address);

	if (ret)
		return ret;
	if (!image_allows(&program->image, address - accel_program_address(program), size,
			  RVACCEL_ACCESS_WRITE))
		return fail(EACCES, "the variable '%s' is constant", name);
	return copy_to_device(program->device, address, data, size);
}

int accel_program_read_global(struct accel_program *program, const char *name, size_t offset,
			      void *data, size_t size)
{
	TRACE_CALL(accel_program_read_global, program, name, offset, data, size);
	uint64_t address;
	int ret = locate_in_global(program, name, offset, size, &address);

	return ret ?: copy_from_device(program->device, address, data, size);
}

const char *accel_kernel_name(const struct accel_kernel *kernel)
{
	return kernel->name;
}

size_t accel_kernel_arg_count(const struct accel_kernel *kernel)
{
	return kernel->note.param_count;
}
