// SPDX-License-Identifier: MIT
// A kernel_block while it is being made, and the steps that make it.
#ifndef ACCEL_CC_PASSES_BLOCK_H
#define ACCEL_CC_PASSES_BLOCK_H

#include "../calls.h"

namespace accel {

/// Memory with an element for each thread.
struct ThreadArray {
  uint64_t ElementSize;
  Align Alignment;
  uint64_t Scale, Skew; // it starts at Scale times the thread count, plus Skew
};

class BlockFunction {
public:
  explicit BlockFunction(Function &F)
      : F(F), Args(F.getArg(0)), State(F.getArg(1)), Block(F.getArg(2)),
        Thread(F.getArg(3)) {}
  static Function *declare(Module &M, const Kernel &K);

  /// Loads a member of loop_state that is constant while the block runs.
  Value *loadConstant(IRBuilder<> &B, size_t Offset, Type *T) const;
  /// Whether it loads such a member, or from the argument block.
  bool isConstantLoad(const Value &V) const;

  ThreadArray addArray(uint64_t ElementSize, Align Alignment);
  /// The address of the running thread's element.
  Value *element(IRBuilder<> &B, const ThreadArray &Array) const;
  /// The same in one of the runtime's arrays, by its offset in loop_state.
  Value *element(IRBuilder<> &B, size_t Offset, Type *T) const;

  /// A 64-bit variable that one region's code loads and stores.
  AllocaInst *addVariable();
  /// Turns those into SSA values.
  void promoteVariables();

  Function &F;
  Argument *Args, *State, *Block, *Thread;
  loop_layout Layout = {0, 1, 0, 0, false, false};

private:
  SmallVector<AllocaInst *> Variables;
};

/// Says that an access is to the runtime's own memory, and so cannot fault.
template <class T> T *markSafe(T *Access) {
  Access->setNoSanitizeMetadata();
  return Access;
}

struct Wait {
  wait_kind Kind = WAIT_JOIN;
  bool IsMasked = false;
};
/// The blocks that start where a wait ends.
using WaitMap = DenseMap<const BasicBlock *, Wait>;

struct Region;

/// Each region has one block for each region that it leads to.
struct Exit {
  BasicBlock *From;
  Region *To;
};

/// Code that a thread runs with no wait in between. It has one entry.
struct Region {
  unsigned Number;
  Wait After;
  SmallVector<BasicBlock *> Blocks; // its head first
  SmallVector<Exit, 2> Exits;
  SmallVector<Region *, 2> Predecessors;
  bool Diverges = false; // its threads may take different exits
  /// The values that must be stored for it, with the phis of its head.
  SetVector<Instruction *> Live;

  BasicBlock *head() const { return Blocks.front(); }
  bool isReturn() const { return After.Kind == WAIT_RETURN; }
};

struct RegionGraph {
  std::deque<Region> Regions; // in order; the last is the return, if any
  DenseMap<const BasicBlock *, Region *> Owners;
  /// What differs among threads that run together.
  DenseSet<const Value *> Varying;
  DominatorTree DT;
  LoopInfo LI;

  Region *owner(const Value *V) const {
    const auto *I = dyn_cast<Instruction>(V);
    return I ? Owners.lookup(I->getParent()) : nullptr;
  }
  bool isHeadPhi(const Value *V) const {
    return isa<PHINode>(V) && cast<PHINode>(V)->getParent() == owner(V)->head();
  }
  /// Whether a region that uses it must load it or compute it again.
  bool isForeign(const Value *V, const Region &To) const {
    return owner(V) && (owner(V) != &To || isHeadPhi(V));
  }
};

/// Where a value is kept between regions: once, or for each thread.
struct Slot {
  std::optional<ThreadArray> Array;
  unsigned UniformIndex = 0;
};

struct SlotMap {
  std::deque<Slot> Slots;
  /// Foreign values that are not here are computed again.
  DenseMap<const Value *, const Slot *> Of;
};

// waits.cpp
/// Replaces each wait with the stores of its operands, the start of a new
/// block, and the load of its result.
WaitMap lowerWaits(BlockFunction &BF);

// regions.cpp
void findRegions(BlockFunction &BF, WaitMap Waits, RegionGraph &G);

// uniformity.cpp
bool isConstantRegister(const Value &V);
void findVarying(const BlockFunction &BF, RegionGraph &G);

// private_memory.cpp
/// Gives each thread its own copy of the variables that outlast a region.
void separatePrivateMemory(BlockFunction &BF, RegionGraph &G);

// slots.cpp
SlotMap assignSlots(BlockFunction &BF, RegionGraph &G);

// thread_loops.cpp
void createThreadLoops(BlockFunction &BF, RegionGraph &G, const SlotMap &Slots,
                       const CallEffects &Effects);

} // namespace accel

#endif
