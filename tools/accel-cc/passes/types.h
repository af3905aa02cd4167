// SPDX-License-Identifier: MIT
// What a kernel's note says of a parameter's type in the source.
#ifndef ACCEL_CC_PASSES_TYPES_H
#define ACCEL_CC_PASSES_TYPES_H

#include "program.h"
#include "llvm/BinaryFormat/Dwarf.h"

namespace accel {

/// Fills in all but the name and the offset.
Param describeType(const DIType *Type);
void findLongDoubles(const DIType *Type, uint64_t Offset,
                     SmallVectorImpl<uint32_t> &Offsets);

} // namespace accel

#endif
