// SPDX-License-Identifier: MIT
#include "packet.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define ESCAPE '}'
#define ESCAPE_FLIP 0x20

void packet_printf(struct packet *packet, const char *format, ...)
{
	va_list args;
	int length;

	va_start(args, format);
	length = vsnprintf(packet->text + packet->length, sizeof(packet->text) - packet->length,
			   format, args);
	va_end(args);
	packet->length = MIN(packet->length + MAX(length, 0), PACKET_SIZE);
}

void packet_add_hex(struct packet *packet, const void *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		packet_printf(packet, "%02x", ((const uint8_t *)bytes)[i]);
}

void packet_add_binary(struct packet *packet, const void *bytes, size_t size)
{
	for (size_t i = 0; i < size && packet->length + 2 <= PACKET_SIZE; i++) {
		char byte = ((const char *)bytes)[i];

		if (byte == '#' || byte == '$' || byte == '*' || byte == ESCAPE) {
			packet->text[packet->length++] = ESCAPE;
			byte ^= ESCAPE_FLIP;
		}
		packet->text[packet->length++] = byte;
	}
}

void packet_add_outcome(struct packet *packet, bool succeeded)
{
	packet_printf(packet, succeeded ? "OK" : "E01");
}

bool scan_word(const char **text, const char *word)
{
	if (strncmp(*text, word, strlen(word)) != 0)
		return false;
	*text += strlen(word);
	return true;
}

bool scan_number(const char **text, uint64_t *number)
{
	char *end;

	if (!isxdigit((unsigned char)**text))
		return false;
	*number = strtoull(*text, &end, 16);
	*text = end;
	return true;
}

bool scan_pair(const char **text, uint64_t *first, uint64_t *second)
{
	return scan_number(text, first) && scan_word(text, ",") && scan_number(text, second);
}

bool scan_bytes(const char **text, void *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++, *text += 2) {
		const char *digits = *text;

		if (!isxdigit((unsigned char)digits[0]) || !isxdigit((unsigned char)digits[1]))
			return false;
		((uint8_t *)bytes)[i] = strtoul((char[]){ digits[0], digits[1], 0 }, NULL, 16);
	}
	return true;
}
