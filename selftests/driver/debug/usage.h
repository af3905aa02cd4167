/* SPDX-License-Identifier: MIT */
/* Leaks that kmemleak cannot see: objects that stay reachable, and pages. */
#ifndef USAGE_H
#define USAGE_H

#include "client.h"

#define MODULE_USERS "/sys/module/rvaccel/refcnt"

/* Ends the test unless, with no file open, everything soon comes back. */
void check_nothing_is_held(void);
/* Whether a kernel runs on the file, and its result comes back through the caller's pages. */
bool client_computes(struct client *client, uint64_t value);

#endif
