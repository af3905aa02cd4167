// SPDX-License-Identifier: MIT
/* Takes a request from the guest apart. See struct build_client. */
#include <sys/stat.h>

#include "builds.h"

/* More than execve() takes. */
#define MAX_STRINGS_SIZE (4 << 20)

struct reader {
	char *next;
	size_t left;
};

static char *take(struct reader *reader, size_t size)
{
	if (size > reader->left)
		return NULL;
	reader->left -= size;
	reader->next += size;
	return reader->next - size;
}

static bool take_struct(struct reader *reader, void *target, size_t size)
{
	const char *bytes = take(reader, size);

	if (bytes)
		memcpy(target, bytes, size);
	return bytes;
}

static char **take_strings(struct reader *reader, size_t size)
{
	char *bytes = take(reader, size);
	GPtrArray *strings;

	if (!bytes || size > MAX_STRINGS_SIZE || (size && bytes[size - 1]))
		return NULL;
	strings = g_ptr_array_new();
	for (char *string = bytes; string < bytes + size; string += strlen(string) + 1)
		g_ptr_array_add(strings, string);
	g_ptr_array_add(strings, NULL);
	return (char **)g_ptr_array_free(strings, false);
}

int request_parse(struct request *request, char *bytes, size_t size)
{
	struct reader reader = { bytes, size };
	struct rvaccel_build_request header;
	struct build_client client;
	char **directory;

	if (!take_struct(&reader, &client, sizeof(client)) ||
	    !(request->mounts = take_strings(&reader, client.mounts_size)) ||
	    !take_struct(&reader, &header, sizeof(header)) ||
	    !(directory = take_strings(&reader, header.sizes[RVACCEL_BUILD_DIRECTORY])) ||
	    !(request->arguments = take_strings(&reader, header.sizes[RVACCEL_BUILD_ARGUMENTS])) ||
	    !(request->environment =
		      take_strings(&reader, header.sizes[RVACCEL_BUILD_ENVIRONMENT])) ||
	    reader.left != header.sizes[RVACCEL_BUILD_STDIN] || !*directory || **directory != '/' ||
	    !*request->arguments)
		return decline("the request is malformed");

	request->flags = header.flags;
	request->umask = client.umask & ACCESSPERMS;
	request->directory = *directory;
	request->input = reader.next;
	request->input_size = reader.left;
	return 0;
}
