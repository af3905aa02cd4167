# SPDX-License-Identifier: MIT

pretend = shared_module('pretend', 'pretend.c',
                        dependencies: [libaccel_dep.partial_dependency(includes: true), uapi_dep,
                                       libdrm_dep.partial_dependency(compile_args: true)])

accelctl_test_args = lib_test_args
foreach name, file : {'ACCELCTL': accelctl, 'PRETEND_MODULE': pretend, 'LIBRARY': libaccel,
                      'EMU_MODULE': libaccel_emu, 'FIND_JSON': files('find-json')[0]}
  accelctl_test_args += '-D@0@="@1@"'.format(name, file.full_path())
endforeach

accelctl_tests = {}
foreach name : ['json', 'usage', 'info', 'doctor_host', 'doctor_guest', 'doctor_one_cpu', 'top',
                'screen']
  accelctl_tests += {name: executable(name, name + '.c', c_args: accelctl_test_args,
                                      dependencies: [tools_test_dep, libaccel_dep, uapi_dep,
                                                     name == 'json' ? json_dep : []])}
endforeach
accelctl_test_options = {'depends': [accelctl, accel_cc, libaccel_emu, pretend],
                         'protocol': 'tap', 'timeout': 300}

foreach name, program : {'json': 'json', 'usage': 'usage', 'doctor.emu': 'doctor_host'}
  test(name, accelctl_tests[program], env: {'ACCEL_BACKEND': 'emu', 'ACCEL_EMU_DEVICES': ''},
       suite: 'accelctl', kwargs: accelctl_test_options)
endforeach

# All of these share the boot of lib/nodes.
backend_tests += {'suite': 'accelctl', 'name': 'info', 'program': accelctl_tests['info'],
                  'devices': [small_device, large_device], 'root': true}
if have_guest
  foreach name, program : {'doctor': 'doctor_guest', 'top': 'top', 'screen': 'screen'}
    test(name + '.drm', accel_vm, suite: 'accelctl',
         args: ['--root', '--device', small_device, '--device', large_device, '--',
                accelctl_tests[program]],
         kwargs: accelctl_test_options + {'depends': accelctl_test_options['depends'] +
                                                     lib_test_programs})
  endforeach

  # A guest takes many seconds to compile.
  test('doctor-one-cpu.drm', accel_vm, suite: ['accelctl', 'slow'], kwargs: accelctl_test_options,
       args: ['--append', 'nr_cpus=1', '--device', small_device,
              '--device', small_device + ',inject=fail-dma:0:255', '--',
              accelctl_tests['doctor_one_cpu']])
endif
