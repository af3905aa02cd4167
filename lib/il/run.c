// SPDX-License-Identifier: MIT
/* Running a stream over a domain. */
#include <sys/param.h>

#include "code.h"

/* No fused operations, no errno from libm, and memory is read as several types. */
static const char *const compiler_arguments[] = { "-ffp-contract=off", "-fno-math-errno",
						  "-fno-strict-aliasing", "-w", NULL };

static int check_domain(struct accel_il_domain domain)
{
	if (domain.begin_x > domain.end_x || domain.begin_y > domain.end_y)
		return fail(EINVAL, "the domain (%zu, %zu, %zu, %zu) ends before it begins",
			    domain.begin_x, domain.begin_y, domain.end_x, domain.end_y);
	if (MAX(domain.end_x, domain.end_y) > ACCEL_IL_MAX_COORDINATE)
		return fail(EINVAL, "the domain ends at %zu, and the limit is %d",
			    MAX(domain.end_x, domain.end_y), ACCEL_IL_MAX_COORDINATE);
	return 0;
}

static int launch_rows(const struct accel_il *code, struct accel_stream *stream,
		       struct accel_il_domain domain, struct accel_arg bindings)
{
	const struct accel_build_options options = { .size = sizeof(options),
						     .flags = ACCEL_BUILD_NO_PREAMBLE,
						     .name = KERNEL_NAME,
						     .arguments = compiler_arguments };
	/* A domain can be taller than a grid. */
	const size_t rows = ACCEL_MAX_GRID_Y * code->group.y;
	int ret = 0;

	for (size_t y = domain.begin_y; !ret && y < domain.end_y; y += rows) {
		struct accel_launch_config config = accel_launch_global(
			ACCEL_2D(domain.end_x - domain.begin_x, MIN(rows, domain.end_y - y)));

		config.global_offset = ACCEL_3D(domain.begin_x, y, 0);
		config.stream = stream;
		if (code->group_is_fixed)
			config.block = code->group;
		ret = accel_launch_source(accel_stream_device(stream), code->source, &options,
					  KERNEL_NAME, &config, &bindings, 1);
	}
	return ret;
}

static int launch(struct accel_il *code, struct accel_stream *stream, struct accel_il_domain domain)
{
	struct il_binding bindings[MAX_SLOTS] = { 0 };
	int ret;

	if (!stream)
		return fail(EINVAL, "the stream to launch on is NULL");
	ret = lower(code) ?: check_domain(domain);
	for (unsigned int slot = 0; !ret && slot < code->slot_count; slot++) {
		const struct declared *memory = code->slots[slot];

		ret = describe_binding(code, memory, accel_stream_device(stream), &bindings[slot]);
		if (ret)
			return fail(-ret, "instruction %zu (%s): %s", memory->instruction,
				    reg_name(memory->reg).text, accel_last_error());
	}
	if (ret || domain.begin_x == domain.end_x)
		return ret;
	return launch_rows(code, stream, domain,
			   ACCEL_ARG_BYTES(bindings, (code->slot_count ?: 1) * sizeof(*bindings)));
}

int accel_il_launch(struct accel_il *code, struct accel_stream *stream,
		    struct accel_il_domain domain)
{
	return code_enter(code) ?: code_leave(code, launch(code, stream, domain));
}

int accel_il_run(struct accel_il *code, struct accel_device *device, struct accel_il_domain domain)
{
	struct accel_stream *stream;
	const int ret = accel_il_check(code) ?: accel_stream_default(device, &stream);

	if (ret)
		return ret;
	return accel_il_launch(code, stream, domain) ?: accel_stream_wait(stream, ACCEL_FOREVER);
}
