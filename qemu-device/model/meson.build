# SPDX-License-Identifier: MIT
model_dep = declare_dependency()
