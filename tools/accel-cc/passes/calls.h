// SPDX-License-Identifier: MIT
// What each call may do that matters to a block's other threads.
#ifndef ACCEL_CC_PASSES_CALLS_H
#define ACCEL_CC_PASSES_CALLS_H

#include "program.h"

namespace accel {

/// The runtime's functions that only the passes call.
constexpr StringLiteral JoinFunction = "__accel_join";
constexpr StringLiteral PollFunction = "__accel_poll";

/// Keeps LLVM from copying or merging a shared access. It is never linked.
constexpr StringLiteral MarkFunction = "__accel_mark";

/// If it calls one of the runtime's functions that wait.
std::optional<wait_kind> waitOf(const Instruction &I);
/// Fails if one of those functions is declared with the wrong type.
void checkWaitFunctions(const Module &M);
/// Whether it is a volatile or atomic access that other threads may see.
bool isSharedAccess(const Instruction &I);
bool isPrivate(const Value *Address);

enum Effect : unsigned {
  Waits = 1 << 0,      // at a barrier, a warp operation or a yield
  Shares = 1 << 1,     // by isSharedAccess()
  Converges = 1 << 2,  // asks for the active mask
  MayWait = 1 << 3,    // in code that has no IR
  ReadsPlace = 1 << 4, // asks which thread is running
  Fences = 1 << 5,     // so that a loop may poll with plain loads
  Meets = Waits | Shares | MayWait | Fences,
};

/// The call graph as it was at construction. The null function stands for the
/// callee of every indirect call, and calls all whose address is taken.
class CallEffects {
public:
  explicit CallEffects(const Program &P);

  /// These include the effects of all that is called in turn.
  unsigned of(const Function *F) const {
    auto Found = Nodes.find(F);
    return Found == Nodes.end() ? 0 : Found->second.Effects;
  }
  unsigned of(const Instruction &I) const;
  /// Whether its callee has such an effect, and it is not itself the wait or
  /// the shared access.
  bool hasInCallee(const Instruction &I, unsigned Kinds) const {
    return of(I) & Kinds && !waitOf(I) && !isSharedAccess(I);
  }

  SetVector<Function *> reachableFrom(ArrayRef<Function *> Roots) const;

private:
  struct Node {
    unsigned Effects = 0;
    SmallVector<Function *, 0> Callees, Callers;
  };

  void addCall(Function *Caller, Function *Callee);
  void addAssembly(Function &F, StringRef Text);
  void describeDeclaration(Function &F, const Program &P);
  void spread();

  MapVector<const Function *, Node> Nodes;
};

} // namespace accel

#endif
