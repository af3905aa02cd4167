// SPDX-License-Identifier: MIT
/* Checks the machine: its CPUs, RLIMIT_MEMLOCK, the cache and the toolchain. */
#include <errno.h>
#include <glib/gstdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "common/cache_path.h"
#include "common/sysinfo.h"
#include "common/toolchain.h"
#include "doctor.h"

void check_cpus(void)
{
	const char *possible = read_attribute("/sys/devices/system/cpu/possible");

	if (g_strcmp0(possible, "0") || is_under_kvm()) {
		report(VERDICT_OK, "cpus", "this guest's atomics hold against the device");
		return;
	}
	report(VERDICT_FAILURE, "cpus",
	       "this guest has one possible CPU, so QEMU does not make its atomics hold against the device");
	remedy("start QEMU with -smp 2, or with -smp 1,maxcpus=2 and noreplace-smp for the kernel");
}

/* mlock() applies the same rule as the driver, in which CAP_IPC_LOCK lifts the limit. */
static bool can_lock(uint64_t size)
{
	void *pages = mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	const bool locked = pages != MAP_FAILED && !mlock2(pages, size, MLOCK_ONFAULT);

	if (pages != MAP_FAILED)
		munmap(pages, size);
	return locked;
}

void check_memlock(uint64_t largest_copy)
{
	const unsigned long mib = largest_copy >> 20;
	struct rlimit limit;

	getrlimit(RLIMIT_MEMLOCK, &limit);
	if (limit.rlim_cur >= largest_copy || can_lock(largest_copy)) {
		report(VERDICT_OK, "memlock", "a copy can pin %lu MiB, the most that one takes",
		       mib);
		return;
	}
	report(VERDICT_WARNING, "memlock",
	       "RLIMIT_MEMLOCK is %lu KiB, under the %lu MiB that a copy may pin: larger copies are slower, and not asynchronous",
	       limit.rlim_cur >> 10, mib);
	if (limit.rlim_max >= largest_copy)
		remedy("ulimit -l hard");
	else
		remedy("add '%s - memlock unlimited' to /etc/security/limits.conf and log in again, or give a container --ulimit memlock=-1",
		       g_get_user_name());
}

void check_cache(void)
{
	const char *directory = cache_entry_path(CACHE_KERNELS);
	char *probe = g_build_filename(directory, "doctor-XXXXXX", NULL);
	const int fd = g_mkdir_with_parents(directory, 0777) ? -1 : g_mkstemp(probe);

	if (fd >= 0 && write(fd, "", 1) == 1) {
		report(VERDICT_OK, "cache", "%s is writable", directory);
	} else {
		report(VERDICT_WARNING, "cache",
		       "cannot write in %s (%s), so source is compiled afresh in every run",
		       directory, g_strerror(errno));
		remedy("make it writable, or set ACCEL_CACHE_DIR to a directory that is");
	}
	if (fd >= 0) {
		close(fd);
		g_unlink(probe);
	}
}

bool check_toolchain(void)
{
	static const struct {
		const char *path;
		int access;
		const char *package;
	} parts[] = {
		{ CLANG, X_OK, "clang-19" },
		{ LLD, X_OK, "lld-19" },
		{ LIBC, R_OK, "picolibc-riscv64-unknown-elf" },
		{ LIBCXX_HEADERS, R_OK, "libc++-19-dev-wasm32" },
		{ LIBGCC, R_OK, "gcc-riscv64-unknown-elf" },
	};
	bool ok = true;

	for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
		if (!access(parts[i].path, parts[i].access))
			continue;
		report(VERDICT_FAILURE, "compiler", "accel-cc needs %s: %s", parts[i].path,
		       g_strerror(errno));
		remedy("sudo apt-get install --reinstall %s", parts[i].package);
		ok = false;
	}
	if (ok)
		report(VERDICT_OK, "compiler", "clang, lld, picolibc, libc++ and libgcc are there");
	return ok;
}
