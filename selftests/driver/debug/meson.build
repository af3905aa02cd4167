# SPDX-License-Identifier: MIT

# A small device, since each round of a test sets it up again. Probing would otherwise run ACPI's
# interpreter, which does not survive a failed allocation.
boot = ['--debug-kernel', '--root', '--append', 'acpi=noirq',
        '--device', 'clusters=1,cores=2,memory=64M,ring-size=64,vectors=1']

foreach name, sources : {'allocations': [], 'stress': ['stress-calls.c']}
  program = executable(name, name + '.c', 'injection.c', 'usage.c', sources,
                       dependencies: client_dep)
  test(name, accel_vm, args: [boot, '--', program], kwargs: plain_test + slow)
endforeach

test('reports', files('reports.sh'), args: [accel_vm, '--debug-kernel'], kwargs: plain_test + slow)
