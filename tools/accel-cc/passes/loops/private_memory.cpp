// SPDX-License-Identifier: MIT
#include "block.h"
#include "llvm/BinaryFormat/Dwarf.h"

using namespace accel;

static bool isMarker(const Value &V, Intrinsic::ID Kind, const Value &Slot) {
  const auto *Call = dyn_cast<IntrinsicInst>(&V);
  return Call && Call->getIntrinsicID() == Kind &&
         Call->getArgOperand(1) == &Slot;
}

/// Whether a thread can reach another region from a start of a variable's
/// lifetime, without passing an end.
static bool reachesWait(const Instruction &Start, const AllocaInst &Slot,
                        const RegionGraph &G) {
  SmallVector<const Instruction *> Pending = {&Start};
  SmallPtrSet<const BasicBlock *, 8> Seen;
  while (!Pending.empty()) {
    const Instruction *I = Pending.pop_back_val();
    const BasicBlock *BB = I->getParent();
    if (std::any_of(I->getIterator(), BB->end(), [&](const Instruction &Later) {
          return isMarker(Later, Intrinsic::lifetime_end, Slot);
        }))
      continue;
    for (const BasicBlock *To : successors(BB)) {
      const Region &R = *G.Owners.lookup(To);
      if (To == R.head() && !R.isReturn())
        return true;
      if (Seen.insert(To).second)
        Pending.push_back(&To->front());
    }
  }
  return false;
}

static bool outlastsRegion(const AllocaInst &Slot, const RegionGraph &G) {
  bool HasLifetime = false;
  for (const User *U : Slot.users()) {
    if (!isMarker(*U, Intrinsic::lifetime_start, Slot))
      continue;
    HasLifetime = true;
    if (reachesWait(*cast<Instruction>(U), Slot, G))
      return true;
  }
  return !HasLifetime && G.Regions.size() > 2;
}

void accel::separatePrivateMemory(BlockFunction &BF, RegionGraph &G) {
  SmallSetVector<Value *, 8> Moved;
  for (Instruction &I : BF.F.getEntryBlock())
    if (auto *Slot = dyn_cast<AllocaInst>(&I); Slot && outlastsRegion(*Slot, G))
      Moved.insert(Slot);

  // The next thread may enter a lifetime that the last has not left.
  for (Instruction &I : make_early_inc_range(instructions(BF.F)))
    if (I.isLifetimeStartOrEnd() &&
        Moved.contains(getUnderlyingObject(I.getOperand(1))))
      I.eraseFromParent();

  IRBuilder<> B(BF.F.getContext());
  B.SetInsertPoint(G.Regions.front().head()->begin());
  B.SetCurrentDebugLocation(DebugLoc());
  for (Value *V : Moved) {
    auto *Slot = cast<AllocaInst>(V);
    const uint64_t Size = *Slot->getAllocationSize(BF.F.getDataLayout());
    Value *Address = BF.element(
        B, BF.addArray(std::max<uint64_t>(Size, 1), Slot->getAlign()));
    for (DbgVariableRecord *Record : findDVRDeclares(Slot)) {
      Record->Type = DbgVariableRecord::LocationType::Value;
      Record->setExpression(
          DIExpression::append(Record->getExpression(), dwarf::DW_OP_deref));
    }
    Slot->replaceAllUsesWith(Address);
    Slot->eraseFromParent();
  }
}
