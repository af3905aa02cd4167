// SPDX-License-Identifier: MIT
// Decides, for each value that a later region uses, whether to compute it again
// or to store it. Values that are never needed at the same wait share a slot.
#include "../indices.h"
#include "block.h"

using namespace accel;

namespace {
/// Uniform instructions are nearly free, since they leave the thread loop.
struct Cost {
  unsigned Varying = 0, All = 0;
  bool NeedsSlot = false;
};
constexpr unsigned MaxVaryingCost = 4, MaxCost = 64;

class SlotAssigner {
public:
  SlotAssigner(BlockFunction &BF, RegionGraph &G) : BF(BF), G(G) {}
  SlotMap run();

private:
  bool isRepeatable(const Instruction &I) const;
  unsigned costPerThread(const Instruction &I) const;
  void findCost(const Instruction &I);
  void require(Value *V, Region &User);
  bool suits(const Slot &S, const Instruction &I) const;
  void assign(Instruction &I, ArrayRef<const Region *> LiveIn);

  BlockFunction &BF;
  RegionGraph &G;
  DenseMap<const Value *, Cost> Repeated;
  DenseMap<const Region *, SmallPtrSet<const Slot *, 8>> Taken;
  SlotMap Map;
};
} // namespace

// Not floating point, whose rounding mode may have changed since.
bool SlotAssigner::isRepeatable(const Instruction &I) const {
  if (asksForPlace(I) || BF.isConstantLoad(I) || isConstantRegister(I))
    return true;
  if (const auto *Call = dyn_cast<IntrinsicInst>(&I))
    return isa<MinMaxIntrinsic>(Call) ||
           Call->getIntrinsicID() == Intrinsic::threadlocal_address ||
           Call->getIntrinsicID() == Intrinsic::thread_pointer;
  if (I.isIntDivRem())
    return !G.Varying.contains(&I) && isa<Constant>(I.getOperand(1));
  return isa<BinaryOperator, CastInst, GetElementPtrInst, ICmpInst, SelectInst>(
             I) &&
         !I.getType()->isFPOrFPVectorTy() && !I.getType()->isVectorTy();
}

/// Adding a uniform value only moves where a loop's counter starts.
unsigned SlotAssigner::costPerThread(const Instruction &I) const {
  const auto IsVarying = [&](const Value *V) { return G.Varying.contains(V); };
  if (!IsVarying(&I) || isa<CastInst, CallInst>(I))
    return 0;
  if (I.getOpcode() == Instruction::Add || I.getOpcode() == Instruction::Sub)
    return all_of(I.operands(), IsVarying);
  return isa<SelectInst>(I) && !I.getType()->isIntegerTy(1) ? 3 : 1;
}

void SlotAssigner::findCost(const Instruction &I) {
  if (!isRepeatable(I))
    return;
  const bool IsVarying = G.Varying.contains(&I);
  Cost Sum = {costPerThread(I), 1};
  for (const Value *Operand : I.operands()) {
    if (auto Known = Repeated.find(Operand); Known != Repeated.end()) {
      Sum.Varying += Known->second.Varying;
      Sum.All += Known->second.All;
      Sum.NeedsSlot |= Known->second.NeedsSlot;
    } else if (G.owner(Operand)) {
      if (G.Varying.contains(Operand))
        return;
      Sum.NeedsSlot = true;
    }
  }
  if (Sum.Varying <= MaxVaryingCost && Sum.All <= MaxCost &&
      (IsVarying || !Sum.NeedsSlot))
    Repeated[&I] = Sum;
}

void SlotAssigner::require(Value *V, Region &User) {
  if (!G.isForeign(V, User))
    return;
  auto *I = cast<Instruction>(V);
  if (auto Known = Repeated.find(I); Known != Repeated.end()) {
    if (Known->second.NeedsSlot)
      for (Value *Operand : I->operands())
        require(Operand, User);
    return;
  }
  SmallVector<Region *> Pending = {&User};
  while (!Pending.empty()) {
    Region *R = Pending.pop_back_val();
    if (G.isForeign(I, *R) && R->Live.insert(I) && G.owner(I) != R)
      append_range(Pending, R->Predecessors);
  }
}

static bool fitsWord(const Type *T) {
  return T->isPointerTy() || T->isFloatTy() || T->isDoubleTy() ||
         (T->isIntegerTy() && T->getIntegerBitWidth() <= 64);
}

bool SlotAssigner::suits(const Slot &S, const Instruction &I) const {
  const DataLayout &DL = BF.F.getDataLayout();
  const bool IsUniform = !G.Varying.contains(&I) && fitsWord(I.getType());
  if (!S.Array)
    return IsUniform;
  return (!IsUniform || BF.Layout.value_count == MAX_UNIFORM_VALUES) &&
         S.Array->ElementSize == DL.getTypeAllocSize(I.getType()) &&
         S.Array->Alignment >= DL.getABITypeAlign(I.getType());
}

void SlotAssigner::assign(Instruction &I, ArrayRef<const Region *> LiveIn) {
  const auto IsFree = [&](const Slot *S) {
    return S && suits(*S, I) &&
           none_of(LiveIn, [&](auto *R) { return Taken[R].contains(S); });
  };
  // A phi that shares a slot with its input needs no copy.
  SmallVector<const Slot *> Candidates;
  for (const User *U : I.users())
    if (isa<PHINode>(U))
      Candidates.push_back(Map.Of.lookup(U));
  for (const Value *Operand : I.operands())
    Candidates.push_back(Map.Of.lookup(Operand));
  for (const Slot &S : Map.Slots)
    Candidates.push_back(&S);

  auto Found = find_if(Candidates, IsFree);
  if (Found != Candidates.end()) {
    Map.Of[&I] = *Found;
    return;
  }
  const DataLayout &DL = BF.F.getDataLayout();
  Slot &New = Map.Slots.emplace_back();
  if (suits(New, I) && BF.Layout.value_count < MAX_UNIFORM_VALUES)
    New.UniformIndex = BF.Layout.value_count++;
  else
    New.Array = BF.addArray(DL.getTypeAllocSize(I.getType()),
                            DL.getABITypeAlign(I.getType()));
  Map.Of[&I] = &New;
}

SlotMap SlotAssigner::run() {
  for (Region &R : G.Regions)
    for (BasicBlock *BB : R.Blocks)
      for (Instruction &I : *BB)
        findCost(I);
  for (Region &R : G.Regions)
    for (BasicBlock *BB : R.Blocks)
      for (Instruction &I : *BB)
        for (Use &U : I.operands())
          if (Region *User =
                  isa<PHINode>(I)
                      ? G.Owners.lookup(cast<PHINode>(I).getIncomingBlock(U))
                      : &R)
            require(U, *User);

  DenseMap<const Instruction *, SmallVector<const Region *, 2>> LiveIn;
  for (const Region &R : G.Regions)
    for (const Instruction *I : R.Live)
      LiveIn[I].push_back(&R);
  for (Region &R : G.Regions) {
    for (BasicBlock *BB : R.Blocks) {
      for (Instruction &I : *BB) {
        auto Regions = LiveIn.find(&I);
        if (Regions == LiveIn.end())
          continue;
        assign(I, Regions->second);
        for (const Region *Needing : Regions->second)
          Taken[Needing].insert(Map.Of[&I]);
      }
    }
  }
  return std::move(Map);
}

SlotMap accel::assignSlots(BlockFunction &BF, RegionGraph &G) {
  return SlotAssigner(BF, G).run();
}
