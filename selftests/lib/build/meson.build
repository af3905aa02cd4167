# SPDX-License-Identifier: MIT

build_once = executable('build-once', 'build-once.c', dependencies: libaccel_dep)
programs = {}
foreach name : ['cache', 'compile', 'guests', 'keeping', 'running']
  programs += {name: executable(name, name + '.c', link_depends: build_once,
                                c_args: [path_macro.format('BUILD_ONCE', build_once.full_path()),
                                         path_macro.format('LLVM_AR', llvm_ar.full_path())],
                                dependencies: [rig_kernels_dep, libaccel_dep])}
endforeach

foreach name : ['cache', 'compile', 'keeping']
  test(name, programs[name], kwargs: tools_test)
endforeach
backend_tests += {'name': 'running', 'program': programs['running']}
if have_guest
  test('guests', programs['guests'], kwargs: tools_test)
endif
