# SPDX-License-Identifier: MIT

il_examples = []
foreach name : ['vector-add', 'pitched', 'md5', 'nbody']
  il_examples += executable(name, name + '.c', dependencies: [libaccel_il_dep, m_dep])
endforeach
