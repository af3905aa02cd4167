// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "system.h"

#define NOBODY 65534

long or_errno(long result)
{
	return result == -1 ? -errno : result;
}

void *allocate(size_t size)
{
	return (void *)MUST(or_errno((long)mmap(NULL, size, PROT_READ | PROT_WRITE,
						MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)));
}

void fill_random(void *data, size_t size, uint64_t seed)
{
	uint64_t word = seed;
	size_t done = 0;

	for (; size - done >= sizeof(word); done += sizeof(word)) {
		word = word * UINT64_C(0xd1342543de82ef95) + 1;
		memcpy((char *)data + done, &word, sizeof(word));
	}
	memcpy((char *)data + done, &word, size - done);
}

bool is_filled(const void *data, size_t size, uint8_t byte)
{
	const uint8_t *bytes = data;

	return !size || (bytes[0] == byte && !memcmp(bytes, bytes + 1, size - 1));
}

const char *setting(const char *name)
{
	const char *value = getenv(name);

	if (!value)
		errx(EXIT_FAILURE, "%s is not set", name);
	return value;
}

unsigned int setting_number(const char *name)
{
	return strtoul(setting(name), NULL, 0);
}

/* Returns NULL if no line has the key. */
static char *find_line(const char *path, const char *key)
{
	FILE *file = fopen(path, "r");
	char *line = NULL;
	bool found = false;
	size_t size = 0;

	if (!file)
		err(EXIT_FAILURE, "%s", path);
	while (!found && getline(&line, &size, file) > 0)
		found = strstr(line, key);
	fclose(file);
	if (found)
		return line;
	free(line);
	return NULL;
}

uint64_t pinned_bytes(void)
{
	return read_number("/proc/self/status", "VmPin:") * 1024;
}

uint64_t system_pinned_pages(void)
{
	set_attribute("/proc/sys/vm/stat_refresh", "1");
	return read_number("/proc/vmstat", "nr_foll_pin_acquired") -
	       read_number("/proc/vmstat", "nr_foll_pin_released");
}

uint64_t system_buffer_objects(void)
{
	FILE *file = fopen("/sys/kernel/debug/ttm/buffer_objects", "re");
	char count[32] = "0";
	const bool was_read = file && fgets(count, sizeof(count), file);

	/* The file goes with TTM's last device, at any moment. Debugfs then fails reads with EIO. */
	if (!was_read &&
	    ((errno != ENOENT && errno != EIO) || access("/sys/kernel/debug/dma_buf", F_OK)))
		err(EXIT_FAILURE, "cannot count TTM's buffers");
	if (file)
		fclose(file);
	return strtoull(count, NULL, 10);
}

void become_user(void)
{
	MUST(or_errno(setuid(NOBODY)));
}

void limit_locked_memory(uint64_t bytes)
{
	MUST(or_errno(setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ bytes, bytes })));
}

static unsigned int signal_count;

static void count_signal(int number)
{
	__atomic_add_fetch(&signal_count, 1, __ATOMIC_RELAXED);
}

unsigned int signals_received(void)
{
	return __atomic_load_n(&signal_count, __ATOMIC_RELAXED);
}

void start_signal_storm(int flags)
{
	struct sigaction action = { .sa_handler = count_signal, .sa_flags = flags };
	struct sigevent event = { .sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR1 };
	struct itimerspec period = { { 0, MILLISECOND }, { 0, MILLISECOND } };
	timer_t timer;

	MUST(or_errno(sigaction(SIGUSR1, &action, NULL)));
	MUST(or_errno(timer_create(CLOCK_MONOTONIC, &event, &timer)));
	MUST(or_errno(timer_settime(timer, 0, &period, NULL)));
}

const char *enter_cgroup(const char *limit)
{
	const char *group = FORMAT("/sys/fs/cgroup/ioctl-%d", getpid());

	set_attribute("/sys/fs/cgroup/cgroup.subtree_control", "+memory");
	MUST(or_errno(mkdir(group, 0755)));
	set_attribute(FORMAT("%s/memory.max", group), limit);
	set_attribute(FORMAT("%s/cgroup.procs", group), "0");
	return FORMAT("%s/memory.current", group);
}

const char *device_pci_name(void)
{
	const char *path =
		realpath(FORMAT("/sys/class/accel/accel%u/device", device_number()), NULL);

	if (!path)
		err(EXIT_FAILURE, "accel%u", device_number());
	return basename(path);
}

const char *device_attribute(const char *name)
{
	return FORMAT("/sys/bus/pci/devices/%s/%s", device_pci_name(), name);
}

void write_register(uint32_t offset, uint32_t value)
{
	int fd = MUST(or_errno(open(device_attribute("resource0"), O_RDWR)));
	volatile uint32_t *registers =
		(void *)MUST(or_errno((long)mmap(NULL, PAGE, PROT_WRITE, MAP_SHARED, fd, 0)));

	registers[offset / sizeof(*registers)] = value;
	munmap((void *)registers, PAGE);
	close(fd);
}

const char *vector_line(uint32_t vector)
{
	return find_line("/proc/interrupts", FORMAT("rvaccel-%u@%s", vector, device_pci_name()));
}

uint64_t vector_count(uint32_t vector)
{
	const char *line = vector_line(vector);
	uint64_t total = 0;
	char *next;

	if (!line)
		errx(EXIT_FAILURE, "there is no vector %u", vector);
	for (line = strchr(line, ':') + 1;; line = next) {
		total += strtoull(line, &next, 10);
		if (next == line)
			return total;
	}
}

static void *sleeper_main(void *data)
{
	struct sleeper *sleeper = data;

	__atomic_store_n(&sleeper->tid, gettid(), __ATOMIC_RELEASE);
	sleeper->result = client_ioctl(sleeper->client, sleeper->request, sleeper->args);
	return NULL;
}

static bool sleeper_is_asleep(struct sleeper *sleeper)
{
	pid_t tid = __atomic_load_n(&sleeper->tid, __ATOMIC_ACQUIRE);

	return tid &&
	       find_line(FORMAT("/proc/self/task/%d/syscall", tid), FORMAT("%d 0x", SYS_ioctl)) &&
	       find_line(FORMAT("/proc/self/task/%d/status", tid), "S (sleeping)");
}

struct sleeper *sleeper_start(struct client *client, unsigned long request, void *args)
{
	struct sleeper *sleeper = allocate(sizeof(*sleeper));

	*sleeper = (struct sleeper){ .client = client, .request = request, .args = args };
	MUST(-pthread_create(&sleeper->thread, NULL, sleeper_main, sleeper));
	if (!COMES_TRUE(sleeper_is_asleep(sleeper)))
		errx(EXIT_FAILURE, "ioctl %#lx does not sleep", request);
	return sleeper;
}

struct sleeper *sleeper_wait(struct client *client, uint32_t timeline, uint64_t value)
{
	struct drm_rvaccel_timeline_wait *args = allocate(sizeof(*args));
	struct drm_rvaccel_point *point = allocate(sizeof(*point));

	*point = POINT(timeline, value);
	args->points = ARRAY_OF(point, 1);
	args->deadline = DRM_RVACCEL_NO_DEADLINE;
	return sleeper_start(client, DRM_IOCTL_RVACCEL_TIMELINE_WAIT, args);
}

struct sleeper *sleeper_read(struct client *client, uint32_t queue)
{
	struct drm_rvaccel_read_events *args = allocate(sizeof(*args));
	struct drm_rvaccel_event *event = allocate(sizeof(*event));

	args->events = ARRAY_OF(event, 1);
	args->deadline = DRM_RVACCEL_NO_DEADLINE;
	args->queue = queue;
	return sleeper_start(client, DRM_IOCTL_RVACCEL_READ_EVENTS, args);
}

struct sleeper *sleeper_submit(struct stream *stream)
{
	struct drm_rvaccel_queue_submit *args = allocate(sizeof(*args));

	*args = stream_nops(stream, stream->client->info.ring_size);
	args->deadline = DRM_RVACCEL_NO_DEADLINE;
	return sleeper_start(stream->client, DRM_IOCTL_RVACCEL_QUEUE_SUBMIT, args);
}

int sleeper_join(struct sleeper *sleeper)
{
	MUST(-pthread_join(sleeper->thread, NULL));
	return sleeper->result;
}
