# SPDX-License-Identifier: MIT

pci_sources = files('dirty.c', 'dma.c', 'interrupts.c', 'rvaccel.c', 'tracer.c')

foreach format : ['h', 'c']
  pci_sources += custom_target(
    input: 'trace-events', output: 'trace-rvaccel.' + format,
    command: [find_program('python3'), '-B', get_option('qemu_source') / 'scripts/tracetool.py',
              '--backend=log', '--group=rvaccel', '--format=' + format, '@INPUT@', '@OUTPUT@'])
endforeach
