/* SPDX-License-Identifier: MIT */
/* Shorthand for building one LLVM function whose first parameter is a struct rv_context. */
#ifndef RVACCEL_CORE_IR_H
#define RVACCEL_CORE_IR_H

#include <llvm-c/Core.h>

#include "state/context.h"

struct ir {
	LLVMContextRef llvm;
	LLVMModuleRef module;
	LLVMBuilderRef builder;
	LLVMValueRef function;
	LLVMValueRef context;
	LLVMTypeRef none, i8, i32, i64, ptr;
};

/* Two arguments: an array of the values, and their number. */
#define IR_LIST(type, ...) (type[]){ __VA_ARGS__ }, sizeof((type[]){ __VA_ARGS__ }) / sizeof(type)
#define IR_VALUES(...) IR_LIST(LLVMValueRef, __VA_ARGS__)

/* IR(ir, Add, a, b) is LLVMBuildAdd(). */
#define IR(ir, instruction, ...) LLVMBuild##instruction((ir)->builder, __VA_ARGS__, "")

#define ir_field(ir, member) ir_offset(ir, (ir)->context, offsetof(struct rv_context, member))

/* Each module has an LLVM context of its own, so that nothing builds up between translations. */
void ir_init(struct ir *ir);
void ir_fini(struct ir *ir);

LLVMValueRef ir_declare(struct ir *ir, const char *name, LLVMTypeRef type, unsigned int convention);
/* Starts the function's body. */
void ir_define(struct ir *ir, LLVMValueRef function);
/* A variable of the function, which becomes SSA values. */
LLVMValueRef ir_variable(struct ir *ir, LLVMTypeRef type);

/* A load that is invariant in the function, so that LLVM may repeat it instead of spilling. */
LLVMValueRef ir_load_constant(struct ir *ir, LLVMTypeRef type, LLVMValueRef place);
/* Hides a value from LLVM, which then keeps it in a register instead of recomputing it. */
LLVMValueRef ir_opaque(struct ir *ir, LLVMValueRef value);

/* Calls a declared function. */
LLVMValueRef ir_call(struct ir *ir, LLVMValueRef function, LLVMValueRef *args, unsigned int count);
/* Calls a C function that returns nothing and takes the context and two uint64_t. */
void ir_call_host(struct ir *ir, void (*function)(struct rv_context *, uint64_t, uint64_t),
		  LLVMValueRef first, LLVMValueRef second);
/* Calls an intrinsic that is overloaded on its result's type, and on `second` unless it is NULL. */
LLVMValueRef ir_intrinsic(struct ir *ir, const char *name, LLVMTypeRef result, LLVMTypeRef second,
			  LLVMValueRef *args, unsigned int count);

/* Says that a conditional branch nearly always takes its first successor. */
void ir_favour_first(struct ir *ir, LLVMValueRef branch);
/* Goes to `otherwise` in the rare case that the condition fails, or else on in a new block. */
void ir_require(struct ir *ir, LLVMValueRef condition, LLVMBasicBlockRef otherwise);

static inline LLVMBasicBlockRef ir_block(struct ir *ir)
{
	return LLVMAppendBasicBlockInContext(ir->llvm, ir->function, "");
}

static inline LLVMBasicBlockRef ir_here(struct ir *ir)
{
	return LLVMGetInsertBlock(ir->builder);
}

static inline void ir_move(struct ir *ir, LLVMBasicBlockRef block)
{
	LLVMPositionBuilderAtEnd(ir->builder, block);
}

static inline void ir_goto(struct ir *ir, LLVMBasicBlockRef block)
{
	LLVMBuildBr(ir->builder, block);
}

static inline void ir_store(struct ir *ir, LLVMValueRef place, LLVMValueRef value)
{
	LLVMBuildStore(ir->builder, value, place);
}

static inline LLVMTypeRef ir_integer_type(struct ir *ir, unsigned int size)
{
	return LLVMIntTypeInContext(ir->llvm, 8 * size);
}

static inline LLVMTypeRef ir_float_type(struct ir *ir, unsigned int size)
{
	return size == 4 ? LLVMFloatTypeInContext(ir->llvm) : LLVMDoubleTypeInContext(ir->llvm);
}

static inline LLVMValueRef ir_u64(struct ir *ir, uint64_t value)
{
	return LLVMConstInt(ir->i64, value, false);
}

/* A constant of the same integer type as another value. */
static inline LLVMValueRef ir_like(LLVMValueRef other, uint64_t value)
{
	LLVMTypeRef type = LLVMTypeOf(other);

	return LLVMConstInt(type, rv_zero_extend(value, MIN(LLVMGetIntTypeWidth(type), 64)), false);
}

static inline LLVMValueRef ir_pointer(struct ir *ir, uintptr_t address)
{
	return LLVMConstIntToPtr(ir_u64(ir, address), ir->ptr);
}

static inline LLVMValueRef ir_advance(struct ir *ir, LLVMValueRef pointer, LLVMValueRef bytes)
{
	return IR(ir, GEP2, ir->i8, pointer, &bytes, 1);
}

static inline LLVMValueRef ir_offset(struct ir *ir, LLVMValueRef pointer, uint64_t bytes)
{
	return ir_advance(ir, pointer, ir_u64(ir, bytes));
}

static inline LLVMValueRef ir_resize(struct ir *ir, LLVMValueRef value, unsigned int size,
				     bool is_signed)
{
	return IR(ir, IntCast2, value, ir_integer_type(ir, size), is_signed);
}

#endif
