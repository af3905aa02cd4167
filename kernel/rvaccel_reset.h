/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RVACCEL_RESET_H
#define RVACCEL_RESET_H

#include "rvaccel_device.h"

void rvaccel_reset_init(struct rvaccel_device *rdev);
void rvaccel_reset_fini(struct rvaccel_device *rdev);
void rvaccel_reset_prepare(struct pci_dev *pdev);
void rvaccel_reset_done(struct pci_dev *pdev);

#endif
