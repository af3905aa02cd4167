// SPDX-License-Identifier: MIT
/* accelctl info: one table of properties, as text or as JSON. */
#include <accel.h>
#include <glib.h>
#include <inttypes.h>
#include <stdio.h>

#include "accelctl.h"
#include "common/json.h"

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
	const char *label; /* NULL for a property that the heading shows */
	enum format format;
	union {
		uint64_t number;
		const char *string; /* NULL if the device has no such thing */
		struct accel_dim3 shape;
	};
};

struct device_state {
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

static struct json_object *property_to_json(const struct property *property)
{
	struct json_object *shape;

	switch (property->format) {
	case FORMAT_STRING:
		return json_text(property->string);
	case FORMAT_FLAG:
		return json_object_new_boolean(!!property->number);
	case FORMAT_SHAPE:
		shape = json_object_new_array();
		json_object_array_add(shape, json_object_new_uint64(property->shape.x));
		json_object_array_add(shape, json_object_new_uint64(property->shape.y));
		json_object_array_add(shape, json_object_new_uint64(property->shape.z));
		return shape;
	default:
		return json_object_new_uint64(property->number);
	}
}

/* Appends to the JSON array, or prints text if that is NULL. Scripts rely on the keys' names. */
static void show_properties(const struct device_state *state, struct json_object *devices)
{
	const struct accel_device_info *info = &state->info;
	const bool pci = info->type == ACCEL_DEVICE_PCI;
	g_autofree char *version =
		g_strdup_printf("%u.%u", info->hardware_major, info->hardware_minor);
	const struct property properties[] = {
		{ "index", NULL, FORMAT_NUMBER, .number = info->index },
		{ "name", NULL, FORMAT_STRING, .string = info->name },
		{ "backend", "backend", FORMAT_STRING, .string = state->backend },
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
		{ "memory_free", "free memory", FORMAT_MIB, .number = state->free_memory },
		{ "sram_size", "SRAM", FORMAT_KIB, .number = info->sram_size },
		{ "sram_free", "free SRAM", FORMAT_KIB, .number = state->free_sram },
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

	if (devices) {
		struct json_object *device = json_object_new_object();

		for (size_t i = 0; i < ACCEL_COUNT(properties); i++)
			json_object_object_add(device, properties[i].key,
					       property_to_json(&properties[i]));
		json_object_array_add(devices, device);
	} else {
		printf("%sdevice %u: %s\n", info->index ? "\n" : "", info->index, info->name);
		for (size_t i = 0; i < ACCEL_COUNT(properties); i++)
			print_property(&properties[i]);
	}
}

static bool show_device(unsigned int index, struct json_object *devices)
{
	struct device_state state = { .info.size = sizeof(state.info) };
	struct accel_device *device;
	bool ok = !accel_device_open_index(index, NULL, &device) &&
		  !accel_backend_get_active(&state.backend) &&
		  !accel_device_get_info(device, &state.info) &&
		  !accel_device_get_free_memory(device, &state.free_memory) &&
		  !accel_device_get_free_sram(device, &state.free_sram);

	if (ok)
		show_properties(&state, devices);
	else
		warnx("%s", accel_last_error());
	accel_device_close(device);
	return ok;
}

bool run_info(int argc, char **argv)
{
	static const struct option options[] = { { "json", no_argument, NULL, 'j' }, { 0 } };
	struct json_object *devices = NULL;
	bool ok = true;
	int count;

	while (next_option(argc, argv, options) != -1)
		devices = devices ?: json_object_new_array();
	refuse_arguments(argc, argv);

	/* With no device, the failure to open the first gives the reason. */
	count = accel_device_count();
	for (int i = 0; i < MAX(count, 1); i++)
		ok &= show_device(i, devices);
	if (devices)
		json_print(JSON_OBJECT({ "library_version", json_text(accel_version()) },
				       { "devices", devices }));
	return ok;
}
