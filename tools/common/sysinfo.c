// SPDX-License-Identifier: MIT
#include "sysinfo.h"

#include <cpuid.h>

#include "fail.h"

#define CPUID_HYPERVISOR 0x40000000
#define KVM_SIGNATURE "KVMKVMKVM"

char *read_attribute(const char *format, ...)
{
	g_autofree char *path = NULL;
	va_list arguments;
	char *text;

	va_start(arguments, format);
	path = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	return g_file_get_contents(path, &text, NULL, NULL) ? g_strstrip(text) : NULL;
}

const char *get_variable(const char *name)
{
	const char *value = g_getenv(name);

	return value && *value ? value : NULL;
}

char *executable_path(void)
{
	GError *error = NULL;
	char *path = g_file_read_link("/proc/self/exe", &error);

	if (!path)
		fail("cannot find this program's own path: %s", error->message);
	return path;
}

char *path_beside_executable(const char *name)
{
	g_autofree char *self = executable_path();
	g_autofree char *directory = g_path_get_dirname(self);

	return g_canonicalize_filename(name, directory);
}

bool is_under_kvm(void)
{
	unsigned int highest_leaf, signature[3];

	__cpuid(CPUID_HYPERVISOR, highest_leaf, signature[0], signature[1], signature[2]);
	return !memcmp(signature, KVM_SIGNATURE, sizeof(KVM_SIGNATURE));
}
