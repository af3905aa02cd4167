#!/bin/bash
# SPDX-License-Identifier: MIT
# Stands in for $REAL_QEMU on a machine whose KVM does as $MOCK_KVM says. Each start adds its
# accelerator to the file "starts". Only a trial boots: any other start fails at once.

[[ $* =~ -accel\ (kvm|tcg) ]] || exit
accelerator=${BASH_REMATCH[1]}
echo "$accelerator" >>starts

case $accelerator-$MOCK_KVM in
kvm-dies)
	# QEMU pauses such a guest, and lives on.
	echo 'KVM internal error. Suberror: 1'
	exec sleep 1000
	;;
kvm-crawls)
	while :; do :; done
	;;
kvm-refuses)
	echo 'qemu-system-x86_64: failed to initialize kvm: Device or resource busy'
	exit 1
	;;
esac
[[ $* != *no-boot* ]] || exit 1

arguments=("${@/#kvm,*/tcg}")
# In a process of its own, so that the CPU time of emulation is not held against KVM.
setpriv --pdeathsig KILL "$REAL_QEMU" "${arguments[@]/#host/Nehalem}"
exit
