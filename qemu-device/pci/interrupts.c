/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * MSI-X, MSI and INTx.  They need the BQL, so the model's threads leave them to
 * a bottom half.
 */
#include "qemu/osdep.h"
#include "hw/pci/msi.h"
#include "hw/pci/msix.h"
#include "qemu/main-loop.h"

#include "rvaccel.h"
#include "trace-rvaccel.h"

void rvaccel_update_intx(RvaccelState *s)
{
    PCIDevice *pci = &s->parent_obj;

    pci_set_irq(pci, !msix_enabled(pci) && !msi_enabled(pci) &&
                         model_interrupt_pending(s->model, 0));
}

static void interrupt_bh(void *opaque)
{
    RvaccelState *s = opaque;
    PCIDevice *pci = &s->parent_obj;

    rvaccel_update_intx(s);

    /* A message is a write to memory, and is not sent again if it is lost. */
    if (s->paused || model_has_vanished(s->model)) {
        return;
    }
    for (uint32_t vector = 0; vector < s->config.vectors; vector++) {
        if (!bitmap_test_and_clear_atomic(s->fired, vector, 1)) {
            continue;
        }
        if (msix_enabled(pci)) {
            msix_notify(pci, vector);
        } else if (msi_enabled(pci) && vector == 0) {
            msi_notify(pci, 0);
        }
    }
}

void rvaccel_interrupt(void *opaque, uint32_t vector)
{
    RvaccelState *s = opaque;

    trace_rvaccel_interrupt(rvaccel_trace_id(s), vector);
    set_bit_atomic(vector, s->fired);
    qemu_bh_schedule(s->interrupt_bh);
}

/* The model has been reset, and so raises nothing meanwhile. */
void rvaccel_interrupts_reset(RvaccelState *s)
{
    bitmap_zero(s->fired, RVACCEL_MAX_VECTORS);
    rvaccel_update_intx(s);
}

bool rvaccel_interrupts_init(RvaccelState *s, Error **errp)
{
    PCIDevice *pci = &s->parent_obj;

    pci_config_set_interrupt_pin(pci->config, 1);
    if (s->msi && msi_init(pci, 0, 1, true, false, errp) < 0) {
        return false;
    }
    if (s->msix) {
        if (msix_init_exclusive_bar(pci, s->config.vectors, RVACCEL_BAR_MSIX,
                                    errp) < 0) {
            msi_uninit(pci);
            return false;
        }
        for (uint32_t vector = 0; vector < s->config.vectors; vector++) {
            msix_vector_use(pci, vector);
        }
    }
    s->interrupt_bh =
        qemu_bh_new_guarded(interrupt_bh, s, &DEVICE(s)->mem_reentrancy_guard);
    return true;
}

void rvaccel_interrupts_exit(RvaccelState *s)
{
    g_clear_pointer(&s->interrupt_bh, qemu_bh_delete);
    msix_uninit_exclusive_bar(&s->parent_obj);
    msi_uninit(&s->parent_obj);
}
