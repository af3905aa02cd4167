/* SPDX-License-Identifier: MIT */
/* How the modules in lib/debug and lib/trace reach the inside of libaccel. */
#ifndef ACCEL_BASE_EXPORT_H
#define ACCEL_BASE_EXPORT_H

/* Follows a declaration. libaccel.map exports this prefix, under a version that is no interface. */
#define MODULE_API(name) __asm__("__libaccel_" #name)

#endif
