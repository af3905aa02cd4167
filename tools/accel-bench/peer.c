// SPDX-License-Identifier: MIT
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench.h"
#include "peer.h"

char *own_path(void)
{
	GError *error = NULL;
	char *path = g_file_read_link("/proc/self/exe", &error);

	if (!path)
		errx(EXIT_FAILURE, "cannot find this program's own path: %s", error->message);
	return path;
}

char *peer_path(const char *file)
{
	g_autofree char *self = own_path();
	g_autofree char *directory = g_path_get_dirname(self);

	return g_build_filename(directory, file, NULL);
}

static void require_installed(const char *program, const char *package)
{
	g_autofree char *path = g_find_program_in_path(program);

	if (!path)
		errx(EXIT_FAILURE,
		     "a chosen row needs %s, which is not on PATH; tools/dev bench installs %s",
		     program, package);
}

static void require_built(const char *file)
{
	g_autofree char *path = peer_path(file);

	if (access(path, X_OK))
		err(EXIT_FAILURE, "a chosen row needs %s, which tools/dev bench builds", path);
}

void peers_check(unsigned int needs)
{
	if (needs & NEEDS_QEMU_USER) {
		require_installed(QEMU_USER, "qemu-user");
		require_built(RISCV_PEER);
	}
	if (needs & NEEDS_OCLGRIND)
		require_installed(OCLGRIND, "oclgrind");
	if (needs & NEEDS_OPENCL)
		require_built(OPENCL_PEER);
}

void peer_start(struct peer *peer, const char *name, const char *const *command)
{
	GError *error = NULL;
	int in, out;

	/* So that a peer's death gets a message. */
	signal(SIGPIPE, SIG_IGN);
	if (!g_spawn_async_with_pipes(NULL, (char **)command, NULL,
				      G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL,
				      &peer->pid, &in, &out, NULL, &error))
		errx(EXIT_FAILURE, "cannot measure in %s: %s", name, error->message);
	peer->name = name;
	peer->requests = fdopen(in, "w");
	peer->replies = fdopen(out, "r");
	if (!peer->requests || !peer->replies)
		err(EXIT_FAILURE, "cannot talk to %s", name);
}

void peer_ask(struct peer *peer, const void *request, size_t request_size, void *reply,
	      size_t reply_size)
{
	if (fwrite(request, request_size, 1, peer->requests) == 1 && !fflush(peer->requests) &&
	    fread(reply, reply_size, 1, peer->replies) == 1)
		return;
	peer_stop(peer);
	errx(EXIT_FAILURE, "cannot measure in %s: it gave no answer", peer->name);
}

void peer_stop(struct peer *peer)
{
	GError *error = NULL;
	int status;

	fclose(peer->requests);
	fclose(peer->replies);
	if (waitpid(peer->pid, &status, 0) < 0)
		err(EXIT_FAILURE, "cannot wait for %s", peer->name);
	if (!g_spawn_check_wait_status(status, &error))
		errx(EXIT_FAILURE, "cannot measure in %s: %s", peer->name, error->message);
}
