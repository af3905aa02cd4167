/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The rvaccel PCI function, which connects the model to QEMU.
 */
#ifndef HW_MISC_RVACCEL_H
#define HW_MISC_RVACCEL_H

#include "hw/pci/pci_device.h"
#include "qemu/bitmap.h"

#include "model.h"

#define TYPE_RVACCEL "rvaccel"
OBJECT_DECLARE_SIMPLE_TYPE(RvaccelState, RVACCEL)

typedef struct RvaccelSection RvaccelSection;

/* The BQL guards all of this but @fired. */
struct RvaccelState {
    PCIDevice parent_obj;

    struct model_config config;
    char *engine;
    char *inject;
    bool msix;
    bool msi;
    uint32_t version; /* unless zero, what VERSION reads as */

    struct model *model;
    MemoryRegion registers;
    MemoryRegion dram;
    MemoryRegion dram_bar;
    MemoryRegion sram;
    VMChangeStateEntry *vm_state;
    Notifier shutdown;
    Notifier suspend;
    bool paused;
    uint16_t trace_id; /* the PCI address, which the model's threads read */

    /* What the function can reach; empty while it is not a bus master. */
    QLIST_HEAD(, RvaccelSection) sections;
    MemoryListener bus_listener;
    MemoryListener system_listener;
    QLIST_ENTRY(RvaccelState) dirty_link;

    QEMUBH *interrupt_bh;
    DECLARE_BITMAP(fired, RVACCEL_MAX_VECTORS);
};

static inline bool rvaccel_is_bus_master(RvaccelState *s)
{
    return pci_get_word(s->parent_obj.config + PCI_COMMAND) &
           PCI_COMMAND_MASTER;
}

static inline uint16_t rvaccel_trace_id(RvaccelState *s)
{
    return qatomic_read(&s->trace_id);
}

extern const struct model_tracer rvaccel_tracer;

void rvaccel_dma_init(RvaccelState *s);
void rvaccel_dma_exit(RvaccelState *s);
bool rvaccel_dma_map(void *opaque, uint64_t address, uint64_t size,
                     uint32_t access, struct rv_range *range);

void rvaccel_dirty_init(RvaccelState *s);
void rvaccel_dirty_exit(RvaccelState *s);
void rvaccel_prepare_write(void *opaque, uint8_t *host, uint64_t size);
void rvaccel_discard(void *opaque, uint8_t *host, uint64_t size);

bool rvaccel_interrupts_init(RvaccelState *s, Error **errp);
void rvaccel_interrupts_exit(RvaccelState *s);
void rvaccel_interrupts_reset(RvaccelState *s);
void rvaccel_interrupt(void *opaque, uint32_t vector);
void rvaccel_update_intx(RvaccelState *s);

#endif
