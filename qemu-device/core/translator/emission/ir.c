// SPDX-License-Identifier: MIT
#include "ir.h"

#define FAVOURED_WEIGHT 10000
#define CONTEXT_PARAMETER 1 /* LLVM's attribute indices count parameters from one */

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

static LLVMAttributeRef attribute(struct ir *ir, const char *name, uint64_t value)
{
	return LLVMCreateEnumAttribute(ir->llvm,
				       LLVMGetEnumAttributeKindForName(name, strlen(name)), value);
}

static void add_attribute(struct ir *ir, LLVMValueRef function, LLVMAttributeIndex index,
			  const char *name, uint64_t value)
{
	LLVMAddAttributeAtIndex(function, index, attribute(ir, name, value));
}

static void add_metadata(struct ir *ir, LLVMValueRef instruction, const char *kind,
			 LLVMMetadataRef *items, size_t count)
{
	LLVMSetMetadata(instruction, LLVMGetMDKindIDInContext(ir->llvm, kind, strlen(kind)),
			LLVMMetadataAsValue(ir->llvm,
					    LLVMMDNodeInContext2(ir->llvm, items, count)));
}

LLVMValueRef ir_declare(struct ir *ir, const char *name, LLVMTypeRef type, unsigned int convention)
{
	LLVMValueRef function = LLVMGetNamedFunction(ir->module, name);

	if (!function) {
		function = LLVMAddFunction(ir->module, name, type);
		LLVMSetFunctionCallConv(function, convention);
		add_attribute(ir, function, LLVMAttributeFunctionIndex, "nounwind", 0);
		add_attribute(ir, function, CONTEXT_PARAMETER, "dereferenceable",
			      sizeof(struct rv_context));
		add_attribute(ir, function, CONTEXT_PARAMETER, "align",
			      _Alignof(struct rv_context));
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

LLVMValueRef ir_load_constant(struct ir *ir, LLVMTypeRef type, LLVMValueRef place)
{
	LLVMValueRef value = IR(ir, Load2, type, place);

	add_metadata(ir, value, "invariant.load", NULL, 0);
	return value;
}

LLVMValueRef ir_opaque(struct ir *ir, LLVMValueRef value)
{
	static const char constraints[] = "=r,0";
	LLVMTypeRef type = LLVMTypeOf(value), function = LLVMFunctionType(type, &type, 1, false);
	LLVMValueRef nothing = LLVMGetInlineAsm(function, "", 0, constraints, strlen(constraints),
						false, false, LLVMInlineAsmDialectATT, false);
	LLVMValueRef call = IR(ir, Call2, function, nothing, &value, 1);

	LLVMAddCallSiteAttribute(call, LLVMAttributeFunctionIndex, attribute(ir, "memory", 0));
	return call;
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

	return ir_call(ir, LLVMGetIntrinsicDeclaration(ir->module, id, types, !!result + !!second),
		       args, count);
}

void ir_favour_first(struct ir *ir, LLVMValueRef branch)
{
	static const char tag[] = "branch_weights";
	LLVMMetadataRef weights[] = {
		LLVMMDStringInContext2(ir->llvm, tag, strlen(tag)),
		LLVMValueAsMetadata(LLVMConstInt(ir->i32, FAVOURED_WEIGHT, false)),
		LLVMValueAsMetadata(LLVMConstInt(ir->i32, 1, false)),
	};

	add_metadata(ir, branch, "prof", weights, G_N_ELEMENTS(weights));
}

void ir_require(struct ir *ir, LLVMValueRef condition, LLVMBasicBlockRef otherwise)
{
	LLVMBasicBlockRef next = ir_block(ir);

	ir_favour_first(ir, LLVMBuildCondBr(ir->builder, condition, next, otherwise));
	ir_move(ir, next);
}
