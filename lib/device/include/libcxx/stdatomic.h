/* SPDX-License-Identifier: MIT */
#if __cplusplus > 202002L
#include_next <stdatomic.h>
#else

#include <stddef.h>
#include <stdint.h>

/* Has <atomic> say that it cannot follow this header. */
#define _LIBCPP_STDATOMIC_H

/*
 * Only clang's header has the declarations, but in a hosted program it leaves them to any later
 * header of its name. So it is read again, as in a freestanding one.
 */
#pragma push_macro("__STDC_HOSTED__")
#undef __STDC_HOSTED__
#undef __CLANG_STDATOMIC_H
#include <stdatomic.h>
#pragma pop_macro("__STDC_HOSTED__")

#endif
