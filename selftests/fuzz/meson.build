# SPDX-License-Identifier: MIT
# libFuzzer is clang's, and Meson has one compiler for a language, so these rules are spelled out.

fuzz_sanitizers = ['-fsanitize=address,undefined', '-fno-sanitize-recover=all',
                   # Translated code has no type signature in front of it.
                   '-fno-sanitize=function']
fuzz_compile = [
  '-std=gnu11', '-O1', '-gline-tables-only', '-Wall', '-D_GNU_SOURCE', fuzz_sanitizers,
  get_option('werror') ? '-Werror' : [], core_args, oracle_args, mock_host_args,
  '-DRVACCEL_VERSION="@0@"'.format(meson.project_version()),
  '-isystem', glib_dep.get_variable('includedir') / 'glib-2.0',
  '-isystem', glib_dep.get_variable('libdir') / 'glib-2.0/include',
  '-isystem', run_command(llvm_config, '--includedir', check: true).stdout().strip(),
  '-I', meson.project_build_root() / 'lib/il',
  '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@',
]
foreach directory : ['uapi', 'qemu-device/core', 'qemu-device/model', 'lib/accel/include',
                     'lib/il/include', 'selftests/common/il-cases', 'selftests/common/mock-host',
                     'selftests/common/oracle']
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
  'bench': supporting.process('arena.c', 'bench.c', 'predict.c', 'work.c', mock_host_sources),
  'machine': supporting.process(oracle_sources),
  'cases': supporting.process(il_cases_sources),
}
  fuzz_archives += {name: custom_target(input: objects, output: name + '.a',
                                        command: archive_command)}
endforeach

# A file called fuzz-NAME.seed* starts that target's corpus.
elf_seed = custom_target(
  input: custom_target(input: 'elf_seed.c',
                       kwargs: device_program + {'command': accel_cc_command + ['-g']}),
  output: 'fuzz-elf.seed',
  # The line note stays. The DWARF, which the loader never reads, would soak up the mutations.
  command: [find_program('llvm-objcopy-19'), '--strip-debug', '@INPUT@', '@OUTPUT@'])

test('elf-flips',
     executable('elf-flips', 'elf_flips.c', loader_sources,
                include_directories: libaccel_private_include,
                c_args: path_macro.format('PROGRAM', elf_seed.full_path()),
                dependencies: [harness_dep, libaccel_dep, libelf_dep, zlib_dep]),
     depends: elf_seed, kwargs: plain_test)

llvm_libraries = run_command(llvm_config, '--ldflags', '--libs', check: true).stdout().split()
device_target = {'archives': ['bench', 'model', 'core'], 'libraries': llvm_libraries,
                 'needs': mock_host_kernels}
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
       kwargs: plain_test + slow)
endforeach
