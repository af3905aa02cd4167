# SPDX-License-Identifier: MIT
# Documentation/setup.rst says how to add a test.

harness_dep = declare_dependency(compile_args: ['-isystem', meson.current_source_dir() / 'include',
                                                '-isystem', get_option('kselftest')])

# Programs that use libaccel. Each is registered below as NAME.emu and NAME.drm.
backend_tests = []

subdir('core')
subdir('model')
subdir('tools')
subdir('lib')
subdir('stored')
subdir('cc')
subdir('build')
subdir('device')
subdir('streams')
subdir('sequences')
subdir('sharing')
subdir('il')
subdir('examples')
subdir('fuzz')
subdir('gdb')
subdir('profile')
subdir('accelctl')
subdir('recovery')
subdir('manual')
subdir('abi')
if have_guest
  subdir('ioctl')
  subdir('power')
  subdir('debug')
  subdir('field')
  subdir('isolation')
  subdir('monitor')
  subdir('vm')
  subdir('dist')
endif
subdir('sanitizers')

foreach entry : backend_tests
  args = entry.get('args', [])
  devices = entry.get('devices', [])
  common = {
    'suite': entry['suite'],
    'depends': [entry.get('depends', []), libaccel_emu, accel_cc, accelctl],
    'protocol': 'tap',
    'timeout': entry.get('timeout', 300),
  }
  test(entry['name'] + '.emu', entry['program'], args: args, kwargs: common,
       env: {'ACCEL_BACKEND': 'emu', 'ACCEL_EMU_DEVICES': ';'.join(devices)})

  if have_guest
    options = entry.get('root', false) ? ['--root'] : []
    foreach device : devices
      options += ['--device', device]
    endforeach
    test(entry['name'] + '.drm', accel_vm, args: [options, '--', entry['program'], args],
         kwargs: common, env: {'ACCEL_BACKEND': 'drm'})
  endif
endforeach
