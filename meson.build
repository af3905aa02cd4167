# SPDX-License-Identifier: MIT

project('rvaccel', ['c', 'cpp'],
        version: '0.3.0',
        license: ['MIT', 'GPL-2.0', 'GPL-2.0-or-later'],
        meson_version: '>= 1.6.0',
        default_options: ['buildtype=debugoptimized', 'c_std=gnu11', 'warning_level=2'])

fs = import('fs')
pkgconfig = import('pkgconfig')
cc = meson.get_compiler('c')

add_project_arguments('-D_GNU_SOURCE', '-DRVACCEL_VERSION="@0@"'.format(meson.project_version()),
                      '-Wno-unused-parameter', language: 'c')

have_qemu = get_option('qemu_source') != ''
have_kernel = get_option('kernel_build') != ''
have_guest = have_qemu and have_kernel
# A parent project gets only what it needs to build and run programs.
standalone = not meson.is_subproject()
have_tests = standalone and get_option('kselftest') != ''

# The tools are installed here with what they run, and find it from their own paths.
tools_dir = get_option('libdir') / 'rvaccel'
install_tool = {'install': true, 'install_dir': tools_dir, 'install_rpath': '$ORIGIN/..'}

threads_dep = dependency('threads')
m_dep = cc.find_library('m')
glib_dep = dependency('glib-2.0', version: '>= 2.74', include_type: 'system')

llvm_config = find_program('llvm-config-19')
llvm_dep = declare_dependency(
  compile_args: ['-isystem', run_command(llvm_config, '--includedir', check: true).stdout().strip()],
  link_args: run_command(llvm_config, '--ldflags', '--libs', check: true).stdout().split())

# The toolchain for code that runs on the cores.
clang = find_program('clang-19')
lld = find_program('ld.lld-19')
llvm_ar = find_program('llvm-ar-19')
riscv_gcc = [find_program('riscv64-unknown-elf-gcc'), '-march=rv64imafdc', '-mabi=lp64d']
libgcc = run_command(riscv_gcc, '-print-libgcc-file-name', check: true).stdout().strip()
multilib = run_command(riscv_gcc, '-print-multi-directory', check: true).stdout().strip()
picolibc_root = '/usr/lib/picolibc/riscv64-unknown-elf'
picolibc_include = picolibc_root / 'include'
picolibc_lib = picolibc_root / 'lib' / multilib
if not fs.is_file(picolibc_lib / 'libc.a')
  error('picolibc for RV64GC is not in', picolibc_lib)
endif
# libc++'s headers are the same for every target. Debian's package of them for the host would
# remove any other version of libc++, and libunwind-dev.
libcxx_include = '/usr/lib/llvm-19/include/wasm32-wasi/c++/v1'
if not fs.is_dir(libcxx_include)
  error('the headers of libc++-19-dev-wasm32 are not in', libcxx_include)
endif

subdir('uapi')
subdir('qemu-device')
if have_kernel
  subdir('kernel')
endif
subdir('lib/device')
subdir('lib')
subdir('lib/il')
subdir('tools')
if standalone
  subdir('examples')
  subdir('packaging')
  subdir('Documentation')
endif
if have_tests
  subdir('selftests')
endif
