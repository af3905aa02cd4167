// SPDX-License-Identifier: MIT
/* Reading operands: indices, swizzles, masks, modifiers and immediates. */
#include <ctype.h>
#include <string.h>

#include "code.h"
#include "scan.h"

/* Negative if the character names no lane. */
static int lane_named(char name)
{
	const char *found = name ? strchr(LANE_NAMES, name) : NULL;

	return found ? (int)(found - LANE_NAMES) : -1;
}

static int word_length(const char *text, bool with_underscores)
{
	int length = 0;

	while (isalnum((unsigned char)text[length]) || (with_underscores && text[length] == '_'))
		length++;
	return length;
}

static int parse_index(const char **text, struct operand *operand)
{
	int ret = scan_expect(text, '[');
	bool negative;

	if (ret)
		return ret;
	if (scan_is_number(*text))
		return scan_integer(text, 0, INT32_MAX, &operand->number) ?: scan_expect(text, ']');

	ret = scan_register(text, &operand->index);
	if (ret)
		return ret;
	if (scan_char(text, '.')) {
		if (word_length(*text, true) != 1 || lane_named(**text) < 0)
			return scan_fail(*text, "one of x, y, z and w for the index");
		operand->index_lane = lane_named(*(*text)++);
	}
	negative = scan_char(text, '-');
	if (negative || scan_char(text, '+'))
		ret = scan_integer(text, -INT32_MAX, INT32_MAX, &operand->number);
	if (negative)
		operand->number = -operand->number;
	return ret ?: scan_expect(text, ']');
}

static int parse_register(const char **text, struct operand *operand)
{
	const int ret = scan_register(text, &operand->reg);

	if (ret)
		return ret;
	if (BIT(operand->reg.file) & INDEXED_FILES)
		return parse_index(text, operand);
	if (scan_char(text, '['))
		return fail(EINVAL, "%s takes no index", reg_name(operand->reg).text);
	return 0;
}

static int parse_mask(const char **text, struct operand *operand)
{
	const char *mask = *text;
	const int length = word_length(mask, true);
	int next = 0, taken;

	memset(operand->lanes, '_', IL_LANES);
	for (taken = 0; taken < length; taken++) {
		const int lane = strchr("_01", mask[taken]) ? next : lane_named(mask[taken]);

		if (lane < next || lane >= IL_LANES)
			break;
		operand->lanes[lane] = mask[taken];
		next = lane + 1;
	}
	if (!length || taken < length)
		return fail(EINVAL, "the mask '%.*s' is not x, y, z and w in order, with _, 0 or 1",
			    length, mask);
	*text += length;
	return 0;
}

static int parse_swizzle(const char **text, struct operand *operand)
{
	const int length = word_length(*text, false);

	if (!length || length > IL_LANES || strspn(*text, LANE_NAMES "01") != (size_t)length)
		return fail(EINVAL, "the swizzle '%.*s' is not one to four of x, y, z, w, 0 and 1",
			    length, *text);
	for (int lane = 0; lane < IL_LANES; lane++)
		operand->lanes[lane] = (*text)[lane < length ? lane : length - 1];
	*text += length;
	return 0;
}

static int parse_lane_set(const char **text, uint8_t *lanes)
{
	*lanes = 0;
	scan_space(text);
	for (int lane; (lane = lane_named(**text)) >= 0; (*text)++)
		*lanes |= BIT(lane);
	if (!*lanes || isalnum((unsigned char)**text))
		return scan_fail(*text, "lanes from x, y, z and w");
	return scan_expect(text, ')');
}

static int add_modifier(struct operand *operand, enum modifier modifier)
{
	if (operand->modifiers & BIT(modifier))
		return fail(EINVAL, "the modifier _%s is given twice", modifier_names[modifier]);
	operand->modifiers |= BIT(modifier);
	if (modifier == MODIFIER_NEG)
		operand->negated_lanes = ALL_LANES;
	return 0;
}

static int parse_divisor(const char **text, struct operand *operand)
{
	uint8_t lanes;
	const int ret = scan_expect(text, '(') ?: parse_lane_set(text, &lanes);

	if (ret)
		return ret;
	operand->divisor_lane = __builtin_ctz(lanes);
	if (lanes != BIT(operand->divisor_lane) || operand->divisor_lane == LANE_X)
		return fail(EINVAL, "_divcomp takes one of y, z and w");
	return 0;
}

static int parse_modifier(const char **text, struct operand *operand)
{
	if (scan_word(text, "bx2"))
		return add_modifier(operand, MODIFIER_BIAS) ?: add_modifier(operand, MODIFIER_X2);
	for (int modifier = 0; modifier < MODIFIER_COUNT; modifier++) {
		int ret;

		if (!scan_word(text, modifier_names[modifier]))
			continue;
		ret = add_modifier(operand, modifier);
		if (!ret && modifier == MODIFIER_DIVCOMP)
			return parse_divisor(text, operand);
		if (!ret && modifier == MODIFIER_NEG && scan_char(text, '('))
			return parse_lane_set(text, &operand->negated_lanes);
		return ret;
	}
	return fail(EINVAL, "there is no modifier '_%.*s'", word_length(*text, false), *text);
}

static int check_modifiers(const struct operand *operand, enum operand_kind kind)
{
	unsigned int refused = operand->modifiers & ~BIT(MODIFIER_NEG);

	if (kind == OPERAND_DOUBLE)
		refused &= ~BIT(MODIFIER_ABS);
	else if (kind != OPERAND_INTEGER)
		refused = 0;
	if (refused)
		return fail(EINVAL, "the modifier _%s is for floats, and this source is %s",
			    modifier_names[__builtin_ctz(refused)],
			    kind == OPERAND_DOUBLE ? "a double" : "an integer");
	return 0;
}

static int parse_register_source(const char **text, enum operand_kind kind, struct operand *operand)
{
	bool swizzled = false;
	int ret;

	if (scan_char(text, '-'))
		add_modifier(operand, MODIFIER_NEG);
	ret = parse_register(text, operand);
	while (!ret) {
		if (scan_char(text, '_')) {
			ret = parse_modifier(text, operand);
		} else if (!swizzled && scan_char(text, '.')) {
			ret = parse_swizzle(text, operand);
			swizzled = true;
		} else {
			return check_modifiers(operand, kind);
		}
	}
	return ret;
}

static int parse_immediate(struct accel_il *code, const char **text, enum operand_kind kind,
			   struct operand *operand)
{
	const bool is_list = scan_char(text, '(');
	const bool is_double = kind == OPERAND_DOUBLE;
	union {
		uint32_t lanes[IL_LANES];
		double doubles[IL_LANES / 2];
	} value = { 0 };
	const int room = is_double ? ACCEL_COUNT(value.doubles) : ACCEL_COUNT(value.lanes);
	int count = 0, ret;

	do {
		ret = is_double ? scan_double(text, &value.doubles[count]) :
				  scan_lane(text, kind, &value.lanes[count]);
	} while (!ret && ++count < room && is_list && scan_char(text, ','));
	if (!ret && is_list)
		ret = scan_expect(text, ')');
	if (ret)
		return ret;

	for (; count < room; count++) {
		if (is_double)
			value.doubles[count] = value.doubles[count - 1];
		else
			value.lanes[count] = value.lanes[count - 1];
	}
	return literal_intern(code, value.lanes, &operand->reg);
}

int parse_operand(struct accel_il *code, const char **text, enum operand_kind kind,
		  struct operand *operand)
{
	int ret;

	memcpy(operand->lanes, LANE_NAMES, IL_LANES);
	scan_space(text);
	switch (kind) {
	case OPERAND_NUMBER:
		return scan_integer(text, INT32_MIN, UINT32_MAX, &operand->number);
	case OPERAND_LANE:
		return scan_lane(text, OPERAND_BITS, (uint32_t *)&operand->number);
	case OPERAND_DECLARED:
		return parse_register(text, operand);
	case OPERAND_DESTINATION:
		ret = parse_register(text, operand);
		if (!ret && scan_char(text, '.'))
			ret = parse_mask(text, operand);
		if (!ret && scan_char(text, '_'))
			return fail(EINVAL,
				    "a destination's modifiers go on the instruction's name");
		return ret;
	default:
		if (**text == '(' || scan_is_number(*text))
			return parse_immediate(code, text, kind, operand);
		return parse_register_source(text, kind, operand);
	}
}
