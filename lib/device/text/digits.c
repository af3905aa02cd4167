// SPDX-License-Identifier: MIT
#include "digits.h"

#define CHUNK_BASE 1000000000
#define LIMB_BITS 32
#define SIGNIFICAND_BITS 128

/* Shifts the whole part left by at most a limb, and puts bits in the vacated low bits. */
static void shift_in(struct digits *digits, int count, uint32_t bits)
{
	uint64_t carry = bits;

	for (unsigned int i = 0; i < digits->whole_top; i++) {
		carry += (uint64_t)digits->limbs[i] << count;
		digits->limbs[i] = carry % CHUNK_BASE;
		carry /= CHUNK_BASE;
	}
	for (; carry; carry /= CHUNK_BASE)
		digits->limbs[digits->whole_top++] = carry % CHUNK_BASE;
}

static void set_whole(struct digits *digits, uint128 value, int shift)
{
	digits->whole_low = digits->whole_top = 0;
	for (int place = SIGNIFICAND_BITS - LIMB_BITS; place >= 0; place -= LIMB_BITS)
		shift_in(digits, LIMB_BITS, (uint32_t)(value >> place));
	for (; shift > 0; shift -= LIMB_BITS)
		shift_in(digits, shift < LIMB_BITS ? shift : LIMB_BITS, 0);
	while (digits->whole_low < digits->whole_top && !digits->limbs[digits->whole_low])
		digits->whole_low++;
}

static void trim_fraction(struct digits *digits)
{
	while (digits->fraction_low < digits->fraction_top && !digits->limbs[digits->fraction_low])
		digits->fraction_low++;
}

/* The fraction is value / 2^bits. Its limbs follow the whole part's. */
static void set_fraction(struct digits *digits, uint128 value, int bits)
{
	const int spare = -bits & (LIMB_BITS - 1);

	digits->fraction_low = digits->fraction_top = digits->whole_top;
	digits->fraction_end = digits->whole_top + (bits + spare) / LIMB_BITS;
	if (!value)
		return;
	digits->limbs[digits->fraction_top++] = (uint32_t)(value << spare);
	for (value >>= LIMB_BITS - spare; value; value >>= LIMB_BITS)
		digits->limbs[digits->fraction_top++] = (uint32_t)value;
	trim_fraction(digits);
}

static uint32_t next_chunk(struct digits *digits)
{
	uint64_t carry = 0;

	if (digits->whole_top)
		return digits->limbs[--digits->whole_top];
	for (unsigned int i = digits->fraction_low; i < digits->fraction_top; i++) {
		carry += (uint64_t)digits->limbs[i] * CHUNK_BASE;
		digits->limbs[i] = (uint32_t)carry;
		carry >>= LIMB_BITS;
	}
	if (carry && digits->fraction_top < digits->fraction_end) {
		digits->limbs[digits->fraction_top++] = carry;
		carry = 0;
	}
	trim_fraction(digits);
	return carry;
}

void __accel_digits_start(struct digits *digits, uint128 significand, int exponent)
{
	const int fraction_bits = exponent < 0 ? -exponent : 0;
	const uint128 whole = fraction_bits < SIGNIFICAND_BITS ? significand >> fraction_bits : 0;

	set_whole(digits, whole, exponent);
	set_fraction(digits, whole ? significand - (whole << fraction_bits) : significand,
		     fraction_bits);
	digits->chunk = 0;
	digits->chunk_digits = CHUNK_DIGITS;
	digits->point = significand ? (int)digits->whole_top * CHUNK_DIGITS : 1;
	if (!significand)
		return;

	while (!(digits->chunk = next_chunk(digits)))
		digits->point -= CHUNK_DIGITS;
	for (; digits->chunk < CHUNK_BASE / 10; digits->chunk *= 10) {
		digits->chunk_digits--;
		digits->point--;
	}
}

unsigned int __accel_digits_next(struct digits *digits)
{
	unsigned int digit;

	if (!digits->chunk_digits) {
		digits->chunk = next_chunk(digits);
		digits->chunk_digits = CHUNK_DIGITS;
	}
	digit = digits->chunk / (CHUNK_BASE / 10);
	digits->chunk = digits->chunk % (CHUNK_BASE / 10) * 10;
	digits->chunk_digits--;
	return digit;
}

/* Storing the digits would take 11 KiB of each thread's stack, so they are generated twice. */
void __accel_decimal_round(struct decimal *decimal, const struct real *real, int64_t count,
			   enum decimal_places places)
{
	struct digits *exact = &decimal->exact;
	int last_not_zero = 0, last_not_nine = 0;
	unsigned int digit = 0;

	__accel_digits_start(exact, real->significand, real->exponent);
	if (places == DIGITS_AFTER_POINT)
		count += exact->point;
	for (int place = 1; place <= count && !digits_are_done(exact); place++) {
		digit = __accel_digits_next(exact);
		if (digit != 0)
			last_not_zero = place;
		if (digit != 9)
			last_not_nine = place;
	}
	const unsigned int dropped = count < 0 ? 0 : __accel_digits_next(exact);

	decimal->rounded_up = rounds_up(real->negative, digit & 1, dropped >= 5,
					dropped % 5 || !digits_are_done(exact));
	decimal->is_power_of_ten = decimal->rounded_up && !last_not_nine;
	if (decimal->is_power_of_ten) {
		decimal->count = 1;
		decimal->point = exact->point + 1 - (count < 0 ? (int)count : 0);
	} else {
		decimal->count = decimal->rounded_up ? last_not_nine : last_not_zero;
		decimal->point = decimal->count ? exact->point : 1;
	}
	decimal->taken = 0;
	__accel_digits_start(exact, real->significand, real->exponent);
}

char __accel_decimal_next(struct decimal *decimal)
{
	if (decimal->taken == decimal->count)
		return '0';
	decimal->taken++;
	if (decimal->is_power_of_ten)
		return '1';
	return '0' + __accel_digits_next(&decimal->exact) +
	       (decimal->rounded_up && decimal->taken == decimal->count);
}
