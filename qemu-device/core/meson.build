# SPDX-License-Identifier: MIT
core_dep = declare_dependency()
