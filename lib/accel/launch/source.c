// SPDX-License-Identifier: MIT
#include "launch/source.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "driver/hooks.h"
#include "launch/watch.h"
#include "program/build.h"
#include "program/program.h"

/* The source and options that a program was built from, in one string of bytes. */
struct key {
	char *bytes;
	size_t size;
};

struct entry {
	LIST_ENTRY(entry) link;
	atomic_uint references;
	struct key key;
	pthread_mutex_t watch_lock;
	struct watch *watch; /* on the other files that the build read */
	struct accel_program *program;
};

struct source_cache {
	pthread_mutex_t lock; /* no other is taken under it */
	LIST_HEAD(, entry) entries; /* the most recently used first */
};

static void entry_free(struct entry *entry)
{
	if (entry->program)
		program_put(entry->program);
	watch_free(entry->watch);
	free(entry->key.bytes);
	free(entry);
}

static void entry_put(struct entry *entry)
{
	if (entry && !--entry->references)
		entry_free(entry);
}

int source_cache_init(struct accel_device *device)
{
	return allocate_zeroed(device->source_cache) ?:
		       pthread_mutex_init(&device->source_cache->lock, NULL);
}

void source_cache_fini(struct accel_device *device)
{
	struct entry *entry, *next;

	LIST_FOREACH_SAFE(entry, &device->source_cache->entries, link, next)
		entry_put(entry);
	free(device->source_cache);
}

static void put_string(FILE *file, const char *string)
{
	fwrite(string, 1, strlen(string) + 1, file);
}

static int make_key(const struct build_request *request, struct key *key)
{
	const struct accel_build_options *options = &request->options;
	FILE *file = open_memstream(&key->bytes, &key->size);
	bool failed;

	if (!file)
		return fail_memory();
	fprintf(file, "%u %d %zu ", options->flags, options->language, options->source_size);
	fwrite(request->source, 1, options->source_size, file);
	put_string(file, options->name);
	for (const char *const *argument = options->arguments; *argument; argument++)
		put_string(file, *argument);
	failed = ferror(file);
	return fclose(file) || failed ? fail_memory() : 0;
}

/* This and the next need the cache's lock. */
static struct entry *find(struct source_cache *cache, const struct key *key)
{
	struct entry *entry;

	LIST_FOREACH(entry, &cache->entries, link) {
		if (entry->key.size == key->size &&
		    !memcmp(entry->key.bytes, key->bytes, key->size))
			break;
	}
	return entry;
}

static struct entry *find_surplus(struct source_cache *cache)
{
	struct entry *entry = LIST_FIRST(&cache->entries);

	for (unsigned int i = 0; entry && i < ACCEL_KEPT_PROGRAMS; i++)
		entry = LIST_NEXT(entry, link);
	return entry;
}

/* Returns a reference, or NULL if there is no such program or one of its files has changed. */
static struct accel_program *get_current(struct source_cache *cache, const struct key *key)
{
	struct accel_program *program = NULL;
	struct entry *entry;

	pthread_mutex_lock(&cache->lock);
	entry = find(cache, key);
	if (entry) {
		entry->references++;
		LIST_REMOVE(entry, link);
		LIST_INSERT_HEAD(&cache->entries, entry, link);
	}
	pthread_mutex_unlock(&cache->lock);
	if (!entry)
		return NULL;

	pthread_mutex_lock(&entry->watch_lock);
	if (watch_is_unchanged(entry->watch)) {
		program = entry->program;
		program_get(program);
	}
	pthread_mutex_unlock(&entry->watch_lock);
	entry_put(entry);
	return program;
}

static bool is_same_file(const struct elf_file *a, const struct elf_file *b)
{
	return a->byte_count == b->byte_count && !memcmp(a->bytes, b->bytes, a->byte_count);
}

/*
 * Returns a reference to the program to use. That is the one already kept, with its globals, if the
 * build gave the same bytes: another thread was first, or a change to a file made no difference.
 */
static struct accel_program *insert(struct source_cache *cache, struct entry *built)
{
	struct accel_program *program, *duplicate = NULL;
	struct entry *old;

	pthread_mutex_lock(&cache->lock);
	old = find(cache, &built->key);
	if (old && is_same_file(&old->program->elf, &built->program->elf)) {
		duplicate = built->program;
		built->program = old->program;
		program_get(old->program);
	}
	program = built->program;
	program_get(program);
	LIST_INSERT_HEAD(&cache->entries, built, link);
	old = old ?: find_surplus(cache);
	if (old)
		LIST_REMOVE(old, link);
	pthread_mutex_unlock(&cache->lock);
	entry_put(old);
	if (duplicate)
		program_put(duplicate);
	return program;
}

/* Takes the key over. */
static int build_and_keep(struct accel_device *device, const struct build_request *request,
			  struct key *key, struct accel_program **program)
{
	struct build_result result = { 0 };
	struct entry *built;
	int ret = allocate_zeroed(built);

	if (ret)
		return ret;
	*built = (struct entry){ .references = 1,
				 .key = *key,
				 .watch_lock = PTHREAD_MUTEX_INITIALIZER };
	key->bytes = NULL;
	ret = build_run(request, &result) ?:
		      watch_create(result.inputs, result.inputs_size, &built->watch);
	if (!ret)
		ret = program_load_named(device, request->options.name, result.program, result.size,
					 &built->program);
	build_result_fini(&result);
	if (ret) {
		entry_free(built);
		return ret;
	}
	device_remove_child(device, &built->program->child);
	*program = insert(device->source_cache, built);
	return 0;
}

static int get_kept(struct accel_device *device, const struct build_request *request,
		    struct accel_program **program)
{
	struct key key = { 0 };
	int ret = make_key(request, &key);

	if (!ret) {
		*program = get_current(device->source_cache, &key);
		if (!*program)
			ret = build_and_keep(device, request, &key, program);
	}
	free(key.bytes);
	return ret;
}

int accel_launch_source(struct accel_device *device, const char *source,
			const struct accel_build_options *options, const char *name,
			const struct accel_launch_config *config, const struct accel_arg *args,
			size_t count)
{
	TRACE_CALL(accel_launch_source, device, source, options, name, config, args, count);
	struct build_request request;
	struct accel_program *program;
	struct accel_kernel *kernel;
	bool keeps;
	int ret = null_check(name) ?: device_check(device) ?: accel_launch_check(NULL, config);

	if (!ret)
		ret = build_request_init(&request, source, options);
	if (ret)
		return ret;

	keeps = !(request.options.flags & ACCEL_BUILD_NO_CACHE);
	ret = keeps ? get_kept(device, &request, &program) :
		      build_and_load(device, &request, &program, NULL);
	if (ret)
		return ret;
	ret = accel_program_find_kernel(program, name, &kernel);
	if (!ret)
		ret = accel_launch(kernel, config, args, count);
	if (keeps)
		program_put(program);
	else
		accel_program_free(program);
	return ret;
}
