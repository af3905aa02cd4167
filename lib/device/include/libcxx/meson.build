# SPDX-License-Identifier: MIT

foreach header : ['__config_site', '__mbstate_t.h', 'cmath', 'cstdlib', 'stdatomic.h']
  device_headers += fs.copyfile(header, install: true, install_dir: device_dir / 'include/libcxx')
endforeach
subdir('__algorithm')
subdir('__math')

foreach reason, headers : {
  'cores have no streams or locales; use printf() or snprintf()': [
    'codecvt', 'iomanip', 'ios', 'iostream', 'istream', 'locale', 'ostream', 'print', 'regex',
    'sstream', 'streambuf', 'strstream', 'syncstream'],
  'std has no wide characters; use <wchar.h>': ['cuchar', 'cwchar', 'cwctype'],
  'cores have no files; use a buffer from the host': ['filesystem', 'fstream'],
  'cores have no operating system threads; use <atomic>, or the barriers of <accel/device.h>': [
    'barrier', 'condition_variable', 'future', 'latch', 'semaphore', 'shared_mutex', 'stop_token',
    'thread'],
}
  foreach header : headers
    configure_file(input: 'unavailable.in', output: header,
                   configuration: {'header': header, 'reason': reason},
                   install_dir: device_dir / 'include/libcxx')
  endforeach
endforeach
