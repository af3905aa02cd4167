#!/bin/bash
# SPDX-License-Identifier: MIT
# Usage: own-kernel.sh KERNEL_BUILD KERNEL_MODULES BZIMAGE
#
# Boots a tree with --kernel. Building Linux would take ten minutes, so the stock kernel's files are
# laid out as make leaves them. It is slow all the same, since the driver is built for the tree.

set -u
PATH=$PATH:/usr/sbin:/sbin
build=$1
modules=$(realpath "$2")
image=$3
export ACCEL_CACHE_DIR=$PWD/cache ACCEL_VM_ACCEL=tcg
count=0

# check NAME COMMAND...
check() {
	if "${@:2}"; then
		echo "ok $((++count)) $1"
	else
		sed 's/^/# /' out err
		echo "not ok $((++count)) $1"
	fi
}

add_modules() {
	local action file name

	while read -r action file; do
		[[ $action == insmod ]] || continue
		file=$(grep -Eo '^.*\.ko(\.xz)?' <<<"$file")
		name=${file#*/"${modules##*/}"/kernel/}
		name=${name%.ko*}
		[[ ! -f tree/$name.ko ]] || continue
		mkdir -p "tree/${name%/*}"
		xz -dcf "$file" >"tree/$name.ko"
		echo "$name.o" >>tree/modules.order
	done < <(modprobe -C /dev/null -d "${modules%/lib/modules/*}" -S "${modules##*/}" \
		--show-depends -a "$@")
}

boot() {
	accel-vm --root --kernel tree -- sh -c "ls /dev/accel; $1" >out 2>err
}

cp -a "$build/." tree
cp "$modules"/modules.builtin{,.modinfo} tree/
mkdir -p tree/arch/x86/boot
cp "$image" tree/arch/x86/boot/bzImage
driver=$(dirname "$(type -P accel-vm)")/parts/rvaccel.ko
IFS=, read -ra helpers <<<"$(modinfo -F depends "$driver")"
add_modules virtio_pci virtio_console virtiofs overlay "${helpers[@]}"
before=$(find tree -printf '%p %T@\n' | sort)

# This host now seems to have been booted with options for its own modules.
mkdir bin
cat >bin/modprobe <<'EOF'
#!/bin/bash
set -o pipefail
/sbin/modprobe "$@" | sed '/^insmod /s/$/ debug=0x1e/'
EOF
chmod +x bin/modprobe
PATH=$PWD/bin:$PATH

echo 1..6
boot 'modprobe vgem 2>/dev/null || echo no vgem'
check "the tree boots, with its own modules alone" test "$(<out)" = $'accel0\nno vgem'
check "the driver is built for it" grep -q 'building the driver' err
check "the tree is left alone" test "$before" = "$(find tree -printf '%p %T@\n' | sort)"

# The driver is built again only if Kbuild sees a need, so this takes little longer than a boot.
add_modules vgem
boot 'modprobe vgem && echo vgem'
check "a change to the tree is noticed" test "$(<out)" = $'accel0\nvgem'
boot true
check "an unchanged tree needs no work" test "$(<out)$(<err)" = accel0

boot "echo '<3>[    1.000000][  T77] BUG: planted' >/dev/kmsg"
check "a report that names its task fails the run" grep -qx 'accel-vm: BUG: planted' err
