# SPDX-License-Identifier: MIT

il_examples = []
foreach sources : [['vector-add.c'], ['pitched.c'], ['md5.c'], ['nbody.c', 'gravity.c']]
  il_examples += executable(fs.stem(sources[0]), sources, dependencies: [libaccel_il_dep, m_dep])
endforeach
