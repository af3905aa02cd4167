// SPDX-License-Identifier: MIT
#include "values.h"
#include "../indices.h"

using namespace accel;

static auto recordsOf(const Instruction &I) {
  return filterDbgVars(I.getDbgRecordRange());
}

ValuePasser::ValuePasser(BlockFunction &BF, const RegionGraph &G,
                         const SlotMap &Slots)
    : BF(BF), G(G), Slots(Slots) {
  DenseMap<DebugVariableAggregate, unsigned> Assignments;
  for (const Instruction &I : instructions(BF.F))
    for (DbgVariableRecord &Record : recordsOf(I))
      ++Assignments[DebugVariable(&Record)];
  for (const Instruction &I : instructions(BF.F)) {
    for (DbgVariableRecord &Record : recordsOf(I)) {
      const Value *V =
          Record.hasArgList() ? nullptr : Record.getVariableLocationOp(0);
      if (V && G.owner(V) && Record.isDbgValue() &&
          (Assignments[DebugVariable(&Record)] == 1 ||
           (G.isHeadPhi(V) && I.getParent() == G.owner(V)->head())))
        Lasting[V].emplace_back(Record.getVariable(), Record.getExpression(),
                                Record.getDebugLoc());
    }
  }
}

BasicBlock::iterator accel::placeBefore(ArrayRef<BasicBlock *> Blocks,
                                        const RegionGraph &G) {
  BasicBlock *Common = Blocks.front();
  for (BasicBlock *BB : Blocks)
    Common = G.DT.findNearestCommonDominator(Common, BB);
  const BasicBlock *Head = G.Owners.lookup(Common)->head();
  for (const Loop *L; (L = G.LI.getLoopFor(Common)) && !L->contains(Head);)
    Common = G.DT[L->getHeader()]->getIDom()->getBlock();
  return Common->getFirstInsertionPt();
}

static Value *toWord(IRBuilder<> &B, Value *V) {
  const DataLayout &DL = B.GetInsertBlock()->getDataLayout();
  return B.CreateZExt(B.CreateBitOrPointerCast(
                          V, B.getIntNTy(DL.getTypeSizeInBits(V->getType()))),
                      B.getInt64Ty());
}

SmallVector<UniformResult> ValuePasser::storeFor(const Region &R,
                                                 const Exit &E) {
  SmallVector<UniformResult> Results;
  IRBuilder<> B(E.From->getTerminator());
  for (Instruction *Needed : E.To->Live) {
    const Slot &S = *Slots.Of.lookup(Needed);
    Value *V = G.owner(Needed) == E.To
                   ? cast<PHINode>(Needed)->getIncomingValueForBlock(E.From)
                   : Needed;
    if (isa<UndefValue>(V) || (G.isForeign(V, R) && Slots.Of.lookup(V) == &S))
      continue;
    if (S.Array) {
      markSafe(B.CreateStore(V, BF.element(B, *S.Array)));
      continue;
    }
    AllocaInst *Variable = BF.addVariable();
    markSafe(B.CreateStore(toWord(B, V), Variable));
    Results.push_back({S.UniformIndex, Variable});
  }
  return Results;
}

void ValuePasser::describe(const Value *V, Value *Copy, const Region &R,
                           IRBuilder<> &B) {
  // A variable that a phi stands for may be assigned before any later region.
  if (G.isHeadPhi(V) && G.owner(V) != &R)
    return;
  for (auto [Variable, Expression, Place] : Lasting.lookup(V))
    B.GetInsertBlock()->insertDbgRecordBefore(
        DbgVariableRecord::createDbgVariableRecord(Copy, Variable, Expression,
                                                   Place),
        B.GetInsertPoint());
}

Value *ValuePasser::reproduce(Value *V, const Region &R, IRBuilder<> &B,
                              Instruction *Once) {
  if (!G.isForeign(V, R))
    return V;
  Instruction *Copy;
  const Slot *S = Slots.Of.lookup(V);
  if (!S) {
    Copy = cast<Instruction>(V)->clone();
    for (Use &Operand : Copy->operands())
      Operand = reproduce(Operand, R, B, Once);
    B.Insert(Copy)->dropLocation();
  } else if (S->Array) {
    Copy = markSafe(B.CreateLoad(V->getType(), BF.element(B, *S->Array)));
  } else {
    IRBuilder<> Early(Once);
    const size_t Offset =
        offsetof(loop_state, values) + S->UniformIndex * sizeof(uint64_t);
    Copy = Early.CreateAlignedLoad(
        V->getType(), createFieldAddress(Early, BF.State, Offset), Align(8));
  }
  Copy->setName(V->getName());
  describe(V, Copy, R, B);
  return Copy;
}

void ValuePasser::loadFor(const Region &R, Instruction *Once) {
  MapVector<Value *, SmallVector<Use *, 2>> Uses;
  for (BasicBlock *BB : R.Blocks) {
    for (Instruction &I : *BB) {
      for (DbgVariableRecord &Record : recordsOf(I))
        if (any_of(Record.location_ops(),
                   [&](const Value *V) { return V && G.isForeign(V, R); }))
          Record.setKillLocation();
      if (!G.isHeadPhi(&I))
        for (Use &U : I.operands())
          if (G.isForeign(U, R))
            Uses[U].push_back(&U);
    }
  }

  // As late as possible, since a guard may keep most threads from needing it.
  for (auto &[V, List] : Uses) {
    SmallVector<BasicBlock *> Blocks;
    for (const Use *U : List) {
      auto *User = cast<Instruction>(U->getUser());
      auto *Phi = dyn_cast<PHINode>(User);
      Blocks.push_back(Phi ? Phi->getIncomingBlock(*U) : User->getParent());
    }
    IRBuilder<> B(BF.F.getContext());
    B.SetInsertPoint(placeBefore(Blocks, G));
    B.SetCurrentDebugLocation(DebugLoc());
    Value *Copy = reproduce(V, R, B, Once);
    for (Use *U : List)
      U->set(Copy);
  }
}

void ValuePasser::forgetVariables(const Region &R, Instruction *Before) const {
  DenseSet<DebugVariable> Forgotten;
  for (const BasicBlock *BB : R.Blocks) {
    for (const Instruction &I : *BB) {
      for (DbgVariableRecord &Record : recordsOf(I)) {
        if (!Record.isDbgValue() ||
            !Forgotten.insert(DebugVariable(&Record)).second)
          continue;
        DbgVariableRecord *End = Record.clone();
        End->setKillLocation();
        Before->getParent()->insertDbgRecordBefore(End, Before->getIterator());
      }
    }
  }
}
