# SPDX-License-Identifier: MIT

foreach name : ['device', 'fdinfo', 'tracepoints']
  program = executable(name, name + '.c', 'monitor.c', dependencies: client_dep)
  test(name, accel_vm, args: [sleepy_boot, '--', program], kwargs: plain_test,
       env: {'TEST_CLUSTERS': '1', 'TEST_CLUSTER_CORES': '3', 'TEST_MEMORY_GIB': '1'})
  if name != 'tracepoints'
    test(name + '-debug', accel_vm, args: [debug_boot, '--', program], kwargs: plain_test + slow,
         env: {'TEST_CLUSTERS': '2', 'TEST_CLUSTER_CORES': '4', 'TEST_MEMORY_GIB': '4'})
  endif
endforeach
