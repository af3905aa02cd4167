# SPDX-License-Identifier: MIT

debug_sources = files('target.c')
