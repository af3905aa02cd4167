#!/bin/sh
# SPDX-License-Identifier: MIT
# A CI job for a project that uses rvaccel. Copy it, and put your own commands in its two functions.
#
#   job.sh key    prints the key to save the cache under
#   job.sh        builds rvaccel and the project, and tests the project on both backends
set -eu

rvaccel=${RVACCEL_DIR:-$PWD/rvaccel}
# Some runners can save only what is inside the project's directory.
export ACCEL_CACHE_DIR="${ACCEL_CACHE_DIR:-$PWD/rvaccel-cache}"

build_project() {
	accel-cc -g saxpy.c -o saxpy.elf
	# With eval, pkg-config's escapes hold if a path has spaces.
	eval "cc host.c $(pkg-config --cflags --libs libaccel) -o host"
}

# Its arguments go before each test's command.
test_project() {
	"$@" ./host saxpy.elf
}

case ${1-} in
key)
	inputs=$(cat /etc/os-release "$rvaccel"/tools/setup/recipes/*)
	printf %s "$inputs" | sha256sum | cut -c -16
	;;
'')
	exec "$rvaccel/tools/dev" exec sh "$0" inside
	;;
inside)
	build_project
	test_project env ACCEL_BACKEND=emu
	test_project accel-vm --timeout 600 --
	;;
*)
	echo "usage: job.sh [key]" >&2
	exit 2
	;;
esac
