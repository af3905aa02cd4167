// SPDX-License-Identifier: MIT
/* A frame as text, and as JSON. */
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <time.h>

#include "../dump/print.h"
#include "common/json.h"
#include "frame.h"
#include "percent.h"

#define BAR "########"
#define BAR_WIDTH ((int)strlen(BAR))
#define CORE_WIDTH strlen("  00 [" BAR "]100%")
#define SIZE_STEP 1024

struct size_text {
	char text[16];
};

static struct size_text format_size(uint64_t bytes)
{
	static const char units[] = "KMGTPE";
	double size = (double)bytes / SIZE_STEP;
	struct size_text result = { "0" };
	int unit = 0;

	for (; size >= SIZE_STEP; unit++)
		size /= SIZE_STEP;
	if (bytes)
		snprintf(result.text, sizeof(result.text), "%.1f %ciB", size, units[unit]);
	return result;
}

static void print_cores(const struct device_use *device, unsigned int width, FILE *out)
{
	/* A power of two, so that the usual clusters line up. */
	const unsigned int columns = 1U << (g_bit_storage(width / CORE_WIDTH) - 1);

	for (unsigned int i = 0; i < device->core_count; i++) {
		const double percent = device->core_percents[i];

		if (isnan(percent))
			fprintf(out, "  %2u [%*s]   -", i, BAR_WIDTH, "");
		else
			fprintf(out, "  %2u [%-*.*s]%3.0f%%", i, BAR_WIDTH,
				(int)lround(percent * BAR_WIDTH / ALL_PERCENT), BAR, percent);
		if ((i + 1) % columns == 0 || i + 1 == device->core_count)
			fputc('\n', out);
	}
}

static void print_processes(const GArray *processes, FILE *out)
{
	fprintf(out, "\n%9s %8s %7s %11s %11s %11s  %s\n", "PID", "COMPUTE", "COPY", "DEVICE",
		"SRAM", "HOST", "NAME");
	for (guint i = 0; i < processes->len; i++) {
		const struct process_use *process =
			&g_array_index(processes, struct process_use, i);

		fprintf(out, "%9d %7.1f%% %6.1f%%", process->pid, process->percents[ENGINE_COMPUTE],
			process->percents[ENGINE_COPY]);
		for (int region = 0; region < REGION_COUNT; region++)
			fprintf(out, " %11s", format_size(process->memory[region]).text);
		fputs("  ", out);
		print_escaped(out, process->name, strlen(process->name));
		fputc('\n', out);
	}
}

static void print_device_use(const struct device_use *device, unsigned int index,
			     unsigned int width, FILE *out)
{
	fprintf(out, "\ndevice %u: %s at %s, %s\n", index, device->pci->node, device->pci->address,
		device->asleep ? "asleep" : "awake");
	if (device->memory_used >= 0 && device->sram_used >= 0)
		fprintf(out, "  memory: %s of %s   SRAM: %s of %s   resets: %" PRId64 "\n",
			format_size(device->memory_used).text,
			format_size(device->memory_size).text, format_size(device->sram_used).text,
			format_size(device->sram_size).text, device->resets);
	if (device->problem)
		fprintf(out, "  %s; see accelctl doctor\n", device->problem);
	print_cores(device, width, out);
	if (device->processes->len)
		print_processes(device->processes, out);
}

void frame_print(const struct frame *frame, unsigned int width, FILE *out)
{
	const time_t seconds = frame->time / G_USEC_PER_SEC;
	char clock[sizeof("00:00:00")];

	strftime(clock, sizeof(clock), "%T", localtime(&seconds));
	fprintf(out, "accelctl top at %s, over %.2f s\n", clock,
		(double)frame->interval / G_USEC_PER_SEC);
	if (!frame->complete)
		fputs("Other users' processes are not visible: run as root to see them.\n", out);
	if (!frame->devices->len)
		fputs("\nThe driver has no device.\n", out);
	for (guint i = 0; i < frame->devices->len; i++)
		print_device_use(&g_array_index(frame->devices, struct device_use, i), i, width,
				 out);
}

static struct json_object *attribute_to_json(int64_t value)
{
	return value < 0 ? NULL : json_object_new_int64(value);
}

static struct json_object *process_to_json(const struct process_use *process)
{
	return JSON_OBJECT(
		{ "pid", json_object_new_int(process->pid) }, { "name", json_text(process->name) },
		{ "compute_percent", json_real("%.1f", process->percents[ENGINE_COMPUTE]) },
		{ "copy_percent", json_real("%.1f", process->percents[ENGINE_COPY]) },
		{ "device_memory", json_object_new_uint64(process->memory[REGION_VRAM]) },
		{ "sram", json_object_new_uint64(process->memory[REGION_SRAM]) },
		{ "host_memory", json_object_new_uint64(process->memory[REGION_SYSTEM]) });
}

static struct json_object *device_to_json(const struct device_use *device, unsigned int index)
{
	struct json_object *cores = json_object_new_array(), *processes = json_object_new_array();

	for (unsigned int i = 0; i < device->core_count; i++)
		json_object_array_add(cores, json_real("%.1f", device->core_percents[i]));
	for (guint i = 0; i < device->processes->len; i++)
		json_object_array_add(processes,
				      process_to_json(&g_array_index(device->processes,
								     struct process_use, i)));
	return JSON_OBJECT({ "index", json_object_new_uint64(index) },
			   { "node", json_text(device->pci->node) },
			   { "bus_id", json_text(device->pci->address) },
			   { "asleep", json_object_new_boolean(device->asleep) },
			   { "memory_size", attribute_to_json(device->memory_size) },
			   { "memory_used", attribute_to_json(device->memory_used) },
			   { "sram_size", attribute_to_json(device->sram_size) },
			   { "sram_used", attribute_to_json(device->sram_used) },
			   { "resets", attribute_to_json(device->resets) },
			   { "problem", json_text(device->problem) }, { "core_percents", cores },
			   { "processes", processes });
}

void frame_print_json(const struct frame *frame)
{
	struct json_object *devices = json_object_new_array();

	for (guint i = 0; i < frame->devices->len; i++)
		json_object_array_add(devices, device_to_json(&g_array_index(frame->devices,
									     struct device_use, i),
							      i));
	json_print(
		JSON_OBJECT({ "time", json_real("%.3f", (double)frame->time / G_USEC_PER_SEC) },
			    { "interval",
			      json_real("%.3f", (double)frame->interval / G_USEC_PER_SEC) },
			    { "all_processes_visible", json_object_new_boolean(frame->complete) },
			    { "devices", devices }));
}
