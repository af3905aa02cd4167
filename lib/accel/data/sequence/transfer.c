// SPDX-License-Identifier: MIT
#include "data/sequence/transfer.h"

#include <inttypes.h>

#include "data/buffer.h"
#include "data/sequence/offset_pointer.h"
#include "program/program.h"

_Static_assert(ACCEL_TRANSFER_DIMS == RVACCEL_TRANSFER_DIMS && ACCEL_POISON == RVACCEL_POISON &&
		       ACCEL_MAX_TRANSFERS == RVACCEL_MAX_TRANSFERS &&
		       (int)ACCEL_MODE_DIM3 == (int)RVACCEL_MODE_DIM3,
	       "the public header cannot include uapi");

/* What a side must stay within. */
struct container {
	const char *name;
	uint64_t start;
	uint64_t size;
	const struct memory *program;
	bool read_only;
};

static int check_side_fields(const struct accel_tile_side *side, const char *name,
			     const struct accel_device *device)
{
	if (side->reserved)
		return fail(EINVAL, "%s.reserved is not zero", name);
	if (side->base && side->base->device != device)
		return fail(EINVAL, "%s.base belongs to another device handle", name);
	if (side->pitch < 0 || side->pitch > RVACCEL_MAX_PITCH)
		return fail(EINVAL, "%s.pitch is %d, but must be from 0 to %d", name, side->pitch,
			    RVACCEL_MAX_PITCH);
	for (int i = 0; i < ACCEL_TRANSFER_DIMS; i++) {
		const struct accel_traversal *dim = &side->dims[i];

		if (dim->count < 0 || dim->count > RVACCEL_MAX_DIM_COUNT ||
		    (!dim->count && dim->advance))
			return fail(EINVAL, "%s.dims[%d].count is %d, but must be from 1 to %d",
				    name, i, dim->count, RVACCEL_MAX_DIM_COUNT);
	}
	return 0;
}

int transfer_check_fields(const struct accel_tile_transfer *transfer,
			  const struct accel_device *device)
{
	struct rvaccel_transfer encoded;
	int ret;

	if (transfer->reserved)
		return fail(EINVAL, "reserved is not zero");
	if (transfer->width < 0 || transfer->width > RVACCEL_MAX_TILE_SIZE ||
	    (!transfer->width && transfer->height))
		return fail(EINVAL, "width is %d, but must be from 1 to %d", transfer->width,
			    RVACCEL_MAX_TILE_SIZE);
	if (transfer->height < 0 || transfer->height > RVACCEL_MAX_TILE_SIZE)
		return fail(EINVAL, "height is %d, but must be from 1 to %d", transfer->height,
			    RVACCEL_MAX_TILE_SIZE);
	if (transfer->mode > ACCEL_MODE_DIM3)
		return fail(EINVAL, "mode is %u, which is no trigger mode", transfer->mode);
	ret = check_side_fields(&transfer->source, "source", device) ?:
		      check_side_fields(&transfer->destination, "destination", device);
	if (ret)
		return ret;

	encoded = transfer_encode(transfer, RVACCEL_NO_CORE);
	if (rvaccel_side_tiles(&encoded.source) != rvaccel_side_tiles(&encoded.destination))
		return fail(EINVAL, "source.dims give %u tiles, but destination.dims give %u",
			    rvaccel_side_tiles(&encoded.source),
			    rvaccel_side_tiles(&encoded.destination));
	return 0;
}

static struct rvaccel_transfer_side encode_side(const struct accel_tile_side *side,
						unsigned int core)
{
	struct rvaccel_transfer_side encoded = {
		.address = side->address + (side->base ? pointer_address(side->base, core) : 0),
		.pitch = side->pitch,
	};

	for (int i = 0; i < ACCEL_TRANSFER_DIMS; i++) {
		encoded.counts[i] = side->dims[i].count ?: 1;
		encoded.advances[i] = side->dims[i].advance;
	}
	return encoded;
}

struct rvaccel_transfer transfer_encode(const struct accel_tile_transfer *transfer,
					unsigned int core)
{
	return (struct rvaccel_transfer){
		.width = transfer->width,
		.height = transfer->height ?: transfer->width != 0,
		.mode = transfer->mode,
		.source = encode_side(&transfer->source, core),
		.destination = encode_side(&transfer->destination, core),
	};
}

static bool find_in_vmem(uint64_t offset, const struct transfer_context *context,
			 struct container *found)
{
	const struct accel_kernel *kernel = context->kernel;
	const uint64_t variables = kernel ? kernel->note.vmem_size : 0;
	uint64_t start = variables, size = context->device->limits.vmem_size - variables;

	found->name = "VMEM";
	if (offset < variables) {
		found->name =
			elf_file_find_vmem_variable(&kernel->program->elf, offset, &start, &size);
		if (!found->name)
			return false;
	}
	found->start = RVACCEL_APERTURE_VMEM + start;
	found->size = size;
	return offset - start < size;
}

static bool find_container(uint64_t address, const struct transfer_context *context,
			   struct container *found)
{
	const struct memory *memory;

	*found = (struct container){ 0 };
	if (rvaccel_is_vmem(address))
		return find_in_vmem(address - RVACCEL_APERTURE_VMEM, context, found);
	memory = memory_find(context->device, address);
	if (!memory)
		return false;
	found->start = memory->range.start;
	found->name = memory->buffer ? "its buffer" : "its program";
	found->size = memory->buffer ? memory->buffer->size : memory->range.size;
	found->program = memory->buffer ? NULL : memory;
	found->read_only = memory->read_only;
	return true;
}

static int check_side_place(const struct rvaccel_transfer *encoded,
			    const struct accel_tile_side *side, uint32_t access,
			    const struct transfer_context *context)
{
	const bool writes = access == RVACCEL_ACCESS_WRITE;
	const struct rvaccel_transfer_side *place = writes ? &encoded->destination :
							     &encoded->source;
	const char *name = writes ? "destination" : "source",
		   *field = side->base ? "base" : "address";
	const uint64_t anchor = side->base ? pointer_address(side->base, context->core) :
					     side->address;
	struct container container;
	uint64_t below, above, first;

	if (side->base && !context->submitted)
		return 0;
	if (side->base && !anchor)
		return fail(EINVAL, "%s.base is not bound", name);
	if (context->submitted && !context->kernel && rvaccel_is_vmem(anchor))
		return fail(EINVAL, "%s.%s is in VMEM, so only a kernel can drive the sequence",
			    name, field);
	if (!find_container(anchor, context, &container))
		return fail(ENOENT,
			    "%s.%s is %#" PRIx64
			    ", which is in no buffer, program or VMEM variable",
			    name, field, anchor);

	rvaccel_side_reach(encoded, place, &below, &above);
	first = place->address - below - container.start;
	if (!range_fits(first, below + above, container.size))
		return fail(ERANGE,
			    "%s reaches from offset %" PRId64 " to %" PRId64
			    " of %s, which has %" PRIu64 " bytes",
			    name, (int64_t)first, (int64_t)(first + below + above), container.name,
			    container.size);
	if (writes && container.read_only)
		return fail(EACCES, "%s is a read-only dma-buf", name);
	if (container.program && !(memory_access(container.program, first, below + above) & access))
		return fail(EACCES, "%s is a part of its program that cannot be %s", name,
			    writes ? "written" : "read");
	return 0;
}

int transfer_check_places(const struct accel_tile_transfer *transfer,
			  const struct transfer_context *context)
{
	const struct rvaccel_transfer encoded = transfer_encode(transfer, context->core);
	const bool placed = context->submitted ||
			    (!transfer->source.base && !transfer->destination.base);
	int ret = 0;

	if (transfer->width)
		ret = check_side_place(&encoded, &transfer->source, RVACCEL_ACCESS_READ, context) ?:
			      check_side_place(&encoded, &transfer->destination,
					       RVACCEL_ACCESS_WRITE, context);
	if (ret || transfer->mode == ACCEL_MODE_CONTINUOUS)
		return ret;
	if ((context->submitted && !context->kernel) ||
	    (placed && rvaccel_transfer_check(&encoded)))
		return fail(EINVAL,
			    "mode must be ACCEL_MODE_CONTINUOUS, since neither side is in VMEM");
	return 0;
}
