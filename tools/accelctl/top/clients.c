// SPDX-License-Identifier: MIT
/* A process may exit or close a file at any point in the scan, and is then left out. */
#include "clients.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../pci.h"
#include "common/sysinfo.h"
#include "percent.h"
#include "rvaccel_drm.h"

static const char *const engine_names[ENGINE_COUNT] = { "compute", "copy" };
static const char *const region_names[REGION_COUNT] = { "vram", "sram", "system" };

/* Returns the value of the key "drm-PREFIXNAME", or NULL. */
static const char *find_value(char *const *lines, const char *prefix, const char *name)
{
	g_autofree char *key = g_strconcat("drm-", prefix, name, ":", NULL);

	for (; *lines; lines++)
		if (g_str_has_prefix(*lines, key))
			return *lines + strlen(key) + strspn(*lines + strlen(key), " \t");
	return NULL;
}

/* Returns sizes in bytes, and zero for a missing key. */
static uint64_t find_number(char *const *lines, const char *prefix, const char *name)
{
	char *unit;
	const uint64_t number = g_ascii_strtoull(find_value(lines, prefix, name) ?: "", &unit, 10);

	if (g_str_equal(unit, " MiB"))
		return number << 20;
	return g_str_equal(unit, " KiB") ? number << 10 : number;
}

static char *read_name(pid_t pid)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/comm", pid);
	char *name;
	size_t size;

	if (!g_file_get_contents(path, &name, &size, NULL))
		return NULL;
	/* Strip only the kernel's newline: the name may end in white space of its own. */
	if (size)
		name[size - 1] = '\0';
	return name;
}

static void free_client(void *data)
{
	struct client *client = data;

	g_free(client->name);
	g_free(client->address);
	g_free(client);
}

static struct client *read_client(pid_t pid, const char *fd)
{
	g_autofree char *text = read_attribute("/proc/%d/fdinfo/%s", pid, fd);
	const int64_t time = g_get_monotonic_time();
	g_auto(GStrv) lines = g_strsplit(text ?: "", "\n", -1);
	struct client *client;
	char *name;

	if (g_strcmp0(find_value(lines, "", "driver"), DRM_RVACCEL_NAME) ||
	    !(name = read_name(pid)))
		return NULL;
	client = g_new(struct client, 1);
	*client = (struct client){ .id = find_number(lines, "", "client-id"),
				   .pid = pid,
				   .name = name,
				   .address = g_strdup(find_value(lines, "", "pdev")),
				   .time = time };
	for (int i = 0; i < ENGINE_COUNT; i++) {
		client->busy_ns[i] = find_number(lines, "engine-", engine_names[i]);
		client->capacity[i] = find_number(lines, "engine-capacity-", engine_names[i]) ?: 1;
	}
	for (int i = 0; i < REGION_COUNT; i++)
		client->memory[i] = find_number(lines, "total-", region_names[i]);
	return client;
}

/* dup() and fork() give a file several descriptors, and it counts once. */
static void add_client(struct clients *clients, struct client *client)
{
	const struct client *known = g_hash_table_lookup(clients->by_id, &client->id);

	if (known && known->pid <= client->pid)
		free_client(client);
	else
		g_hash_table_replace(clients->by_id, &client->id, client);
}

/* Compares the link's text, since stat() could hang on a file of a network file system. */
static bool is_accel_node(struct clients *clients, const char *directory, const char *fd)
{
	g_autofree char *link = g_build_filename(directory, fd, NULL);
	char start[sizeof(NODE_DIRECTORY "/")] = "";

	if (readlink(link, start, sizeof(start) - 1) < 0 && errno == EACCES)
		clients->complete = false;
	return g_str_equal(start, NODE_DIRECTORY "/");
}

static void search_process(struct clients *clients, pid_t pid)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/fd", pid);
	g_autoptr(GError) error = NULL;
	g_autoptr(GDir) directory = g_dir_open(path, 0, &error);
	const char *fd;

	if (error && (error->code == G_FILE_ERROR_ACCES || error->code == G_FILE_ERROR_PERM))
		clients->complete = false;
	while (directory && (fd = g_dir_read_name(directory))) {
		struct client *client = is_accel_node(clients, path, fd) ? read_client(pid, fd) :
									   NULL;

		if (client)
			add_client(clients, client);
	}
}

void clients_find(struct clients *clients)
{
	g_autoptr(GDir) directory = g_dir_open("/proc", 0, NULL);
	const char *name;

	clients->by_id = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, free_client);
	clients->time = g_get_monotonic_time();
	/* With hidepid, other users' processes are not even listed. */
	clients->complete = !access("/proc/1", F_OK);
	while (directory && (name = g_dir_read_name(directory)))
		if (g_ascii_isdigit(*name))
			search_process(clients, atoi(name));
}

void clients_clear(struct clients *clients)
{
	g_clear_pointer(&clients->by_id, g_hash_table_unref);
}

double client_percent(const struct client *client, const struct clients *before, enum engine engine)
{
	const struct client unopened = { .time = before->time };
	const struct client *old = g_hash_table_lookup(before->by_id, &client->id);

	if (!old)
		old = &unopened;
	return busy_percent(old->busy_ns[engine], client->busy_ns[engine],
			    (client->time - old->time) * (int64_t)client->capacity[engine]);
}
