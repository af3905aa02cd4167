// SPDX-License-Identifier: MIT
/*
 * Launching source. The programs kept for it are those on the device's list that have a recipe,
 * the most recently used first.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "build.h"
#include "device.h"
#include "program.h"
#include "trace/trace.h"

static void put_string(FILE *file, const char *string)
{
	fwrite(string, 1, strlen(string) + 1, file);
}

static int make_recipe(const struct build_request *request, struct recipe *recipe)
{
	const struct accel_build_options *options = &request->options;
	FILE *file = open_memstream(&recipe->bytes, &recipe->size);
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

/* With the device's lock held. The caller gets a reference. */
static struct accel_program *take_kept(struct accel_device *device, const struct recipe *recipe)
{
	struct accel_program *program;

	LIST_FOREACH(program, &device->programs, link) {
		if (program->recipe.size != recipe->size ||
		    memcmp(program->recipe.bytes, recipe->bytes, recipe->size) != 0)
			continue;
		LIST_REMOVE(program, link);
		LIST_INSERT_HEAD(&device->programs, program, link);
		program_get(program);
		return program;
	}
	return NULL;
}

/* With the device's lock held. The caller gets the list's reference. */
static struct accel_program *remove_surplus(struct accel_device *device)
{
	struct accel_program *program;
	unsigned int count = 0;

	LIST_FOREACH(program, &device->programs, link) {
		if (program->recipe.size && ++count > ACCEL_KEPT_PROGRAMS) {
			LIST_REMOVE(program, link);
			return program;
		}
	}
	return NULL;
}

static bool is_same_file(const struct image *a, const struct image *b)
{
	return a->byte_count == b->byte_count && !memcmp(a->bytes, b->bytes, a->byte_count);
}

/*
 * Returns the program to use. That is the one already kept, with its globals, if the build gave the
 * same bytes: another thread was first, or a change to a file made no difference.
 */
static struct accel_program *keep(struct accel_program *built, struct recipe *recipe)
{
	struct accel_device *device = built->device;
	struct accel_program *kept, *old, *surplus;

	device_lock(device);
	old = take_kept(device, recipe);
	if (old && is_same_file(&old->image, &built->image)) {
		LIST_REMOVE(built, link);
		surplus = built;
		kept = old;
	} else {
		if (old)
			LIST_REMOVE(old, link);
		built->recipe = *recipe;
		*recipe = (struct recipe){ 0 };
		kept = take_kept(device, &built->recipe);
		surplus = old ?: remove_surplus(device);
	}
	device_unlock(device);
	if (old && kept == old)
		watch_swap(old->recipe.watch, recipe->watch);
	else if (old)
		program_put(old);
	if (surplus)
		program_put(surplus);
	return kept;
}

static int build_and_keep(struct accel_device *device, const struct build_request *request,
			  struct recipe *recipe, struct accel_program **program)
{
	struct build_result result = { 0 };
	int ret = build_run(request, &result);

	if (!ret)
		ret = watch_create(result.inputs, result.inputs_size, &recipe->watch);
	if (!ret)
		ret = program_load_named(device, request->options.name, result.program, result.size,
					 program);
	if (!ret)
		*program = keep(*program, recipe);
	build_result_fini(&result);
	return ret;
}

/* The caller gets a reference. NULL if there is no such program, or one of its files has changed. */
static struct accel_program *take_current(struct accel_device *device, const struct recipe *recipe)
{
	struct accel_program *program;

	device_lock(device);
	program = take_kept(device, recipe);
	device_unlock(device);
	if (!program || watch_is_unchanged(program->recipe.watch))
		return program;
	program_put(program);
	return NULL;
}

static int get_kept(struct accel_device *device, const struct build_request *request,
		    struct accel_program **program)
{
	struct recipe recipe = { 0 };
	int ret = make_recipe(request, &recipe);

	if (!ret) {
		*program = take_current(device, &recipe);
		if (!*program)
			ret = build_and_keep(device, request, &recipe, program);
	}
	free(recipe.bytes);
	watch_free(recipe.watch);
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
	int ret;

	if (!name)
		return fail_null(name);
	ret = device_check(device) ?: accel_launch_check(NULL, config);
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
