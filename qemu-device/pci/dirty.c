/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Tells QEMU of the device's writes, so that TCG runs no stale code.
 *
 * Cores store through host pointers that they keep, and any store may be the
 * one that tells the guest to go on.  So pages are marked dirty before the
 * device can write them, and are then "writable" here.  When QEMU makes such a
 * page clean again, as TCG does to translate from it, the devices lose their
 * pointers before any CPU goes on, and must ask afresh.
 */
#include "qemu/osdep.h"
#include "exec/address-spaces.h"
#include "exec/ramlist.h"
#include "hw/core/cpu.h"
#include "qemu/cutils.h"
#include "qemu/lockable.h"
#include "qemu/rcu_queue.h"
#include "system/system.h"

#include "rvaccel.h"

#define PAGE RVACCEL_PAGE_SIZE

typedef struct Block {
    struct rcu_head rcu;
    QLIST_ENTRY(Block) next;
    uint8_t *host;
    size_t pages;
    unsigned long writable[];
} Block;

/*
 * All devices share this for the life of the process, because CPUs call the
 * listener with no lock that an unplug could take.
 */
static struct {
    QLIST_HEAD(, RvaccelState) devices; /* under the BQL */
    QLIST_HEAD(, Block) blocks; /* changed under the BQL; read under RCU */
    QemuMutex lock; /* held to change a bitmap; taken before TCG's page locks */
    bool revocation_due;
} dirty;

static Block *find_block(const uint8_t *host)
{
    Block *block;

    QLIST_FOREACH_RCU(block, &dirty.blocks, next)
    {
        if ((uintptr_t)host - (uintptr_t)block->host < block->pages * PAGE) {
            return block;
        }
    }
    return NULL;
}

/* memory_region_set_dirty() would leave TCG's translations in place. */
static void mark_dirty(uint8_t *host, size_t size)
{
    ram_addr_t offset;
    MemoryRegion *mr;

    RCU_READ_LOCK_GUARD();

    mr = memory_region_from_host(host, &offset);
    if (mr) {
        /* The reference that address_space_map() would have taken. */
        memory_region_ref(mr);
        address_space_unmap(&address_space_memory, host, size, true, size);
    }
}

void rvaccel_prepare_write(void *opaque, uint8_t *host, uint64_t size)
{
    size_t first, end;
    Block *block;

    RCU_READ_LOCK_GUARD();

    block = find_block(host);
    if (!block) {
        return;
    }
    first = (host - block->host) / PAGE;
    end = MIN(DIV_ROUND_UP(host + size - block->host, PAGE), block->pages);

    QEMU_LOCK_GUARD(&dirty.lock);

    first = find_next_zero_bit(block->writable, end, first);
    if (first < end) {
        /* A barrier: we see the page clean, or log_clear() sees the bit. */
        bitmap_set_atomic(block->writable, first, end - first);
        mark_dirty(block->host + first * PAGE, (end - first) * PAGE);
    }
}

/* Dirties writable pages once more, for any writes since QEMU cleaned them. */
static void forget_writable(Block *block)
{
    size_t first, end = 0;

    QEMU_LOCK_GUARD(&dirty.lock);

    while ((first = find_next_bit(block->writable, block->pages, end)) <
           block->pages) {
        end = find_next_zero_bit(block->writable, block->pages, first);
        bitmap_test_and_clear_atomic(block->writable, first, end - first);
        mark_dirty(block->host + first * PAGE, (end - first) * PAGE);
    }
}

static void revoke_pointers(CPUState *cpu, run_on_cpu_data unused)
{
    RvaccelState *s;
    Block *block;

    if (!qatomic_xchg(&dirty.revocation_due, false)) {
        return;
    }
    QLIST_FOREACH(s, &dirty.devices, dirty_link) {
        model_set_paused(s->model, true);
    }
    QLIST_FOREACH(block, &dirty.blocks, next) {
        forget_writable(block);
    }
    QLIST_FOREACH(s, &dirty.devices, dirty_link) {
        model_revoke(s->model, 0, UINT64_MAX);
        model_set_paused(s->model, s->paused);
    }
}

/* TCG holds a page's lock, which a core may want, so this cannot wait. */
static void log_clear(MemoryListener *listener, MemoryRegionSection *section)
{
    uint8_t *host = memory_region_get_ram_ptr(section->mr);
    const size_t first = section->offset_within_region / PAGE;
    const size_t end = DIV_ROUND_UP(
        section->offset_within_region + int128_get64(section->size), PAGE);
    CPUState *cpu;
    Block *block;

    RCU_READ_LOCK_GUARD();

    block = find_block(host);
    if (!block || find_next_bit(block->writable, end, first) == end) {
        return;
    }
    qatomic_set(&dirty.revocation_due, true);
    /* Any CPU could run the new translation first. */
    CPU_FOREACH(cpu)
    {
        async_run_on_cpu(cpu, revoke_pointers, RUN_ON_CPU_NULL);
    }
}

static void block_added(RAMBlockNotifier *notifier, void *host, size_t size,
                        size_t max_size)
{
    const size_t pages = DIV_ROUND_UP(max_size, PAGE);
    Block *block = g_malloc0(sizeof(*block) +
                             BITS_TO_LONGS(pages) * sizeof(*block->writable));

    block->host = host;
    block->pages = pages;
    QLIST_INSERT_HEAD_RCU(&dirty.blocks, block, next);
}

static void block_removed(RAMBlockNotifier *notifier, void *host, size_t size,
                          size_t max_size)
{
    Block *block = find_block(host);

    if (block) {
        QLIST_REMOVE_RCU(block, next);
        g_free_rcu(block, rcu);
    }
}

void rvaccel_discard(void *opaque, uint8_t *host, uint64_t size)
{
    ram_addr_t offset;
    RAMBlock *block = qemu_ram_block_from_host(host, false, &offset);

    /* Pages that are locked, or that VFIO has pinned, must stay. */
    if (should_mlock(mlock_state) || ram_block_discard_is_disabled() ||
        ram_block_discard_range(block, offset, size)) {
        for (uint8_t *page = host; page < host + size; page += PAGE) {
            if (!buffer_is_zero(page, PAGE)) {
                memset(page, 0, PAGE);
            }
        }
    }
    mark_dirty(host, size);
}

void rvaccel_dirty_init(RvaccelState *s)
{
    static RAMBlockNotifier notifier = {
        .ram_block_added = block_added,
        .ram_block_removed = block_removed,
    };
    static MemoryListener listener = {
        .name = "rvaccel-dirty",
        .log_clear = log_clear,
    };

    if (!listener.address_space) {
        qemu_mutex_init(&dirty.lock);
        ram_block_notifier_add(&notifier);
        memory_listener_register(&listener, &address_space_memory);
    }
    QLIST_INSERT_HEAD(&dirty.devices, s, dirty_link);
}

void rvaccel_dirty_exit(RvaccelState *s)
{
    QLIST_REMOVE(s, dirty_link);
}
