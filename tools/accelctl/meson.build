# SPDX-License-Identifier: MIT

accelctl = executable('accelctl', 'accelctl.c', dependencies: libaccel_dep, install: true)
