// SPDX-License-Identifier: MIT
// Messages, in the form of accel-cc's others.
#include "program.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include <csignal>
#include <err.h>

using namespace accel;

static std::string CurrentFile;
static bool HasErrors;

void accel::failWith(const Twine &Message) {
  errx(EXIT_FAILURE, "%s", Message.str().c_str());
}

void accel::remark(const Twine &Message) { warnx("%s", Message.str().c_str()); }

void accel::nowCompiling(StringRef Name) { CurrentFile = Name; }

void accel::failIfErrors() {
  if (HasErrors)
    exit(EXIT_FAILURE);
}

static void printDiagnostic(const DiagnosticInfo *Info, void *) {
  std::string Text;
  raw_string_ostream Stream(Text);
  DiagnosticPrinterRawOStream Printer(Stream);
  Info->print(Printer);
  remark(CurrentFile + ": " +
         LLVMContext::getDiagnosticMessagePrefix(Info->getSeverity()) + ": " +
         StringRef(Text).rtrim());
  HasErrors |= Info->getSeverity() == DS_Error;
}

static void reportFatalError(void *, const char *Reason, bool) {
  failWith(CurrentFile + ": LLVM cannot compile it: " + Reason);
}

// LLVM trusts its input, so IR that is damaged or absurdly deep can crash it.
static void reportCrash(int Signal) {
  errx(EXIT_FAILURE,
       "%s: LLVM cannot compile it (%s); it may be damaged or too large",
       CurrentFile.c_str(), strsignal(Signal));
}

void accel::handleErrors(LLVMContext &Context) {
  static char Stack[1 << 16];
  stack_t Alternate{Stack, 0, sizeof(Stack)};
  struct sigaction Action = {};

  Context.setDiagnosticHandlerCallBack(printDiagnostic, nullptr,
                                       /*RespectFilters=*/true);
  install_fatal_error_handler(reportFatalError);
  install_bad_alloc_error_handler(reportFatalError);
  Action.sa_handler = reportCrash;
  Action.sa_flags = SA_ONSTACK | SA_RESETHAND;
  sigaltstack(&Alternate, nullptr);
  for (int Signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT})
    sigaction(Signal, &Action, nullptr);
}
