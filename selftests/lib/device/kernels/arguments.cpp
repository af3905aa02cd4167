// SPDX-License-Identifier: MIT
#include "arguments.c"

struct Empty {
};

struct HoldsFloat {
	float f;
};

struct Derived : Empty, HoldsFloat {
	int i;
};

struct WithStatic {
	static const int constant = 1;
	float f;
};

struct NotTrivial {
	NotTrivial(const NotTrivial &);
	void method();
	float f;
};

CXX_TYPES(DEFINE_KERNELS)
