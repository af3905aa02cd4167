// SPDX-License-Identifier: MIT
#include "ir.h"

#define FAVOURED_WEIGHT 10000

void ir_init(struct ir *ir)
{
	LLVMContextRef llvm = LLVMContextCreate();

	*ir = (struct ir){
		.llvm = llvm,
		.module = LLVMModuleCreateWithNameInContext("rvaccel", llvm),
		.builder = LLVMCreateBuilderInContext(llvm),
		.none = LLVMVoidTypeInContext(llvm),
		.i8 = LLVMInt8TypeInContext(llvm),
		.i32 = LLVMInt32TypeInContext(llvm),
		.i64 = LLVMInt64TypeInContext(llvm),
		.ptr = LLVMPointerTypeInContext(llvm, 0),
	};
}

void ir_fini(struct ir *ir)
{
	LLVMDisposeBuilder(ir->builder);
	LLVMDisposeModule(ir->module);
	LLVMContextDispose(ir->llvm);
}

void ir_add_attribute(struct ir *ir, LLVMValueRef function, const char *name)
{
	unsigned int kind = LLVMGetEnumAttributeKindForName(name, strlen(name));

	LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex,
				LLVMCreateEnumAttribute(ir->llvm, kind, 0));
}

LLVMValueRef ir_declare(struct ir *ir, const char *name, LLVMTypeRef type, unsigned int convention)
{
	LLVMValueRef function = LLVMGetNamedFunction(ir->module, name);

	if (!function) {
		function = LLVMAddFunction(ir->module, name, type);
		LLVMSetFunctionCallConv(function, convention);
		ir_add_attribute(ir, function, "nounwind");
	}
	return function;
}

void ir_define(struct ir *ir, LLVMValueRef function)
{
	ir->function = function;
	ir->context = LLVMGetParam(function, 0);
	ir_move(ir, ir_block(ir));
}

LLVMValueRef ir_variable(struct ir *ir, LLVMTypeRef type)
{
	LLVMBasicBlockRef here = ir_here(ir), entry = LLVMGetEntryBasicBlock(ir->function);
	LLVMValueRef variable;

	LLVMPositionBuilder(ir->builder, entry, LLVMGetFirstInstruction(entry));
	variable = IR(ir, Alloca, type);
	ir_move(ir, here);
	return variable;
}

LLVMValueRef ir_call(struct ir *ir, LLVMValueRef function, LLVMValueRef *args, unsigned int count)
{
	LLVMValueRef call = IR(ir, Call2, LLVMGlobalGetValueType(function), function, args, count);

	LLVMSetInstructionCallConv(call, LLVMGetFunctionCallConv(function));
	return call;
}

void ir_call_host(struct ir *ir, void (*function)(struct rv_context *, uint64_t, uint64_t),
		  LLVMValueRef first, LLVMValueRef second)
{
	LLVMTypeRef type =
		LLVMFunctionType(ir->none, IR_LIST(LLVMTypeRef, ir->ptr, ir->i64, ir->i64), false);

	IR(ir, Call2, type, ir_pointer(ir, (uintptr_t)function),
	   IR_VALUES(ir->context, first, second));
}

LLVMValueRef ir_intrinsic(struct ir *ir, const char *name, LLVMTypeRef result, LLVMTypeRef second,
			  LLVMValueRef *args, unsigned int count)
{
	LLVMTypeRef types[] = { result, second };
	unsigned int id = LLVMLookupIntrinsicID(name, strlen(name));

	return ir_call(ir, LLVMGetIntrinsicDeclaration(ir->module, id, types, second ? 2 : 1), args,
		       count);
}

void ir_favour_first(struct ir *ir, LLVMValueRef branch)
{
	static const char kind[] = "prof", tag[] = "branch_weights";
	LLVMMetadataRef weights[] = {
		LLVMMDStringInContext2(ir->llvm, tag, strlen(tag)),
		LLVMValueAsMetadata(LLVMConstInt(ir->i32, FAVOURED_WEIGHT, false)),
		LLVMValueAsMetadata(LLVMConstInt(ir->i32, 1, false)),
	};
	LLVMMetadataRef node = LLVMMDNodeInContext2(ir->llvm, weights, G_N_ELEMENTS(weights));

	LLVMSetMetadata(branch, LLVMGetMDKindIDInContext(ir->llvm, kind, strlen(kind)),
			LLVMMetadataAsValue(ir->llvm, node));
}

void ir_require(struct ir *ir, LLVMValueRef condition, LLVMBasicBlockRef otherwise)
{
	LLVMBasicBlockRef next = ir_block(ir);

	ir_favour_first(ir, LLVMBuildCondBr(ir->builder, condition, next, otherwise));
	ir_move(ir, next);
}
