# SPDX-License-Identifier: MIT
pci_sources = []
