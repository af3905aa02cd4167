// SPDX-License-Identifier: MIT
/* Lists the renames that are left to the client, and undoes a build that is declined or cancelled. */
#include <errno.h>
#include <stdio.h>

#include "builds.h"

#define MAX_CREATED 10000

int outputs_add_created(struct outputs *outputs, const struct place *place)
{
	g_ptr_array_add(outputs->created, g_strdup(place->path));
	return outputs->created->len > MAX_CREATED ? decline("the build creates too many files") :
						     0;
}

/* A temporary file is one that the build has created, or one in a directory that it has. */
static bool is_temporary(const struct outputs *outputs, const struct place *place)
{
	for (guint i = 0; i < outputs->created->len; i++)
		if (path_is_within(place->path, outputs->created->pdata[i]))
			return true;
	return false;
}

int outputs_check_in_place(const struct outputs *outputs, const struct place *place)
{
	const GByteArray *renames = outputs->renames;

	for (guint at = 0; renames && at < renames->len;
	     at += strlen((char *)renames->data + at) + 1)
		if (g_str_equal(place->path, (char *)renames->data + at))
			return decline("the build uses its own output %s", place->path);
	return 0;
}

static int leave_to_client(GByteArray *renames, const char *from, const char *to)
{
	g_byte_array_append(renames, (const guint8 *)from, strlen(from) + 1);
	g_byte_array_append(renames, (const guint8 *)to, strlen(to) + 1);
	return renames->len > RVACCEL_BUILD_MAX_MESSAGE ?
		       decline("the build has too many outputs") :
		       0;
}

/* The compilers finish each output by renaming it. */
int outputs_rename(struct outputs *outputs, const struct place *from, const struct place *to)
{
	if (from->fd < 0)
		return -ENOENT;
	if (!S_ISREG(from->status.st_mode))
		return decline("the build renames %s, which is not a regular file", from->path);
	if (to->fd >= 0 && S_ISDIR(to->status.st_mode))
		return -EISDIR;
	if (outputs->renames && !is_temporary(outputs, to))
		return leave_to_client(outputs->renames, from->path, to->path);
	if (renameat(from->parent, from->name, to->parent, to->name))
		return -errno;
	return to->fd < 0 ? outputs_add_created(outputs, to) : 0;
}

/* The guest may have put links on these paths, but Landlock keeps this where the guest can write. */
void outputs_remove_created(const struct outputs *outputs)
{
	for (guint i = outputs->created->len; i--;)
		remove(outputs->created->pdata[i]);
}
