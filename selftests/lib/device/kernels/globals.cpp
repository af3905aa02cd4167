// SPDX-License-Identifier: MIT
/* Each variable starts with a number of its own, which tells the host what it found. */
#include <accel/device.h>

int plain = 1;

namespace filter
{
int plain = 2;
extern "C" {
int c_linkage = 3;
}
inline namespace v2
{
int versioned = 4;
}
struct Stage {
	static int count;
	struct Inner {
		static inline int depth = 6;
	};
};
template <class T>
struct Table {
	static int size;
};
template <class T>
int Table<T>::size = 7;
template struct Table<unsigned char>;

template <class T, unsigned int N, bool B = true, int M = -1>
int taps = 8;
template int taps<float, 4>;
template <class... T>
int packed = 9;
template int packed<const char *, Table<int>>;

static volatile int hidden = 10;
ACCEL_VMEM int tile[5];
} // namespace filter

int filter::Stage::count = 5;

namespace
{
volatile int unnamed = 11;
}
static volatile int twice = 12;
static volatile int shadowed = 13;

ACCEL_KERNEL void sum(int *out)
{
	*out = filter::plain + filter::Stage::Inner::depth + filter::hidden + unnamed + twice +
	       shadowed;
	accel_atomic_add(&filter::Stage::Inner::depth, 0);
}
