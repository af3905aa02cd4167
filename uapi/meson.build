# SPDX-License-Identifier: MIT
uapi_dep = declare_dependency(include_directories: '.')
