# SPDX-License-Identifier: MIT

backend_tests += {'suite': 'examples', 'name': 'self-checking',
                  'program': files('self-checking.sh'), 'args': self_checking_examples,
                  'depends': self_checking_examples}

# Each builds its kernel as it runs, which is slow in a guest until the cache has it.
backend_tests += {'suite': 'examples', 'name': 'il', 'program': files('self-checking.sh'),
                  'args': il_examples, 'depends': il_examples, 'timeout': 600}

# With poisoned destinations, and another number of cores.
sequence_examples = []
foreach example : self_checking_examples
  if example.name() in ['convolve', 'nchw', 'network']
    sequence_examples += example
  endif
endforeach
backend_tests += {'suite': 'examples', 'name': 'checked-sequences',
                  'program': files('self-checking.sh'),
                  'args': ['--check-sequences', sequence_examples], 'depends': sequence_examples,
                  'devices': ['clusters=1,cores=5']}

if have_guest
  test('sharing.drm', accel_vm, args: ['--', files('self-checking.sh'), sharing_example],
       env: {'ACCEL_BACKEND': 'drm'}, suite: 'examples', protocol: 'tap', timeout: 300)
endif

# On the host, since its three commands include accel-vm.
first_program_test = executable('first-program', 'first-program.c', dependencies: tools_test_dep)
test('first-program.emu', first_program_test, env: {'ACCEL_BACKEND': 'emu'},
     depends: [accel_cc, libaccel, libaccel_emu], suite: 'examples', protocol: 'tap', timeout: 300)
if have_guest
  test('first-program.drm', first_program_test, env: {'ACCEL_BACKEND': 'drm'},
       depends: [accel_cc, accel_vm, libaccel], suite: 'examples', protocol: 'tap', timeout: 300)
endif

demo_test = executable('demo', 'demo.c', c_args: '-DDEMO="@0@"'.format(accel_demo.full_path()),
                       dependencies: [tools_test_dep, png_dep, m_dep])
backend_tests += {'suite': 'examples', 'name': 'demo', 'program': demo_test, 'depends': accel_demo,
                  'timeout': 600}
