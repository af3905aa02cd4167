/* SPDX-License-Identifier: MIT */
/*
 * libc++ declares std::__sort() as an extern template for each arithmetic type, and defines it only
 * in its compiled library. An always_inline definition is instantiated in spite of that.
 */
#pragma once

#include <__config>

_LIBCPP_BEGIN_NAMESPACE_STD

template <class _Less, class _Pointer>
inline __attribute__((__always_inline__)) void __sort(_Pointer, _Pointer, _Less);

_LIBCPP_END_NAMESPACE_STD

#include_next <__algorithm/sort.h>

_LIBCPP_BEGIN_NAMESPACE_STD

template <class _Less, class _Pointer>
inline void __sort(_Pointer __first, _Pointer __last, _Less)
{
	__less<> __order;

	/* Naming all three arguments picks the general overload, which does not come back here. */
	std::__sort_dispatch<_ClassicAlgPolicy, _Pointer, __less<>>(__first, __last, __order);
}

_LIBCPP_END_NAMESPACE_STD
