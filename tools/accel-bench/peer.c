// SPDX-License-Identifier: MIT
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/sysinfo.h"
#include "peer.h"
#include "probe.h"

static void require_installed(const char *program, const char *package)
{
	g_autofree char *path = g_find_program_in_path(program);

	if (!path)
		fail("a chosen row needs %s, which is not on PATH; tools/dev bench installs %s",
		     program, package);
}

static void require_built(const char *file)
{
	g_autofree char *path = path_beside_executable(file);

	if (access(path, X_OK))
		fail_errno("a chosen row needs %s, which tools/dev bench builds", path);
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

	/* A write to a dead peer must fail with a message, not kill this process. */
	signal(SIGPIPE, SIG_IGN);
	if (!g_spawn_async_with_pipes(NULL, (char **)command, NULL,
				      G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL,
				      &peer->pid, &in, &out, NULL, &error))
		fail("cannot measure in %s: %s", name, error->message);
	peer->name = name;
	peer->requests = fdopen(in, "w");
	peer->replies = fdopen(out, "r");
	if (!peer->requests || !peer->replies)
		fail_errno("cannot talk to %s", name);
}

void peer_ask(struct peer *peer, const void *request, size_t request_size, void *reply,
	      size_t reply_size)
{
	if (fwrite(request, request_size, 1, peer->requests) == 1 && !fflush(peer->requests) &&
	    fread(reply, reply_size, 1, peer->replies) == 1)
		return;
	peer_stop(peer);
	fail("cannot measure in %s: it gave no answer", peer->name);
}

void peer_stop(struct peer *peer)
{
	GError *error = NULL;
	int status;

	fclose(peer->requests);
	fclose(peer->replies);
	if (waitpid(peer->pid, &status, 0) < 0)
		fail_errno("cannot wait for %s", peer->name);
	if (!g_spawn_check_wait_status(status, &error))
		fail("cannot measure in %s: %s", peer->name, error->message);
}
