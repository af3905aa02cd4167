# SPDX-License-Identifier: MIT

test('decoding',
     executable('decoding', 'decoding.c', dump_decoder_sources, dependencies: harness_dep,
                c_args: path_macro.format('ACCELCTL', accelctl.full_path())),
     kwargs: emu_test)

if not have_guest
  subdir_done()
endif

# In the order of recovery_rig.h. A fault lets some occasions pass, so that work can get under way.
boot = ['--root', '--append', 'rvaccel.watchdog_ms=200']
foreach fault : ['', 'drop-interrupt:0:255', 'fail-dma:50', 'hang-core:1:2', 'wedge:50',
                 'corrupt-completion:50', 'vanish:50', '']
  boot += ['--device', 'clusters=1,memory=64M,threads=1' + (fault == '' ? '' : ',inject=' + fault)]
endforeach

kernels = custom_target(input: 'kernels.c', kwargs: device_program)
foreach name : ['dumps', 'injections']
  program = executable(name, name + '.c', kernels,
                       c_args: path_macro.format('KERNELS_PATH', kernels.full_path()),
                       dependencies: [rig_dep, libaccel_dep, pretend_dep])
  test(name + '.drm', accel_vm, args: [boot, '--', program], kwargs: tools_test)
endforeach
