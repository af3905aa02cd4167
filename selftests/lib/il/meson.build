# SPDX-License-Identifier: MIT

il_test_dep = declare_dependency(include_directories: il_cases_include,
                                 dependencies: [rig_kernels_dep, libaccel_dep, libaccel_il_dep])
il_cases = static_library('il-cases', 'cases.c', il_cases_sources, dependencies: il_test_dep)

foreach name : ['bindings', 'domains', 'formats', 'instructions', 'errors', 'loops', 'random',
                'running', 'text']
  # No contraction: the evaluator in random.c rounds after each step.
  program = executable(name, name + '.c', c_args: '-ffp-contract=off', link_with: il_cases,
                       dependencies: il_test_dep)
  if name in ['bindings', 'domains', 'formats', 'instructions']
    backend_tests += {'name': name, 'program': program} + two_devices
  else
    # These do not depend on the backend.
    test(name + '.emu', program, kwargs: emu_test)
  endif
endforeach

test('interface', files('interface.sh'), kwargs: plain_test,
     args: [clang.full_path(), files('../../../lib/il/include/accel-il.h'),
            files('../../../lib/accel/include/accel.h'), libaccel_il])
