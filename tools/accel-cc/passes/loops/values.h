// SPDX-License-Identifier: MIT
// Passing values from one region to the next, through their slots.
#ifndef ACCEL_CC_PASSES_VALUES_H
#define ACCEL_CC_PASSES_VALUES_H

#include "block.h"

namespace accel {

/// A uniform value for the next region. It waits in a variable until the thread
/// loop has ended, since later threads still need the slot's old value.
struct UniformResult {
  unsigned Index;
  AllocaInst *Variable;
};

class ValuePasser {
public:
  ValuePasser(BlockFunction &BF, const RegionGraph &G, const SlotMap &Slots);

  /// Makes an exit store what its target needs.
  SmallVector<UniformResult> storeFor(const Region &R, const Exit &E);
  /// Replaces each use of a foreign value. Uniform ones are loaded before Once.
  void loadFor(const Region &R, Instruction *Once);
  /// Tells debuggers that the last thread's variables are no one's any more.
  void forgetVariables(const Region &R, Instruction *Before) const;

private:
  Value *reproduce(Value *V, const Region &R, IRBuilder<> &B,
                   Instruction *Once);
  void describe(const Value *V, Value *Copy, const Region &R, IRBuilder<> &B);

  BlockFunction &BF;
  const RegionGraph &G;
  const SlotMap &Slots;
  /// The source's variables that have a value wherever the value exists.
  using Variable = std::tuple<DILocalVariable *, DIExpression *, DILocation *>;
  DenseMap<const Value *, SmallVector<Variable, 1>> Lasting;
};

/// The latest place in a region that comes before all of some blocks, and that
/// each thread passes only once.
BasicBlock::iterator placeBefore(ArrayRef<BasicBlock *> Blocks,
                                 const RegionGraph &G);

} // namespace accel

#endif
