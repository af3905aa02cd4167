/* SPDX-License-Identifier: MIT */
#ifndef PRETEND_H
#define PRETEND_H

#include <stdlib.h>

#include "process.h"

/* Makes later commands see a faked condition; pretend.c has the choices. */
static inline void pretend(const char *what)
{
	preload(PRETEND_MODULE);
	setenv("PRETEND", what, 1);
}

#endif
