// SPDX-License-Identifier: MIT
/* The programs whose traces timeline.py reads. Usage: traced SCENE */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../../../examples/example.h"
#include "patching.h"
#include "process.h"
#include "protocol.h"

struct handle {
	struct accel_device *device;
	struct accel_program *program;
	struct accel_buffer *buffer;
	uint64_t address;
};

static struct handle open_handle(void)
{
	struct handle handle;

	MUST(accel_device_open(NULL, &handle.device));
	MUST(accel_program_load_file(handle.device, KERNELS_PATH, NULL, &handle.program));
	MUST(accel_buffer_alloc(handle.device, 2 * TILE_BYTES, ACCEL_MEM_HOST, NULL,
				&handle.buffer));
	handle.address = accel_buffer_address(handle.buffer);
	return handle;
}

static struct accel_kernel *find(const struct handle *handle, const char *name)
{
	struct accel_kernel *kernel;

	MUST(accel_program_find_kernel(handle->program, name, &kernel));
	return kernel;
}

static void launch(const struct handle *handle, struct accel_stream *stream, const char *name,
		   size_t blocks, const struct accel_arg *arg)
{
	struct accel_launch_config config = accel_launch_grid(ACCEL_1D(blocks), ACCEL_1D(2));

	config.stream = stream;
	MUST(accel_launch(find(handle, name), &config, arg, !!arg));
}

static int wait_idle(const struct handle *handle)
{
	return accel_device_wait_idle(handle->device, ACCEL_FOREVER);
}

static void launch_and_wait(const struct handle *handle, int count)
{
	while (count--)
		launch(handle, NULL, "empty", 1, NULL);
	MUST(wait_idle(handle));
}

static void handle_interrupt(struct accel_interrupt *interrupt, void *data)
{
	MUST(accel_interrupt_kind(interrupt) == ACCEL_INTERRUPT_SOFTWARE ?
		     accel_interrupt_clear_and_resume(interrupt) :
		     accel_interrupt_clear(interrupt));
}

static void submit_sequence(const struct handle *handle, struct accel_stream *stream)
{
	struct accel_tile_transfer transfer = { .size = sizeof(transfer), .width = 64 };
	struct accel_sequence *sequence;

	transfer.source.address = handle->address;
	transfer.destination.address = handle->address + TILE_BYTES;
	MUST(accel_sequence_create(handle->device, NULL, &sequence));
	MUST(accel_sequence_add(sequence, &transfer));
	MUST(accel_sequence_submit(sequence, stream));
}

static void everything(void)
{
	static char data[TILE_BYTES];
	const struct handle handle = open_handle();
	struct accel_stream *stream;
	struct accel_group *group;

	MUST(accel_buffer_write(handle.buffer, 0, data, 1000));
	MUST(accel_stream_create(handle.device, NULL, &stream));
	MUST(accel_fill_async(handle.address, 2000, "x", 1, stream));
	MUST(accel_buffer_copy_async(handle.buffer, TILE_BYTES, handle.buffer, 0, 3000, stream));
	submit_sequence(&handle, stream);
	launch(&handle, stream, "run_for", 3, (struct accel_arg[]){ ACCEL_ARG_U64(5000000) });
	MUST(accel_buffer_read_async(handle.buffer, TILE_BYTES, data, 4000, stream));
	launch(&handle, NULL, "empty", 1, NULL);
	MUST(wait_idle(&handle));
	REQUIRE(data[1999] == 'x' && !data[2000]);

	MUST(accel_group_alloc(handle.device, 2, NULL, &group));
	MUST(accel_group_set_handler(group, handle_interrupt, NULL));
	MUST(accel_group_start(group, find(&handle, "interrupt_once"), NULL, 0, NULL));
	MUST(accel_group_wait(group, ACCEL_FOREVER));
	accel_device_close(handle.device);
}

/* Starts a kernel that never ends. */
static void hold(const struct handle *handle, struct accel_stream *stream)
{
	volatile uint32_t *flags;

	MUST(accel_buffer_map(handle->buffer, (void **)&flags));
	flags[0] = flags[1] = 0;
	launch(handle, stream, "hold", 1, (struct accel_arg[]){ ACCEL_ARG_BUFFER(handle->buffer) });
	while (!flags[0])
		usleep(1000);
}

static void failures(void)
{
	const struct handle handle = open_handle();
	struct accel_stream *stream;

	MUST(accel_stream_create(handle.device, NULL, &stream));
	launch(&handle, stream, "stamp", 1, (struct accel_arg[]){ ACCEL_ARG_ADDRESS(0) });
	MUST(accel_fill_async(handle.address, 8, "x", 1, stream));
	REQUIRE(accel_stream_wait(stream, ACCEL_FOREVER) == -EFAULT);
	puts(accel_last_error());
	launch(&handle, stream, "empty", 1, NULL);
	hold(&handle, stream);
	accel_device_close(handle.device);
}

/* The driver refuses the copies, after their first timestamps have gone in. */
static void refusals(void)
{
	void *unreadable = mmap(NULL, TILE_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	const struct handle handle = open_handle();

	for (int i = 0; i < 50; i++) {
		REQUIRE(accel_buffer_write_async(handle.buffer, 0, unreadable, 8, NULL) == -EFAULT);
		launch(&handle, NULL, "empty", 1, NULL);
	}
	MUST(accel_fill_async(handle.address, 8, "x", 1, NULL));
	MUST(wait_idle(&handle));
	accel_device_close(handle.device);
}

/* Renames a kernel to the text of NAME, in the program's bytes, and the thread too. */
static void names(void)
{
	static _Alignas(Elf64_Ehdr) char bytes[1 << 20];
	static const char old[] = "interrupt_once";
	const char *name = getenv("NAME");
	const size_t size = fread(bytes, 1, sizeof(bytes), fopen(KERNELS_PATH, "r"));
	struct accel_group *group;
	struct handle handle;

	REQUIRE(strlen(name) < sizeof(old));
	for (char *at = bytes; (at = memmem(at, bytes + size - at, old, sizeof(old)));)
		at = stpcpy(at, name);
	update_checksum((uint8_t *)bytes, size);
	pthread_setname_np(pthread_self(), name);
	MUST(accel_device_open(NULL, &handle.device));
	MUST(accel_program_load_memory(handle.device, bytes, size, NULL, &handle.program));
	MUST(accel_group_alloc(handle.device, 1, NULL, &group));
	MUST(accel_group_set_handler(group, handle_interrupt, NULL));
	MUST(accel_group_start(group, find(&handle, name), NULL, 0, NULL));
	MUST(accel_group_wait(group, ACCEL_FOREVER));
	REQUIRE(accel_program_load_file(handle.device, name, NULL, &handle.program) == -ENOENT);
	accel_device_close(handle.device);
}

static void exit_unclosed(void)
{
	const struct handle handle = open_handle();

	launch_and_wait(&handle, 3);
	hold(&handle, NULL);
}

static void hang(void)
{
	const struct handle handle = open_handle();

	launch_and_wait(&handle, 3);
	hold(&handle, NULL);
	wait_idle(&handle);
}

static void *use_a_stream(void *argument)
{
	const struct handle *handle = argument;
	struct accel_stream *stream;

	MUST(accel_stream_create(handle->device, NULL, &stream));
	for (int i = 0; i < 50; i++) {
		launch(handle, stream, "empty", 2, NULL);
		MUST(accel_fill_async(handle->address, 8, "x", 1, stream));
	}
	accel_stream_free(stream);
	return NULL;
}

static void threads(void)
{
	struct handle handles[] = { open_handle(), open_handle() };
	pthread_t users[4];

	for (size_t i = 0; i < ACCEL_COUNT(users); i++)
		REQUIRE(!pthread_create(&users[i], NULL, use_a_stream, &handles[i % 2]));
	for (size_t i = 0; i < ACCEL_COUNT(users); i++)
		pthread_join(users[i], NULL);
	accel_device_close(handles[0].device);
	accel_device_close(handles[1].device);
}

static void one_launch(void)
{
	const struct handle handle = open_handle();

	launch_and_wait(&handle, 1);
	accel_device_close(handle.device);
}

static void fork_a_worker(int launches)
{
	if (!fork()) {
		const struct handle handle = open_handle();

		launch_and_wait(&handle, launches);
		exit(EXIT_SUCCESS);
	}
}

static void reap(int count)
{
	int status;

	while (count--)
		REQUIRE(wait(&status) > 0 && !status);
}

/* The parent launches 5 times, and its children 1, 20 and 30. */
static void family(void)
{
	const struct handle handle = open_handle();

	launch_and_wait(&handle, 2);
	fork_a_worker(20);
	fork_a_worker(30);
	if (!fork())
		_exit(execl("/proc/self/exe", "traced", "one_launch", NULL));
	launch_and_wait(&handle, 3);
	reap(3);
	accel_device_close(handle.device);
}

static void workers_in_turn(void)
{
	for (int launches = 1; launches <= 2; launches++) {
		fork_a_worker(launches);
		reap(1);
	}
}

/* Closes what it inherited, as a daemon does, and has a file of its own at each low number. */
static void take_descriptors(void)
{
	closefrom(STDERR_FILENO + 1);
	for (int i = 0; i < 8; i++)
		REQUIRE(open("daemon.log", O_RDWR | O_CREAT, 0666) >= 0);
}

/* The fork opens the trace file, to which the parent must still write its name at exit. */
static void daemons(void)
{
	if (!fork()) {
		take_descriptors();
		one_launch();
		exit(EXIT_SUCCESS);
	}
	reap(1);
	take_descriptors();
}

/* Prints whether there are fenced streams. */
static void fenced(void)
{
	const struct accel_stream_options options = { .size = sizeof(options),
						      .flags = ACCEL_STREAM_FENCED };
	const struct handle handle = open_handle();
	struct accel_stream *stream;
	struct pollfd fence = { .events = POLLIN };
	const int ret = accel_stream_create(handle.device, &options, &stream);
	char *bytes;

	puts(ret == -EOPNOTSUPP ? "no" : "yes");
	if (ret == -EOPNOTSUPP)
		return;
	MUST(ret);
	MUST(accel_buffer_map(handle.buffer, (void **)&bytes));
	launch(&handle, stream, "empty", 1, NULL);
	MUST(accel_fill_async(handle.address, 8, "x", 1, stream));
	MUST(accel_stream_export_sync_file(stream, &fence.fd));
	REQUIRE(poll(&fence, 1, -1) == 1 && bytes[7] == 'x');
	accel_device_close(handle.device);
}

static void reopen(void)
{
	one_launch();
	one_launch();
}

/* Each close writes to the file. */
static void trickle(void)
{
	for (int i = 0; i < 40; i++) {
		struct accel_device *device;

		MUST(accel_device_open(NULL, &device));
		accel_device_close(device);
	}
}

static off_t trace_size(void)
{
	struct stat status;

	REQUIRE(!stat(getenv("ACCEL_TRACE"), &status));
	return status.st_size;
}

/* Leaves half a record in the trace, as a process does that is killed while it writes. */
static void torn_write(void)
{
	static const char torn[] = ",\n{\"ph\":\"B\",\"name\":\"to";

	one_launch();
	REQUIRE(pwrite(open(getenv("ACCEL_TRACE"), O_WRONLY), torn, strlen(torn),
		       trace_size() - strlen("\n]")) > 0);
	one_launch();
}

static void full_disk(void)
{
	struct rlimit roomy, full;

	one_launch();
	signal(SIGXFSZ, SIG_IGN);
	getrlimit(RLIMIT_FSIZE, &roomy);
	const struct handle handle = open_handle();

	full = (struct rlimit){ trace_size() + 100, roomy.rlim_max };
	setrlimit(RLIMIT_FSIZE, &full);
	launch_and_wait(&handle, 2);
	accel_device_close(handle.device);
	setrlimit(RLIMIT_FSIZE, &roomy);
	one_launch();
}

static long resident_bytes(void)
{
	FILE *file = fopen("/proc/self/statm", "r");
	long pages;

	REQUIRE(fscanf(file, "%*d %ld", &pages) == 1);
	fclose(file);
	return pages * getpagesize();
}

/* Prints how much the process grew by, once it was warm. It never waits. */
static void flood(void)
{
	const struct handle handle = open_handle();
	long before = 0;

	for (int i = 0; i < 8000; i++) {
		MUST(accel_fill_async(handle.address, 8, "x", 1, NULL));
		if (i == 2000)
			before = resident_bytes();
	}
	printf("%ld\n", resident_bytes() - before);
	accel_device_close(handle.device);
}

/* The second launch has a profile of its own, which it frees at once. */
static void counted(void)
{
	const struct accel_profile_options exact = { sizeof(exact), ACCEL_PROFILE_COUNT };
	struct accel_launch_config config = accel_launch_global(ACCEL_1D(1));
	const struct accel_arg rounds = ACCEL_ARG_U32(100);
	const struct handle handle = open_handle();

	MUST(accel_launch(find(&handle, "call_leaf"), &config, &rounds, 1));
	MUST(accel_profile_create(handle.device, &exact, &config.profile));
	MUST(accel_launch(find(&handle, "call_leaf"), &config, &rounds, 1));
	accel_profile_free(config.profile);
	accel_program_free(handle.program);
	MUST(wait_idle(&handle));
	accel_device_close(handle.device);
}

static void *load_plugin(void *unused)
{
	g_assert_nonnull(dlopen(PLUGIN, RTLD_NOW));
	return NULL;
}

static void late_plugin(void)
{
	struct accel_device *device;

	MUST(accel_device_get_current(&device));
	load_plugin(NULL);
}

static void fork_while_loading(void)
{
	pthread_t loader;
	int loading[2];
	char end;

	g_assert_no_errno(pipe(loading));
	setenv("LOADING_FD", g_strdup_printf("%d", loading[1]), true);
	pthread_create(&loader, NULL, load_plugin, NULL);
	g_assert_no_errno(read(loading[0], &end, 1));
	if (!fork())
		_exit(0);
	pthread_join(loader, NULL);
}

static void modules(void)
{
	const char *maps;

	open_handle();
	maps = read_file("/proc/self/maps");
	printf("%d %d\n", !!strstr(maps, "libaccel-trace"), !!strstr(maps, "libaccel-debug"));
}

/* clang-format off */
#define SCENE(name) { #name, name }
/* clang-format on */

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*play)(void);
	} scenes[] = { SCENE(everything),      SCENE(failures),
		       SCENE(refusals),	       SCENE(names),
		       SCENE(exit_unclosed),   SCENE(hang),
		       SCENE(threads),	       SCENE(one_launch),
		       SCENE(family),	       SCENE(reopen),
		       SCENE(workers_in_turn), SCENE(torn_write),
		       SCENE(full_disk),       SCENE(flood),
		       SCENE(counted),	       SCENE(daemons),
		       SCENE(fenced),	       SCENE(trickle),
		       SCENE(late_plugin),     SCENE(fork_while_loading),
		       SCENE(modules) };

	for (size_t i = 0; argc == 2 && i < ACCEL_COUNT(scenes); i++) {
		if (!strcmp(argv[1], scenes[i].name)) {
			scenes[i].play();
			return EXIT_SUCCESS;
		}
	}
	fputs("Usage: traced SCENE\n", stderr);
	return 2;
}
