// SPDX-License-Identifier: MIT
/* The JSON writer, against Python's parser. */
#include <math.h>

#include "../../../tools/accelctl/json.h"
#include "accelctl_rig.h"

static char *output_of(void (*write_members)(struct json *json))
{
	const int saved = dup(STDOUT_FILENO);
	struct json json = { 0 };

	enter_new_directory();
	fflush(stdout);
	dup2(creat("out", 0600), STDOUT_FILENO);
	json_begin_object(&json, NULL);
	write_members(&json);
	json_end_object(&json);
	fflush(stdout);
	dup2(saved, STDOUT_FILENO);
	return read_file("out");
}

static void write_each_byte(struct json *json)
{
	json_begin_array(json, "\"\n");
	for (int byte = 1; byte <= UINT8_MAX; byte++)
		json_string(json, NULL, (char[]){ '<', (char)byte, '>', 0 });
	json_end_array(json);
}

TEST(any_byte_is_kept_or_replaced)
{
	const char *text = output_of(write_each_byte);

	EXPECT_JSON(
		text,
		"it == {'\"\\n': [bytes([60, byte, 62]).decode(errors='replace') for byte in range(1, 256)]}");
	EXPECT_MATCHES(text, "\\A[ -~]+\n\\z");
}

static void write_unicode(struct json *json)
{
	json_string(json, "good", "\xc2\x9b\xc3\xa9\xe2\x80\xa8\xf0\x9f\x98\x80");
	json_string(json, "cut", "a\xe2");
	json_string(json, "overlong", "\xc0\x80");
	json_string(json, "surrogate", "\xed\xa0\x80");
}

TEST(unicode_survives)
{
	EXPECT_JSON(output_of(write_unicode),
		    "it == {'good': '\\x9b\\xe9\\u2028\\U0001f600', 'cut': 'a\\ufffd', "
		    "'overlong': '\\ufffd' * 2, 'surrogate': '\\ufffd' * 3}");
}

static void write_values(struct json *json)
{
	json_begin_array(json, "none");
	json_end_array(json);
	json_begin_array(json, "all");
	json_begin_object(json, NULL);
	json_end_object(json);
	json_integer(json, NULL, UINT64_MAX);
	json_real(json, NULL, 0.26, 1);
	json_real(json, NULL, NAN, 1);
	json_real(json, NULL, INFINITY, 1);
	json_boolean(json, NULL, true);
	json_string(json, NULL, "");
	json_string(json, NULL, NULL);
	json_end_array(json);
}

TEST(values_nest)
{
	EXPECT_JSON(output_of(write_values),
		    "it == {'none': [], 'all': [{}, 2**64 - 1, 0.3, None, None, True, '', None]}");
}

TEST_HARNESS_MAIN
