// SPDX-License-Identifier: GPL-2.0
/* Pins the caller's pages for one copy, and lists them for the device. */

#include <linux/capability.h>
#include <linux/dma-mapping.h>
#include <linux/mm.h>
#include <linux/scatterlist.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/sched/user.h>

#include "rvaccel_file.h"
#include "rvaccel_userptr.h"

/*
 * A segment list is made of whole pages, because a dma_pool neither charges a cgroup nor gives
 * memory back. The last entry of each block links to the next block.
 */
#define RVACCEL_BLOCK_SEGMENTS (PAGE_SIZE / sizeof(struct rvaccel_segment) - 1)

static_assert(PFN_UP(RVACCEL_MAX_USER_COPY) + 1 <= RVACCEL_MAX_SEGMENTS);

struct rvaccel_segment_block {
	struct rvaccel_segment *segments;
	dma_addr_t bus;
};

/* The members record how far setup has got, so rvaccel_userptr_free() can undo any part. */
struct rvaccel_userptr {
	struct rvaccel_device *rdev;
	enum dma_data_direction direction;
	struct rvaccel_waiter waiter;

	struct mm_struct *charged;
	struct user_struct *charged_user;
	struct sg_table table;
	bool mapped;
	struct rvaccel_segment_block *blocks;
	u32 block_count;

	u32 pinned;
	u32 page_count;
	struct page *pages[] __counted_by(page_count);
};

static void rvaccel_userptr_free(struct rvaccel_userptr *userptr)
{
	struct rvaccel_device *rdev = userptr->rdev;

	for (u32 i = 0; i < userptr->block_count; i++)
		dma_free_noncoherent(rdev->drm.dev, PAGE_SIZE, userptr->blocks[i].segments,
				     userptr->blocks[i].bus, DMA_TO_DEVICE);
	kfree(userptr->blocks);

	if (userptr->mapped)
		dma_unmap_sgtable(rdev->drm.dev, &userptr->table, userptr->direction,
				  DMA_ATTR_SKIP_CPU_SYNC);
	sg_free_table(&userptr->table);
	unpin_user_pages_dirty_lock(userptr->pages, userptr->pinned,
				    userptr->direction == DMA_FROM_DEVICE);

	if (userptr->charged) {
		atomic64_sub(userptr->page_count, &userptr->charged->pinned_vm);
		mmdrop(userptr->charged);
	}
	if (userptr->charged_user) {
		atomic_long_sub(userptr->page_count, &userptr->charged_user->locked_vm);
		free_uid(userptr->charged_user);
	}
	rvaccel_waiter_free(&userptr->waiter);
	kvfree(userptr);
}

static void rvaccel_userptr_complete(struct rvaccel_waiter *waiter)
{
	rvaccel_userptr_free(container_of(waiter, struct rvaccel_userptr, waiter));
}

/* Pins can outlive their process, so the limit also covers the whole user, as in io_uring. */
static bool rvaccel_userptr_try_charge(struct rvaccel_userptr *userptr)
{
	struct user_struct *user = current_user();
	struct mm_struct *mm = current->mm;
	u64 of_process = atomic64_add_return(userptr->page_count, &mm->pinned_vm);
	u64 of_user = atomic_long_add_return(userptr->page_count, &user->locked_vm);

	if (max(of_process, of_user) > PFN_DOWN(rlimit(RLIMIT_MEMLOCK)) && !capable(CAP_IPC_LOCK)) {
		atomic_long_sub(userptr->page_count, &user->locked_vm);
		atomic64_sub(userptr->page_count, &mm->pinned_vm);
		return false;
	}
	userptr->charged_user = get_uid(user);
	mmgrab(mm);
	userptr->charged = mm;
	return true;
}

static int rvaccel_userptr_charge(struct rvaccel_userptr *userptr)
{
	if (rvaccel_userptr_try_charge(userptr))
		return 0;
	rvaccel_retire_completed(userptr->rdev);
	return rvaccel_userptr_try_charge(userptr) ? 0 : -ENOMEM;
}

static int rvaccel_userptr_pin(struct rvaccel_userptr *userptr, u64 address, unsigned int flags)
{
	const unsigned long start = address & PAGE_MASK;

	flags |= FOLL_LONGTERM;
	if (userptr->direction == DMA_FROM_DEVICE)
		flags |= FOLL_WRITE;
	while (userptr->pinned < userptr->page_count) {
		u32 done = userptr->pinned;
		int count = pin_user_pages_fast(start + PFN_PHYS(done), userptr->page_count - done,
						flags, &userptr->pages[done]);

		if (count <= 0)
			return count == -ENOMEM || count == -EINTR ? count : -EFAULT;
		userptr->pinned += count;
	}
	return 0;
}

static int rvaccel_userptr_map(struct rvaccel_userptr *userptr)
{
	struct device *dev = userptr->rdev->drm.dev;
	struct scatterlist *sg;
	unsigned int i;
	int err;

	/* Whole pages, because an IOMMU may bounce parts of one. */
	err = sg_alloc_table_from_pages(&userptr->table, userptr->pages, userptr->page_count, 0,
					PFN_PHYS(userptr->page_count), RVACCEL_GFP);
	if (err)
		return err;
	/* Other copies may be using the same pages, so no CPU sync may touch them. */
	err = dma_map_sgtable(dev, &userptr->table, userptr->direction,
			      DMA_ATTR_NO_WARN | DMA_ATTR_SKIP_CPU_SYNC);
	if (err)
		return err == -ENOMEM ? err : -EOPNOTSUPP;
	userptr->mapped = true;

	/* Userspace sees the copy complete before the driver could synchronise anything. */
	for_each_sgtable_dma_sg(&userptr->table, sg, i)
		if (rvaccel_sysmem_needs_sync(dev, sg_dma_address(sg)))
			return -EOPNOTSUPP;
	return 0;
}

/* Allocates a block, and links the previous block to it. */
static struct rvaccel_segment *rvaccel_userptr_add_block(struct rvaccel_userptr *userptr)
{
	struct rvaccel_segment_block *block = &userptr->blocks[userptr->block_count];

	block->segments = dma_alloc_noncoherent(userptr->rdev->drm.dev, PAGE_SIZE, &block->bus,
						DMA_TO_DEVICE, RVACCEL_GFP);
	if (!block->segments)
		return NULL;

	if (userptr->block_count++)
		block[-1].segments[RVACCEL_BLOCK_SEGMENTS] = (struct rvaccel_segment){
			.address = block->bus,
			.flags = RVACCEL_SEGMENT_LINK,
		};
	return block->segments;
}

static int rvaccel_userptr_write_list(struct rvaccel_userptr *userptr)
{
	const unsigned int count = userptr->table.nents;
	struct rvaccel_segment *segment = NULL;
	struct scatterlist *sg;
	unsigned int i;

	userptr->blocks = kmalloc_array(DIV_ROUND_UP(count, RVACCEL_BLOCK_SEGMENTS),
					sizeof(*userptr->blocks), RVACCEL_GFP);
	if (!userptr->blocks)
		return -ENOMEM;

	for_each_sgtable_dma_sg(&userptr->table, sg, i) {
		if (i % RVACCEL_BLOCK_SEGMENTS == 0)
			segment = rvaccel_userptr_add_block(userptr);
		if (!segment)
			return -ENOMEM;

		*segment++ = (struct rvaccel_segment){
			.address = sg_dma_address(sg),
			.size = sg_dma_len(sg),
			.flags = i + 1 == count ? RVACCEL_SEGMENT_LAST : 0,
		};
	}

	for (i = 0; i < userptr->block_count; i++)
		dma_sync_single_for_device(userptr->rdev->drm.dev, userptr->blocks[i].bus,
					   PAGE_SIZE, DMA_TO_DEVICE);
	return 0;
}

static struct rvaccel_userptr *rvaccel_userptr_alloc(struct rvaccel_device *rdev,
						     const struct rvaccel_op_pages *pages)
{
	u32 page_count = PFN_UP(offset_in_page(pages->side->address) + pages->span);
	struct rvaccel_userptr *userptr;

	if (!access_ok(u64_to_user_ptr(pages->side->address), pages->span))
		return ERR_PTR(-EFAULT);

	userptr = kvzalloc(struct_size(userptr, pages, page_count), RVACCEL_GFP);
	if (!userptr)
		return ERR_PTR(-ENOMEM);
	userptr->rdev = rdev;
	userptr->direction = pages->writable ? DMA_FROM_DEVICE : DMA_TO_DEVICE;
	userptr->page_count = page_count;
	return userptr;
}

/* Pins and unpins the pages, so that rvaccel_userptr_attach() finds them present. */
int rvaccel_userptr_fault_in(struct rvaccel_device *rdev, const struct rvaccel_op_pages *pages)
{
	struct rvaccel_userptr *userptr = rvaccel_userptr_alloc(rdev, pages);
	int err = 0;

	if (IS_ERR(userptr))
		return PTR_ERR(userptr);
	/* Over the limit, leave it to rvaccel_userptr_attach(), which can retire old pins. */
	if (rvaccel_userptr_try_charge(userptr))
		err = rvaccel_userptr_pin(userptr, pages->side->address, 0);
	rvaccel_userptr_free(userptr);
	return err;
}

/**
 * rvaccel_userptr_attach() - Point one side of a copy at the caller's pages.
 * @queue: The copy's queue, with its submit_lock held.
 * @position: The queue's seqno once the copy is done, when the pages are unpinned.
 * @pages: The pages. Their side of the descriptor is changed to point to their list.
 *
 * Return: 0, or an error that &struct drm_rvaccel_op_copy lists. Absent pages are -EFAULT too.
 */
int rvaccel_userptr_attach(struct rvaccel_queue *queue, u64 position,
			   const struct rvaccel_op_pages *pages)
{
	struct rvaccel_copy_side *side = pages->side;
	struct rvaccel_file *file = queue->file;
	u32 offset = offset_in_page(side->address);
	struct rvaccel_userptr *userptr;
	int err;

	/* Trying would just exhaust the bounce buffers. */
	if (file->rdev->dma_bounces)
		return -EOPNOTSUPP;

	userptr = rvaccel_userptr_alloc(file->rdev, pages);
	if (IS_ERR(userptr))
		return PTR_ERR(userptr);

	err = rvaccel_waiter_alloc(&userptr->waiter, &file->watchlist, 1) ? -ENOMEM : 0;
	if (!err)
		err = rvaccel_userptr_charge(userptr);
	if (!err)
		err = rvaccel_userptr_pin(userptr, side->address, FOLL_NOFAULT);
	if (!err)
		err = rvaccel_userptr_map(userptr);
	if (!err)
		err = rvaccel_userptr_write_list(userptr);
	if (err) {
		rvaccel_userptr_free(userptr);
		return err;
	}
	side->address = offset;
	side->list = userptr->blocks[0].bus;

	rvaccel_waiter_add(&userptr->waiter, &queue->seqno, position);
	rvaccel_waiter_defer(&userptr->waiter, rvaccel_userptr_complete);
	return 0;
}
