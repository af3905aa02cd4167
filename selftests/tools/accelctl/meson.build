# SPDX-License-Identifier: MIT

macros = []
foreach name, file : {'ACCELCTL': accelctl, 'LIBRARY': libaccel, 'EMU_MODULE': libaccel_emu,
                      'FIND_JSON': files('find-json')[0]}
  macros += path_macro.format(name, file.full_path())
endforeach

programs = {}
foreach name : ['json', 'usage', 'info', 'doctor_host', 'doctor_guest', 'doctor_one_cpu', 'top',
                'screen']
  programs += {name: executable(name, name + '.c', c_args: macros,
                                dependencies: [rig_kernels_dep, libaccel_dep, pretend_dep,
                                               name == 'json' ? json_dep : []])}
endforeach

foreach name, program : {'json': 'json', 'usage': 'usage', 'doctor.emu': 'doctor_host'}
  test(name, programs[program], kwargs: emu_test)
endforeach

backend_tests += {'name': 'info', 'program': programs['info'],
                  'devices': [small_device, large_device], 'root': true}
if have_guest
  foreach name, program : {'doctor': 'doctor_guest', 'top': 'top', 'screen': 'screen'}
    test(name + '.drm', accel_vm, args: [small_and_large_boot, '--', programs[program]],
         kwargs: tools_test)
  endforeach

  # It needs a boot of its own.
  test('doctor-one-cpu.drm', accel_vm, kwargs: tools_test + slow,
       args: ['--append', 'nr_cpus=1', '--device', small_device,
              '--device', small_device + ',inject=fail-dma:0:255', '--',
              programs['doctor_one_cpu']])
endif
