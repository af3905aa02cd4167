/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The rvaccel PCI function: its properties, BARs and life cycle.
 */
#include "qemu/osdep.h"
#include "block/aio.h"
#include "hw/qdev-properties.h"
#include "migration/vmstate.h"
#include "qapi/error.h"
#include "qemu/host-utils.h"
#include "qemu/log.h"
#include "qemu/madvise.h"
#include "qemu/main-loop.h"
#include "qemu/module.h"
#include "qemu/rcu.h"
#include "qemu/units.h"
#include "system/runstate.h"

#include "rvaccel.h"
#include "trace-rvaccel.h"

/*
 * Too large for the PCI hole below 4 GiB, which the firmware's MTRRs make
 * uncacheable.  The SRAM's BAR follows this one to the 64-bit window.
 */
#define MIN_DRAM_BAR_SIZE GiB

static uint64_t rvaccel_read(void *opaque, hwaddr offset, unsigned size)
{
    RvaccelState *s = opaque;
    uint32_t value = model_read(s->model, offset);

    if (offset == RVACCEL_REG_VERSION && s->version) {
        value = s->version;
    }
    trace_rvaccel_read(s->trace_id, offset, value);
    if (offset == RVACCEL_REG_NOTIFY(0)) {
        rvaccel_update_intx(s);
    }
    return value;
}

static void rvaccel_write(void *opaque, hwaddr offset, uint64_t value,
                          unsigned size)
{
    RvaccelState *s = opaque;

    trace_rvaccel_write(s->trace_id, offset, value);
    model_write(s->model, offset, value);
    if (offset == RVACCEL_REG_CONTROL &&
        model_read(s->model, RVACCEL_REG_CONTROL) == 0) {
        rvaccel_interrupts_reset(s);
    }
}

/* A CPU can be part-way into an access when the function is unplugged. */
static bool rvaccel_accepts(void *opaque, hwaddr offset, unsigned size,
                            bool is_write, MemTxAttrs attrs)
{
    return RVACCEL(opaque)->model;
}

static const MemoryRegionOps rvaccel_register_ops = {
    .read = rvaccel_read,
    .write = rvaccel_write,
    .endianness = DEVICE_LITTLE_ENDIAN,
    .valid.min_access_size = 4,
    .valid.max_access_size = 4,
    .valid.accepts = rvaccel_accepts,
};

static void rvaccel_guest_error(void *opaque, const char *message)
{
    qemu_log_mask(LOG_GUEST_ERROR, "rvaccel: %s\n", message);
}

static void rvaccel_set_paused(RvaccelState *s, bool paused)
{
    if (paused != s->paused) {
        trace_rvaccel_pause(s->trace_id, paused);
        s->paused = paused;
        model_set_paused(s->model, paused);
    }
}

static bool rvaccel_is_in_d3(RvaccelState *s)
{
    PCIDevice *pci = &s->parent_obj;

    return pci_get_word(pci->config + pci->pm_cap + PCI_PM_CTRL) &
           PCI_PM_CTRL_STATE_MASK;
}

static void rvaccel_update_paused(RvaccelState *s)
{
    rvaccel_set_paused(s, !runstate_is_running() || !rvaccel_is_bus_master(s) ||
                              rvaccel_is_in_d3(s));
    qemu_bh_schedule(s->interrupt_bh);
}

static void rvaccel_vm_state_changed(void *opaque, bool running, RunState state)
{
    RvaccelState *s = opaque;

    /* With -no-shutdown, the VM can run again. */
    if (running) {
        model_set_translating(s->model, true);
    }
    rvaccel_update_paused(s);
}

/* A guest's suspend calls no state handler.  Waking resets the function. */
static void rvaccel_guest_suspended(Notifier *notifier, void *data)
{
    rvaccel_set_paused(container_of(notifier, RvaccelState, suspend), true);
}

static void rvaccel_lose_state(RvaccelState *s)
{
    trace_rvaccel_reset(s->trace_id);
    model_reset(s->model);
    rvaccel_set_paused(s, true);
    rvaccel_interrupts_reset(s);
}

/* An exit notifier would be too late: it runs after LLVM's destructors. */
static void rvaccel_shutdown_requested(Notifier *notifier, void *data)
{
    RvaccelState *s = container_of(notifier, RvaccelState, shutdown);

    model_set_translating(s->model, false);
}

static uint32_t rvaccel_config_read(PCIDevice *pci, uint32_t address, int size)
{
    if (model_has_vanished(RVACCEL(pci)->model)) {
        return MAKE_64BIT_MASK(0, size * BITS_PER_BYTE);
    }
    return pci_default_read_config(pci, address, size);
}

static void rvaccel_config_write(PCIDevice *pci, uint32_t address,
                                 uint32_t value, int size)
{
    RvaccelState *s = RVACCEL(pci);
    bool was_in_d3 = rvaccel_is_in_d3(s);

    if (model_has_vanished(s->model)) {
        return;
    }
    qatomic_set(&s->trace_id, pci_get_bdf(pci));
    /* The write takes all memory away, which is fatal to a running model. */
    if (address == PCI_COMMAND && !(value & PCI_COMMAND_MASTER)) {
        rvaccel_set_paused(s, true);
    }
    pci_default_write_config(pci, address, value, size);
    pcie_cap_flr_write_config(pci, address, value, size);
    if (!was_in_d3 && rvaccel_is_in_d3(s)) {
        rvaccel_lose_state(s);
    } else if (was_in_d3 && !rvaccel_is_in_d3(s)) {
        pci_device_reset(pci);
    }
    rvaccel_update_paused(s);
}

/* The PCI core clears the command register after this, without telling us. */
static void rvaccel_reset_hold(Object *object, ResetType type)
{
    rvaccel_lose_state(RVACCEL(object));
}

static bool rvaccel_check_properties(RvaccelState *s, Error **errp)
{
    g_autoptr(GError) error = NULL;

    s->config.engine = s->engine;
    s->config.inject = s->inject;
    if (!model_config_resolve(&s->config, &error)) {
        error_setg(errp, "%s", error->message);
        return false;
    }
    return true;
}

static bool rvaccel_init_bars(RvaccelState *s, Error **errp)
{
    const uint8_t memory_bar = PCI_BASE_ADDRESS_SPACE_MEMORY |
                               PCI_BASE_ADDRESS_MEM_TYPE_64 |
                               PCI_BASE_ADDRESS_MEM_PREFETCH;

    if (!memory_region_init_ram_flags_nomigrate(
            &s->dram, OBJECT(s), "rvaccel-dram", s->config.dram_size,
            RAM_NORESERVE, errp) ||
        !memory_region_init_ram_nomigrate(&s->sram, OBJECT(s), "rvaccel-sram",
                                          RVACCEL_SRAM_SIZE, errp)) {
        return false;
    }
    /* With huge pages, each scattered byte would cost the host 2 MiB. */
    qemu_madvise(memory_region_get_ram_ptr(&s->dram), s->config.dram_size,
                 QEMU_MADV_NOHUGEPAGE);
    memory_region_init(&s->dram_bar, OBJECT(s), "rvaccel-dram-bar",
                       MAX(pow2ceil(s->config.dram_size), MIN_DRAM_BAR_SIZE));
    memory_region_init_io(&s->registers, OBJECT(s), &rvaccel_register_ops, s,
                          "rvaccel-registers", RVACCEL_REGISTERS_SIZE);

    pci_register_bar(&s->parent_obj, RVACCEL_BAR_REGISTERS,
                     PCI_BASE_ADDRESS_SPACE_MEMORY, &s->registers);
    pci_register_bar(&s->parent_obj, RVACCEL_BAR_DRAM, memory_bar,
                     &s->dram_bar);
    pci_register_bar(&s->parent_obj, RVACCEL_BAR_SRAM, memory_bar, &s->sram);
    return true;
}

static bool rvaccel_init_model(RvaccelState *s, Error **errp)
{
    const struct model_host host = {
        .opaque = s,
        .dram = memory_region_get_ram_ptr(&s->dram),
        .sram = memory_region_get_ram_ptr(&s->sram),
        .map = rvaccel_dma_map,
        .prepare_write = rvaccel_prepare_write,
        .discard = rvaccel_discard,
        .interrupt = rvaccel_interrupt,
        .guest_error = rvaccel_guest_error,
        .tracer = &rvaccel_tracer,
        .thread_begin = rcu_register_thread,
        .thread_end = rcu_unregister_thread,
    };
    g_autoptr(GError) error = NULL;

    s->model = model_new(&s->config, &host, &error);
    if (!s->model) {
        error_setg(errp, "%s", error->message);
        return false;
    }
    return true;
}

/* D0 and D3hot only.  No_Soft_Reset is clear, so leaving D3hot is a reset. */
static void rvaccel_init_power(PCIDevice *pci)
{
    int cap = pci_pm_init(pci, 0, &error_abort);

    pci_set_word(pci->config + cap + PCI_PM_PMC, PCI_PM_CAP_VER_1_2);
    pci_set_word(pci->wmask + cap + PCI_PM_CTRL, PCI_PM_CTRL_STATE_MASK);
}

static void rvaccel_realize(PCIDevice *pci, Error **errp)
{
    RvaccelState *s = RVACCEL(pci);

    if (!rvaccel_check_properties(s, errp) || !rvaccel_init_bars(s, errp) ||
        !rvaccel_interrupts_init(s, errp)) {
        return;
    }
    if (!rvaccel_init_model(s, errp)) {
        rvaccel_interrupts_exit(s);
        return;
    }
    /* This holds a reference to the device, so nothing after it may fail. */
    memory_region_add_subregion(&s->dram_bar, 0, &s->dram);
    pcie_endpoint_cap_init(pci, 0);
    pcie_cap_flr_init(pci);
    rvaccel_init_power(pci);
    rvaccel_dirty_init(s);
    rvaccel_dma_init(s);
    s->vm_state = qemu_add_vm_change_state_handler(rvaccel_vm_state_changed, s);
    s->shutdown.notify = rvaccel_shutdown_requested;
    qemu_register_shutdown_notifier(&s->shutdown);
    s->suspend.notify = rvaccel_guest_suspended;
    qemu_register_suspend_notifier(&s->suspend);
    rvaccel_update_paused(s);
}

typedef struct RvaccelTeardown {
    RvaccelState *device; /* a reference: the model still uses its memory */
    struct model *model;
} RvaccelTeardown;

static void rvaccel_free_model(void *opaque)
{
    g_autofree RvaccelTeardown *teardown = opaque;

    bql_unlock();
    model_free(teardown->model);
    bql_lock();
    object_unref(teardown->device);
}

static void rvaccel_exit(PCIDevice *pci)
{
    RvaccelState *s = RVACCEL(pci);
    RvaccelTeardown *teardown = g_new(RvaccelTeardown, 1);

    model_reset(s->model);
    rvaccel_set_paused(s, true);
    notifier_remove(&s->suspend);
    notifier_remove(&s->shutdown);
    qemu_del_vm_change_state_handler(s->vm_state);
    rvaccel_dma_exit(s);
    rvaccel_dirty_exit(s);
    rvaccel_interrupts_exit(s);
    pcie_cap_exit(pci);
    memory_region_del_subregion(&s->dram_bar, &s->dram);

    /*
     * A thread of the model's may be waiting for the BQL, which cannot be
     * dropped here.  The main loop alone runs this context, and never nested.
     */
    teardown->device = RVACCEL(object_ref(s));
    teardown->model = g_steal_pointer(&s->model);
    aio_bh_schedule_oneshot(iohandler_get_aio_context(), rvaccel_free_model,
                            teardown);
}

static const Property rvaccel_properties[] = {
    DEFINE_PROP_UINT32("clusters", RvaccelState, config.clusters,
                       MODEL_DEFAULT_CLUSTERS),
    DEFINE_PROP_UINT32("cores", RvaccelState, config.cluster_cores,
                       MODEL_DEFAULT_CLUSTER_CORES),
    DEFINE_PROP_SIZE("memory", RvaccelState, config.dram_size,
                     MODEL_DEFAULT_DRAM_SIZE),
    DEFINE_PROP_UINT32("threads", RvaccelState, config.threads, MODEL_AUTO),
    DEFINE_PROP_UINT32("vectors", RvaccelState, config.vectors, MODEL_AUTO),
    DEFINE_PROP_UINT32("ring-size", RvaccelState, config.ring_size,
                       MODEL_DEFAULT_RING_SIZE),
    DEFINE_PROP_STRING("engine", RvaccelState, engine),
    DEFINE_PROP_STRING("inject", RvaccelState, inject),
    DEFINE_PROP_BOOL("msix", RvaccelState, msix, true),
    DEFINE_PROP_BOOL("msi", RvaccelState, msi, true),
    DEFINE_PROP_UINT32("x-version", RvaccelState, version, 0),
};

static const VMStateDescription rvaccel_vmstate = {
    .name = TYPE_RVACCEL,
    .unmigratable = true,
};

static void rvaccel_class_init(ObjectClass *klass, void *data)
{
    DeviceClass *dc = DEVICE_CLASS(klass);
    PCIDeviceClass *pc = PCI_DEVICE_CLASS(klass);

    pc->realize = rvaccel_realize;
    pc->exit = rvaccel_exit;
    pc->config_read = rvaccel_config_read;
    pc->config_write = rvaccel_config_write;
    pc->vendor_id = RVACCEL_PCI_VENDOR;
    pc->device_id = RVACCEL_PCI_DEVICE;
    pc->class_id = RVACCEL_PCI_CLASS;
    pc->revision = RVACCEL_VERSION_MAJOR;

    RESETTABLE_CLASS(klass)->phases.hold = rvaccel_reset_hold;
    dc->desc = "Many-core RISC-V accelerator";
    dc->vmsd = &rvaccel_vmstate;
    device_class_set_props(dc, rvaccel_properties);
    set_bit(DEVICE_CATEGORY_MISC, dc->categories);
}

static const TypeInfo rvaccel_types[] = {
    {
        .name = TYPE_RVACCEL,
        .parent = TYPE_PCI_DEVICE,
        .instance_size = sizeof(RvaccelState),
        .class_init = rvaccel_class_init,
        .interfaces = (InterfaceInfo[]){ { INTERFACE_PCIE_DEVICE }, {} },
    },
};

DEFINE_TYPES(rvaccel_types)
