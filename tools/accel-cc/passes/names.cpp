// SPDX-License-Identifier: MIT
// The names by which the host finds kernels and variables.
#include "program.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/Demangle/Demangle.h"

using namespace accel;

using Spelling = std::optional<std::string>;

/// Undoes the macros of <accel/cuda_names.h>.
static std::string asWritten(StringRef Name) {
  SmallVector<StringRef> Parts;
  Name.split(Parts, STRING(__ACCEL_CUDA_NAME()));
  return join(Parts, "");
}

static std::string scopedName(StringRef Name, const DIScope *Scope) {
  std::string Text = Name.str();
  for (; isa_and_nonnull<DINamespace, DICompositeType>(Scope);
       Scope = Scope->getScope()) {
    const auto *Namespace = dyn_cast<DINamespace>(Scope);
    if (!Scope->getName().empty() &&
        !(Namespace && Namespace->getExportSymbols()))
      Text.insert(0, Scope->getName().str() + "::");
  }
  return asWritten(Text);
}

/// As clang spells it, if it is a named type or a pointer to one.
static Spelling spellType(const DIType *Type) {
  if (!Type)
    return "void";
  const auto *Derived = dyn_cast<DIDerivedType>(Type);
  if (Type->getTag() == dwarf::DW_TAG_typedef)
    return spellType(Derived->getBaseType());
  if (!Type->getName().empty())
    return scopedName(Type->getName(), Type->getScope());

  Spelling Inner = Derived ? spellType(Derived->getBaseType()) : std::nullopt;
  if (Inner && Type->getTag() == dwarf::DW_TAG_pointer_type)
    return *Inner + (Inner->back() == '*' ? "*" : " *");
  if (Inner && Type->getTag() == dwarf::DW_TAG_const_type)
    return Inner->back() == '*' ? *Inner + "const" : "const " + *Inner;
  return std::nullopt;
}

/// If it is a bool, or an integer of a type that has literals.
static Spelling spellValue(StringRef Type, Metadata *Value) {
  static const StringMap<StringRef> Suffixes = {
      {"int", ""},         {"unsigned int", "U"},
      {"long", "L"},       {"unsigned long", "UL"},
      {"long long", "LL"}, {"unsigned long long", "ULL"}};
  const auto *Number = mdconst::dyn_extract_or_null<ConstantInt>(Value);
  if (Number && Type == "bool")
    return Number->isZero() ? "false" : "true";
  if (!Number || !Suffixes.contains(Type))
    return std::nullopt;
  return toString(Number->getValue(), 10, !Type.starts_with("unsigned")) +
         Suffixes.lookup(Type).str();
}

static bool spellArguments(const MDTuple &Arguments,
                           SmallVectorImpl<std::string> &List) {
  for (const MDOperand &Operand : Arguments.operands()) {
    const auto *Argument = cast<DITemplateParameter>(Operand);
    const auto *Valued = dyn_cast<DITemplateValueParameter>(Argument);
    if (Argument->getTag() == dwarf::DW_TAG_GNU_template_parameter_pack) {
      if (!spellArguments(*cast<MDTuple>(Valued->getValue()), List))
        return false;
      continue;
    }
    Spelling Text = spellType(Argument->getType());
    if (Text && Valued)
      Text = spellValue(*Text, Valued->getValue());
    if (!Text)
      return false;
    List.push_back(*Text);
  }
  return true;
}

std::string accel::sourceName(const GlobalVariable &G) {
  SmallVector<DIGlobalVariableExpression *> Descriptions;
  G.getDebugInfo(Descriptions);
  const DIGlobalVariable *Variable =
      Descriptions.empty() ? nullptr : Descriptions[0]->getVariable();
  if (!Variable || isa_and_nonnull<DILocalScope>(Variable->getScope()))
    return G.getName().str();
  if (Variable->getLinkageName().empty())
    return asWritten(Variable->getName());

  const DIDerivedType *Member = Variable->getStaticDataMemberDeclaration();
  std::string Name = scopedName(
      Variable->getName(), Member ? Member->getScope() : Variable->getScope());
  // Unlike a function's, a variable's name lacks its template arguments.
  SmallVector<std::string> List;
  if (!Variable->getTemplateParams())
    return Name;
  if (!spellArguments(*Variable->getTemplateParams(), List))
    return G.getName().str();
  std::string Arguments = join(List, ", ");
  return Name + "<" + Arguments +
         (StringRef(Arguments).ends_with(">") ? " >" : ">");
}

static std::string plainName(const Function &F) {
  const DISubprogram *Subprogram = F.getSubprogram();
  if (!Subprogram || Subprogram->getName().empty())
    return F.getName().str();
  if (Subprogram->getLinkageName().empty())
    return asWritten(Subprogram->getName());
  return scopedName(Subprogram->getName(), Subprogram->getScope());
}

/// Such as "(float*, int)", or nothing for a symbol that is not mangled.
static std::string parameterList(const std::string &Symbol) {
  ItaniumPartialDemangler Demangler;
  if (Demangler.partialDemangle(Symbol.c_str()) || !Demangler.isFunction())
    return "";
  char *Text = Demangler.getFunctionParameters(nullptr, nullptr);
  std::string List = asWritten(Text);
  free(Text);
  return List;
}

/// Gives each kernel that shares its name the one from Longer(), if that helps.
static void tellApart(Program &P,
                      function_ref<std::string(const Kernel &)> Longer) {
  StringMap<StringSet<>> Candidates;
  for (const Kernel &K : P.Kernels)
    Candidates[K.Name].insert(Longer(K));
  for (Kernel &K : P.Kernels)
    if (Candidates[K.Name].size() > 1)
      K.Name = Longer(K);
}

void accel::nameKernels(Program &P) {
  for (Kernel &K : P.Kernels)
    K.Name = plainName(*K.Source);
  tellApart(P,
            [](const Kernel &K) { return K.Name + parameterList(K.Symbol); });
  tellApart(P, [](const Kernel &K) {
    return K.Source->hasLocalLinkage() ? K.File + ":" + K.Name : K.Name;
  });
  for (Kernel &K : P.Kernels)
    K.HasOwnSymbol = !StringRef(K.Name).starts_with(K.File + ":");
  tellApart(P, [](const Kernel &K) { return K.Symbol; });
}
