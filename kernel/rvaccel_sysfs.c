// SPDX-License-Identifier: GPL-2.0
/* The PCI device's attributes. None of them touches the device, so reading does not wake it. */

#include "rvaccel_device.h"
#include "rvaccel_sysfs.h"

/* Defines dev_attr_NAME. The arguments after the format may use rdev. */
#define RVACCEL_ATTR(name, format, ...)                                                          \
	static ssize_t name##_show(struct device *dev, struct device_attribute *attr, char *buf) \
	{                                                                                        \
		struct rvaccel_device *rdev = dev_get_drvdata(dev);                              \
		return sysfs_emit(buf, format "\n", __VA_ARGS__);                                \
	}                                                                                        \
	static DEVICE_ATTR_RO(name)

RVACCEL_ATTR(hardware_version, "%u.%u", RVACCEL_VERSION_MAJOR,
	     lower_16_bits(rdev->info.hardware_version));
RVACCEL_ATTR(clusters, "%u", rdev->info.clusters);
RVACCEL_ATTR(cluster_cores, "%u", rdev->info.cluster_cores);
RVACCEL_ATTR(host_threads, "%u", rdev->info.host_threads);
RVACCEL_ATTR(memory_total, "%llu", rdev->info.memory_size);
RVACCEL_ATTR(memory_used, "%llu", rdev->info.memory_size - rvaccel_devmem_available(&rdev->dram));
RVACCEL_ATTR(sram_total, "%llu", rdev->info.sram_size);
RVACCEL_ATTR(sram_used, "%llu", rdev->info.sram_size - rvaccel_devmem_available(&rdev->sram));
RVACCEL_ATTR(queues, "%d", atomic_read(&rdev->queue_count));
RVACCEL_ATTR(resets, "%u", READ_ONCE(rdev->reset_count));

static struct attribute *rvaccel_sysfs_attrs[] = {
	&dev_attr_hardware_version.attr,
	&dev_attr_clusters.attr,
	&dev_attr_cluster_cores.attr,
	&dev_attr_host_threads.attr,
	&dev_attr_memory_total.attr,
	&dev_attr_memory_used.attr,
	&dev_attr_sram_total.attr,
	&dev_attr_sram_used.attr,
	&dev_attr_queues.attr,
	&dev_attr_resets.attr,
	NULL,
};

static const struct attribute_group rvaccel_sysfs_group = {
	.attrs = rvaccel_sysfs_attrs,
};

const struct attribute_group *rvaccel_sysfs_groups[] = { &rvaccel_sysfs_group, NULL };
