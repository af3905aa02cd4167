// SPDX-License-Identifier: MIT
#ifndef ACCEL_CC_PASSES_SEGMENTS_H
#define ACCEL_CC_PASSES_SEGMENTS_H

#include "../program.h"

namespace accel {

/// Stands for the x at which a thread loop ends, until cutSegments() says.
Value *createSegmentEnd(IRBuilder<> &B, Value *First, Value *RunEnd);
/// Takes a function whose loops are in LLVM's simple form.
void cutSegments(Function &F);

} // namespace accel

#endif
