# SPDX-License-Identifier: MIT
libaccel_dep = declare_dependency()
