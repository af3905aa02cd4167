# SPDX-License-Identifier: MIT

# Every program is built in each of these ways. ways.h has a variant for each.
ways = {
  'loops_O0': ['-O0', '-fblock-loops'],
  'loops_O2': ['-O2', '-fblock-loops'],
  'stacks_O0': ['-O0', '-fno-block-loops'],
  'stacks_O2': ['-O2', '-fno-block-loops'],
}
way_macros = [path_macro.format('ACCEL_CC', accel_cc.full_path())]
foreach way, flags : ways
  way_macros += '-DFLAGS_@0@="@1@"'.format(way, '","'.join(flags))
endforeach
ways_dep = declare_dependency(compile_args: way_macros, include_directories: '.',
                              dependencies: [rig_dep, libaccel_dep])
build_way = find_program('build-way')

subdir('random')

archived = custom_target(input: 'kernels/archived.c', output: 'archived.o', depfile: 'archived.d',
                         command: accel_cc_command + ['-c'])
native = custom_target(input: archived, output: 'native.o',
                       command: [find_program('llvm-objcopy-19'), '--remove-section=.accel_ir',
                                 '@INPUT@', '@OUTPUT@'])
archive = custom_target(input: native, output: 'archived.a', command: archive_command)

# For each test, its kernels' sources.
block_kernels = {
  'lockstep': files('kernels/lockstep.c', 'kernels/elsewhere.c'),
  'masks': files('kernels/masks.c', 'kernels/elsewhere.c'),
  'polling': files('kernels/polling.c', 'kernels/elsewhere.c'),
  'waits': files('kernels/waits.c', 'kernels/elsewhere.c', 'kernels/no_wait.S'),
  'guards': files('kernels/guards.c'),
  'private': files('kernels/private.cpp'),
  'faults': files('kernels/faults.c'),
  'shared': files('kernels/shared.cpp', 'kernels/more_shared.cpp'),
  'vmem': files('kernels/vmem.c'),
  'stacks': [files('kernels/stacks.cpp', 'kernels/wait.S'), archive],
  'random': random_kernels,
}
foreach name, sources : block_kernels
  is_random = name == 'random'
  quick_elves = []
  quick_args = []
  slow_elves = []
  slow_args = []
  foreach way, flags : ways
    stem = name + '-' + way
    elf = custom_target(
      input: sources, output: [stem + '.elf', stem + '.remarks'], depfile: stem + '.d',
      command: [build_way, '@OUTPUT1@', accel_cc, '-g', flags,
                is_random ? '-w' : ['-Wall', '-Wextra', '-Werror'], '-MD', '-MF', '@DEPFILE@',
                '@INPUT@', '-o', '@OUTPUT0@'])
    # With -g, these two are the ways that accel-cc chooses by itself.
    if is_random or way in ['loops_O2', 'stacks_O0']
      quick_elves += elf[0]
      quick_args += ['-v', way]
    else
      slow_elves += elf
      slow_args += ['-v', way]
    endif
  endforeach
  program = executable('blocks-' + name, name + '.c', quick_elves,
                       dependencies: [ways_dep, is_random ? random_dep : []],
                       c_args: path_macro.format('KERNELS_PATH', meson.current_build_dir() / name))
  backend_tests += {'name': name, 'program': program, 'args': quick_args,
                    'slow': is_random ? [] : ['drm']}
  if not is_random
    test(name + '-other-ways.emu', program, args: slow_args,
         kwargs: emu_test + slow + {'depends': product + slow_elves})
  endif
endforeach

foreach name, options : {'choice': {}, 'sources': {}, 'many_random': slow}
  program = executable('blocks-' + name, name + '.c', dependencies: [ways_dep, random_dep],
                       c_args: path_macro.format('KERNELS_PATH', 'kernels'))
  test(name + '.emu', program, kwargs: emu_test + options)
endforeach
