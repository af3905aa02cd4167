// SPDX-License-Identifier: MIT
#include "data/sequence/sequence.h"

#include <stdlib.h>
#include <string.h>

#include "base/sized.h"
#include "data/sequence/offset_pointer.h"
#include "data/sequence/transfer.h"
#include "driver/hooks.h"
#include "program/program.h"
#include "work/stream.h"

struct accel_sequence {
	struct accel_device *device;
	struct child child;
	bool checking;
	unsigned int length;
	struct accel_tile_transfer transfers[ACCEL_MAX_TRANSFERS];

	/* Work may be reading the tables, so a change replaces them, under this lock. */
	pthread_mutex_t lock;
	struct memory tables;
	size_t tables_size;
};

static bool environment_asks_for_checks(void)
{
	const char *value = getenv("ACCEL_CHECK_SEQUENCES");

	return value && *value && strcmp(value, "0") != 0;
}

static void put_pointers(const struct accel_tile_transfer *transfer)
{
	pointer_put(transfer->source.base);
	pointer_put(transfer->destination.base);
}

static void release(struct child *child)
{
	struct accel_sequence *sequence = container_of(child, struct accel_sequence, child);

	for (unsigned int i = 0; i < sequence->length; i++)
		put_pointers(&sequence->transfers[i]);
	memory_free(&sequence->tables);
	free(sequence);
}

int accel_sequence_create(struct accel_device *device, const struct accel_sequence_options *options,
			  struct accel_sequence **sequence)
{
	struct accel_sequence_options chosen;
	int ret = clear_output(sequence) ?: device_check(device);

	if (!ret)
		ret = options_read(&chosen, options, ACCEL_SEQUENCE_CHECK,
				   "accel_sequence_options");
	if (!ret)
		ret = allocate_zeroed(*sequence);
	if (ret)
		return ret;
	**sequence = (struct accel_sequence){
		.device = device,
		.checking = chosen.flags & ACCEL_SEQUENCE_CHECK || environment_asks_for_checks(),
		.lock = PTHREAD_MUTEX_INITIALIZER,
	};
	device_add_child(device, &(*sequence)->child, release);
	return 0;
}

void accel_sequence_free(struct accel_sequence *sequence)
{
	if (sequence)
		device_free_child(sequence->device, &sequence->child);
}

/* The index may be the sequence's length: that entry is zeroed, and so holds no pointers. */
static int store(struct accel_sequence *sequence, unsigned int index,
		 const struct accel_tile_transfer *transfer)
{
	const struct transfer_context context = { .device = sequence->device,
						  .core = RVACCEL_NO_CORE };
	struct accel_tile_transfer given;
	int ret = options_read(&given, transfer, 0, "accel_tile_transfer");

	if (!ret)
		ret = transfer_check_fields(&given, sequence->device) ?:
			      transfer_check_places(&given, &context);
	if (ret)
		return fail(-ret, "transfer %u: %s", index, accel_last_error());
	given.size = sizeof(given);
	pointer_get(given.source.base);
	pointer_get(given.destination.base);
	put_pointers(&sequence->transfers[index]);
	sequence->transfers[index] = given;
	return 0;
}

int accel_sequence_add(struct accel_sequence *sequence, const struct accel_tile_transfer *transfer)
{
	int ret = object_check(sequence);

	if (ret)
		return ret;
	if (sequence->length == ACCEL_MAX_TRANSFERS)
		return fail(ENOSPC, "transfer %d: a sequence has at most %d transfers",
			    ACCEL_MAX_TRANSFERS, ACCEL_MAX_TRANSFERS);
	return store(sequence, sequence->length, transfer) ?: (int)sequence->length++;
}

unsigned int accel_sequence_length(const struct accel_sequence *sequence)
{
	return sequence->length;
}

static int check_index(const struct accel_sequence *sequence, unsigned int index)
{
	if (index >= sequence->length)
		return fail(EINVAL, "there is no transfer %u in a sequence of %u", index,
			    sequence->length);
	return 0;
}

int accel_sequence_get(const struct accel_sequence *sequence, unsigned int index,
		       struct accel_tile_transfer *transfer)
{
	int ret = object_check(sequence) ?: check_index(sequence, index) ?: null_check(transfer);

	if (ret)
		return ret;
	return sized_write(transfer, &sequence->transfers[index], sizeof(*transfer),
			   "accel_tile_transfer");
}

int accel_sequence_set(struct accel_sequence *sequence, unsigned int index,
		       const struct accel_tile_transfer *transfer)
{
	int ret = object_check(sequence) ?: check_index(sequence, index);

	return ret ?: store(sequence, index, transfer);
}

int accel_sequence_copy_transfer(struct accel_sequence *destination, unsigned int destination_index,
				 const struct accel_sequence *source, unsigned int source_index)
{
	int ret = object_check(destination) ?: object_check(source);

	if (ret)
		return ret;
	if (destination->device != source->device)
		return fail(
			EINVAL,
			"transfer %u cannot be copied: the sequences belong to different device handles",
			source_index);
	return check_index(source, source_index) ?:
						   accel_sequence_set(destination, destination_index,
								      &source->transfers[source_index]);
}

static bool differs_by_core(const struct accel_tile_side *side)
{
	return side->base && side->base->differs_by_core;
}

/* If the cores' pointers differ, a table for each core and a last one for streams. Otherwise one. */
static unsigned int count_tables(const struct accel_sequence *sequence)
{
	for (unsigned int i = 0; i < sequence->length; i++) {
		const struct accel_tile_transfer *transfer = &sequence->transfers[i];

		if (differs_by_core(&transfer->source) || differs_by_core(&transfer->destination))
			return accel_device_core_count(sequence->device) + 1;
	}
	return 1;
}

static int check_for(const struct accel_sequence *sequence, const struct accel_kernel *kernel,
		     unsigned int core)
{
	const struct transfer_context context = { sequence->device, true, kernel, core };

	if (!sequence->length)
		return fail(EINVAL, "the sequence has no transfers");
	for (unsigned int i = 0; i < sequence->length; i++) {
		int ret = transfer_check_places(&sequence->transfers[i], &context);

		if (ret && core != RVACCEL_NO_CORE)
			return fail(-ret, "transfer %u: %s, for core %u", i, accel_last_error(),
				    core);
		if (ret)
			return fail(-ret, "transfer %u: %s", i, accel_last_error());
	}
	return 0;
}

static int replace_tables(struct accel_sequence *sequence, const void *tables, size_t size)
{
	struct memory *memory = &sequence->tables;
	int ret;

	if (size == sequence->tables_size && !memcmp(tables, memory->mapping, size))
		return 0;
	memory_free(memory);
	sequence->tables_size = 0;
	ret = memory_alloc_mapped(memory, sequence->device, size);
	if (ret)
		return ret;
	memcpy(memory->mapping, tables, size);
	sequence->tables_size = size;
	return 0;
}

/* The tables do not depend on who will use them, so threads can submit one sequence at once. */
static int write_tables(struct accel_sequence *sequence, unsigned int count, uint64_t *address)
{
	const size_t size = (size_t)count * sequence->length * sizeof(struct rvaccel_transfer);
	struct rvaccel_transfer *tables = malloc(size), *next = tables;
	int ret;

	if (!tables)
		return fail_memory();
	for (unsigned int table = 0; table < count; table++) {
		for (unsigned int i = 0; i < sequence->length; i++, next++) {
			*next = transfer_encode(&sequence->transfers[i],
						table + 1 < count ? table : RVACCEL_NO_CORE);
			next->flags = sequence->checking ? RVACCEL_TRANSFER_POISON : 0;
		}
	}
	pthread_mutex_lock(&sequence->lock);
	ret = replace_tables(sequence, tables, size);
	*address = sequence->tables.range.start;
	pthread_mutex_unlock(&sequence->lock);
	free(tables);
	return ret;
}

int sequence_capture(struct accel_sequence *sequence, const struct accel_kernel *kernel,
		     unsigned int cores, struct accel_sequence_ref *ref)
{
	const unsigned int count = count_tables(sequence);
	int ret = 0;

	if (sequence->device != kernel->program->device)
		return fail(EINVAL, "it belongs to another device handle");
	if (count == 1)
		ret = check_for(sequence, kernel, RVACCEL_NO_CORE);
	for (unsigned int core = 0; count > 1 && core < cores && !ret; core++)
		ret = check_for(sequence, kernel, core);
	ref->transfer_count = sequence->length;
	ref->core_stride = count > 1 ? sequence->length * sizeof(struct rvaccel_transfer) : 0;
	return ret ?: write_tables(sequence, count, &ref->address);
}

int accel_sequence_submit(struct accel_sequence *sequence, struct accel_stream *stream)
{
	TRACE_CALL(accel_sequence_submit, sequence, stream);
	struct drm_rvaccel_op op = queue_op(DRM_RVACCEL_OP_SEQUENCE);
	unsigned int count;
	uint64_t tables;
	int ret = object_check(sequence) ?: check_for(sequence, NULL, RVACCEL_NO_CORE);

	if (ret)
		return ret;
	count = count_tables(sequence);
	ret = stream_resolve(sequence->device, &stream) ?: write_tables(sequence, count, &tables);
	if (!ret)
		ret = stream_begin(stream);
	if (ret)
		return ret;
	op.sequence.transfers =
		tables + (count - 1) * sequence->length * sizeof(struct rvaccel_transfer);
	op.sequence.transfer_count = sequence->length;
	op.sequence.time_limit = stream->options.time_limit;
	ret = stream_submit(stream, &op);
	stream_end(stream);
	return ret ? device_fail(sequence->device, ret, "submit the sequence") : 0;
}
