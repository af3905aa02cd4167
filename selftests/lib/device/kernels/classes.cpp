// SPDX-License-Identifier: MIT
#include <accel/device.h>
#include <cmath>
#include <new>

static_assert(__is_same(float, decltype(abs(1.f))) && __is_same(long, decltype(abs(1L))));

namespace shapes
{
struct Shape {
	virtual ~Shape() = default;
	virtual float area() const = 0;
};

struct Square : Shape {
	explicit Square(float diagonal) : side(diagonal / std::sqrt(4.0f))
	{
	}

	float area() const override
	{
		return 2 * side * side;
	}

	float side;
};

static uint32_t first_call(uint32_t *calls)
{
	accel_yield();
	return accel_atomic_add(calls, 1) + 100;
}

template <typename T>
ACCEL_KERNEL void measure(uint32_t *out, T diagonal)
{
	static uint32_t once = first_call(&out[0]);
	Shape *volatile shape = new (accel_vmem_scratch()) Square(diagonal);

	out[1 + accel_core_index()] = once + shape->area();
	shape->~Shape();
}

template void measure(uint32_t *, int);
} // namespace shapes
