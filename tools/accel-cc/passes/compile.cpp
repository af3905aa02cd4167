// SPDX-License-Identifier: MIT
// The order of the passes.
#include "backend.h"
#include "indices.h"
#include "lockstep.h"
#include "loops/loops.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/CommandLine.h"

using namespace accel;

static cl::opt<bool> PrintKernels("print-kernels",
                                  cl::desc("Print the IR that is compiled"));

static void setOptions(char **Options) {
  SmallVector<const char *> Words = {"accel-cc"};
  for (; *Options; ++Options)
    Words.push_back(*Options);
  if (Words.size() > 1 &&
      !cl::ParseCommandLineOptions(Words.size(), Words.data(), "", &errs()))
    exit(EXIT_FAILURE);
}

static bool hasUndefinedSymbol(const Program &P) {
  return P.IsWhole && any_of(P.M->global_objects(), [&](const GlobalObject &G) {
           const auto *F = dyn_cast<Function>(&G);
           return G.isDeclaration() && !G.hasSection() &&
                  !(F && (F->isIntrinsic() || isPlaceFunction(*F))) &&
                  !P.Native.Defined.contains(G.getName()) &&
                  !P.Native.Library.contains(G.getName());
         });
}

static void chooseWays(Program &P, const passes_request &Request) {
  LoopConverter Converter(P);
  SmallVector<Kernel *> Chosen;
  for (Kernel &K : P.Kernels) {
    std::string Reason;
    if (Request.loops == PASSES_NO_LOOPS)
      Reason = "-fno-block-loops was given";
    else if (Request.loops == PASSES_LOOPS_BY_DEFAULT && Request.keep_debug &&
             K.Source->hasOptNone())
      Reason = "it is built with -O0 and -g, for a debugger to follow a thread";
    else
      Reason = Converter.findObstacle(K);

    if (Reason.empty())
      Chosen.push_back(&K);
    else if (Request.explain_stacks)
      remark(K.File + ": kernel " + K.Name + " keeps its stacks: " + Reason);
  }
  Converter.convert(Chosen);
  runOnStacks(P);
  for (Function &F : *P.M)
    removeMarks(F);
}

void run_passes(const passes_request *Request) {
  // Freeing the IR would only take time.
  auto &Context = *new LLVMContext;
  auto &P = *new Program;
  handleErrors(Context);
  setOptions(Request->llvm_options);

  P.IsWhole = Request->output_kind == PASSES_PROGRAM;
  readInputs(P, *Request, Context);
  const std::string Embedded =
      Request->output_kind == PASSES_OBJECT ? embedModule(*P.M, P.Level) : "";
  refuseHugeInlining(*P.M);
  findKernels(P);
  // The linker names the line that uses an undefined symbol.
  if (!Request->keep_debug && !hasUndefinedSymbol(P))
    StripDebugInfo(*P.M);
  prepareSharedMemory(P);
  declarePlaceFunctions(*P.M);
  checkWaitFunctions(*P.M);

  protectConvergence(P);
  simplifyModule(P);
  if (P.IsWhole)
    refuseStaticConstructors(*P.M);

  chooseWays(P, *Request);
  answerFromStack(P);
  lowerVmemAtomics(*P.M);
  // The entries come last, but LLVM must keep the bodies as they are.
  SmallVector<GlobalValue *> Bodies;
  for (const Kernel &K : P.Kernels)
    Bodies.append({K.Group.Code, K.Grid.Code});
  appendToCompilerUsed(*P.M, Bodies);
  if (verifyModule(*P.M, &errs()))
    failWith(P.M->getName() + ": accel-cc has made invalid IR of it");

  tidyLoops(P);
  optimiseModule(P);
  fixBfloatConversions(*P.M);
  layOutSharedMemory(P);
  addEntries(P);
  addVariableRecords(P);
  if (PrintKernels)
    P.M->print(errs(), nullptr);
  P.M->appendModuleInlineAsm(Embedded);
  writeCode(P, Request->output, Request->output_kind == PASSES_ASSEMBLY);
}
