# SPDX-License-Identifier: MIT

test('decoding',
     executable('decoding', 'decoding.c', dump_decoder_sources,
                c_args: ['-Wno-sign-compare', '-DSTORED_FILES="@0@"'.format(stored_files),
                         '-DACCELCTL="@0@"'.format(accelctl.full_path())],
                dependencies: [tools_test_dep, uapi_dep]),
     env: {'ACCEL_BACKEND': 'emu', 'ACCEL_EMU_DEVICES': ''}, depends: [accelctl, libaccel_emu],
     suite: 'recovery', protocol: 'tap', timeout: 120)

if have_guest
  recovery_kernels = custom_target(input: 'kernels.c', output: 'kernels.elf', depfile: 'kernels.d',
                                   command: accel_cc_command)

  # In the order of recovery_rig.h. Each skip lets a test get its work under way first.
  recovery_guest = ['--root', '--append', 'rvaccel.watchdog_ms=200']
  foreach fault : ['', 'drop-interrupt:0:255', 'fail-dma:50', 'hang-core:1:2', 'wedge:50',
                   'corrupt-completion:50', 'vanish:50', '']
    recovery_guest += ['--device', 'clusters=1,memory=64M,threads=1' +
                                   (fault == '' ? '' : ',inject=' + fault)]
  endforeach

  foreach name : ['dumps', 'injections']
    program = executable(name, name + '.c', '../ioctl/others.c',
                         c_args: ['-Wno-sign-compare',
                                  '-DPRETEND_MODULE="@0@"'.format(pretend.full_path()),
                                  '-DKERNELS_PATH="@0@"'.format(recovery_kernels.full_path())],
                         dependencies: [tools_test_dep, libaccel_dep, libdrm_dep])
    test(name + '.drm', accel_vm, args: [recovery_guest, '--', program],
         env: {'ACCEL_BACKEND': 'drm'}, depends: [recovery_kernels, accelctl, pretend],
         suite: 'recovery', protocol: 'tap', timeout: 600)
  endforeach
endif
