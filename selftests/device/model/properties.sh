#!/bin/bash
# SPDX-License-Identifier: MIT
# Usage: properties.sh QEMU_DIRECTORY MODULE
#
# The device in a QEMU with no guest: its properties, and how it comes and goes.

set -u
qemu=$1
QEMU_MODULE_DIR=$(dirname "$2")
export QEMU_MODULE_DIR
count=0

# check NAME STATUS TEXT MONITOR_COMMANDS QEMU_ARG...: QEMU prints TEXT and exits with STATUS.
check() {
	local output status

	output=$(timeout 30 "$qemu/bin/qemu-system-x86_64" -L "$qemu/firmware" -nodefaults -M q35 \
		-display none -S -monitor stdio "${@:5}" 2>&1 <<<"$4"$'\nquit')
	status=$?
	count=$((count + 1))
	if [[ $status == "$2" && $output == *"$3"* ]]; then
		echo "ok $count $1"
	else
		echo "not ok $count $1"
		echo "# status $status: ${output//$'\n'/$'\n# '}"
	fi
}

refuses() {
	check "refuses $1" 1 "$2" '' -device "rvaccel,$1"
}

accepts() {
	check "accepts $1" 0 "$2" $'info qtree\nsystem_reset' -device "rvaccel,$1"
}

refuses clusters=0 'clusters must be from 1 to 64, not 0'
refuses cores=0 'cores must be from 1 to 64, not 0'
refuses clusters=65536,cores=65536 'clusters must be from 1 to 64, not 65536'
refuses clusters=5,cores=13 'makes 65 cores, and the most is 64'
refuses memory=0 'memory must be a multiple of 2M from 2M to 256G, not 0 bytes'
refuses memory=3M 'not 3145728 bytes'
refuses memory=1T 'not 1099511627776 bytes'
refuses threads=0 'threads must be from 1 to 64, not 0'
refuses threads=65 'not 65'
refuses vectors=0 'vectors must be from 1 to 9, not 0'
refuses vectors=10 'not 10'
refuses ring-size=32 'ring-size must be a power of two from 64 to 4096, not 32'
refuses ring-size=100 'not 100'
refuses ring-size=8192 'not 8192'
refuses engine=fast "engine must be tiered, interpreter or translator, not 'fast'"
refuses inject=melt "inject has no kind 'melt'; there are drop-interrupt, fail-dma, hang-core,"
refuses inject=wedge+ "inject has no kind ''"
refuses inject=wedge:65536 "inject's skip must be from 0 to 65535, not '65536'"
refuses inject=wedge:0:0 "inject's count must be from 1 to 255, not '0'"
refuses inject=wedge:1:2:3 "not '2:3'"
refuses inject=wedge+wedge:1 'inject names wedge twice'

accepts id=defaults 'vectors = 9 '
accepts clusters=8,cores=8 'vectors = 65 '
accepts clusters=1,cores=1,engine=interpreter 'threads = 1 '
accepts memory=6M,engine=translator 'bar 2: mem at 0xffffffffffffffff [0x3ffffffe]'
accepts msix=off,msi=off,ring-size=4096,engine=tiered 'class Class 1200'
accepts inject=fail-dma:65535:255+vanish 'inject = "fail-dma:65535:255+vanish"'

check 'cannot migrate' 0 'non-migratable device' 'migrate file:/dev/null' -device rvaccel
check 'a refused hot-plug leaves the port usable' 0 '1af4:10f0' \
	$'device_add rvaccel,bus=rp,cores=0\ndevice_add rvaccel,bus=rp\ninfo qtree' \
	-device pcie-root-port,id=rp,chassis=1
check 'several devices stop and go' 0 'VM status: running' \
	$'cont\nstop\nsystem_reset\ncont\ninfo status' -device rvaccel -device rvaccel

# config OFFSET [VALUE]: monitor commands that read or write a word of slot 4's configuration.
config() {
	echo "o /w 0xcf8 $((0x80002000 + $1))"
	if (($# > 1)); then echo "o /w 0xcfc $2"; else echo 'i /w 0xcfc'; fi
}

# check_power NAME TEXT MONITOR_COMMANDS: as check, once the registers are mapped. Without MSI and
# MSI-X, the power capability is at 0x7c.
check_power() {
	check "$1" 0 "$2" "$(config 0x10 0xe0000000 && config 4 6)"$'\n'"$3" \
		-device rvaccel,addr=4,msi=off,msix=off
}

magic='xp /1wx 0xe0000000'
check_power 'has power management 1.2' '= 0x0003' "$(config 0x7c)"
check_power 'answers in D0' ': 0x43415652' "$magic"
check_power 'does not answer in D3hot' 'Cannot access memory' "$(config 0x80 3)"$'\n'"$magic"
check_power 'is reset on leaving D3hot' '= 0x00000000' \
	"$(config 0x80 3 && config 0x80 0 && config 0x10)"
check 'traces a register' 0 'rvaccel_read device 0x0020 offset 0x0000 value 0x43415652' \
	"$(config 0x10 0xe0000000 && config 4 6)"$'\n'"$magic" -trace 'rvaccel_*' -device rvaccel,addr=4

echo "1..$count"
