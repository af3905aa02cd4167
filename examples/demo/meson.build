# SPDX-License-Identifier: MIT

png_dep = dependency('libpng', include_type: 'system')

# With no fused multiply-add, the cores and the CPU round alike and their results are equal.
demo_float_flags = ['-ffp-contract=off', '-fno-math-errno']

demo_kernels = custom_target(input: ['kernels.c', 'filter.c'], output: 'demo_kernels.o',
                             depfile: 'demo_kernels.d',
                             command: accel_cc_command + demo_float_flags + ['--embed'])

accel_demo = executable('accel-demo', 'filter.c', 'main.c', 'picture.c', demo_kernels,
                        c_args: demo_float_flags,
                        # The CPU's time is only worth comparing if its code is optimised too.
                        override_options: ['optimization=2'],
                        dependencies: [libaccel_dep, m_dep, png_dep])
