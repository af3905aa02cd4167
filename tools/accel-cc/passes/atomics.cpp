// SPDX-License-Identifier: MIT
// Only one core reaches its VMEM, and its threads change places only where they
// wait. So an atomic update there needs none of the host's slow locked ones.
#include "program.h"
#include "llvm/Transforms/Utils/LowerAtomic.h"

using namespace accel;

static bool isInVmem(const Value *Address) {
  SmallVector<const Value *> Bases;
  getUnderlyingObjects(Address, Bases);
  return all_of(Bases, [](const Value *Base) {
    const auto *Variable = dyn_cast<GlobalVariable>(Base);
    const auto *Call = dyn_cast<IntrinsicInst>(Base);
    return (Variable && Variable->isThreadLocal()) ||
           (Call && Call->getIntrinsicID() == Intrinsic::thread_pointer);
  });
}

void accel::lowerVmemAtomics(Module &M) {
  for (Function &F : M) {
    for (Instruction &I : make_early_inc_range(instructions(F))) {
      if (!isa<AtomicRMWInst, AtomicCmpXchgInst>(I) ||
          !isInVmem(I.getOperand(0)))
        continue;
      // A misaligned one must fault.
      const DataLayout &DL = M.getDataLayout();
      if (getKnownAlignment(I.getOperand(0), DL).value() <
          DL.getTypeStoreSize(I.getOperand(1)->getType()))
        continue;
      // This emits no code, and keeps a loop that spins from seeming empty.
      IRBuilder<>(&I).CreateFence(AtomicOrdering::SequentiallyConsistent,
                                  SyncScope::SingleThread);
      if (auto *Update = dyn_cast<AtomicRMWInst>(&I))
        lowerAtomicRMWInst(Update);
      else
        lowerAtomicCmpXchgInst(cast<AtomicCmpXchgInst>(&I));
    }
  }
}
