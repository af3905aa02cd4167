// SPDX-License-Identifier: MIT
/* Writing text, and padding it to a directive's width. */
#include <string.h>

#include "print.h"

void __accel_put(struct output *output, const char *text, size_t size)
{
	for (size_t i = 0; i < size; i++)
		put_letter(output, text[i]);
}

void __accel_put_repeated(struct output *output, char letter, int64_t count)
{
	for (; count > 0 && (output->flush || output->used < output->capacity); count--)
		put_letter(output, letter);
	if (count > 0)
		output->total += count;
}

int64_t __accel_start_field(struct output *output, const struct directive *directive, char sign,
			    const char *prefix, int64_t body_size)
{
	const size_t prefix_size = strlen(prefix);
	const int64_t padding = directive->width - !!sign - (int64_t)prefix_size - body_size;

	if (!directive->left && !directive->zero_pads)
		__accel_put_repeated(output, ' ', padding);
	if (sign)
		put_letter(output, sign);
	__accel_put(output, prefix, prefix_size);
	if (!directive->left && directive->zero_pads)
		__accel_put_repeated(output, '0', padding);
	return directive->left ? padding : 0;
}

char *__accel_format_digits(char *end, uint64_t value, unsigned int base, bool upper)
{
	for (; value; value /= base)
		*--end = digit_letter(value % base, upper);
	return end;
}
