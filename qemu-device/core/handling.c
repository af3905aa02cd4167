// SPDX-License-Identifier: MIT
/* Which instructions translated code carries out by itself. */
#include "interpret.h"
#include "region.h"

static enum rv_handling float_handling(struct rv_insn insn, enum rv_variant variant)
{
	enum rv_operation operation = rv_insn_operation(insn);
	bool nearest = rv_insn_format(insn)->immediate != RV_IMM_RM || insn.rm == RV_RNE ||
		       insn.rm == RV_DYNAMIC;

	switch (operation) {
	case RV_FSGNJ:
	case RV_FSGNJN:
	case RV_FSGNJX:
	case RV_FCLASS:
	case RV_TO_BITS:
	case RV_FROM_BITS:
		return RV_INLINE;
	default:
		if (variant == RV_VARIANT_SOFT_FLOAT)
			return RV_STEPPED;
	}
	switch (operation) {
	case RV_ANY_TO_INTEGER:
		return RV_INLINE;
	case RV_ANY_FROM_INTEGER:
		return nearest ? RV_INLINE : RV_GUARDED;
	default:
		return nearest ? RV_INLINE : RV_STEPPED;
	}
}

enum rv_handling rv_insn_handling(struct rv_insn insn, enum rv_variant variant)
{
	switch (rv_insn_operation(insn)) {
	case RV_ILLEGAL:
	case RV_BREAK:
	case RV_CUSTOM:
		return RV_EXCLUDED;
	case RV_ANY_CSR:
		if (rv_csr_sets_rounding(insn))
			return RV_EXCLUDED;
		return rv_csr_reads_constant(insn) ? RV_INLINE : RV_STEPPED;
	case RV_LR:
	case RV_SC:
		return RV_STEPPED;
	case RV_ANY_AMO:
		return RV_GUARDED;
	case RV_ANY_FLOAT:
		return float_handling(insn, variant);
	default:
		return RV_INLINE;
	}
}
