// SPDX-License-Identifier: MIT
#include "images_kernels.c" /* NOLINT(bugprone-suspicious-include) */
