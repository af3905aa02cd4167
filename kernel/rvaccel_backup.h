/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RVACCEL_BACKUP_H
#define RVACCEL_BACKUP_H

#include <linux/gfp.h>

/* The suspending task is not charged for these pages, and running out only fails the suspend. */
#define RVACCEL_BACKUP_GFP (GFP_KERNEL | __GFP_RETRY_MAYFAIL | __GFP_NOMEMALLOC | __GFP_NOWARN)

struct rvaccel_devmem;

bool rvaccel_backup_has_room(size_t size);
void rvaccel_backup_make_room(u64 size);
int rvaccel_backup_save(struct rvaccel_devmem *devmem);
int rvaccel_backup_restore(struct rvaccel_devmem *devmem);
void rvaccel_backup_drop(struct rvaccel_devmem *devmem);

#endif
