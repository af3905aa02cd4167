# SPDX-License-Identifier: MIT

sharing_deps = [stream_kernels_dep, libaccel_dep, libdrm_dep]

test('unsupported.emu', executable('unsupported', 'unsupported.c', dependencies: sharing_deps),
     kwargs: emu_test)

if have_guest
  # Root loads vgem, and opens it and udmabuf.
  test('streams.drm', accel_vm, kwargs: tools_test,
       args: [two_devices_boot, '--',
              executable('streams', 'streams.c', dependencies: sharing_deps)])
endif
