# SPDX-License-Identifier: MIT
# Documentation/reference/compatibility.rst has the rules.

check_abi = [files('../../../tools/abi/check-abi'), '--clang', clang.full_path()]
root = meson.project_source_root()

interfaces = {
  'libaccel': [root / 'lib/accel/include', '--library', libaccel, '--names', 'accel_',
               '--may-rise', '.*_MAX_.*|ACCEL_KEPT_PROGRAMS'],
  'libaccel-il': [root / 'lib/il/include', '--library', libaccel_il, '--names', 'accel_il_',
                  '-I', root / 'lib/accel/include', '--may-rise', '.*_MAX_.*'],
  'uapi': [
    root / 'uapi', '--portable',
    # Linux's asm/ headers serve both sizes of x86.
    '-I', '/usr/include/x86_64-linux-gnu', '-I', libdrm_dep.get_variable('includedir') / 'libdrm',
    '--names', '(?!rvaccel_build_|rvaccel_pte_reserved)(drm_|drm_ioctl_)?(rv)?accel_',
    # Those whose size is passed along or stored, and those with room to spare in a descriptor.
    '--may-grow', 'drm_rvaccel_.*|rvaccel_(.*_note|line|dump_(header|reason|device)|saved_.*|' +
                  'start|fill|sequence|variable)',
    # Limits, versions, and what counts or gathers other constants.
    '--may-rise', '.*_(MAX_.*|VERSION_MINOR|PROGRAM_VERSION)|' +
                  'RVACCEL_(START_FLAGS|INJECT_END|(CSR|COUNTER)_COUNT)',
  ],
}

recorders = []
foreach name, options : interfaces
  command = [check_abi, meson.current_source_dir() / 'records' / name, options]
  test(name, files('recorded.sh'), args: command, kwargs: plain_test)
  recorders += run_target('record-abi-' + name, command: [command, '--record'])
endforeach
alias_target('record-abi', recorders)

test('planted', files('planted.py'), args: check_abi, env: python_env, kwargs: plain_test + slow)
