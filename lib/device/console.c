// SPDX-License-Identifier: MIT
/*
 * Standard output and standard error, which both go to the host.
 *
 * picolibc writes a character at a time. So the linker sends its entry points here (--wrap), and
 * each call's text is gathered on the stack.
 */
#include <accel/device.h>
#include <stdarg.h>

struct gatherer {
	FILE file;
	size_t used;
	char text[240];
};

int __real_vfprintf(FILE *stream, const char *format, va_list arguments);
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

static int gather_character(char character, FILE *stream)
{
	struct gatherer *gatherer = (struct gatherer *)stream;

	if (gatherer->used == sizeof(gatherer->text)) {
		send(gatherer->text, gatherer->used);
		gatherer->used = 0;
	}
	gatherer->text[gatherer->used++] = character;
	return (unsigned char)character;
}

static FILE console = FDEV_SETUP_STREAM(send_character, NULL, NULL, _FDEV_SETUP_WRITE);

FILE *const stdout = &console;
FILE *const stderr = &console;

int __wrap_vfprintf(FILE *stream, const char *format, va_list arguments)
{
	struct gatherer gatherer;
	int result;

	if (stream != &console)
		return __real_vfprintf(stream, format, arguments);

	gatherer.file = (FILE)FDEV_SETUP_STREAM(gather_character, NULL, NULL, _FDEV_SETUP_WRITE);
	gatherer.used = 0;
	result = __real_vfprintf(&gatherer.file, format, arguments);
	send(gatherer.text, gatherer.used);
	return result;
}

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
