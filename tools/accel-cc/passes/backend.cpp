// SPDX-License-Identifier: MIT
#include "backend.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Passes/StandardInstrumentations.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

using namespace accel;

static TargetMachine *createMachine() {
  LLVMInitializeRISCVTargetInfo();
  LLVMInitializeRISCVTarget();
  LLVMInitializeRISCVTargetMC();
  LLVMInitializeRISCVAsmPrinter();
  LLVMInitializeRISCVAsmParser();

  TargetOptions Options;
  Options.FunctionSections = Options.DataSections = true;
  Options.UseInitArray = true;
  Options.DebuggerTuning = DebuggerKind::GDB;
  Options.MCOptions.ABIName = TargetABI;
  Options.MCOptions.AsmVerbose = true;
  std::string Error;
  return TargetRegistry::lookupTarget(TargetTriple, Error)
      ->createTargetMachine(TargetTriple, "generic-rv64",
                            "+m,+a,+f,+d,+c,+relax,+unaligned-scalar-mem",
                            Options, Reloc::PIC_);
}

static TargetMachine &machine() {
  static TargetMachine *Machine = createMachine();
  return *Machine;
}

const DataLayout &accel::targetLayout() {
  static const DataLayout Layout = machine().createDataLayout();
  return Layout;
}

namespace {
struct Optimiser {
  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager Components;
  ModuleAnalysisManager Modules;
  PassInstrumentationCallbacks Callbacks;
  OptNoneInstrumentation OptNone{false};
  PassBuilder Builder;

  static PipelineTuningOptions tuning() {
    PipelineTuningOptions Options;
    Options.LoopVectorization = Options.LoopInterleaving = false;
    return Options;
  }

  explicit Optimiser(bool HonoursOptNone)
      : Builder(&machine(), tuning(), std::nullopt, &Callbacks) {
    // For -mllvm -time-passes.
    static TimePassesHandler &Timers = *new TimePassesHandler;
    Timers.registerCallbacks(Callbacks);
    if (HonoursOptNone)
      OptNone.registerCallbacks(Callbacks);
    Builder.registerModuleAnalyses(Modules);
    Builder.registerCGSCCAnalyses(Components);
    Builder.registerFunctionAnalyses(Functions);
    Builder.registerLoopAnalyses(Loops);
    Builder.crossRegisterProxies(Loops, Functions, Components, Modules);
  }

  void run(Module &M, StringRef Pipeline) {
    ModulePassManager Passes;
    cantFail(Builder.parsePassPipeline(Passes, Pipeline));
    Passes.run(M, Modules);
  }
};
} // namespace

static OptimizationLevel levelOf(const Program &P) {
  return P.Level == 1   ? OptimizationLevel::O1
         : P.Level == 2 ? OptimizationLevel::O2
                        : OptimizationLevel::O3;
}

void accel::simplifyModule(Program &P) {
  Optimiser O(true);
  if (!P.Level)
    return O.run(*P.M, "always-inline,globaldce");
  O.Builder
      .buildModuleSimplificationPipeline(levelOf(P), ThinOrFullLTOPhase::None)
      .run(*P.M, O.Modules);
}

void accel::optimiseModule(Program &P) {
  Optimiser O(true);
  if (!P.Level)
    return O.run(*P.M, "globaldce");
  O.Builder
      .buildModuleOptimizationPipeline(levelOf(P), ThinOrFullLTOPhase::None)
      .run(*P.M, O.Modules);
}

void accel::runPasses(Function &F, StringRef Pipeline) {
  static Optimiser &O = *new Optimiser(false);
  FunctionPassManager Passes;
  cantFail(O.Builder.parsePassPipeline(Passes, Pipeline));
  Passes.run(F, O.Functions);
  O.Functions.clear();
}

/// When lld shortens code, it does not move the relocations of any pointers
/// among the instructions. So it must leave such code as it is.
static void keepPointersInPlace(Module &M) {
  const auto HasPointer = [](StringRef Text) {
    return Text.contains(".quad") || Text.contains(".dword") ||
           Text.contains(".8byte");
  };
  for (Function &F : M)
    if (any_of(instructions(F), [&](const Instruction &I) {
          const auto *Call = dyn_cast<CallBase>(&I);
          return Call && Call->isInlineAsm() &&
                 HasPointer(
                     cast<InlineAsm>(Call->getCalledOperand())->getAsmString());
        }))
      F.addFnAttr(
          "target-features",
          (F.getFnAttribute("target-features").getValueAsString() + ",-relax")
              .str());
  M.setModuleInlineAsm(".option push\n.option norelax\n" +
                       M.getModuleInlineAsm() + ".option pop\n");
}

void accel::writeCode(Program &P, StringRef Path, bool AsText) {
  keepPointersInPlace(*P.M);
  machine().setOptLevel(*CodeGenOpt::getLevel(P.Level));
  SmallString<0> Code;
  raw_svector_ostream Stream(Code);
  legacy::PassManager Passes;
  Passes.add(
      createTargetTransformInfoWrapperPass(machine().getTargetIRAnalysis()));
  Passes.add(new TargetLibraryInfoWrapperPass(Triple(TargetTriple)));
  machine().addPassesToEmitFile(Passes, Stream, nullptr,
                                AsText ? CodeGenFileType::AssemblyFile
                                       : CodeGenFileType::ObjectFile);
  Passes.run(*P.M);
  failIfErrors();
  if (TimePassesIsEnabled)
    TimerGroup::printAll(errs());

  if (Error E = writeToOutput(Path, [&](raw_ostream &File) {
        File << Code;
        return Error::success();
      }))
    failWith("cannot write " + toString(std::move(E)));
}
