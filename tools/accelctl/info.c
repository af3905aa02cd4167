// SPDX-License-Identifier: MIT
/* accelctl info: one table of properties, as text or as JSON. */
#include <accel.h>
#include <err.h>
#include <glib.h>
#include <inttypes.h>
#include <stdio.h>

#include "accelctl.h"
#include "json.h"

#define LABEL_WIDTH 18

/* How the text shows a value. JSON has sizes in bytes, and no units. */
enum format {
	FORMAT_STRING,
	FORMAT_NUMBER,
	FORMAT_WORDS,
	FORMAT_KIB,
	FORMAT_MIB,
	FORMAT_FLAG,
	FORMAT_SHAPE,
};

struct property {
	const char *key;
	const char *label; /* NULL if the heading has it */
	enum format format;
	union {
		uint64_t number;
		const char *string; /* NULL if the device has no such thing */
		struct accel_dim3 shape;
	};
};

struct facts {
	struct accel_device_info info;
	const char *backend;
	uint64_t free_memory;
	uint64_t free_sram;
};

static void print_property(const struct property *property)
{
	g_autofree char *label = g_strconcat(property->label, ":", NULL);

	if (!property->label || (property->format == FORMAT_STRING && !property->string))
		return;
	printf("  %-*s ", LABEL_WIDTH, label);
	switch (property->format) {
	case FORMAT_STRING:
		puts(property->string);
		break;
	case FORMAT_NUMBER:
		printf("%" PRIu64 "\n", property->number);
		break;
	case FORMAT_WORDS:
		printf("%" PRIu64 " of 32 bits\n", property->number);
		break;
	case FORMAT_KIB:
		printf("%" PRIu64 " KiB\n", property->number >> 10);
		break;
	case FORMAT_MIB:
		printf("%" PRIu64 " MiB\n", property->number >> 20);
		break;
	case FORMAT_FLAG:
		puts(property->number ? "yes" : "no");
		break;
	case FORMAT_SHAPE:
		printf("%zu x %zu x %zu\n", property->shape.x, property->shape.y,
		       property->shape.z);
		break;
	}
}

static void write_property(struct json *json, const struct property *property)
{
	switch (property->format) {
	case FORMAT_STRING:
		json_string(json, property->key, property->string);
		break;
	case FORMAT_FLAG:
		json_boolean(json, property->key, property->number);
		break;
	case FORMAT_SHAPE:
		json_begin_array(json, property->key);
		json_integer(json, NULL, property->shape.x);
		json_integer(json, NULL, property->shape.y);
		json_integer(json, NULL, property->shape.z);
		json_end_array(json);
		break;
	default:
		json_integer(json, property->key, property->number);
	}
}

/* Scripts rely on the keys: add to them, and change none. */
static void show_facts(const struct facts *facts, struct json *json)
{
	const struct accel_device_info *info = &facts->info;
	const bool pci = info->type == ACCEL_DEVICE_PCI;
	g_autofree char *version =
		g_strdup_printf("%u.%u", info->hardware_major, info->hardware_minor);
	const struct property properties[] = {
		{ "index", NULL, FORMAT_NUMBER, .number = info->index },
		{ "name", NULL, FORMAT_STRING, .string = info->name },
		{ "backend", "backend", FORMAT_STRING, .string = facts->backend },
		{ "type", "type", FORMAT_STRING, .string = pci ? "PCI" : "emulated" },
		{ "node", "node", FORMAT_STRING, .string = info->node },
		{ "bus_id", "PCI address", FORMAT_STRING, .string = pci ? info->bus_id : NULL },
		{ "hardware_version", "hardware version", FORMAT_STRING, .string = version },
		{ "isa", "instruction set", FORMAT_STRING, .string = info->isa },
		{ "cores", "cores", FORMAT_NUMBER, .number = info->clusters * info->cluster_cores },
		{ "clusters", "clusters", FORMAT_NUMBER, .number = info->clusters },
		{ "cluster_cores", "cores per cluster", FORMAT_NUMBER,
		  .number = info->cluster_cores },
		{ "vmem_size", "VMEM per core", FORMAT_KIB, .number = info->vmem_size },
		{ "memory_size", "memory", FORMAT_MIB, .number = info->memory_size },
		{ "memory_free", "free memory", FORMAT_MIB, .number = facts->free_memory },
		{ "sram_size", "SRAM", FORMAT_KIB, .number = info->sram_size },
		{ "sram_free", "free SRAM", FORMAT_KIB, .number = facts->free_sram },
		{ "ecc", "ECC", FORMAT_FLAG, .number = info->ecc },
		{ "host_threads", "host threads", FORMAT_NUMBER, .number = info->host_threads },
		{ "interrupt_vectors", "interrupt vectors", FORMAT_NUMBER,
		  .number = info->interrupt_vectors },
		{ "ring_size", "ring size", FORMAT_NUMBER, .number = info->ring_size },
		{ "multiprocessors", "multiprocessors", FORMAT_NUMBER,
		  .number = info->multiprocessors },
		{ "multiprocessor_cores", "cores in each", FORMAT_NUMBER,
		  .number = info->multiprocessor_cores },
		{ "multiprocessor_registers", "registers in each", FORMAT_WORDS,
		  .number = info->multiprocessor_registers },
		{ "warp_size", "warp size", FORMAT_NUMBER, .number = info->warp_size },
		{ "max_block_threads", "threads per block", FORMAT_NUMBER,
		  .number = info->max_block_threads },
		{ "max_block_shared_size", "shared per block", FORMAT_KIB,
		  .number = info->max_block_shared_size },
		{ "max_block", "largest block", FORMAT_SHAPE, .shape = info->max_block },
		{ "max_grid", "largest grid", FORMAT_SHAPE, .shape = info->max_grid },
	};

	if (json) {
		json_begin_object(json, NULL);
		for (size_t i = 0; i < ACCEL_COUNT(properties); i++)
			write_property(json, &properties[i]);
		json_end_object(json);
	} else {
		printf("%sdevice %u: %s\n", info->index ? "\n" : "", info->index, info->name);
		for (size_t i = 0; i < ACCEL_COUNT(properties); i++)
			print_property(&properties[i]);
	}
}

static bool show_device(unsigned int index, struct json *json)
{
	struct facts facts = { .info.size = sizeof(facts.info) };
	struct accel_device *device;
	bool ok = !accel_device_open_index(index, NULL, &device) &&
		  !accel_backend_get_active(&facts.backend) &&
		  !accel_device_get_info(device, &facts.info) &&
		  !accel_device_get_free_memory(device, &facts.free_memory) &&
		  !accel_device_get_free_sram(device, &facts.free_sram);

	if (ok)
		show_facts(&facts, json);
	else
		warnx("%s", accel_last_error());
	accel_device_close(device);
	return ok;
}

static bool show_devices(struct json *json)
{
	const int count = accel_device_count();
	bool ok = show_device(0, json); /* with no device, this says why */

	for (int i = 1; i < count; i++)
		ok &= show_device(i, json);
	return ok;
}

bool run_info(int argc, char **argv)
{
	static const struct option options[] = { { "json", no_argument, NULL, 'j' }, { 0 } };
	struct json json = { 0 };
	bool as_json = false, ok;

	while (next_option(argc, argv, options) != -1)
		as_json = true;
	refuse_arguments(argc, argv);
	if (!as_json)
		return show_devices(NULL);

	json_begin_object(&json, NULL);
	json_string(&json, "library_version", accel_version());
	json_begin_array(&json, "devices");
	ok = show_devices(&json);
	json_end_array(&json);
	json_end_object(&json);
	return ok;
}
