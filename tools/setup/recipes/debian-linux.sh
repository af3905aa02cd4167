# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# For the recipes that unpack one of Debian's kernels, and never install it.

# shellcheck source=tools/setup/apt.sh
. "$(dirname "${BASH_SOURCE[0]}")/../apt.sh"

# Debian's three parts refer to each other by absolute paths. Merged, they work from anywhere.
linux_make_build_tree() {
	local headers=linux-headers-$1 common kbuild

	common=$(apt_dependency "$headers" 'linux-headers-.*-common')
	kbuild=$(apt_dependency "$headers" 'linux-kbuild-.*')
	apt_unpack "$headers" "$common" "$kbuild"
	rm apt/root/usr/src/{"$headers","$common"}/{scripts,tools} "apt/root/usr/src/$headers/Makefile"
	mkdir build
	cp -al apt/root/usr/{src/"$common",src/"$headers",lib/"$kbuild"}/. build/
}

linux_take_modules() {
	local release=$1

	mkdir -p lib/modules
	mv "$(find apt/root -path "*/lib/modules/$release" -type d -name "$release" \
		-exec test -d {}/kernel \; -print)" lib/modules/
	ln -s "lib/modules/$release" modules
	rm modules/{build,source}
	PATH=$PATH:/usr/sbin depmod -b . "$release"
}

# boot_field OFFSET SIZE: Documentation/arch/x86/boot.rst gives the fields of the image's header.
boot_field() {
	od -An -j "$1" -N "$2" -t "u$2" bzImage
}

# An emulated CPU takes seconds to decompress the image, so QEMU gets the ELF file inside it.
linux_take_image() {
	mv "$(find apt/root -type f -name 'vmlinuz*')" bzImage
	dd if=bzImage iflag=skip_bytes,count_bytes bs=1M status=none of=apt/payload \
		skip=$((($(boot_field 0x1f1 1) + 1) * 512 + $(boot_field 0x248 4))) \
		count=$(($(boot_field 0x24c 4) - 4))
	if grep -q '^CONFIG_KERNEL_ZSTD=y' build/.config; then
		zstd -dc <apt/payload >vmlinux
	else
		xz -dc <apt/payload >vmlinux
	fi
}

# linux_unpack RELEASE PACKAGE...: the packages hold the image and the modules. Leaves bzImage and
# vmlinux, the modules in lib/modules/RELEASE (also known as modules), and in build a tree to build
# more modules against.
linux_unpack() {
	linux_make_build_tree "$1"
	apt_unpack "${@:2}"
	linux_take_image
	linux_take_modules "$1"
}
