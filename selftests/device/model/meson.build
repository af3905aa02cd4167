# SPDX-License-Identifier: MIT

foreach name : ['commands', 'cores', 'debugging', 'garbage', 'injection', 'isolation', 'memory',
                'profiles', 'queues', 'regions', 'registers', 'saving', 'scheduler', 'sequences',
                'starts', 'stopping', 'suspend']
  program = executable(name, name + '.c', dependencies: [harness_dep, mock_host_dep],
                       link_args: name == 'starts' ? '-Wl,--wrap=rv_context_new' : [])
  test(name, program, kwargs: plain_test)
endforeach

if have_qemu
  test('properties', files('properties.sh'), args: [qemu_dir, qemu_module], kwargs: plain_test)
endif
