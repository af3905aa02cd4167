# SPDX-License-Identifier: MIT

sharing_kernels = stream_kernels['stream_kernels.c']
sharing_args = ['-Wno-missing-field-initializers', '-Wno-sign-compare',
                '-DKERNELS_PATH="@0@"'.format(sharing_kernels.full_path())]
sharing_options = {'suite': 'sharing', 'protocol': 'tap', 'timeout': 120,
                   'depends': [sharing_kernels, libaccel_emu]}

test('unsupported.emu',
     executable('unsupported', 'unsupported.c', c_args: sharing_args,
                dependencies: [harness_dep, libaccel_dep]),
     env: {'ACCEL_BACKEND': 'emu', 'ACCEL_EMU_DEVICES': ''}, kwargs: sharing_options)

if have_guest
  # Root loads vgem, and opens it and udmabuf.
  test('streams.drm', accel_vm, env: {'ACCEL_BACKEND': 'drm'}, kwargs: sharing_options,
       args: ['--root', '--device', 'memory=64M', '--device', 'memory=64M', '--',
              executable('streams', 'streams.c', '../../driver/ioctl/others.c', c_args: sharing_args,
                         dependencies: [harness_dep, libaccel_dep, libdrm_dep])])
endif
