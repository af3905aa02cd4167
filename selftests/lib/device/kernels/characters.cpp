// SPDX-License-Identifier: MIT
/* C++ calls the functions of <ctype.h>, where C has macros. */
#include "characters.c"
