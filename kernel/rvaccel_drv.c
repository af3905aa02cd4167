// SPDX-License-Identifier: GPL-2.0
/* The driver's entry points, for PCI and for DRM. */

#include <linux/module.h>
#include <linux/nospec.h>
#include <linux/uaccess.h>

#include <drm/drm_accel.h>
#include <drm/drm_drv.h>
#include <drm/drm_ioctl.h>

#include "rvaccel_bo.h"
#include "rvaccel_compat.h"
#include "rvaccel_debugfs.h"
#include "rvaccel_device.h"
#include "rvaccel_event.h"
#include "rvaccel_file.h"
#include "rvaccel_gate.h"
#include "rvaccel_prime.h"
#include "rvaccel_query.h"
#include "rvaccel_reset.h"
#include "rvaccel_sleep.h"
#include "rvaccel_submit.h"
#include "rvaccel_sysfs.h"

RVACCEL_DEFINE_GATED(bo_create, NULL)
RVACCEL_DEFINE_GATED(bo_mmap_offset, NULL)
RVACCEL_DEFINE_GATED(vm_bind, NULL)
RVACCEL_DEFINE_GATED(vm_unbind, rvaccel_vm_unbind_fault_in)
RVACCEL_DEFINE_GATED(timeline_create, NULL)
RVACCEL_DEFINE_GATED(timeline_destroy, NULL)
RVACCEL_DEFINE_GATED(timeline_signal, NULL)
RVACCEL_DEFINE_GATED(timeline_wait, rvaccel_timeline_wait_fault_in)
RVACCEL_DEFINE_GATED(queue_create, NULL)
RVACCEL_DEFINE_GATED(queue_destroy, NULL)
RVACCEL_DEFINE_GATED(queue_abort, NULL)
RVACCEL_DEFINE_GATED(queue_recover, NULL)
RVACCEL_DEFINE_GATED(core_resume, NULL)

static const struct drm_ioctl_desc rvaccel_ioctls[] = {
	DRM_IOCTL_DEF_DRV(RVACCEL_QUERY, rvaccel_query_ioctl, 0),
	DRM_IOCTL_DEF_DRV(RVACCEL_BO_CREATE, rvaccel_bo_create_gated, 0),
	DRM_IOCTL_DEF_DRV(RVACCEL_BO_MMAP_OFFSET, rvaccel_bo_mmap_offset_gated, 0),
	DRM_IOCTL_DEF_DRV(RVACCEL_VM_BIND, rvaccel_vm_bind_gated, 0),
	DRM_IOCTL_DEF_DRV(RVACCEL_VM_UNBIND, rvaccel_vm_unbind_gated, 0),
	DRM_IOCTL_DEF_DRV(RVACCEL_TIMELINE_CREATE, rvaccel_timeline_create_gated, 0),
	DRM_IOCTL_DEF_DRV(RVACCEL_TIMELINE_DESTROY, rvaccel_timeline_destroy_gated, 0),
	DRM_IOCTL_DEF_DRV(RVACCEL_TIMELINE_SIGNAL, rvaccel_timeline_signal_gated, 0),
	DRM_IOCTL_DEF_DRV(RVACCEL_TIMELINE_WAIT, rvaccel_timeline_wait_gated, 0),
	DRM_IOCTL_DEF_DRV(RVACCEL_QUEUE_CREATE, rvaccel_queue_create_gated, 0),
	DRM_IOCTL_DEF_DRV(RVACCEL_QUEUE_DESTROY, rvaccel_queue_destroy_gated, 0),
	DRM_IOCTL_DEF_DRV(RVACCEL_QUEUE_SUBMIT, rvaccel_queue_submit_gated, 0),
	DRM_IOCTL_DEF_DRV(RVACCEL_QUEUE_ABORT, rvaccel_queue_abort_gated, 0),
	DRM_IOCTL_DEF_DRV(RVACCEL_QUEUE_RECOVER, rvaccel_queue_recover_gated, 0),
	DRM_IOCTL_DEF_DRV(RVACCEL_READ_EVENTS, rvaccel_read_events_gated, 0),
	DRM_IOCTL_DEF_DRV(RVACCEL_CORE_RESUME, rvaccel_core_resume_gated, 0),
};

/* Returns NULL for DRM's own ioctls and unknown ones. */
static const struct drm_ioctl_desc *rvaccel_ioctl_find(unsigned int cmd)
{
	unsigned int index = DRM_IOCTL_NR(cmd) - DRM_COMMAND_BASE;

	if (DRM_IOCTL_TYPE(cmd) != DRM_IOCTL_BASE || index >= ARRAY_SIZE(rvaccel_ioctls))
		return NULL;
	return &rvaccel_ioctls[array_index_nospec(index, ARRAY_SIZE(rvaccel_ioctls))];
}

/* DRM would ignore whatever a newer program asks for in members that this driver lacks. */
static int rvaccel_ioctl_check_tail(size_t known, size_t given, const void __user *arg)
{
	int zeroed;

	if (given <= known)
		return 0;
	zeroed = check_zeroed_user(arg + known, given - known);
	if (zeroed < 0)
		return zeroed;
	return zeroed ? 0 : -E2BIG;
}

/* The frequent ones reach the device only through a queue, which keeps it awake. */
static bool rvaccel_ioctl_wakes(const struct drm_ioctl_desc *ioctl)
{
	switch (ioctl->cmd) {
	case DRM_IOCTL_RVACCEL_QUEUE_SUBMIT:
	case DRM_IOCTL_RVACCEL_TIMELINE_WAIT:
	case DRM_IOCTL_RVACCEL_READ_EVENTS:
	case DRM_IOCTL_RVACCEL_CORE_RESUME:
		return false;
	default:
		return true;
	}
}

static long rvaccel_ioctl(struct file *filp, unsigned int cmd, unsigned long arg)
{
	const struct drm_ioctl_desc *ioctl = rvaccel_ioctl_find(cmd);
	struct drm_file *drm_file = filp->private_data;
	struct rvaccel_file *file = drm_file->driver_priv;
	long ret;
	int err;

	if (!ioctl)
		return drm_ioctl(filp, cmd, arg);

	err = rvaccel_ioctl_check_tail(_IOC_SIZE(ioctl->cmd), _IOC_SIZE(cmd), (void __user *)arg);
	if (err)
		return err;
	if (!rvaccel_ioctl_wakes(ioctl))
		return drm_ioctl(filp, cmd, arg);

	rvaccel_power_get(file->rdev);
	ret = drm_ioctl(filp, cmd, arg);
	rvaccel_power_put(file->rdev);
	return ret;
}

#ifdef CONFIG_COMPAT
static long rvaccel_compat_ioctl(struct file *filp, unsigned int cmd, unsigned long arg)
{
	if (rvaccel_ioctl_find(cmd))
		return compat_ptr_ioctl(filp, cmd, arg);
	return drm_compat_ioctl(filp, cmd, arg);
}
#else
#define rvaccel_compat_ioctl NULL
#endif

static const struct file_operations rvaccel_fops = {
	.owner = THIS_MODULE,
	.open = accel_open,
	.release = drm_release,
	.unlocked_ioctl = rvaccel_ioctl,
	.compat_ioctl = rvaccel_compat_ioctl,
	.poll = rvaccel_poll,
	.llseek = noop_llseek,
	.mmap = drm_gem_mmap,
	.show_fdinfo = drm_show_fdinfo,
	.fop_flags = FOP_UNSIGNED_OFFSET,
};

static const struct drm_driver rvaccel_drm_driver = {
	.driver_features = DRIVER_COMPUTE_ACCEL | DRIVER_GEM | DRIVER_GEM_GPUVA | DRIVER_SYNCOBJ |
			   DRIVER_SYNCOBJ_TIMELINE,
	.open = rvaccel_file_open,
	.postclose = rvaccel_file_close,
	.show_fdinfo = rvaccel_usage_show,
	.prime_handle_to_fd = rvaccel_prime_handle_to_fd,
	.prime_fd_to_handle = rvaccel_prime_fd_to_handle,
	.gem_prime_import = rvaccel_prime_import,
	.ioctls = rvaccel_ioctls,
	.num_ioctls = ARRAY_SIZE(rvaccel_ioctls),
	.fops = &rvaccel_fops,
	.name = DRM_RVACCEL_NAME,
	.desc = "Many-core RISC-V accelerator",
	.major = DRM_RVACCEL_VERSION_MAJOR,
	.minor = DRM_RVACCEL_VERSION_MINOR,
};

static int rvaccel_pci_probe(struct pci_dev *pdev, const struct pci_device_id *id)
{
	struct rvaccel_device *rdev;
	int err;

	rdev = devm_drm_dev_alloc(&pdev->dev, &rvaccel_drm_driver, struct rvaccel_device, drm);
	if (IS_ERR(rdev))
		return PTR_ERR(rdev);
	pci_set_drvdata(pdev, rdev);

	err = rvaccel_device_init(rdev);
	if (!err)
		err = rvaccel_commands_start(rdev);
	if (!err)
		err = drm_dev_register(&rdev->drm, 0);
	if (err) {
		rvaccel_reset_fini(rdev);
		return err;
	}
	rvaccel_debugfs_init(rdev);
	rvaccel_power_init(rdev);
	return 0;
}

static void rvaccel_pci_shutdown(struct pci_dev *pdev)
{
	struct rvaccel_device *rdev = pci_get_drvdata(pdev);

	rvaccel_sleep_fini(rdev);
	rvaccel_reset_fini(rdev);
}

static void rvaccel_pci_remove(struct pci_dev *pdev)
{
	struct rvaccel_device *rdev = pci_get_drvdata(pdev);

	rvaccel_power_fini(rdev);
	rvaccel_pci_shutdown(pdev);
	drm_dev_unplug(&rdev->drm);
	rvaccel_prime_unplug(rdev);
	rvaccel_host_unplug(rdev);
}

static void rvaccel_pci_reset_prepare(struct pci_dev *pdev)
{
	struct rvaccel_device *rdev = pci_get_drvdata(pdev);

	/* A reset of the whole bus does not wake the device first. */
	rvaccel_power_get(rdev);
	rvaccel_reset_begin(rdev);
}

static void rvaccel_pci_reset_done(struct pci_dev *pdev)
{
	struct rvaccel_device *rdev = pci_get_drvdata(pdev);

	rvaccel_reset_end(rdev);
	rvaccel_power_put(rdev);
}

static const struct pci_error_handlers rvaccel_pci_error_handlers = {
	.reset_prepare = rvaccel_pci_reset_prepare,
	.reset_done = rvaccel_pci_reset_done,
};

/* virtio-pci matches every device of this vendor's, but declines those outside virtio's range. */
static const struct pci_device_id rvaccel_pci_ids[] = { { PCI_DEVICE(RVACCEL_PCI_VENDOR,
								     RVACCEL_PCI_DEVICE) },
							{} };
MODULE_DEVICE_TABLE(pci, rvaccel_pci_ids);

static struct pci_driver rvaccel_pci_driver = {
	.name = DRM_RVACCEL_NAME,
	.id_table = rvaccel_pci_ids,
	.probe = rvaccel_pci_probe,
	.remove = rvaccel_pci_remove,
	.shutdown = rvaccel_pci_shutdown,
	.err_handler = &rvaccel_pci_error_handlers,
	.dev_groups = rvaccel_sysfs_groups,
	.driver.pm = pm_ptr(&rvaccel_pm_ops),
};

static void rvaccel_unregister(struct pci_driver *driver)
{
	pci_unregister_driver(driver);
	/* The task that freed the last fence may have been preempted just after module_put(). */
	synchronize_rcu_tasks();
}
module_driver(rvaccel_pci_driver, pci_register_driver, rvaccel_unregister);

MODULE_DESCRIPTION("Driver for the rvaccel many-core RISC-V accelerator");
MODULE_LICENSE("GPL");
