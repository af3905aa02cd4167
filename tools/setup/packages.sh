# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2034
# The Debian packages that each command needs.

build_packages=(
	gcc g++ make pkgconf ninja-build python3 python3-venv python3-docutils
	debian-archive-keyring dpkg-dev xz-utils zstd kmod cpio
	libglib2.0-dev libattr1-dev zlib1g-dev libzstd-dev libdrm-dev libelf-dev libdw-dev libpng-dev
	libcap-ng-dev libseccomp-dev libjson-c-dev
	clang-19 lld-19 llvm-19-dev picolibc-riscv64-unknown-elf gcc-riscv64-unknown-elf
	libc++-19-dev-wasm32
)
manual_packages=(perl python3-sphinx)
abi_packages=(abigail-tools)
dist_packages=(git)
test_packages=(qemu-user libclang-rt-19-dev gdb-multiarch "${abi_packages[@]}")
slow_test_packages=(dkms pahole udev "${dist_packages[@]}")
bench_packages=(qemu-user oclgrind pocl-opencl-icd ocl-icd-opencl-dev)
debug_kernel_packages=(bc bison flex)
lint_packages=(git perl clang-format-19 clang-tidy-19 shellcheck sparse mypy opencl-c-headers)

# install_packages PACKAGE...: installs those that are missing.
install_packages() {
	local installed package missing=() sudo=()

	# shellcheck disable=SC2016
	installed=$(dpkg-query -W -f '${db:Status-Status}:${Package}\n' "$@" 2>/dev/null) || true
	for package; do
		[[ $'\n'$installed$'\n' == *$'\n'"installed:$package"$'\n'* ]] || missing+=("$package")
	done
	((${#missing[@]})) || return 0

	if ((EUID)); then
		type -P sudo >/dev/null || die "as root, run: apt-get install ${missing[*]}"
		sudo=(sudo)
	fi
	say "installing missing packages: ${missing[*]}"
	"${sudo[@]}" apt-get -qq update >&2 || say "apt could not update all of its lists"
	"${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600 \
		install --no-install-recommends "${missing[@]}" </dev/null >/dev/null ||
		die "could not install: ${missing[*]}"
}
