# SPDX-License-Identifier: MIT

lib_test_programs = []
lib_warnings = ['-Wno-missing-field-initializers', '-Wno-sign-compare']
lib_test_args = lib_warnings
foreach name : ['kernels', 'other_kernels', 'silent_kernels']
  elf = custom_target(input: name + '.c', output: name + '.elf', depfile: name + '.d',
                      command: accel_cc_command)
  lib_test_programs += elf
  lib_test_args += '-D@0@_PATH="@1@"'.format(name.to_upper(), elf.full_path())
endforeach
embedded_kernels = custom_target(input: 'kernels.c', output: 'embedded_kernels.o',
                                 depfile: 'embedded_kernels.d',
                                 command: accel_cc_command + ['--embed'])

lib_tests = {}
foreach name : ['buffers', 'bursts', 'copies', 'devices', 'faults', 'groups', 'interrupts',
                'processes', 'programs', 'deaths', 'nodes']
  lib_tests += {name: executable(name, name + '.c', name == 'programs' ? embedded_kernels : [],
                                 c_args: lib_test_args,
                                 dependencies: [tools_test_dep, libaccel_dep, uapi_dep,
                                                threads_dep, zlib_dep])}
endforeach

small_device = 'clusters=1,cores=2,memory=64M,threads=1'
large_device = 'clusters=8,cores=8'
foreach name : ['buffers', 'bursts', 'copies', 'faults', 'groups', 'interrupts', 'processes',
                'programs']
  backend_tests += {'suite': 'lib', 'name': name, 'program': lib_tests[name],
                    'depends': lib_test_programs}
endforeach
backend_tests += {'suite': 'lib', 'name': 'devices', 'program': lib_tests['devices'],
                  'depends': lib_test_programs, 'devices': [small_device, large_device],
                  'root': true}

lines_programs = []
lines_args = lib_test_args
foreach name, flags : {'debug': ['-g'], 'plain': []}
  elf = custom_target(input: 'lines_kernels.c', output: name + '_lines.elf',
                      depfile: name + '_lines.d',
                      command: accel_cc_command + ['-Wno-unused-parameter'] + flags)
  lines_programs += elf
  lines_args += '-D@0@_LINES_PATH="@1@"'.format(name.to_upper(), elf.full_path())
endforeach
backend_tests += {'suite': 'lib', 'name': 'lines', 'depends': [lib_test_programs, lines_programs],
                  'program': executable('lines', 'lines.c', c_args: lines_args,
                                        dependencies: [tools_test_dep, libaccel_dep])}

guest_code_kernels = custom_target(input: 'guest_code_kernels.c', output: 'guest_code.elf',
                                   depfile: 'guest_code.d', command: accel_cc_command)
guest_code = executable(
  'guest_code', 'guest_code.c', dependencies: [harness_dep, libaccel_dep],
  c_args: [lib_warnings, '-DKERNELS_PATH="@0@"'.format(guest_code_kernels.full_path())])
backend_tests += {'suite': 'lib', 'name': 'guest-code', 'program': guest_code,
                  'depends': guest_code_kernels}

reload_programs = []
reload_args = lib_test_args
foreach name : ['PRINTF', 'TABLES', 'AMONG_INSTRUCTIONS']
  elf = custom_target(input: 'reload_kernels.c', output: name.to_lower() + '.elf',
                      depfile: name.to_lower() + '.d', command: accel_cc_command + ['-D' + name])
  reload_programs += elf
  reload_args += '-D@0@_PATH="@1@"'.format(name, elf.full_path())
endforeach
backend_tests += {'suite': 'lib', 'name': 'reloads', 'depends': reload_programs,
                  'devices': ['engine=translator'],
                  'program': executable('reloads', 'reloads.c', c_args: reload_args,
                                        dependencies: [harness_dep, libaccel_dep])}

emu_kernels = custom_target(input: 'emu_kernels.c', output: 'emu_kernels.o',
                            depfile: 'emu_kernels.d', command: accel_cc_command + ['--embed'])
emu_user_options = {'sources': ['emu_user.c', emu_kernels],
                    'dependencies': [libaccel_dep, threads_dep]}
emu_users = {
  'USER': executable('emu_user', kwargs: emu_user_options),
  'SANITIZED_USER': executable('emu_user-asan', override_options: ['b_sanitize=address'],
                               kwargs: emu_user_options),
  'EXPORTING_USER': executable('emu_user-exporting', 'emu_symbols.c', export_dynamic: true,
                               kwargs: emu_user_options),
  'PLUGIN': shared_module('emu_user-plugin', c_args: '-DPLUGIN', kwargs: emu_user_options),
  'LOADER': executable('emu_loader', 'emu_loader.c', c_args: lib_test_args,
                       include_directories: libaccel_include),
}
emu_test_args = lib_test_args
emu_test_files = []
foreach name, file : emu_users + {'LIBRARY': libaccel, 'MODULE': libaccel_emu}
  emu_test_files += file
  emu_test_args += '-D@0@_PATH="@1@"'.format(name, file.full_path())
endforeach
foreach name : ['backends', 'embedding']
  test(name + '.emu',
       executable(name, name + '.c', c_args: emu_test_args,
                  dependencies: [tools_test_dep, libaccel_dep, threads_dep]),
       env: {'ACCEL_BACKEND': 'emu', 'ACCEL_EMU_DEVICES': ''}, suite: 'lib', protocol: 'tap',
       depends: [lib_test_programs, accelctl, emu_test_files], timeout: 300)
endforeach

if have_guest
  lib_test_options = {'depends': [lib_test_programs, libaccel_emu, accelctl], 'suite': 'lib',
                      'protocol': 'tap', 'timeout': 300}
  test('deaths.drm', accel_vm, args: ['--', lib_tests['deaths']], kwargs: lib_test_options)
  test('nodes.drm', accel_vm, kwargs: lib_test_options,
       args: ['--root', '--device', small_device, '--device', large_device, '--',
              lib_tests['nodes']])
  test('guest-code-iommu.drm', accel_vm, args: ['--iommu', '--', guest_code],
       kwargs: lib_test_options + {'depends': guest_code_kernels})
  # Here the driver pins nothing, so every copy is staged.
  test('copies-bounced.drm', accel_vm, kwargs: lib_test_options,
       args: ['--append', 'swiotlb=force', '--', lib_tests['copies']])
endif

test('interface', find_program('interface.sh'),
     args: [clang.full_path(), files('../../../lib/accel/include/accel.h'), libaccel],
     suite: 'lib', protocol: 'tap')
