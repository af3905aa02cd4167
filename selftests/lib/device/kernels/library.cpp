// SPDX-License-Identifier: MIT
/* The standard library's headers at work. The expected values follow from the C++ standard. */
#include <accel/device.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <bitset>
#include <charconv>
#include <chrono>
#include <cmath>
#include <complex>
#include <concepts>
#include <exception>
#include <functional>
#include <initializer_list>
#include <iterator>
#include <limits>
#include <memory>
#include <numeric>
#include <optional>
#include <random>
#include <ranges>
#include <ratio>
#include <span>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>

/* Counts in *passed, or prints what is wrong. Each kernel gets a 3 that it cannot foresee. */
#define CHECK(...) ((__VA_ARGS__) ? ++*passed : puts(#__VA_ARGS__))

static_assert(std::ratio_add<std::milli, std::micro>::num == 1001);
static_assert(std::numeric_limits<char>::is_signed);
static_assert(std::numeric_limits<long double>::digits == 113);
static_assert(std::is_same_v<decltype(std::sin(1.f)), float>);
static_assert(std::is_same_v<decltype(std::pow(1.f, 2)), double>);
/* As in libstdc++. */
static_assert(sizeof(std::variant<char, short>) == 4 && sizeof(std::optional<int>) == 8);

template <class T>
ACCEL_KERNEL void sort(T *values, uint32_t count)
{
	std::sort(values, values + count);
}

template void sort(int *, uint32_t);
template void sort(double *, uint32_t);

ACCEL_KERNEL void sort_by_low_byte(int *values, uint32_t count)
{
	std::stable_sort(values, values + count,
			 [](int a, int b) { return (a & 255) < (b & 255); });
}

ACCEL_KERNEL void vocabulary(uint32_t *passed, int three)
{
	const auto [number, real] = std::make_tuple(three, 0.5);
	std::optional<int> maybe;
	std::variant<int, float> either = 1.5f * three;
	const std::string_view text = "one two three";
	char digits[8] = {};

	CHECK(number == 3 && real == 0.5 && std::apply(std::plus(), std::pair(three, 4)) == 7);
	CHECK(maybe.value_or(three) == 3 && maybe.emplace(4) == 4 && maybe.value() == 4);
	CHECK(std::visit([](auto value) { return 2.0 * value; }, either) == 9);
	CHECK(text.substr(text.find(' ') + 1, three) == "two");
	CHECK(std::hash<std::string_view>()(text.substr(0, three)) ==
	      std::hash<std::string_view>()("one"));
	CHECK(std::to_chars(digits, digits + 8, -111 * three).ptr == digits + 4 &&
	      !strcmp(digits, "-333"));
	CHECK(std::bitset<70>(three).flip().count() == 68);
}

ACCEL_KERNEL void functions(uint32_t *passed, int three)
{
	using namespace std::placeholders;
	const std::function<int(int)> scale = [three](int x) { return x * three; };
	alignas(16) char buffer[32];
	void *place = buffer + three;
	size_t space = 29;

	CHECK(std::bind(std::minus(), _10, _1)(three, 0, 0, 0, 0, 0, 0, 0, 0, 10) == 7);
	CHECK(std::invoke(scale, 5) == 15);
	CHECK(!std::align(16, 17, place, space) && space == 29);
	CHECK(std::align(16, 16, place, space) == buffer + 16 && place == buffer + 16 &&
	      space == 16);
	CHECK(*new (place) int(three) == 3);
}

ACCEL_KERNEL void numbers(uint32_t *passed, int three)
{
	std::array<int, 5> values;
	const std::complex<float> z(three, 4);
	std::minstd_rand generator;

	std::iota(values.begin(), values.end(), three);
	CHECK(std::accumulate(values.rbegin(), values.rend(), 0) == 25);
	CHECK(std::gcd(4 * three, 18) == 6 && std::max({ 1, three, 2 }) == 3);
	CHECK(std::abs(z) == 5 && z * conj(z) == 25.f && z / z == 1.f);
	CHECK(std::abs(std::sqrt(z) - std::complex<float>(2, 1)) < 1e-6f);
	CHECK(std::sqrt(3.0L * three) == 3 && std::hypot(1.f, 2.f, three - 1.f) == 3);
	CHECK(std::isnan(std::sqrt(-1.0 * three)) && std::signbit(-0.f * three));
	generator.discard(9996 + three);
	CHECK(generator() == 399268537);
}

ACCEL_KERNEL void clocks(uint32_t *passed, int three)
{
	const uint64_t before = accel_clock();
	const std::chrono::nanoseconds now = std::chrono::steady_clock::now().time_since_epoch();

	CHECK(before <= uint64_t(now.count()) && uint64_t(now.count()) <= accel_clock());
}

ACCEL_KERNEL void count_cores(std::atomic<uint32_t> *counters)
{
	for (int i = 0; i < 100; i++)
		counters[0]++;
#if __cplusplus >= 202002L
	/* Each core takes its turn, the last one first. */
	const uint32_t turn = accel_core_count() - 1 - accel_core_index();

	for (uint32_t seen; (seen = counters[1]) != turn;)
		counters[1].wait(seen);
#endif
	counters[1]++;
}

#if __cplusplus >= 202002L
ACCEL_KERNEL void ranges(uint32_t *passed, int three)
{
	int values[] = { 5, three, 4, 1, 2 };
	const auto odd = [](std::integral auto x) { return x % 2; };
	const auto square = [](int x) { return x * x; };

	std::ranges::sort(values);
	CHECK(std::ranges::equal(values, std::views::iota(1, 6)));
	CHECK(std::ranges::equal(std::span(values).last(three) | std::views::filter(odd) |
					 std::views::transform(square) | std::views::reverse,
				 std::array{ 25, 9 }));
	CHECK(std::bit_cast<uint32_t>(1.f * three) == 0x40400000 && std::bit_ceil(1U * three) == 4);
	CHECK(std::strong_order(-0.0 * three, 0.0) < 0);
	CHECK(std::atomic_ref(values[0]).fetch_add(three) == 1 && values[0] == 4);
}
#endif

ACCEL_KERNEL void misuse(int *out, int way)
{
	const std::array<int, 1> one = {};

	if (way == 0)
		*out = std::optional<int>().value();
	else if (way == 1)
		*out = one.at(way);
	else if (way == 2)
		*out = std::get<int>(std::variant<int, float>(1.f));
	else if (way == 3)
		*out = std::function<int()>()();
	else
		std::terminate();
}
