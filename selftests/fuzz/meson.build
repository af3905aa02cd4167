# SPDX-License-Identifier: MIT
# libFuzzer is clang's, and Meson has one compiler for a language, so these rules are spelled out.

fuzz_sanitizers = ['-fsanitize=address,undefined', '-fno-sanitize-recover=all',
                   # Translated code has no type signature in front of it.
                   '-fno-sanitize=function']
fuzz_compile = [
  '-std=gnu11', '-O1', '-gline-tables-only', '-Wall', '-D_GNU_SOURCE', fuzz_sanitizers,
  get_option('werror') ? '-Werror' : [], core_args, core_test_args,
  '-DRVACCEL_VERSION="@0@"'.format(meson.project_version()),
  '-DKERNELS="@0@"'.format(model_kernels.full_path()),
  '-isystem', glib_dep.get_variable('includedir') / 'glib-2.0',
  '-isystem', glib_dep.get_variable('libdir') / 'glib-2.0/include',
  '-isystem', run_command(llvm_config, '--includedir', check: true).stdout().strip(),
  '-I', meson.project_build_root() / 'lib/il',
  '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@',
]
foreach directory : ['uapi', 'qemu-device/core', 'qemu-device/model', 'lib/accel/include',
                     'lib/il/include', 'selftests/device/core', 'selftests/device/model']
  fuzz_compile += ['-I', meson.project_source_root() / directory]
endforeach
foreach directory : ['lib/accel', 'lib/checksum']
  fuzz_compile += ['-iquote', meson.project_source_root() / directory]
endforeach

# Only the code under test guides the fuzzer. Mocks and references run faster without.
guiding = generator(clang, output: '@BASENAME@.o', depfile: '@BASENAME@.d',
                    arguments: fuzz_compile + '-fsanitize=fuzzer-no-link')
supporting = generator(clang, output: '@BASENAME@.o', depfile: '@BASENAME@.d',
                       arguments: fuzz_compile)

fuzz_archives = {}
foreach name, objects : {
  'core': guiding.process(core_sources),
  'model': guiding.process(model_sources),
  'loader': guiding.process(loader_sources),
  'il': guiding.process(libaccel_il_sources),
  'decoder': guiding.process(dump_decoder_sources),
  'bench': supporting.process('arena.c', 'bench.c', 'predict.c', 'work.c', '../device/model/driver.c',
                              '../device/model/host.c'),
  'machine': supporting.process('../device/core/compare.c', '../device/core/generate.c', '../device/core/machine.c',
                                '../device/core/programs.c'),
  'cases': supporting.process('../lib/il/control_cases.c', '../lib/il/float_cases.c',
                              '../lib/il/integer_cases.c', '../lib/il/memory_cases.c',
                              '../lib/il/operand_cases.c'),
}
  fuzz_archives += {name: custom_target(input: objects, output: name + '.a',
                                        command: archive_command)}
endforeach

# A file called fuzz-NAME.seed* starts that target's corpus.
elf_seed = custom_target(
  input: custom_target(input: 'elf_seed.c', output: 'elf_seed.elf', depfile: 'elf_seed.d',
                       command: accel_cc_command + ['-g']),
  output: 'fuzz-elf.seed',
  # The line note stays. The DWARF, which the loader never reads, would soak up the mutations.
  command: [find_program('llvm-objcopy-19'), '--strip-debug', '@INPUT@', '@OUTPUT@'])

test('elf-flips',
     executable('elf-flips', 'elf_flips.c', loader_sources,
                include_directories: libaccel_private_include,
                c_args: '-DPROGRAM="@0@"'.format(elf_seed.full_path()),
                dependencies: [tools_test_dep, libaccel_dep, uapi_dep, libelf_dep, zlib_dep]),
     depends: elf_seed, suite: 'fuzz', protocol: 'tap', timeout: 300)

llvm_libraries = run_command(llvm_config, '--ldflags', '--libs', check: true).stdout().split()
device_target = {'archives': ['bench', 'model', 'core'], 'libraries': llvm_libraries,
                 'needs': model_kernels}
fuzz_targets = {
  'registers': device_target + {'runs': 600},
  'restore': device_target + {'runs': 300},
  'rings': device_target + {'runs': 600},
  'tables': device_target + {'runs': 600},
  'instructions': {'archives': ['machine', 'core'], 'libraries': llvm_libraries, 'runs': 150},
  'elf': {'archives': ['loader'], 'libraries': [libaccel, '-lelf', '-lz'], 'needs': elf_seed,
          'runs': 20000},
  'dump': {'archives': ['decoder'], 'libraries': [], 'runs': 10000},
  'il': {'archives': ['cases', 'il'], 'libraries': libaccel, 'runs': 5000},
}

foreach name, target : fuzz_targets
  archives = []
  foreach archive : target['archives']
    archives += fuzz_archives[archive]
  endforeach
  fuzzer = custom_target(
    input: [supporting.process(name + '.c'), archives], output: 'fuzz-' + name,
    depends: target.get('needs', []),
    command: [clang, '-fsanitize=fuzzer', fuzz_sanitizers, '--ld-path=' + lld.full_path(),
              '@INPUT@', target['libraries'], '-lglib-2.0', '-Wl,-rpath,$ORIGIN/../../lib',
              '-o', '@OUTPUT@'])
  test(name, find_program('run.sh'), args: [fuzzer, '-seed=1', '-runs=@0@'.format(target['runs'])],
       suite: 'fuzz', protocol: 'tap', timeout: 600)
endforeach
