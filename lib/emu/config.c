// SPDX-License-Identifier: MIT
/* Reads ACCEL_EMU_DEVICES: devices separated by ';', each as accel-vm's --device takes it. */
#include "emu.h"

#define SIZE_SUFFIXES "KMGT"
#define BITS_PER_SUFFIX 10

static bool parse_size(const char *text, uint64_t *size, GError **error)
{
	const size_t length = strlen(text);
	const char *suffix = length ? strchr(SIZE_SUFFIXES, g_ascii_toupper(text[length - 1])) :
				      NULL;
	const unsigned int shift = suffix ? (suffix - SIZE_SUFFIXES + 1) * BITS_PER_SUFFIX : 0;
	g_autofree char *digits = g_strndup(text, length - (suffix != NULL));

	if (!g_ascii_string_to_unsigned(digits, 10, 0, UINT64_MAX >> shift, size, NULL)) {
		g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
			    "memory must be a size such as 512M or 4G, not '%s'", text);
		return false;
	}
	*size <<= shift;
	return true;
}

static bool parse_count(const char *name, const char *text, uint32_t *count, GError **error)
{
	uint64_t value;

	if (!g_ascii_string_to_unsigned(text, 10, 0, MODEL_AUTO - 1, &value, NULL)) {
		g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
			    "%s must be a count, not '%s'", name, text);
		return false;
	}
	*count = value;
	return true;
}

static bool set_property(struct model_config *config, const char *name, const char *value,
			 GError **error)
{
	const struct {
		const char *name;
		uint32_t *member;
	} counts[] = {
		{ "clusters", &config->clusters },   { "cores", &config->cluster_cores },
		{ "threads", &config->threads },     { "vectors", &config->vectors },
		{ "ring-size", &config->ring_size },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
		if (g_str_equal(name, counts[i].name))
			return parse_count(name, value, counts[i].member, error);
	}
	if (g_str_equal(name, "memory"))
		return parse_size(value, &config->dram_size, error);
	if (g_str_equal(name, "engine")) {
		config->engine = g_intern_string(value);
		return true;
	}
	if (g_str_equal(name, "inject")) {
		config->inject = g_intern_string(value);
		return true;
	}
	g_set_error(
		error, G_OPTION_ERROR, G_OPTION_ERROR_UNKNOWN_OPTION,
		"there is no property '%s'; there are clusters, cores, memory, threads, vectors, ring-size, engine and inject",
		name);
	return false;
}

/* The other kinds of fault test the kernel driver, whose recovery emu does not have. */
static bool check_injections(const struct model_config *config, GError **error)
{
	static const char *const names[RVACCEL_INJECT_END] = RVACCEL_INJECTION_NAMES;

	for (unsigned int kind = 0; kind < RVACCEL_INJECT_END; kind++) {
		if (!config->injections[kind].count || kind == RVACCEL_INJECT_FAIL_DMA ||
		    kind == RVACCEL_INJECT_HANG_CORE)
			continue;
		g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
			    "injecting %s needs the kernel driver; emu has %s and %s", names[kind],
			    names[RVACCEL_INJECT_FAIL_DMA], names[RVACCEL_INJECT_HANG_CORE]);
		return false;
	}
	return true;
}

static bool parse_device(const char *text, struct model_config *config, GError **error)
{
	g_auto(GStrv) settings = g_strsplit(text, ",", 0);

	*config = (struct model_config){
		.clusters = MODEL_DEFAULT_CLUSTERS,
		.cluster_cores = MODEL_DEFAULT_CLUSTER_CORES,
		.dram_size = MODEL_DEFAULT_DRAM_SIZE,
		.threads = MODEL_AUTO,
		.vectors = MODEL_AUTO,
		.ring_size = MODEL_DEFAULT_RING_SIZE,
	};
	for (char **setting = settings; *setting; setting++) {
		g_auto(GStrv) parts = g_strsplit(g_strstrip(*setting), "=", 2);

		if (parts[0] && !set_property(config, parts[0], parts[1] ?: "", error))
			return false;
	}
	return model_config_resolve(config, error) && check_injections(config, error);
}

/* Gives an array of struct model_config. No text is one device with the defaults. */
int emu_config_parse(const char *text, GArray **configs)
{
	g_autoptr(GArray) parsed = g_array_new(false, false, sizeof(struct model_config));
	g_auto(GStrv) devices = g_strsplit(text && *text ? text : ",", ";", 0);

	for (unsigned int i = 0; devices[i]; i++) {
		g_autoptr(GError) error = NULL;
		struct model_config config;

		if (!parse_device(devices[i], &config, &error))
			return emu_fail(EINVAL, "device %u in ACCEL_EMU_DEVICES: %s", i,
					error->message);
		g_array_append_val(parsed, config);
	}
	*configs = g_steal_pointer(&parsed);
	return 0;
}
