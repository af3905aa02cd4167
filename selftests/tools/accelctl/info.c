// SPDX-License-Identifier: MIT
/* accelctl info --json, with the two devices that meson.build describes. */
#include "accelctl_rig.h"
#include "rvaccel_hw.h"

TEST(json_has_every_property_of_each_device)
{
	const struct result result = process_run(ARGV(ACCELCTL, "info", "--json"));
	const char *of_backend =
		g_str_equal(getenv("ACCEL_BACKEND"), "emu") ?
			"backend='emu', type='emulated', node='emu0', bus_id=None, interrupt_vectors=1" :
			FORMAT("backend='drm', type='PCI', node='/dev/accel/accel0', bus_id='%s', interrupt_vectors=3",
			       pci_address(0));

	EXPECT_EQ(0, result.status);
	EXPECT_JSON(
		result.out,
		FORMAT("it['library_version'] == '" RVACCEL_VERSION "' and "
		       "[(d['index'], d['cores']) for d in it['devices']] == [(0, 2), (1, 64)] and "
		       "it['devices'][0]['ecc'] is False and "
		       "it['devices'][0] == dict(%s, index=0, name='rvaccel', "
		       "hardware_version='%d.%d', isa='rv64imafdc', cores=2, clusters=1, "
		       "cluster_cores=2, vmem_size=256 << 10, memory_size=64 << 20, "
		       "memory_free=64 << 20, sram_size=4 << 20, sram_free=4 << 20, ecc=False, "
		       "host_threads=1, ring_size=256, multiprocessors=2, multiprocessor_cores=1, "
		       "multiprocessor_registers=128, warp_size=32, max_block_threads=1024, "
		       "max_block_shared_size=256 << 10, max_block=[1024, 1024, 64], "
		       "max_grid=[2**31 - 1, 65535, 65535])",
		       of_backend, RVACCEL_VERSION_MAJOR, RVACCEL_VERSION_MINOR));
}

TEST_HARNESS_MAIN
