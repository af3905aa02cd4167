/* SPDX-License-Identifier: MIT */
/*
 * Parameter types for each rule of the lp64d calling convention, as X(name, bytes, type). In the
 * second, x is a byte of the value, a dot is padding, and L starts a long double.
 */
#ifndef ARGUMENT_CASES_H
#define ARGUMENT_CASES_H

#include <stdint.h>

#define X4 "xxxx"
#define X8 X4 X4
#define X16 X8 X8
#define QUAD "Lxxx" X4 X8
#define PAD4 "...."
#define PACKED __attribute__((packed))

/* clang-format off */
#define COMMON_TYPES(X) \
	X(byte, "x", int8_t) \
	X(word, X4, uint32_t) \
	X(single, X4, float) \
	X(double, X8, double) \
	X(half, "xx", _Float16) \
	X(quad, QUAD, long double) \
	X(wide, X16, __int128) \
	X(wide_bit_int, X16, _BitInt(128)) \
	X(holds_bit_int, X16, struct { _BitInt(128) i; }) \
	X(complex_float, X8, float _Complex) \
	X(complex_double, X16, double _Complex) \
	X(complex_quad, QUAD QUAD, long double _Complex) \
	X(vector8, X8, float __attribute__((vector_size(8)))) \
	X(vector16, X16, float __attribute__((vector_size(16)))) \
	X(vector32, X16 X16, int __attribute__((vector_size(32)))) \
	X(three_bytes, "xxx", struct { char c[3]; }) \
	X(two_ints, X8, struct { int a; int b; }) \
	X(thirteen_bytes, X8 X4 "x", struct { char c[13]; }) \
	X(two_longs, X16, struct { long a; long b; }) \
	X(seventeen_bytes, X16 "x", struct { char c[17]; }) \
	X(aligned_pair, X16, struct __attribute__((aligned(16))) { long a; long b; }) \
	X(one_float, X4, struct { float f; }) \
	X(two_floats, X8, struct { float a; float b; }) \
	X(two_halves, X4, struct { _Float16 a; _Float16 b; }) \
	X(float_double, X4 PAD4 X8, struct { float f; double d; }) \
	X(three_floats, X8 X4, struct { float a; float b; float c; }) \
	X(float_int, X8, struct { float f; int i; }) \
	X(char_double, "x..." PAD4 X8, struct { char c; double d; }) \
	X(float_enum, X8, struct { float f; enum { MINUS = -1 } e; }) \
	X(double_pointer, X16, struct { double d; void *p; }) \
	X(float_quad, X4 PAD4 PAD4 PAD4 QUAD, struct { float f; long double q; }) \
	X(quad_array, QUAD QUAD, struct { long double q[2]; }) \
	X(packed_wide, X16, struct PACKED { __int128 i; }) \
	X(packed_quad, "x" QUAD, struct PACKED { char c; long double q; }) \
	X(float_array, X8, struct { float f[2]; }) \
	X(float_matrix, X16, struct { float f[2][2]; }) \
	X(nested, X16, struct { struct { double d[1]; } a; struct { long l; } b[1]; }) \
	X(holds_complex, X16, struct { double _Complex z; }) \
	X(holds_vector, X8, struct { float v __attribute__((vector_size(8))); }) \
	X(float_union, X4, union { float f; }) \
	X(holds_union, X8, struct { float f; union { float g; } u; }) \
	X(packed, X8 "x", struct PACKED { char c; double d; }) \
	X(spread, X4 PAD4 PAD4 PAD4 X4 PAD4 PAD4 PAD4, \
	  struct { float a; float b __attribute__((aligned(16))); }) \
	X(bit_field, X4 "x...", struct { float f; int bits : 8; }) \
	X(long_bit_field, X4 "xx..", struct { float f; long bits : 16; }) \
	X(packed_bit_field, X4 "x", struct PACKED { float f; char bits : 8; }) \
	X(two_bit_fields, X4 "xx..", struct { float f; int a : 8; int b : 8; }) \
	X(unnamed_bit_field, X4 PAD4, struct { float f; int : 8; }) \
	X(zero_width, X8, struct { float a; int : 0; float b; }) \
	X(bit_field_in_padding, X4 PAD4 X8, struct { float f; int : 8; double d; }) \
	X(zero_length, X4, struct { float f; int none[0]; }) \
	X(flexible, X4, struct { float f; int more[]; })

#define C_TYPES(X) \
	X(empty, "", struct {}) \
	X(holds_empty, X8, struct { float a; struct {} e[2]; union {} u; float b; })

#define CXX_TYPES(X) \
	X(empty, ".", struct {}) \
	X(holds_empty, X4 PAD4 X4, struct { float a; struct {} e; float b; }) \
	X(holds_empty_array, X4 PAD4, struct { float a; struct {} e[2]; }) \
	X(derived, X8, Derived) \
	X(with_static, X4, WithStatic) \
	X(not_trivial, X4, NotTrivial) \
	X(member_pointer, X8, __typeof__(&HoldsFloat::f)) \
	X(method_pointer, X16, __typeof__(&NotTrivial::method))
/* clang-format on */

/*
 * Each type is passed after this many integers and doubles, besides the result's address: with
 * registers to spare, with one left, with none, and with the stack at an odd slot.
 */
#define CROWDS(X, name) \
	X(name, 0, 0)   \
	X(name, 6, 0) X(name, 7, 0) X(name, 8, 0) X(name, 0, 7) X(name, 0, 8) X(name, 6, 8)

struct echo {
	unsigned char value[64];
	int64_t integers[8], last_integer;
	double floats[8], last_float;
};

#endif
