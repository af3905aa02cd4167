# SPDX-License-Identifier: MIT
pci_sources = files('dma.c', 'interrupts.c', 'rvaccel.c')
