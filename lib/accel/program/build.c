// SPDX-License-Identifier: MIT
#include "program/build.h"

#include <string.h>

#include "base/sized.h"
#include "driver/hooks.h"
#include "program/program.h"

#define UTF8_MARK "\xef\xbb\xbf"
#define UTF16_LITTLE_MARK "\xff\xfe"
#define UTF16_BIG_MARK "\xfe\xff"

const char *accel_build_preamble(void)
{
	return "#include <accel/device.h>\n"
	       "#ifndef __ASSEMBLER__\n"
	       "#include <accel/image.h>\n"
	       "#include <accel/vector.h>\n"
	       "#endif\n";
}

static bool starts_with(const struct build_request *request, const char *mark)
{
	return request->options.source_size >= strlen(mark) &&
	       !memcmp(request->source, mark, strlen(mark));
}

static int settle_source(struct build_request *request)
{
	size_t *size = &request->options.source_size;

	if (!*size)
		*size = strnlen(request->source, ACCEL_MAX_SOURCE_SIZE + 1);
	if (*size > ACCEL_MAX_SOURCE_SIZE)
		return fail(EFBIG, "%s has at least %zu bytes, and the limit is %zu",
			    request->options.name, *size, ACCEL_MAX_SOURCE_SIZE);
	if (starts_with(request, UTF16_LITTLE_MARK) || starts_with(request, UTF16_BIG_MARK))
		return fail(ENOEXEC, "%s is UTF-16; save it as UTF-8", request->options.name);
	/* After the preamble, clang would take it for part of a word. */
	if (starts_with(request, UTF8_MARK)) {
		request->source += strlen(UTF8_MARK);
		*size -= strlen(UTF8_MARK);
	}
	return 0;
}

int build_request_init(struct build_request *request, const char *source,
		       const struct accel_build_options *options)
{
	static const char *const no_arguments[] = { NULL };
	struct accel_build_options *chosen = &request->options;
	int ret = options_read(chosen, options, ACCEL_BUILD_NO_PREAMBLE | ACCEL_BUILD_NO_CACHE,
			       "accel_build_options");

	if (ret)
		return ret;
	if (!source)
		return fail(EINVAL, "the source is NULL");
	if ((unsigned int)chosen->language > ACCEL_LANGUAGE_ASSEMBLY)
		return fail(EINVAL, "there is no language %d", chosen->language);
	if (!chosen->name || !*chosen->name)
		chosen->name = "source";
	if (strpbrk(chosen->name, "\r\n"))
		return fail(EINVAL, "the source's name has more than one line: %s", chosen->name);
	if (!chosen->arguments)
		chosen->arguments = no_arguments;
	request->source = source;
	return settle_source(request);
}

static void hand_over_log(struct build_result *result, char **log)
{
	if (log) {
		*log = result->log;
		result->log = NULL;
	}
}

int accel_compile(const char *source, const struct accel_build_options *options, void **data,
		  size_t *size, char **log)
{
	TRACE_CALL(accel_compile, source, options, data, size, log);
	struct build_result result = { 0 };
	struct build_request request;
	int ret;

	if (log)
		*log = NULL;
	if (!data)
		return fail_null(data);
	if (!size)
		return fail_null(size);
	ret = build_request_init(&request, source, options) ?: build_run(&request, &result);
	hand_over_log(&result, log);
	*data = result.program;
	*size = result.size;
	result.program = NULL;
	build_result_fini(&result);
	return ret;
}

int build_and_load(struct accel_device *device, const struct build_request *request,
		   struct accel_program **program, char **log)
{
	struct build_result result = { 0 };
	int ret = build_run(request, &result);

	if (!ret)
		ret = program_load_named(device, request->options.name, result.program, result.size,
					 program);
	hand_over_log(&result, log);
	build_result_fini(&result);
	return ret;
}

int accel_program_build(struct accel_device *device, const char *source,
			const struct accel_build_options *options, struct accel_program **program,
			char **log)
{
	TRACE_CALL(accel_program_build, device, source, options, program, log);
	struct build_request request;
	int ret;

	if (log)
		*log = NULL;
	if (!program)
		return fail_null(program);
	*program = NULL;
	ret = device_check(device) ?: build_request_init(&request, source, options);
	return ret ?: build_and_load(device, &request, program, log);
}
