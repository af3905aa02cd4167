/* SPDX-License-Identifier: MIT */
/* How the modules in lib/debug and lib/trace reach the inside of libaccel. */
#ifndef ACCEL_BASE_EXPORT_H
#define ACCEL_BASE_EXPORT_H

/* Put after a declaration to export it to the modules. These symbols are no stable ABI. */
#define MODULE_API(name) __asm__("__libaccel_" #name)

#endif
