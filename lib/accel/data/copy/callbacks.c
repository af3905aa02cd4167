// SPDX-License-Identifier: MIT
/* Buffered transfers: a chunk at a time, from a callback or a device to a callback or a device. */
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/align.h"
#include "data/copy/copy.h"
#include "driver/hooks.h"

/* With no callback, it is the device's memory. */
struct end {
	accel_transfer_fn callback;
	uint64_t address;
};

struct chunked_copy {
	struct end from;
	struct end to;
	size_t count;
	size_t element_size;
	void *context;
};

/* So that a transfer that cannot finish calls nothing and changes nothing. */
static int check_end(const struct end *end, size_t bytes, uint32_t access)
{
	struct box box = box_packed(NULL, end->address, box_row(bytes));

	if (end->callback || !bytes)
		return 0;
	if (!accel_is_device_address(end->address))
		return fail(EINVAL,
			    "a transfer needs a device address, and %#" PRIx64 " is not one",
			    end->address);
	return copy_resolve(&box, box_row(bytes), access);
}

static int check(const struct chunked_copy *transfer)
{
	size_t bytes;

	if (!transfer->element_size || transfer->element_size > ACCEL_TRANSFER_BUFFER_SIZE)
		return fail(EINVAL, "a transfer's elements have from 1 to %zu bytes, not %zu",
			    ACCEL_TRANSFER_BUFFER_SIZE, transfer->element_size);
	if (__builtin_mul_overflow(transfer->count, transfer->element_size, &bytes))
		return fail(EOVERFLOW, "the size of %zu elements of %zu bytes overflows",
			    transfer->count, transfer->element_size);
	return check_end(&transfer->from, bytes, RVACCEL_ACCESS_READ) ?:
		       check_end(&transfer->to, bytes, RVACCEL_ACCESS_WRITE);
}

/* Returns as a callback does. */
static int move_chunk(const struct chunked_copy *transfer, const struct end *end, size_t offset,
		      void *chunk, size_t count)
{
	const uint64_t address = end->address + offset * transfer->element_size;
	const size_t bytes = count * transfer->element_size;
	const bool fills = end == &transfer->from;
	int ret;

	if (!end->callback)
		return fills ? accel_copy(ACCEL_HOST(chunk), address, bytes, ACCEL_COPY_INFERRED) :
			       accel_copy(address, ACCEL_HOST(chunk), bytes, ACCEL_COPY_INFERRED);
	ret = end->callback(offset, chunk, count, transfer->context);
	if (ret < 0)
		return fail_call(ret, "the callback that %s failed at element %zu",
				 fills ? "fills" : "pushes", offset);
	return ret;
}

static int run(const struct chunked_copy *transfer)
{
	size_t capacity, count;
	void *chunk;
	int ret = check(transfer);

	if (ret || !transfer->count)
		return ret;
	capacity = MIN(transfer->count, ACCEL_TRANSFER_BUFFER_SIZE / transfer->element_size);
	/* Aligned for any element, vectors too. */
	chunk = aligned_alloc(RVACCEL_PAGE_SIZE, page_align(capacity * transfer->element_size));
	if (!chunk)
		return fail_memory();
	for (size_t offset = 0; !ret && offset < transfer->count; offset += count) {
		count = MIN(capacity, transfer->count - offset);
		ret = move_chunk(transfer, &transfer->from, offset, chunk, count);
		if (ret >= 0)
			ret = move_chunk(transfer, &transfer->to, offset, chunk, count) ?: ret;
	}
	free(chunk);
	return MIN(ret, 0);
}

int accel_transfer_to_device(uint64_t destination, size_t count, size_t element_size,
			     accel_transfer_fn fill, void *context)
{
	TRACE_CALL(accel_transfer_to_device, destination, count, element_size, fill, context);
	const struct end from = { .callback = fill }, to = { .address = destination };
	const struct chunked_copy transfer = { from, to, count, element_size, context };

	return fill ? run(&transfer) : fail_null(fill);
}

int accel_transfer_to_host(uint64_t source, size_t count, size_t element_size,
			   accel_transfer_fn push, void *context)
{
	TRACE_CALL(accel_transfer_to_host, source, count, element_size, push, context);
	const struct end from = { .address = source }, to = { .callback = push };
	const struct chunked_copy transfer = { from, to, count, element_size, context };

	return push ? run(&transfer) : fail_null(push);
}

int accel_transfer(size_t count, size_t element_size, accel_transfer_fn fill,
		   accel_transfer_fn push, void *context)
{
	TRACE_CALL(accel_transfer, count, element_size, fill, push, context);
	const struct end from = { .callback = fill }, to = { .callback = push };
	const struct chunked_copy transfer = { from, to, count, element_size, context };

	return null_check(fill) ?: null_check(push) ?: run(&transfer);
}
