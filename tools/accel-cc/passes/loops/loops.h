// SPDX-License-Identifier: MIT
// Turning kernels into functions that run a whole block. lib/device/loops.h is
// the runtime's side of this.
#ifndef ACCEL_CC_PASSES_LOOPS_H
#define ACCEL_CC_PASSES_LOOPS_H

#include "../calls.h"

namespace accel {

class LoopConverter {
public:
  explicit LoopConverter(Program &P) : P(P), Effects(P) {}

  /// Why the kernel cannot run as loops, or nothing.
  std::string findObstacle(const Kernel &K);
  /// Gives each its grid body, and its group body unless that should be a row.
  void convert(ArrayRef<Kernel *> Kernels);

private:
  /// Of a function with all its waiting callees inlined.
  struct Verdict {
    std::string Obstacle;
    uint64_t Size = 0;
    bool IsKnown = false;
    uint64_t PrivateSize = 0;
  };
  Verdict examine(Function &F);
  Verdict examineCall(CallBase &Call);

  Program &P;
  const CallEffects Effects;
  DenseMap<const Function *, Verdict> Verdicts;
};

/// Optimises the new loops, once calls no longer seem constant for a thread.
void tidyLoops(Program &P);

} // namespace accel

#endif
