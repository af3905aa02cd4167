// SPDX-License-Identifier: GPL-2.0
/* The driver's entry points, for PCI and for DRM. */

#include <linux/module.h>

#include <drm/drm_accel.h>
#include <drm/drm_drv.h>

#include "rvaccel_compat.h"
#include "rvaccel_debugfs.h"
#include "rvaccel_ioctl.h"
#include "rvaccel_prime.h"
#include "rvaccel_reset.h"
#include "rvaccel_suspend.h"
#include "rvaccel_sysfs.h"

static const struct file_operations rvaccel_fops = {
	.owner = THIS_MODULE,
	.open = accel_open,
	.release = drm_release,
	.unlocked_ioctl = rvaccel_ioctl,
	.compat_ioctl = PTR_IF(IS_ENABLED(CONFIG_COMPAT), rvaccel_compat_ioctl),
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
	if (err)
		return err;
	err = drm_dev_register(&rdev->drm, 0);
	if (err) {
		rvaccel_device_fini(rdev);
		return err;
	}
	rvaccel_debugfs_init(rdev);
	rvaccel_pm_init(rdev);
	return 0;
}

static void rvaccel_pci_shutdown(struct pci_dev *pdev)
{
	rvaccel_device_fini(pci_get_drvdata(pdev));
}

static void rvaccel_pci_remove(struct pci_dev *pdev)
{
	struct rvaccel_device *rdev = pci_get_drvdata(pdev);

	rvaccel_pm_fini(rdev);
	rvaccel_device_fini(rdev);
	drm_dev_unplug(&rdev->drm);
	rvaccel_prime_unplug(rdev);
	rvaccel_sysmem_unplug(rdev);
}

static const struct pci_error_handlers rvaccel_pci_error_handlers = {
	.reset_prepare = rvaccel_reset_prepare,
	.reset_done = rvaccel_reset_done,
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
