# SPDX-License-Identifier: MIT

filter3d = executable('filter3d', 'filter3d.c', dependencies: [libaccel_dep, m_dep])
