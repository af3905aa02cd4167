// SPDX-License-Identifier: MIT
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "monitor.h"

unsigned int occurrences(const char *text, const char *format, ...)
{
	unsigned int count = 0;
	va_list args;
	char *wanted;

	va_start(args, format);
	MUST(or_errno(vasprintf(&wanted, format, args)));
	va_end(args);

	for (; (text = strstr(text, wanted)); text++)
		count++;
	free(wanted);
	return count;
}

const char *fdinfo_text(const struct client *client)
{
	return require_file(FORMAT("/proc/self/fdinfo/%d", client->fd));
}

uint64_t fdinfo_number(const struct client *client, const char *key)
{
	const char *text = fdinfo_text(client), *line;
	char label[64], *unit;
	uint64_t value;

	snprintf(label, sizeof(label), "\n%s:", key);
	line = strstr(text, label);
	if (!line)
		errx(EXIT_FAILURE, "fdinfo has no %s:\n%s", key, text);
	value = strtoull(line + strlen(label), &unit, 10);
	if (!strncmp(unit, " MiB", 4))
		return value * MIB;
	return strncmp(unit, " KiB", 4) ? value : value * 1024;
}

void stream_work(struct stream *stream, uint64_t nanoseconds)
{
	MUST(stream_submit(stream, OP_START(stream, KERNEL_WORK, nanoseconds)));
	MUST(stream_finish(stream) ? -EIO : 0);
}

uint64_t stream_clock(struct stream *stream)
{
	const struct buffer word = buffer_create(stream->client, PAGE, HOST);

	MUST(stream_run(stream, op_timestamp(word.address)) ? -EIO : 0);
	return *(const uint64_t *)word.data;
}

void device_reset(void)
{
	set_attribute(device_attribute("reset"), "1");
}

void device_autosuspend(void)
{
	set_attribute(device_attribute("power/autosuspend_delay_ms"), "0");
	if (!COMES_TRUE(device_is_suspended()))
		errx(EXIT_FAILURE, "the device stays awake");
	/* With this delay, a device that is woken stays awake. */
	set_attribute(device_attribute("power/autosuspend_delay_ms"), "1000000");
	if (!device_is_suspended())
		errx(EXIT_FAILURE, "setting the delay woke the device");
}

void device_restore_delay(void)
{
	set_attribute(device_attribute("power/autosuspend_delay_ms"), "5000");
}
