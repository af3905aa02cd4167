# SPDX-License-Identifier: MIT
# The man pages. They are plain reStructuredText, so that installing them does not need Sphinx.

rst2man = find_program('rst2man')

man_pages = []
foreach page : ['accel-bench.1', 'accel-cc.1', 'accel-vm.1', 'accelctl.1', 'libaccel.3']
  man_pages += custom_target(input: 'man' / fs.stem(page) + '.rst', output: page,
                             command: [rst2man, '--halt=warning', '--strip-comments', '@INPUT@',
                                       '@OUTPUT@'],
                             install: true, install_tag: 'man',
                             install_dir: get_option('mandir') / 'man' + page.split('.')[1])
endforeach
