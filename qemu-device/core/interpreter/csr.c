// SPDX-License-Identifier: MIT
#include "interpret.h"

enum {
	CSR_FFLAGS = 0x001,
	CSR_FRM = 0x002,
	CSR_FCSR = 0x003,
	CSR_CYCLE = 0xc00,
	CSR_TIME = 0xc01
};

static bool writes(struct rv_insn insn)
{
	return rv_insn_operation(insn) == RV_CSRRW || insn.rs1;
}

static bool csr_read(const struct rv_hart *hart, unsigned int csr, uint64_t *value)
{
	switch (csr) {
	case CSR_FFLAGS:
		*value = hart->fflags;
		return true;
	case CSR_FRM:
		*value = hart->frm;
		return true;
	case CSR_FCSR:
		*value = hart->frm << RV_FFLAGS_BITS | hart->fflags;
		return true;
	case CSR_CYCLE:
	case CSR_TIME:
		*value = rv_time_ns();
		return true;
	case RVACCEL_CSR_FIRST ... RVACCEL_CSR_FIRST + RVACCEL_CSR_COUNT - 1:
		*value = hart->csr[csr - RVACCEL_CSR_FIRST];
		return true;
	default:
		return false;
	}
}

static bool csr_write(struct rv_hart *hart, unsigned int csr, uint64_t value)
{
	if (csr > CSR_FCSR)
		return false;
	if (csr != CSR_FRM && hart->exact_fflags)
		hart->fflags = rv_zero_extend(value, RV_FFLAGS_BITS);
	if (csr != CSR_FFLAGS)
		hart->frm = rv_zero_extend(csr == CSR_FCSR ? value >> RV_FFLAGS_BITS : value,
					   RV_FRM_BITS);
	return true;
}

bool rv_csr_sets_rounding(struct rv_insn insn)
{
	return writes(insn) && (rv_csr_number(insn) == CSR_FRM || rv_csr_number(insn) == CSR_FCSR);
}

bool rv_csr_reads_constant(struct rv_insn insn)
{
	return !writes(insn) && rv_csr_number(insn) - RVACCEL_CSR_FIRST < RVACCEL_CSR_COUNT;
}

bool rv_csr_execute(struct rv_hart *hart, struct rv_insn insn)
{
	uint64_t value = rv_insn_format(insn)->rs1 == RV_BANK_X ? hart->x[insn.rs1] : insn.rs1;
	uint64_t old;

	if (!csr_read(hart, rv_csr_number(insn), &old))
		return false;
	if (rv_insn_operation(insn) == RV_CSRRS)
		value |= old;
	else if (rv_insn_operation(insn) == RV_CSRRC)
		value = old & ~value;
	if (writes(insn) && !csr_write(hart, rv_csr_number(insn), value))
		return false;
	hart->x[insn.rd] = old;
	return true;
}
