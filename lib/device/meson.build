# SPDX-License-Identifier: MIT
# The build directory here is what accel-cc uses: include/, the runtime and the linker script.

# That directory is installed beside accel-cc, under this name.
device_name = 'device'
device_dir = tools_dir / device_name

subdir('include')

# Debian's default picolibc is built for size, with byte loops and shared prologues.
device_libc = picolibc_root / 'lib/release' / multilib / 'libc.a'
if not fs.is_file(device_libc)
  device_libc = picolibc_lib / 'libc.a'
endif

# For the runtime and, through accel-cc, for programs. _MACHINE_MATH_H_ hides picolibc's inline
# assembly for sqrt(), fmax() and the like, which the compiler does better by itself.
device_flags = [
  '--target=riscv64-unknown-elf', '-march=rv64gc', '-mabi=lp64d', '-mno-strict-align', '-O2',
  '-fsigned-char', '-fPIE', '-ftls-model=local-exec', '-fno-math-errno', '-ffunction-sections',
  '-fdata-sections', '-nostdlibinc', '-idirafter', picolibc_include, '-D__ACCEL_DEVICE__',
  '-D_MACHINE_MATH_H_',
]

runtime_objects = []
foreach source : ['abort.c', 'atomic.c', 'console.c', 'cxx.c', 'grid.c', 'half.c', 'string.c',
                  'nearbyint.c', 'divergence.c', 'exchange.c', 'loops.c',
                  'switch.S', 'thread.c', 'warp.c',
                  'text/ecvt.c', 'text/digits.c', 'text/output.c', 'text/parse_real.c',
                  'text/print.c', 'text/print_real.c', 'text/signed_char.c', 'text/sprintf.c',
                  'text/sscanf.c', 'text/strtod.c']
  runtime_objects += custom_target(
    input: source,
    output: '@BASENAME@.o',
    # To accel-cc, a jump through a table may reach any function whose address is taken.
    command: [clang, device_flags, '-g', '-fno-jump-tables', '-Wall', '-Wextra',
              '-Wno-unused-parameter', get_option('werror') ? '-Werror' : [],
              '-I', meson.current_build_dir() / 'include',
              '-I', meson.project_source_root() / 'uapi', '-MD', '-MF', '@DEPFILE@',
              '-c', '@INPUT@', '-o', '@OUTPUT@'],
    depfile: '@BASENAME@.d',
    depends: device_headers)
endforeach

# ar would keep the members of an existing archive whose sources have been renamed or removed.
archive_command = ['sh', '-c', 'rm -f "$1" && "$0" rcs "$@"', llvm_ar, '@OUTPUT@', '@INPUT@']

device_runtime = [
  custom_target(input: runtime_objects, output: 'libaccel-device.a',
                command: archive_command,
                install: true, install_dir: device_dir),
  fs.copyfile('program.ld', install: true, install_dir: device_dir),
  device_headers,
]
device_include = meson.current_source_dir() / 'include'
