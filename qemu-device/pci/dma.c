/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Bus addresses to host pointers.  The model keeps the pointers, so it is told
 * before any of them stops being right, and no region needs a reference.
 */
#include "qemu/osdep.h"
#include "exec/address-spaces.h"
#include "qapi/error.h"
#include "qemu/main-loop.h"
#include "qemu/rcu.h"
#include "qemu/units.h"

#include "rvaccel.h"

/* How much is translated through an IOMMU in one hold of the BQL. */
#define MAX_IOMMU_RUN (2 * MiB)

/* RAM, or an IOMMU, in the function's address space. */
struct RvaccelSection {
    RvaccelState *device;
    MemoryRegion *mr;
    hwaddr first;
    hwaddr last;
    hwaddr offset; /* of @first in @mr */
    bool writable;
    bool watched; /* @notifier is registered */
    IOMMUNotifier notifier;
    QLIST_ENTRY(RvaccelSection) next;
};

static bool is_plain_ram(MemoryRegion *mr)
{
    return memory_region_is_ram(mr) && !memory_region_is_ram_device(mr);
}

static bool map_ram(const RvaccelSection *section, uint64_t address,
                    uint32_t access, struct rv_range *range)
{
    hwaddr start = ROUND_UP(section->first, RVACCEL_PAGE_SIZE);
    hwaddr end = ROUND_DOWN(section->last + 1, RVACCEL_PAGE_SIZE);

    range->start = start;
    range->size = end - start;
    range->host = (uint8_t *)memory_region_get_ram_ptr(section->mr) +
                  section->offset + (start - section->first);
    range->access =
        RVACCEL_ACCESS_READ | (section->writable ? RVACCEL_ACCESS_WRITE : 0);
    return address >= start && address < end && !(access & ~range->access) &&
           QEMU_PTR_IS_ALIGNED(range->host, RVACCEL_PAGE_SIZE);
}

static uint8_t *translate_page(RvaccelState *s, hwaddr page, bool write)
{
    hwaddr size = RVACCEL_PAGE_SIZE;
    hwaddr offset;
    MemoryRegion *mr =
        address_space_translate(pci_get_address_space(&s->parent_obj), page,
                                &offset, &size, write, MEMTXATTRS_UNSPECIFIED);

    if (!is_plain_ram(mr) || (write && memory_region_is_rom(mr)) ||
        size != RVACCEL_PAGE_SIZE || offset % RVACCEL_PAGE_SIZE) {
        return NULL;
    }
    return (uint8_t *)memory_region_get_ram_ptr(mr) + offset;
}

static uint8_t *map_page(RvaccelState *s, hwaddr page, uint32_t access)
{
    bool write = access & RVACCEL_ACCESS_WRITE;

    if (write && (access & RVACCEL_ACCESS_READ) &&
        !translate_page(s, page, false)) {
        return NULL;
    }
    return translate_page(s, page, write);
}

/* Translates only what is wanted, since a failed guess is an IOMMU fault. */
static bool map_through_iommu(RvaccelState *s, uint64_t address, uint64_t size,
                              uint32_t access, struct rv_range *range)
{
    hwaddr start = ROUND_DOWN(address, RVACCEL_PAGE_SIZE);
    hwaddr wanted = address - start + MIN(size, MAX_IOMMU_RUN);

    RCU_READ_LOCK_GUARD();

    range->start = start;
    range->size = RVACCEL_PAGE_SIZE;
    range->host = map_page(s, start, access);
    range->access = access;
    if (!range->host) {
        return false;
    }
    while (range->size < wanted && map_page(s, start + range->size, access) ==
                                       range->host + range->size) {
        range->size += RVACCEL_PAGE_SIZE;
    }
    return true;
}

bool rvaccel_dma_map(void *opaque, uint64_t address, uint64_t size,
                     uint32_t access, struct rv_range *range)
{
    RvaccelState *s = opaque;
    RvaccelSection *section;

    BQL_LOCK_GUARD();

    QLIST_FOREACH(section, &s->sections, next) {
        if (address < section->first || address > section->last) {
            continue;
        }
        if (is_plain_ram(section->mr)) {
            return map_ram(section, address, access, range);
        }
        return section->watched &&
               map_through_iommu(s, address, size, access, range);
    }
    return false;
}

static void iommu_unmapped(IOMMUNotifier *notifier, IOMMUTLBEntry *entry)
{
    RvaccelSection *section = container_of(notifier, RvaccelSection, notifier);
    hwaddr first = entry->iova - section->offset + section->first;

    model_revoke(section->device->model, first, first + entry->addr_mask);
}

/* An IOMMU that cannot report unmapping is out of the device's reach. */
static void watch_iommu(RvaccelSection *section)
{
    int index = memory_region_iommu_attrs_to_index(
        IOMMU_MEMORY_REGION(section->mr), MEMTXATTRS_UNSPECIFIED);
    Error *err = NULL;

    /* Invalidations are not cut to fit a section, so listen to everything. */
    iommu_notifier_init(&section->notifier, iommu_unmapped,
                        IOMMU_NOTIFIER_UNMAP, 0, HWADDR_MAX, index);
    section->watched = !memory_region_register_iommu_notifier(
        section->mr, &section->notifier, &err);
    if (err) {
        error_reportf_err(err, "rvaccel cannot use this IOMMU: ");
    }
}

static void bus_region_add(MemoryListener *listener, MemoryRegionSection *added)
{
    RvaccelState *s = container_of(listener, RvaccelState, bus_listener);
    RvaccelSection *section;

    if (!is_plain_ram(added->mr) && !memory_region_is_iommu(added->mr)) {
        return;
    }

    section = g_new0(RvaccelSection, 1);
    section->device = s;
    section->mr = added->mr;
    section->first = added->offset_within_address_space;
    section->last =
        section->first + int128_get64(int128_sub(added->size, int128_one()));
    section->offset = added->offset_within_region;
    section->writable = !added->readonly;
    if (memory_region_is_iommu(added->mr)) {
        watch_iommu(section);
    }
    QLIST_INSERT_HEAD(&s->sections, section, next);
}

static void bus_region_del(MemoryListener *listener, MemoryRegionSection *gone)
{
    RvaccelState *s = container_of(listener, RvaccelState, bus_listener);
    RvaccelSection *section;

    QLIST_FOREACH(section, &s->sections, next) {
        if (section->first == gone->offset_within_address_space) {
            break;
        }
    }
    if (!section) {
        return;
    }

    model_revoke(s->model, 0, UINT64_MAX);
    if (section->watched) {
        memory_region_unregister_iommu_notifier(section->mr,
                                                &section->notifier);
    }
    QLIST_REMOVE(section, next);
    g_free(section);
}

/* RAM behind an IOMMU is not in the function's own address space. */
static void system_region_del(MemoryListener *listener,
                              MemoryRegionSection *gone)
{
    RvaccelState *s = container_of(listener, RvaccelState, system_listener);

    if (is_plain_ram(gone->mr)) {
        model_revoke(s->model, 0, UINT64_MAX);
    }
}

void rvaccel_dma_init(RvaccelState *s)
{
    s->bus_listener = (MemoryListener){
        .name = "rvaccel-bus",
        .region_add = bus_region_add,
        .region_del = bus_region_del,
    };
    s->system_listener = (MemoryListener){
        .name = "rvaccel-system",
        .region_del = system_region_del,
    };
    memory_listener_register(&s->bus_listener,
                             pci_get_address_space(&s->parent_obj));
    memory_listener_register(&s->system_listener, &address_space_memory);
}

/* This removes every section, so that mapping fails from now on. */
void rvaccel_dma_exit(RvaccelState *s)
{
    memory_listener_unregister(&s->system_listener);
    memory_listener_unregister(&s->bus_listener);
}
