/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RVACCEL_BACKUP_H
#define RVACCEL_BACKUP_H

#include <linux/gfp.h>

/* Whoever suspends the system is not the one to charge, and running out only keeps it awake. */
#define RVACCEL_BACKUP_GFP (GFP_KERNEL | __GFP_RETRY_MAYFAIL | __GFP_NOMEMALLOC | __GFP_NOWARN)

struct rvaccel_pool;

bool rvaccel_backup_has_room(size_t size);
void rvaccel_backup_make_room(u64 size);
int rvaccel_backup_save(struct rvaccel_pool *pool);
int rvaccel_backup_restore(struct rvaccel_pool *pool);
void rvaccel_backup_drop(struct rvaccel_pool *pool);

#endif
