# SPDX-License-Identifier: MIT

# For each macro, the source and the flags of the program whose path it is.
macros = []
elves = []
foreach name, recipe : {
  'OTHER_KERNELS': ['other_kernels.c'],
  'SILENT_KERNELS': ['silent_kernels.c'],
  'DEBUG_LINES': ['lines_kernels.c', ['-Wno-unused-parameter', '-g']],
  'PLAIN_LINES': ['lines_kernels.c', ['-Wno-unused-parameter']],
  'PRINTF': ['reload_kernels.c', ['-DPRINTF']],
  'TABLES': ['reload_kernels.c', ['-DTABLES']],
  'AMONG_INSTRUCTIONS': ['reload_kernels.c', ['-DAMONG_INSTRUCTIONS']],
}
  elves += custom_target(input: recipe[0], output: name.to_lower() + '.elf',
                         depfile: name.to_lower() + '.d',
                         command: device_program['command'] + recipe.get(1, []))
  macros += path_macro.format(name + '_PATH', elves[-1].full_path())
endforeach
lib_dep = declare_dependency(compile_args: macros, sources: elves, dependencies: rig_kernels_dep)
embedded_kernels = custom_target(input: rig_kernels_source, output: 'embedded_kernels.o',
                                 depfile: 'embedded_kernels.d',
                                 command: accel_cc_command + ['--embed'])

both_backends = {
  'buffers': {}, 'bursts': {}, 'copies': {}, 'faults': {}, 'groups': {}, 'interrupts': {},
  'lines': {}, 'processes': {}, 'programs': {},
  'devices': {'devices': [small_device, large_device], 'root': true},
  'reloads': {'devices': ['engine=translator']},
}
programs = {}
foreach name : both_backends.keys() + ['deaths', 'nodes']
  programs += {name: executable(name, name + '.c', name == 'programs' ? embedded_kernels : [],
                                dependencies: [lib_dep, libaccel_dep, zlib_dep])}
endforeach
foreach name, options : both_backends
  backend_tests += {'name': name, 'program': programs[name]} + options
endforeach

kernels = custom_target(input: 'guest_code_kernels.c', kwargs: device_program)
guest_code = executable('guest_code', 'guest_code.c', kernels,
                        c_args: path_macro.format('KERNELS_PATH', kernels.full_path()),
                        dependencies: [rig_dep, libaccel_dep])
backend_tests += {'name': 'guest-code', 'program': guest_code}

if have_guest
  test('deaths.drm', accel_vm, args: ['--', programs['deaths']], kwargs: tools_test)
  test('nodes.drm', accel_vm, args: [small_and_large_boot, '--', programs['nodes']],
       kwargs: tools_test)
  test('guest-code-iommu.drm', accel_vm, args: ['--iommu', '--', guest_code],
       kwargs: tools_test + slow)
  # Here the driver pins nothing, so every copy is staged.
  test('copies-bounced.drm', accel_vm, kwargs: tools_test,
       args: ['--append', 'swiotlb=force', '--', programs['copies']])
endif

foreach name : ['bursts', 'faults', 'groups', 'interrupts']
  test('tsan-' + name,
       executable('tsan-' + name, name + '.c', dependencies: lib_dep, kwargs: tsan_program),
       kwargs: tsan_test)
endforeach

emu_kernels = custom_target(input: 'emu_kernels.c', output: 'emu_kernels.o',
                            depfile: 'emu_kernels.d', command: accel_cc_command + ['--embed'])
emu_user = {'sources': ['emu_user.c', emu_kernels], 'dependencies': [libaccel_dep, threads_dep]}
macros = []
emu_files = []
foreach name, file : {
  'USER': executable('emu_user', kwargs: emu_user),
  'SANITIZED_USER': executable('emu_user-asan', override_options: ['b_sanitize=address'],
                               kwargs: emu_user),
  'EXPORTING_USER': executable('emu_user-exporting', 'emu_symbols.c', export_dynamic: true,
                               kwargs: emu_user),
  'PLUGIN': shared_module('emu_user-plugin', c_args: '-DPLUGIN', kwargs: emu_user),
  'LOADER': executable('emu_loader', 'emu_loader.c', dependencies: lib_dep),
  'LIBRARY': libaccel,
  'MODULE': libaccel_emu,
}
  emu_files += file
  macros += path_macro.format(name + '_PATH', file.full_path())
endforeach
foreach name : ['backends', 'embedding']
  program = executable(name, name + '.c', c_args: macros, link_depends: emu_files,
                       dependencies: [lib_dep, libaccel_dep])
  test(name + '.emu', program, kwargs: emu_test)
endforeach

test('interface', files('interface.sh'), kwargs: plain_test,
     args: [clang.full_path(), files('../../../lib/accel/include/accel.h'), libaccel])
