// SPDX-License-Identifier: MIT
/* The JSON writer, against Python's parser. */
#include <math.h>

#include "accelctl_rig.h"
#include "common/json.h"

static char *output_of(struct json_object *value)
{
	const int saved = dup(STDOUT_FILENO);

	enter_new_directory();
	fflush(stdout);
	dup2(creat("out", 0600), STDOUT_FILENO);
	json_print(value);
	fflush(stdout);
	dup2(saved, STDOUT_FILENO);
	return read_file("out");
}

TEST(any_byte_is_kept_or_replaced)
{
	struct json_object *strings = json_object_new_array();
	const char *text;

	for (int byte = 1; byte <= UINT8_MAX; byte++)
		json_object_array_add(strings, json_text((char[]){ '<', (char)byte, '>', 0 }));
	text = output_of(JSON_OBJECT({ "\"\n", strings }));
	EXPECT_JSON(
		text,
		"it == {'\"\\n': [bytes([60, byte, 62]).decode(errors='replace') for byte in range(1, 256)]}");
	EXPECT_MATCHES(text, "\\A[ -~]+\n\\z");
}

TEST(unicode_survives)
{
	struct json_object *strings =
		JSON_OBJECT({ "good", json_text("\xc2\x9b\xc3\xa9\xe2\x80\xa8\xf0\x9f\x98\x80") },
			    { "cut", json_text("a\xe2") }, { "overlong", json_text("\xc0\x80") },
			    { "surrogate", json_text("\xed\xa0\x80") });

	EXPECT_JSON(output_of(strings),
		    "it == {'good': '\\x9b\\xe9\\u2028\\U0001f600', 'cut': 'a\\ufffd', "
		    "'overlong': '\\ufffd' * 2, 'surrogate': '\\ufffd' * 3}");
}

TEST(values_nest)
{
	struct json_object *all = json_object_new_array();

	json_object_array_add(all, json_object_new_object());
	json_object_array_add(all, json_object_new_uint64(UINT64_MAX));
	json_object_array_add(all, json_real("%.1f", 0.26));
	json_object_array_add(all, json_real("%.1f", NAN));
	json_object_array_add(all, json_real("%g", INFINITY));
	json_object_array_add(all, json_object_new_boolean(true));
	json_object_array_add(all, json_text(""));
	json_object_array_add(all, json_text(NULL));
	EXPECT_JSON(output_of(JSON_OBJECT({ "none", json_object_new_array() }, { "all", all })),
		    "it == {'none': [], 'all': [{}, 2**64 - 1, 0.3, None, None, True, '', None]}");
}

TEST_HARNESS_MAIN
