// SPDX-License-Identifier: MIT
/*
 * What translated code calls, and how it is called.
 *
 * A translation takes a context, the offset of one of its entries and a budget. It returns the
 * offset at which to go on, and the budget left. The hart's registers are in the context whenever
 * control passes between translations, so any frame may simply return, or be abandoned.
 */
#include "emit.h"
#include "interpreter/interpret.h"

/* A check travels as one constant, to keep the code for a miss short. These are its fields. */
enum {
	CHECK_SITE = 0,
	CHECK_DIRECTION = 16,
	CHECK_CLASS = 17,
	CHECK_ON_STACK = 19,
	CHECK_SPAN = 20,
	CHECK_OFFSET = 32
};

#define entry_field(ir, entry, member) ir_offset(ir, entry, offsetof(struct rv_tlb_entry, member))

G_STATIC_ASSERT(sizeof(((struct rv_context *)0)->sites) <= 1U << CHECK_DIRECTION);

static void abandon(struct rv_context *context, uint64_t offset, uint64_t unused)
{
	context->hart.pc = context->code_start + offset;
	_longjmp(context->abandon, 1);
}

static void step(struct rv_context *context, uint64_t offset, uint64_t unused)
{
	if (!rv_interpret_one(context, offset))
		abandon(context, offset, 0);
}

static void fill_tlb(struct rv_context *context, uint64_t address, uint64_t check)
{
	enum rv_direction direction = check >> CHECK_DIRECTION & 1;
	uint32_t access = direction == RV_READ_WRITE ? RVACCEL_ACCESS_WRITE : RVACCEL_ACCESS_READ;
	struct rv_range range;
	uint32_t error = rv_memory_find(context, address, access, &range);

	/* The interpreter reports any other error, at the exact instruction that causes it. */
	if (error == RV_ERROR_RETRY)
		rv_fault(context, error, access, address);
	if (error || !rv_tlb_lookup(context, direction, address, (uint32_t)check >> CHECK_SPAN))
		abandon(context, check >> CHECK_OFFSET, 0);
}

static LLVMTypeRef three_argument_type(struct ir *ir, LLVMTypeRef result, LLVMTypeRef third)
{
	return LLVMFunctionType(result, IR_LIST(LLVMTypeRef, ir->ptr, ir->i64, third), false);
}

LLVMTypeRef rv_translation_type(struct ir *ir)
{
	LLVMTypeRef pair =
		LLVMStructTypeInContext(ir->llvm, IR_LIST(LLVMTypeRef, ir->i64, ir->i64), false);

	return three_argument_type(ir, pair, ir->i64);
}

LLVMValueRef rv_translation_call(struct ir *ir, LLVMValueRef translation, LLVMValueRef offset,
				 LLVMValueRef budget)
{
	LLVMValueRef call = IR(ir, Call2, rv_translation_type(ir), translation,
			       IR_VALUES(ir->context, offset, budget));

	LLVMSetInstructionCallConv(call, RV_HOST_CALL_PRESERVE_NONE);
	return call;
}

/* The miss handler preserves every register, so that the code around a check spills none. */
static LLVMValueRef declare_miss(struct ir *ir)
{
	return ir_declare(ir, "rvaccel_miss", three_argument_type(ir, ir->none, ir->i64),
			  RV_HOST_CALL_PRESERVE_ALL);
}

static void define_enter(struct ir *ir)
{
	LLVMValueRef result;

	ir_define(ir, ir_declare(ir, RV_ENTER_SYMBOL, three_argument_type(ir, ir->i64, ir->ptr),
				 LLVMCCallConv));
	result = rv_translation_call(ir, LLVMGetParam(ir->function, 2),
				     LLVMGetParam(ir->function, 1),
				     IR(ir, Load2, ir->i64, ir_field(ir, budget)));
	ir_store(ir, ir_field(ir, budget), IR(ir, ExtractValue, result, 1));
	LLVMBuildRet(ir->builder, IR(ir, ExtractValue, result, 0));
}

/* A function of its own, so that only a TLB miss pays for saving registers around a call to C. */
static LLVMValueRef define_fill(struct ir *ir)
{
	ir_define(ir, ir_declare(ir, "rvaccel_fill", three_argument_type(ir, ir->none, ir->i64),
				 RV_HOST_CALL_PRESERVE_ALL));
	ir_call_host(ir, fill_tlb, LLVMGetParam(ir->function, 1), LLVMGetParam(ir->function, 2));
	LLVMBuildRetVoid(ir->builder);
	return ir->function;
}

static LLVMValueRef bit_field(struct ir *ir, LLVMValueRef value, unsigned int low,
			      unsigned int high)
{
	return IR(ir, And, IR(ir, LShr, value, ir_u64(ir, low)),
		  ir_u64(ir, (1ULL << (high - low)) - 1));
}

/* The IR form of rv_tlb_entry(). */
static LLVMValueRef tlb_entry(struct ir *ir, LLVMValueRef direction, LLVMValueRef address)
{
	LLVMValueRef page = IR(ir, Add, IR(ir, LShr, address, ir_u64(ir, RV_TLB_PAGE_SHIFT)),
			       IR(ir, LShr, address, ir_u64(ir, RV_TLB_APERTURE_SHIFT)));
	LLVMValueRef stack = IR(ir, UDiv, address, ir_u64(ir, RVACCEL_STACK_STRIDE));
	LLVMValueRef hash = IR(ir, Add, page, IR(ir, Mul, stack, ir_u64(ir, RV_TLB_STACK_PAGES)));
	LLVMValueRef entries = ir_u64(ir, RV_TLB_ENTRIES);
	LLVMValueRef index =
		IR(ir, Add, IR(ir, Mul, direction, entries), IR(ir, URem, hash, entries));

	return ir_advance(ir, ir_field(ir, tlb),
			  IR(ir, Mul, index, ir_u64(ir, sizeof(struct rv_tlb_entry))));
}

static void define_miss(struct ir *ir, LLVMValueRef fill)
{
	LLVMValueRef address, check, entry, start, size, host, offset, site, class, slack;
	LLVMBasicBlockRef lookup, absent;

	ir_define(ir, declare_miss(ir));
	address = LLVMGetParam(ir->function, 1);
	check = LLVMGetParam(ir->function, 2);
	lookup = ir_block(ir);
	absent = ir_block(ir);
	ir_goto(ir, lookup);

	ir_move(ir, absent);
	ir_call(ir, fill, IR_VALUES(ir->context, address, check));
	ir_goto(ir, lookup);

	ir_move(ir, lookup);
	entry = tlb_entry(ir, bit_field(ir, check, CHECK_DIRECTION, CHECK_CLASS), address);
	start = IR(ir, Load2, ir->i64, entry_field(ir, entry, start));
	size = IR(ir, Load2, ir->i64, entry_field(ir, entry, size));
	host = IR(ir, Load2, ir->ptr, entry_field(ir, entry, host));
	offset = IR(ir, Sub, address, start);
	ir_require(ir, IR(ir, ICmp, LLVMIntULT, offset, size), absent);
	ir_require(ir,
		   IR(ir, ICmp, LLVMIntULE, bit_field(ir, check, CHECK_SPAN, CHECK_OFFSET),
		      IR(ir, Sub, size, offset)),
		   absent);

	class = bit_field(ir, check, CHECK_CLASS, CHECK_ON_STACK);
	slack = IR(ir, Shl, ir_u64(ir, RV_SITE_SPAN(0)),
		   IR(ir, Mul, class, ir_u64(ir, RV_SITE_CLASS_SHIFT)));
	slack = IR(ir, Sub, slack, ir_u64(ir, 1));
	site = ir_advance(ir, ir_field(ir, sites),
			  bit_field(ir, check, CHECK_SITE, CHECK_DIRECTION));
	ir_store(ir, rv_site_field(ir, site, start),
		 IR(ir, Add, start,
		    IR(ir, Mul, slack, bit_field(ir, check, CHECK_ON_STACK, CHECK_SPAN))));
	ir_store(ir, rv_site_field(ir, site, size),
		 ir_intrinsic(ir, "llvm.usub.sat", ir->i64, NULL, IR_VALUES(size, slack)));
	ir_store(ir, rv_site_field(ir, site, bias), ir_advance(ir, host, IR(ir, Neg, start)));
	LLVMBuildRetVoid(ir->builder);
}

void rv_runtime_define(struct ir *ir)
{
	define_enter(ir);
	define_miss(ir, define_fill(ir));
}

static uint64_t site_offset(struct rv_check check)
{
	return offsetof(struct rv_context, sites[check.direction][check.class][check.site]) -
	       offsetof(struct rv_context, sites);
}

LLVMValueRef rv_check_site(struct ir *ir, struct rv_check check)
{
	return ir_offset(ir, ir->context, offsetof(struct rv_context, sites) + site_offset(check));
}

void rv_runtime_miss(struct ir *ir, struct rv_check check, LLVMValueRef address)
{
	uint64_t packed = site_offset(check) << CHECK_SITE | check.direction << CHECK_DIRECTION |
			  check.class << CHECK_CLASS | check.on_stack << CHECK_ON_STACK |
			  check.span << CHECK_SPAN | (uint64_t)check.offset << CHECK_OFFSET;

	ir_call(ir, declare_miss(ir), IR_VALUES(ir->context, address, ir_u64(ir, packed)));
}

void rv_runtime_step(struct ir *ir, uint32_t offset)
{
	ir_call_host(ir, step, ir_u64(ir, offset), ir_u64(ir, 0));
}

void rv_runtime_abandon(struct ir *ir, uint32_t offset)
{
	ir_call_host(ir, abandon, ir_u64(ir, offset), ir_u64(ir, 0));
	LLVMBuildUnreachable(ir->builder);
}
