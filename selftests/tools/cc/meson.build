# SPDX-License-Identifier: MIT

macros = [path_macro.format('CLANG', clang.full_path()),
          path_macro.format('LLVM_AS', find_program('llvm-as-19').full_path()),
          path_macro.format('STRIP', find_program('riscv64-unknown-elf-strip').full_path())]

foreach name : ['errors', 'ir', 'library', 'notes', 'options', 'stripping']
  test(name,
       executable(name, name + '.c', 'program.c', c_args: macros,
                  dependencies: [harness_dep, libaccel_dep, libelf_dep]),
       kwargs: tools_test)
endforeach
