# SPDX-License-Identifier: MIT

il_test_dep = declare_dependency(
  compile_args: ['-Wno-missing-field-initializers', '-Wno-sign-compare'],
  dependencies: [harness_dep, libaccel_dep, libaccel_il_dep, glib_dep, m_dep])
il_cases = static_library('il-cases', 'cases.c', 'control_cases.c', 'float_cases.c',
                          'integer_cases.c', 'memory_cases.c', 'operand_cases.c',
                          dependencies: il_test_dep)

# No contraction: the evaluator in random.c rounds after each step.
il_tests = {}
foreach name : ['bindings', 'domains', 'errors', 'formats', 'instructions', 'loops', 'random',
                'running', 'text']
  il_tests += {name: executable(name, name + '.c', c_args: '-ffp-contract=off', link_with: il_cases,
                                dependencies: il_test_dep)}
endforeach

# The same devices for all, so that they share one boot.
foreach name : ['bindings', 'domains', 'formats', 'instructions']
  backend_tests += {'suite': 'il', 'name': name, 'program': il_tests[name], 'timeout': 600,
                    'devices': ['memory=64M', 'memory=64M']}
endforeach

# These do not depend on the backend, and a guest builds slowly.
foreach name : ['errors', 'loops', 'random', 'running', 'text']
  test(name + '.emu', il_tests[name], env: {'ACCEL_BACKEND': 'emu', 'ACCEL_EMU_DEVICES': ''},
       depends: [accel_cc, libaccel_emu], suite: 'il', protocol: 'tap', timeout: 300)
endforeach

test('interface', find_program('interface.sh'), suite: 'il', protocol: 'tap',
     args: [clang.full_path(), files('../../../lib/il/include/accel-il.h', '../../../lib/accel/include/accel.h'),
            libaccel_il])
