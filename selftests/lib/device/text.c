// SPDX-License-Identifier: MIT
/* printf(), strtod(), sscanf() and their families against glibc's, on seeded values and formats. */
#include <float.h>
#include <math.h>

#include "kernels/text.h"
#include "rig.h"

#define BATCH (RIG_MEMORY_SIZE / sizeof(struct conversion))
#define BATCHES 8
#define ONE_OF(first, ...)                                              \
	({                                                              \
		__typeof__((first) + 0) all[] = { first, __VA_ARGS__ }; \
		all[below(G_N_ELEMENTS(all))];                          \
	})

static GRand *generator;

RIG_FIXTURE(text);

FIXTURE_SETUP(text)
{
	generator = g_rand_new_with_seed(1);
	ASSERT_OK(rig_open(KERNELS "/text.elf"));
	ASSERT_OK(rig_resize_group(1));
}

static int below(int limit)
{
	return g_rand_int_range(generator, 0, limit);
}

static char letter_of(const char *letters)
{
	return letters[below(strlen(letters))];
}

static uint64_t any_bits(void)
{
	return (uint64_t)g_rand_int(generator) << 32 | g_rand_int(generator);
}

static int64_t any_integer(void)
{
	return below(4) ? (int64_t)any_bits() >> below(64) :
			  ONE_OF(0L, 0, INT32_MIN, INT64_MAX, INT64_MIN);
}

/* Ties, numbers just beside ties and beside powers of ten, and any bits at all. */
static double any_double(void)
{
	const union {
		uint64_t bits;
		double value;
	} any = { any_bits() >> (below(8) ? 0 : below(64)) };
	const double sign = below(2) ? 1 : -1;

	switch (below(8)) {
	case 0:
		return sign * ldexp(below(4096), -below(14));
	case 1:
	case 2:
		return sign * (below(20000) * 5) / pow(10, below(9));
	case 3:
		return sign * pow(10, below(40) - 20) * (1 - 0.5 * pow(10, -below(18)));
	case 4:
		return sign * ldexp(g_rand_double(generator), below(120) - 60);
	case 5:
		return copysign(ONE_OF(0.0, INFINITY, NAN, DBL_MAX, DBL_MIN, DBL_TRUE_MIN, 0.46),
				sign);
	default:
		return any.value;
	}
}

static long double any_long_double(void)
{
	return below(2) ? any_double() :
			  ldexpl(any_bits(), below(8) ? below(200) - 160 : below(32830) - 16500);
}

static quad any_quad(void)
{
	const union {
		uint64_t words[2];
		quad value;
	} any = { { any_bits(), any_bits() >> (below(8) ? 0 : below(64)) } };

	return below(8) == 0 ? any.value : below(2) ? any_double() : (quad)any_double() / 3;
}

static void compare(void (*generate)(struct conversion *))
{
	struct conversion *all = rig.memory;

	for (int batch = 0; batch < BATCHES; batch++) {
		for (struct conversion *c = all; c < all + BATCH; c++) {
			*c = (struct conversion){ .size = below(8) ? TEXT_SIZE : below(12),
						  .rounding = below(3) ? 0 :
									 below(ROUNDING_MODES) };
			generate(c);
		}
		ASSERT_OK(RUN("convert_each", ACCEL_ARG_U32(BATCH)));
		for (const struct conversion *c = all; c < all + BATCH; c++) {
			const struct result *got = &c->result;
			struct result expected;

			convert(c, &expected);
			ASSERT_EQ(0, memcmp(&expected, got, sizeof(expected)))
			TH_LOG("operation %d, mode %u, '%s' of '%s', %d, %d, %ld, %a, %La:\n"
			       "%d '%.99s' %a (error %d), not\n%d '%.99s' %a (error %d)",
			       c->operation, c->rounding, c->format, c->input, c->stars[0],
			       c->stars[1], c->integer, c->real, (long double)c->wide,
			       got->returned, got->text, got->as_double, got->error,
			       expected.returned, expected.text, expected.as_double,
			       expected.error);
		}
	}
}

/* A star that the directive does not use is printed before it. */
static void make_format(struct conversion *c, const char *length, char conversion)
{
	const int stars = below(2) ? 0 : 1 + below(3);
	const bool width_star = stars & 1, precision_star = stars & 2;
	GString *format = g_string_new(stars == 3 ? "<%" : stars ? "%d<%" : "%d%d<%");

	c->stars[0] = below(60) - 30;
	c->stars[1] = below(40) - 10;
	for (int flags = below(4); flags; flags--)
		g_string_append_c(format, letter_of("-+ #0'"));
	if (width_star)
		g_string_append_c(format, '*');
	else if (below(2))
		g_string_append_printf(format, "%d", 1 + below(30));
	if (precision_star)
		g_string_append(format, ".*");
	else if (below(4))
		g_string_append_printf(format, below(20) ? ".%d" : ".",
				       below(ONE_OF(4, 8, 25, 1100)));
	snprintf(c->format, sizeof(c->format), "%s%s%c>%%%%%%d", format->str, length, conversion);
}

static void print_double(struct conversion *c)
{
	c->operation = PRINT_DOUBLE;
	c->real = any_double();
	make_format(c, ONE_OF("", "", "l"), letter_of("fffFeeEgggGaA"));
}

TEST_F(text, doubles_print_as_on_the_host)
{
	compare(print_double);
}

static void print_long_double(struct conversion *c)
{
	c->operation = PRINT_LONG_DOUBLE;
	c->wide = any_long_double();
	make_format(c, ONE_OF("L", "L", "ll"), letter_of("ffFeEgG"));
}

TEST_F(text, long_doubles_print_and_leave_later_arguments_alone)
{
	compare(print_long_double);
}

static void print_other(struct conversion *c)
{
	const char *length = ONE_OF("", "", "hh", "h", "l", "ll", "j", "z", "t", "q");

	c->operation = PRINT_INTEGER;
	c->integer = any_integer();
	strcpy(c->input, ONE_OF("", "a", "caf\xc3\xa9 au lait"));
	switch (below(10)) {
	case 0:
		return make_format(c, "", letter_of("cp"));
	case 1:
		c->integer = 1 + below(127);
		return make_format(c, "l", 'c');
	case 2:
		c->operation = PRINT_STRING;
		return make_format(c, "", 's');
	case 3:
		c->operation = PRINT_WIDE_STRING;
		return make_format(c, "l", 's');
	case 4:
		c->operation = PRINT_COUNT;
		return make_format(c, length, 'n');
	default:
		return make_format(c, length, letter_of("ddiuoxXb"));
	}
}

TEST_F(text, integers_strings_and_pointers_print_as_on_the_host)
{
	compare(print_other);
}

static void print_by_position(struct conversion *c)
{
	const char *parts[] = { "%1$d", "%2$*1$Lg", "%3$.*1$e", "%4$s", "%5$Le", "%6$lx", "%7$Lg" };

	c->operation = PRINT_MIXED;
	c->stars[0] = below(30) - 10;
	c->wide = ldexpl(any_bits(), -below(99));
	c->real = ldexp(any_bits(), -below(99));
	c->integer = any_integer();
	strcpy(c->input, "text");
	for (int left = G_N_ELEMENTS(parts); left; left--) {
		const int chosen = below(left);

		strcat(strcat(c->format, parts[chosen]), " ");
		parts[chosen] = parts[left - 1];
	}
}

TEST_F(text, arguments_are_taken_by_position)
{
	compare(print_by_position);
}

static void print_one_number(struct conversion *c)
{
	c->operation = ONE_OF(FROM_FLOAT, FROM_DOUBLE, FROM_QUAD, FROM_QUAD);
	c->real = any_double();
	c->wide = any_quad();
	/* glibc 2.36 overruns a buffer of one byte. */
	c->size += c->size == 1;
	if (c->operation == FROM_FLOAT)
		c->real = isnan(c->real) ? NAN : (float)c->real;
	if (below(4))
		sprintf(c->format, "%%.%d%c", below(45), letter_of("aAeEfFgG"));
	else
		sprintf(c->format, "%%%c", letter_of("aAeEfFgG"));
}

TEST_F(text, strfromd_and_all_the_bits_of_a_long_double_print)
{
	compare(print_one_number);
}

/* glibc's ecvt() first scales by a power of ten, which is exact only from 1 to 10. */
static void print_digits(struct conversion *c)
{
	c->operation = ONE_OF(DIGITS_E, DIGITS_F, DIGITS_G);
	c->rounding = 0;
	c->real = (1 + below(8000) / 1000.0) * (below(2) ? 1 : -1);
	c->stars[0] = (c->operation == DIGITS_E) + below(20);
	if (c->operation != DIGITS_E)
		c->real = below(2) ? c->real * pow(10, below(9) - 5) : any_double();
}

TEST_F(text, the_old_conversions_round_once)
{
	compare(print_digits);
}

TEST_F(text, streams_get_the_same_text)
{
	const int *lengths = rig.memory;

	ASSERT_OK(RUN("print_to_streams", ACCEL_ARG_F64(0.46)));
	EXPECT_STREQ(g_strdup_printf("0 0.460000 1\n%.300f\nlast 4.6e-01\n", 0.46),
		     rig.output->str);
	EXPECT_EQ(13, lengths[0]);
	EXPECT_EQ(303, lengths[1]);
	EXPECT_EQ(13, lengths[2]);
}

/* The exact decimal of the point halfway to the next float or double, or a hair above that. */
static void write_halfway(struct conversion *c)
{
	const double low = c->operation == TO_FLOAT ? (float)any_double() : any_double();
	const double high = c->operation == TO_FLOAT ? nextafterf(low, 0) : nextafter(low, 0);

	strfrom_quad(c->input, TEXT_SIZE, "%.800e", ((quad)low + high) / 2);
	if (below(2) && isfinite(low))
		strchr(c->input, 'e')[-1] = '1';
}

static void write_any_digits(struct conversion *c)
{
	const bool is_hex = !below(4);
	const int range = c->operation == TO_FLOAT	       ? 60 :
			  c->operation == TO_QUAD && !below(8) ? 5000 :
								 350;
	const int length = 1 + below(50), point = below(2 * length);
	char *end = stpcpy(stpcpy(c->input, ONE_OF("", "", "-", " \t+")), is_hex ? "0x" : "");

	for (int i = 0; i < length; i++) {
		if (i == point)
			*end++ = '.';
		*end++ = letter_of(is_hex ? "0000123456789abcdEFff8" : "00012345678999");
	}
	if (below(8))
		sprintf(end, is_hex ? "p%d" : "E%+d",
			(below(2 * range) - range) * (is_hex ? 33 : 10) / 10);
}

static void parse_number(struct conversion *c)
{
	static const char *const odd[] = {
		"",
		" ",
		".",
		"-",
		"+.e1",
		"1e",
		"1e+",
		"0x",
		"0x.p1",
		"0x1p",
		"1.2.3",
		"-0",
		"0e999999",
		"inf",
		"-INFINITY",
		"infinit",
		"in",
		"nan",
		"-NaN(",
		"nan()",
		"nan(0x123)x",
		"nan(a_b)",
		"1e99999999999999999999",
		"1e-99999999999999999999",
		"0x1p99999999999",
		"0x1p-99999999999",
		"1.7976931348623158e308",
		"1.7976931348623159e308",
		"2.2250738585072011e-308",
		"2.2250738585072013e-308",
		"2.4703282292062328e-324",
		"3.4028235677973366e38",
		"1.17549430e-38",
		"1.18973149535723176508575932662800708e4932",
		"3.3e-4966",
		"0.5",
		"1024",
	};

	c->operation = ONE_OF(TO_FLOAT, TO_DOUBLE, TO_DOUBLE, TO_QUAD);
	switch (below(5)) {
	case 0:
		strcpy(c->input, odd[below(G_N_ELEMENTS(odd))]);
		break;
	case 1:
		write_halfway(c);
		break;
	case 2:
		sprintf(c->input, "%.*g", 1 + below(20), any_double());
		break;
	default:
		write_any_digits(c);
	}
}

TEST_F(text, numbers_parse_as_on_the_host)
{
	compare(parse_number);
}

/* Adds a directive and text that suits it. */
static void add_field(GString *format, GString *text)
{
	const char *start = ONE_OF("%", "%", "%", "%*");
	const char *length = ONE_OF("", "", "hh", "h", "l", "ll", "z");

	switch (below(7)) {
	case 0:
		g_string_append_printf(format, "%s%s%s%c", start, ONE_OF("", "", "3"), length,
				       letter_of("diu"));
		g_string_append_printf(text, ONE_OF("%ld", "%+ld", "%lu", "%ld999"), any_integer());
		break;
	case 1:
		g_string_append_printf(format, "%s%s%c", start, length, letter_of("xXi"));
		g_string_append_printf(text, ONE_OF("%#lx", "-%#lX", "%#lo"), any_integer());
		break;
	case 2:
	case 3:
		g_string_append_printf(format, "%s%s%c", start, ONE_OF("", "l"),
				       letter_of("aefgG"));
		g_string_append_printf(text, ONE_OF("%.*g", "%.*e", "%.*A"), below(25),
				       any_double());
		break;
	case 4:
		g_string_append_printf(format, "%s%s", start, ONE_OF("s", "4s", "c", "3c", "ls"));
		g_string_append(text, "word");
		break;
	case 5:
		g_string_append_printf(format, "%s%s", start,
				       ONE_OF("[a-z]", "[^,; ]", "2[]a-]", "[^]x]", "[0-9]"));
		g_string_append(text, ONE_OF("a-]x", "words", "\xc3\xa9x"));
		break;
	default:
		g_string_append(format, ONE_OF("%n", "%hhn", "%%", "%p"));
		g_string_append(text, ONE_OF("", "%", "(nil)", "0x7f"));
	}
}

static void scan_fields(struct conversion *c)
{
	GString *format = g_string_new(NULL), *text = g_string_new(NULL);

	for (int fields = 1 + below(SCAN_PLACES); fields; fields--) {
		const char *separator = ONE_OF(" ", ",", " ; ");

		add_field(format, text);
		g_string_append(format, separator);
		g_string_append(text, below(12) ? separator : "\n!");
		if (!below(12))
			g_string_truncate(text, 0);
	}
	c->operation = SCAN;
	strcpy(c->format, format->str);
	strcpy(c->input, text->str);
	if (!below(20)) {
		strcpy(c->format, "%lf%n");
		strcpy(c->input,
		       ONE_OF("0x", "-0xg", "1e", "1e+x", "infi", "infx", "-", ".", "0x1p"));
	} else if (!below(20)) {
		strcpy(c->format, "%2$d %1$lf");
		sprintf(c->input, "%d %.20g", below(99), any_double());
	} else if (!below(20)) {
		c->operation = SCAN_LONG_DOUBLE;
		strcpy(c->format, "%Lf %d");
		sprintf(c->input, "%.70Lf 5", ldexpl(any_bits(), -below(70)));
	}
}

TEST_F(text, fields_scan_as_on_the_host)
{
	compare(scan_fields);
}

TEST_HARNESS_MAIN
