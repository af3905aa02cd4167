# SPDX-License-Identifier: MIT
# Documentation/internals/testing.rst says how to add a test.

subdir('common')

suites = ['device/core', 'device/model', 'driver/recovery', 'lib/lib', 'lib/stored', 'lib/build',
          'lib/device', 'lib/streams', 'lib/blocks', 'lib/sequences', 'lib/sharing', 'lib/il',
          'lib/gdb', 'lib/profile', 'tools/cc', 'tools/accelctl', 'tools/tools', 'system/examples',
          'system/abi', 'fuzz']
if have_guest
  suites += ['driver/ioctl', 'driver/power', 'driver/field', 'driver/isolation', 'driver/monitor',
             'driver/debug', 'tools/vm', 'system/manual', 'system/dist']
endif

foreach folder : suites
  # Keyword arguments for test(), from which a suite picks.
  plain_test = {'suite': fs.name(folder), 'protocol': 'tap', 'timeout': 900}
  tools_test = plain_test + {'depends': product}
  emu_test = tools_test + {'env': emu_env}
  slow = {'suite': [fs.name(folder), 'slow'], 'timeout': 3600}

  backend_tests = []
  subdir(folder)

  foreach entry : backend_tests
    command_args = entry.get('args', [])
    test_env = entry.get('env', {})
    test_devices = entry.get('devices', [])
    slow_on = entry.get('slow', [])
    test(entry['name'] + '.emu', entry['program'], args: command_args,
         env: test_env + emu_env + {'ACCEL_EMU_DEVICES': ';'.join(test_devices)},
         kwargs: tools_test + ('emu' in slow_on ? slow : {}))

    if have_guest
      vm_options = entry.get('root', false) ? ['--root'] : []
      foreach properties : test_devices
        vm_options += ['--device', properties]
      endforeach
      test(entry['name'] + '.drm', accel_vm, env: test_env,
           args: [vm_options, '--', entry['program'], command_args],
           kwargs: tools_test + ('drm' in slow_on ? slow : {}))
    endif
  endforeach
endforeach
