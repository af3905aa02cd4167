# SPDX-License-Identifier: MIT
# Documentation/internals/testing.rst says how to add a test.

harness_dep = declare_dependency(compile_args: ['-isystem', meson.current_source_dir() / 'common/include',
                                                '-isystem', get_option('kselftest')])

# Programs that use libaccel. Each is registered below as NAME.emu and NAME.drm.
backend_tests = []

subdir('device/core')
subdir('device/model')
subdir('tools/tools')
subdir('lib/lib')
subdir('lib/stored')
subdir('tools/cc')
subdir('lib/build')
subdir('lib/device')
subdir('lib/streams')
subdir('lib/sequences')
subdir('lib/sharing')
subdir('lib/il')
subdir('system/examples')
subdir('fuzz')
subdir('lib/gdb')
subdir('lib/profile')
subdir('tools/accelctl')
subdir('driver/recovery')
subdir('system/manual')
subdir('system/abi')
if have_guest
  subdir('driver/ioctl')
  subdir('driver/power')
  subdir('driver/debug')
  subdir('driver/field')
  subdir('driver/isolation')
  subdir('driver/monitor')
  subdir('tools/vm')
  subdir('system/dist')
endif
subdir('system/sanitizers')

foreach entry : backend_tests
  args = entry.get('args', [])
  devices = entry.get('devices', [])
  common = {
    'suite': entry['suite'],
    'depends': [entry.get('depends', []), libaccel_modules, accel_cc, accelctl],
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
