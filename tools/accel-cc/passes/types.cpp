// SPDX-License-Identifier: MIT
#include "types.h"

using namespace accel;
using namespace llvm::dwarf;

constexpr uint64_t PointerSize = 8, LongDoubleSize = 16;

static const DIType *baseOf(const DIType *Type) {
  if (const auto *Derived = dyn_cast<DIDerivedType>(Type))
    return Derived->getBaseType();
  return cast<DICompositeType>(Type)->getBaseType();
}

static bool hasTag(const DINode *Node, std::initializer_list<Tag> Tags) {
  return Node && is_contained(Tags, Node->getTag());
}

/// Drops typedefs and qualifiers, and turns an enumeration into its integer.
static const DIType *peel(const DIType *Type) {
  while (hasTag(Type, {DW_TAG_typedef, DW_TAG_const_type, DW_TAG_volatile_type,
                       DW_TAG_restrict_type, DW_TAG_atomic_type,
                       DW_TAG_enumeration_type}) &&
         baseOf(Type))
    Type = baseOf(Type);
  return Type;
}

static bool isPointer(const DIType *Type) {
  return hasTag(Type, {DW_TAG_pointer_type, DW_TAG_reference_type,
                       DW_TAG_rvalue_reference_type, DW_TAG_unspecified_type});
}

static unsigned encodingOf(const DIType *Type) {
  const auto *Basic = dyn_cast<DIBasicType>(Type);
  return Basic ? Basic->getEncoding() : 0;
}

static uint64_t sizeOf(const DIType *Type) {
  return isPointer(Type) ? PointerSize : divideCeil(Type->getSizeInBits(), 8);
}

static SmallVector<const DIDerivedType *> membersOf(const DIType *Type) {
  SmallVector<const DIDerivedType *> Members;
  if (const auto *Record = dyn_cast<DICompositeType>(Type))
    for (const DINode *Element : Record->getElements())
      if (hasTag(Element, {DW_TAG_member, DW_TAG_inheritance}) &&
          !cast<DIDerivedType>(Element)->isStaticMember() &&
          baseOf(cast<DIType>(Element)))
        Members.push_back(cast<DIDerivedType>(Element));
  return Members;
}

// Nothing says that a record is packed, except offsets that would not do. To
// take one for more aligned than it is only moves it in the argument block.
static Align alignmentOf(const DIType *Type) {
  const uint64_t Size = sizeOf(Type);
  if (hasTag(Type, {DW_TAG_array_type}) && !Type->isVector())
    return alignmentOf(peel(baseOf(Type)));
  if (hasTag(Type, {DW_TAG_ptr_to_member_type}))
    return Align(PointerSize);
  if (!hasTag(Type,
              {DW_TAG_structure_type, DW_TAG_class_type, DW_TAG_union_type})) {
    // The second encoding is that of a complex integer.
    const bool IsComplex = encodingOf(Type) == DW_ATE_complex_float ||
                           encodingOf(Type) == DW_ATE_lo_user;
    return Align(MinAlign(std::max<uint64_t>(Size >> IsComplex, 1), 0));
  }

  Align Largest;
  for (const DIDerivedType *Member : membersOf(Type)) {
    Align Wanted = MaybeAlign(Member->getAlignInBytes())
                       .value_or(alignmentOf(peel(baseOf(Member))));
    if (!Member->isBitField())
      Wanted = commonAlignment(Wanted, Member->getOffsetInBits() / 8);
    Largest = std::max(Largest, Wanted);
  }
  return std::max(commonAlignment(Largest, Size),
                  MaybeAlign(Type->getAlignInBytes()).valueOrOne());
}

static rvaccel_param_kind kindOf(const DIType *Type) {
  if (isPointer(Type))
    return RVACCEL_PARAM_POINTER;
  if (sizeOf(Type) > sizeof(uint64_t))
    return RVACCEL_PARAM_BYTES;
  switch (encodingOf(Type)) {
  case DW_ATE_signed_char:
  case DW_ATE_unsigned_char:
    if (Type->getName() == "char")
      return RVACCEL_PARAM_CHAR;
    return encodingOf(Type) == DW_ATE_signed_char ? RVACCEL_PARAM_SIGNED
                                                  : RVACCEL_PARAM_UNSIGNED;
  case DW_ATE_signed:
    return RVACCEL_PARAM_SIGNED;
  case DW_ATE_boolean:
  case DW_ATE_unsigned:
  case DW_ATE_UTF:
    return RVACCEL_PARAM_UNSIGNED;
  case DW_ATE_float:
    return sizeOf(Type) >= sizeof(float) ? RVACCEL_PARAM_FLOAT
                                         : RVACCEL_PARAM_BYTES;
  default:
    return RVACCEL_PARAM_BYTES;
  }
}

Param accel::describeType(const DIType *Type) {
  Type = peel(Type);
  return {"", kindOf(Type), sizeOf(Type), alignmentOf(Type)};
}

// A union's bytes stay as they are, since nothing says which member they hold.
void accel::findLongDoubles(const DIType *Type, uint64_t Offset,
                            SmallVectorImpl<uint32_t> &Offsets) {
  Type = peel(Type);
  const uint64_t Size = sizeOf(Type);
  if (Size < LongDoubleSize || hasTag(Type, {DW_TAG_union_type}))
    return;

  if (encodingOf(Type) == DW_ATE_float) {
    Offsets.push_back(Offset);
  } else if (encodingOf(Type) == DW_ATE_complex_float) {
    if (Size == 2 * LongDoubleSize)
      Offsets.append({uint32_t(Offset), uint32_t(Offset + LongDoubleSize)});
  } else if (hasTag(Type, {DW_TAG_array_type})) {
    const uint64_t Stride = sizeOf(peel(baseOf(Type)));
    for (uint64_t At = 0; Stride >= LongDoubleSize && At < Size; At += Stride)
      findLongDoubles(baseOf(Type), Offset + At, Offsets);
  } else {
    for (const DIDerivedType *Member : membersOf(Type))
      if (!Member->isVirtual())
        findLongDoubles(baseOf(Member), Offset + Member->getOffsetInBits() / 8,
                        Offsets);
  }
}
