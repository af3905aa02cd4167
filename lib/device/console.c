// SPDX-License-Identifier: MIT
/*
 * Standard output and standard error, which both go to the host.
 *
 * picolibc writes a character at a time. So the linker sends its entry points here (--wrap), and
 * formatted text is buffered on the stack.
 */
#include <accel/device.h>

#include "text/print.h"

struct buffered_output {
	struct output output;
	FILE *stream;
	bool failed;
	char text[240];
};

size_t __real_fwrite(const void *data, size_t size, size_t count, FILE *stream);

static void send(const char *text, size_t size)
{
	while (size) {
		size_t sent = __ACCEL_EVALUATE(RVACCEL_INSN_PRINT, text, size);

		text += sent;
		size -= sent;
	}
}

static int send_character(char character, FILE *stream)
{
	send(&character, 1);
	return (unsigned char)character;
}

static FILE console = FDEV_SETUP_STREAM(send_character, NULL, NULL, _FDEV_SETUP_WRITE);

FILE *const stdout = &console;
FILE *const stderr = &console;

size_t __wrap_fwrite(const void *data, size_t size, size_t count, FILE *stream)
{
	if (stream != &console)
		return __real_fwrite(data, size, count, stream);

	send(data, size * count);
	return size ? count : 0;
}

int __wrap_fputs(const char *text, FILE *stream)
{
	size_t size = strlen(text);

	return __wrap_fwrite(text, 1, size, stream) == size ? 0 : EOF;
}

int __wrap_puts(const char *text)
{
	send(text, strlen(text));
	send("\n", 1);
	return 0;
}

static void flush_to_stream(struct output *output)
{
	struct buffered_output *buffered = (struct buffered_output *)output;

	if (__wrap_fwrite(output->buffer, 1, output->used, buffered->stream) != output->used)
		buffered->failed = true;
	output->used = 0;
}

/* picolibc's printf(), fprintf() and vprintf() call this. */
REPLACEABLE int vfprintf(FILE *stream, const char *format, va_list arguments)
{
	struct buffered_output buffered;
	int result;

	buffered.output = (struct output){ .buffer = buffered.text,
					   .capacity = sizeof(buffered.text),
					   .flush = flush_to_stream };
	buffered.stream = stream;
	buffered.failed = false;
	result = __accel_print(&buffered.output, format, arguments);
	flush_to_stream(&buffered.output);
	return buffered.failed ? EOF : result;
}

/* picolibc's alias of vfprintf(). Left undefined, a call to it would link picolibc's version. */
int __d_vfprintf(FILE *stream, const char *format, va_list arguments)
	__attribute__((weak, alias("vfprintf")));
