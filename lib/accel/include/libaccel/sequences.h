/* SPDX-License-Identifier: MIT */
/* Do not include this file directly: use <accel.h>. */

/**
 * DOC: DMA sequences
 *
 * A sequence is a list of tiled transfers. Pass it to a kernel with ACCEL_ARG_SEQUENCE(), where each
 * core drives an instance of its own with <accel/sequence.h>, or put it on a stream by itself.
 *
 * Each start, launch or submission captures the sequence and its pointers as they are then, and
 * checks that every side stays within its buffer or VMEM variable. A thread must not change a
 * sequence or its pointers while another thread submits the sequence. Errors name the transfer and
 * the field.
 */

#define ACCEL_MAX_TRANSFERS 64
#define ACCEL_TRANSFER_DIMS 3

/* With ACCEL_SEQUENCE_CHECK, each destination byte holds this from the trigger until the sync. */
#define ACCEL_POISON 0xdb

struct accel_sequence;
struct accel_pointer;

/**
 * enum accel_trigger_mode - How much of a transfer one trigger moves, counted on its side in VMEM,
 *                           or on the destination if both sides are.
 * @ACCEL_MODE_CONTINUOUS: The whole transfer, and on into the next. The only mode allowed if
 *                         neither side is in VMEM.
 * @ACCEL_MODE_TILE: One tile.
 * @ACCEL_MODE_DIM1: The tiles of the first dimension.
 * @ACCEL_MODE_DIM2: The tiles of the first two dimensions.
 * @ACCEL_MODE_DIM3: The whole transfer.
 */
enum accel_trigger_mode {
	ACCEL_MODE_CONTINUOUS = 0,
	ACCEL_MODE_TILE = 1,
	ACCEL_MODE_DIM1 = 2,
	ACCEL_MODE_DIM2 = 3,
	ACCEL_MODE_DIM3 = 4,
};

/**
 * struct accel_traversal - One dimension of a walk over tiles. All zero is a single step.
 * @count: Steps, from 1 to 256.
 * @advance: Bytes from one step to the next, which may be zero or negative.
 */
struct accel_traversal {
	int32_t count;
	int32_t advance;
};

/**
 * struct accel_tile_side - Where a transfer's tiles come from, or go.
 * @address: The first tile's first byte: a device address, or one from accel_program_find_vmem().
 *           With @base, an offset from @base, which may be negative.
 * @base: An offset pointer, or NULL.
 * @pitch: Bytes from one row of a tile to the next, from 0 to 65535.
 * @reserved: Zero.
 * @dims: The walk, fastest first. Both sides must have the same number of tiles in all.
 */
struct accel_tile_side {
	uint64_t address;
	const struct accel_pointer *base;
	int32_t pitch;
	uint32_t reserved;
	struct accel_traversal dims[ACCEL_TRANSFER_DIMS];
};

/**
 * struct accel_tile_transfer - One transfer of a sequence.
 * @size: The size of this structure, set by the caller.
 * @flags: None yet.
 * @width: Bytes in a tile's row, from 1 to 65535. With neither this nor @height the transfer is a
 *         dummy: it needs no addresses, and moves nothing unless a kernel gives it a tile.
 * @height: Rows in a tile, from 1 to 65535. By default one.
 * @mode: An &enum accel_trigger_mode.
 * @reserved: Zero.
 * @source: Where the tiles come from.
 * @destination: Where they go. Where the two overlap, the result is unspecified.
 */
struct accel_tile_transfer {
	uint32_t size;
	uint32_t flags;
	int32_t width;
	int32_t height;
	uint32_t mode;
	uint32_t reserved;
	struct accel_tile_side source;
	struct accel_tile_side destination;
};

/* Poison destinations, to show a missing sync. ACCEL_CHECK_SEQUENCES=1 sets it everywhere. */
#define ACCEL_SEQUENCE_CHECK (1U << 0)

/**
 * struct accel_sequence_options - How to create a sequence.
 * @size: The size of this structure, set by the caller.
 * @flags: %ACCEL_SEQUENCE_CHECK.
 */
struct accel_sequence_options {
	uint32_t size;
	uint32_t flags;
};

/**
 * accel_sequence_create() - Create an empty sequence.
 * @device: The device handle.
 * @options: Options, or NULL for the defaults.
 * @sequence: Gets the sequence.
 *
 * Return: 0 or a negative errno.
 */
int accel_sequence_create(struct accel_device *device, const struct accel_sequence_options *options,
			  struct accel_sequence **sequence);

/**
 * accel_sequence_free() - Free a sequence and its transfers. Work that has captured it goes on.
 * @sequence: The sequence.
 */
void accel_sequence_free(struct accel_sequence *sequence);

/**
 * accel_sequence_add() - Add a transfer to the end of a sequence.
 * @sequence: The sequence.
 * @transfer: The transfer, which is copied; or NULL for a dummy.
 *
 * Return: Its index, which kernels use too; -EINVAL for a field out of range; -ENOENT for an
 * address that holds nothing; -ERANGE for a side that leaves its buffer; or -ENOSPC beyond
 * %ACCEL_MAX_TRANSFERS. Offset pointers and VMEM variables are checked when the sequence is
 * captured.
 */
int accel_sequence_add(struct accel_sequence *sequence, const struct accel_tile_transfer *transfer);

/**
 * accel_sequence_length() - Count a sequence's transfers.
 * @sequence: The sequence.
 *
 * Return: The number.
 */
unsigned int accel_sequence_length(const struct accel_sequence *sequence);

/**
 * accel_sequence_get() - Read one of a sequence's transfers.
 * @sequence: The sequence.
 * @index: The transfer's index.
 * @transfer: Gets the transfer, as it was given.
 *
 * Return: 0, or -EINVAL if there is no such transfer.
 */
int accel_sequence_get(const struct accel_sequence *sequence, unsigned int index,
		       struct accel_tile_transfer *transfer);

/**
 * accel_sequence_set() - Replace one of a sequence's transfers.
 * @sequence: The sequence.
 * @index: The transfer's index.
 * @transfer: As for accel_sequence_add().
 *
 * Return: 0, or an error as for accel_sequence_add(), which leaves the transfer as it was.
 */
int accel_sequence_set(struct accel_sequence *sequence, unsigned int index,
		       const struct accel_tile_transfer *transfer);

/**
 * accel_sequence_copy_transfer() - Replace a transfer with a copy of another.
 * @destination: The sequence to change.
 * @destination_index: The transfer to replace.
 * @source: The same sequence, or another.
 * @source_index: The transfer to copy.
 *
 * Return: As accel_sequence_set(), or -EINVAL if the sequences belong to different handles.
 */
int accel_sequence_copy_transfer(struct accel_sequence *destination, unsigned int destination_index,
				 const struct accel_sequence *source, unsigned int source_index);

/**
 * accel_sequence_submit() - Put one pass of a sequence that touches no VMEM on a stream.
 * @sequence: The sequence. Its pointers' per-core bindings are ignored.
 * @stream: The stream, or NULL.
 *
 * Return: 0, or as accel_sequence_add().
 */
int accel_sequence_submit(struct accel_sequence *sequence, struct accel_stream *stream);

/* For a parameter of type struct accel_sequence_ref. */
static inline struct accel_arg accel_arg_sequence(struct accel_sequence *sequence)
{
	return accel_arg_make(ACCEL_ARG_KIND_SEQUENCE, 0, sequence, 0, 0);
}

#define ACCEL_ARG_SEQUENCE(sequence) accel_arg_sequence(sequence)

/**
 * accel_pointer_create() - Create an offset pointer: a base that transfers share, bound later.
 * @device: The device handle.
 * @pointer: Gets the offset pointer.
 *
 * Return: 0 or a negative errno.
 */
int accel_pointer_create(struct accel_device *device, struct accel_pointer **pointer);

/**
 * accel_pointer_free() - Free an offset pointer. Transfers that use it keep its last bindings.
 * @pointer: The pointer.
 */
void accel_pointer_free(struct accel_pointer *pointer);

/**
 * accel_pointer_bind() - Bind an offset pointer for all cores, undoing any per-core bindings.
 * @pointer: The pointer.
 * @address: An address in a buffer, a program or VMEM. Transfers must stay within that buffer,
 *           program or VMEM variable.
 *
 * Return: 0, or -ENOENT if nothing is there.
 */
int accel_pointer_bind(struct accel_pointer *pointer, uint64_t address);

/**
 * accel_pointer_bind_core() - Bind an offset pointer for one core.
 * @pointer: The pointer.
 * @core: The core's index in its group.
 * @address: As for accel_pointer_bind().
 *
 * Return: As accel_pointer_bind(), or -EINVAL if the handle has no such core.
 */
int accel_pointer_bind_core(struct accel_pointer *pointer, unsigned int core, uint64_t address);

/**
 * accel_program_find_vmem() - Find an ACCEL_VMEM variable by name.
 * @program: The program.
 * @name: Its name in the source, or its symbol.
 * @address: Unless NULL, gets the address at which each core sees its own copy. Only transfers can
 *           use that address.
 * @size: Gets its size, unless this is NULL.
 *
 * Return: 0, -ENOENT, or -EINVAL if it is not in VMEM or several static variables have the name.
 */
int accel_program_find_vmem(struct accel_program *program, const char *name, uint64_t *address,
			    size_t *size);
