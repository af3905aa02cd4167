# SPDX-License-Identifier: MIT

check = files('self-checking.sh')
backend_tests += {'name': 'self-checking', 'program': check, 'args': self_checking_examples}
backend_tests += {'name': 'il', 'program': check, 'args': il_examples}

# With poisoned destinations, and another number of cores.
sequence_examples = []
foreach example : self_checking_examples
  if example.name() in ['convolve', 'nchw', 'network']
    sequence_examples += example
  endif
endforeach
backend_tests += {'name': 'checked-sequences', 'program': check, 'slow': ['drm'],
                  'args': ['--check-sequences', sequence_examples],
                  'devices': ['clusters=1,cores=5']}

program = executable('demo', 'demo.c', link_depends: accel_demo,
                     c_args: path_macro.format('DEMO', accel_demo.full_path()),
                     dependencies: [harness_dep, png_dep])
backend_tests += {'name': 'demo', 'program': program}

# On the host for both backends, since its three commands include accel-vm.
program = executable('first-program', 'first-program.c', dependencies: harness_dep)
test('first-program.emu', program, kwargs: emu_test)

if have_guest
  test('first-program.drm', program, env: {'ACCEL_BACKEND': 'drm'}, kwargs: tools_test + slow)
  test('sharing.drm', accel_vm, args: ['--', check, sharing_example], kwargs: plain_test)
endif
