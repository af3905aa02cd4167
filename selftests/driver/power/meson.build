# SPDX-License-Identifier: MIT

load_library = static_library('load', 'load.c', dependencies: client_dep)
programs = {}
foreach name : ['puppet', 'runtime', 'suspend']
  programs += {name: executable(name, name + '.c', link_with: load_library,
                                dependencies: client_dep)}
endforeach

foreach name : ['runtime', 'suspend']
  test(name, accel_vm, args: [sleepy_boot, '--', programs[name]], kwargs: plain_test)
endforeach

test('machine', files('machine.py'), args: [accel_vm, programs['puppet']],
     env: python_env + {'TEST_TAKES_VM_OPTIONS': '1'}, kwargs: plain_test)
