# SPDX-License-Identifier: MIT

foreach name : ['canaries', 'charges', 'limits']
  program = executable(name, name + '.c', 'victim.c', dependencies: client_dep)
  test(name, accel_vm, args: [crowded_boot, '--', program], kwargs: plain_test)
  # Behind an IOMMU, coherent memory comes from another allocator.
  if name == 'charges'
    test(name + '-iommu', accel_vm, args: [intx_boot, '--', program], kwargs: plain_test + slow)
  endif
endforeach
