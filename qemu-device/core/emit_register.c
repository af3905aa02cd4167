// SPDX-License-Identifier: MIT
/* Registers in translated code. Boxes and canonical NaNs are made only where bits are read. */
#include "emit.h"
#include "softfloat.h"

static enum emit_view view_of_size(unsigned int size)
{
	return size == 4 ? VIEW_SINGLE : VIEW_DOUBLE;
}

static unsigned int view_count(unsigned int reg)
{
	return reg < RV_FIRST_F ? 1 : VIEW_COUNT;
}

static LLVMTypeRef view_type(struct ir *ir, enum emit_view view)
{
	return view == VIEW_BITS ? ir->i64 : ir_float_type(ir, view == VIEW_SINGLE ? 4 : 8);
}

static LLVMValueRef variable(struct emitter *e, unsigned int reg, enum emit_view view)
{
	if (!e->variables[reg][view])
		e->variables[reg][view] = ir_variable(e->ir, view_type(e->ir, view));
	return e->variables[reg][view];
}

static LLVMValueRef place_in_hart(struct ir *ir, unsigned int reg)
{
	return reg < RV_FIRST_F ? ir_field(ir, hart.x[reg]) :
				  ir_field(ir, hart.f[reg - RV_FIRST_F]);
}

static LLVMValueRef canonical_nan(struct ir *ir, unsigned int size)
{
	LLVMValueRef bits =
		LLVMConstInt(ir_integer_type(ir, size), rv_float_canonical_nan(size), false);

	return LLVMConstBitCast(bits, ir_float_type(ir, size));
}

static LLVMValueRef unbox(struct ir *ir, LLVMValueRef bits, unsigned int size)
{
	LLVMValueRef value =
		IR(ir, BitCast, ir_resize(ir, bits, size, false), ir_float_type(ir, size));

	if (size == 8)
		return value;
	return IR(ir, Select, IR(ir, ICmp, LLVMIntUGE, bits, ir_u64(ir, RV_NAN_BOX)), value,
		  canonical_nan(ir, size));
}

static const struct emit_register *lookup(struct emitter *e, unsigned int reg)
{
	struct emit_register *r = &e->state.registers[reg];

	if (!(e->state.known & RV_BIT(reg))) {
		*r = (struct emit_register){ 0 };
		for (unsigned int view = 0; view < view_count(reg); view++)
			r->views[view] =
				IR(e->ir, Load2, view_type(e->ir, view), variable(e, reg, view));
		e->state.known |= RV_BIT(reg);
	}
	return r;
}

/* Never remembered, so that the work stays on the side path that asked for it. */
static LLVMValueRef exact_value(struct ir *ir, const struct emit_register *r)
{
	LLVMValueRef value = r->views[view_of_size(r->float_size)];

	if (r->exact)
		return r->exact;
	return IR(ir, Select, IR(ir, FCmp, LLVMRealUNO, value, value),
		  canonical_nan(ir, r->float_size), value);
}

LLVMValueRef emit_read(struct emitter *e, unsigned int reg, enum emit_view view)
{
	struct ir *ir = e->ir;
	const struct emit_register *r;
	LLVMValueRef bits;

	if (!reg)
		return ir_u64(ir, 0);
	r = lookup(e, reg);
	if (r->views[view])
		return r->views[view];

	bits = IR(ir, BitCast, exact_value(ir, r), ir_integer_type(ir, r->float_size));
	if (r->float_size == 4)
		bits = IR(ir, Or, ir_resize(ir, bits, 8, false), ir_u64(ir, RV_NAN_BOX));
	return view == VIEW_BITS ? bits : unbox(ir, bits, view == VIEW_SINGLE ? 4 : 8);
}

LLVMValueRef emit_read_x(struct emitter *e, unsigned int number)
{
	return emit_read(e, number, VIEW_BITS);
}

LLVMValueRef emit_read_float(struct emitter *e, unsigned int number, unsigned int size)
{
	return emit_read(e, RV_FIRST_F + number, view_of_size(size));
}

LLVMValueRef emit_read_exact(struct emitter *e, unsigned int number, unsigned int size)
{
	const struct emit_register *r = lookup(e, RV_FIRST_F + number);

	if (r->float_size == size)
		return exact_value(e->ir, r);
	return unbox(e->ir, emit_read(e, RV_FIRST_F + number, VIEW_BITS), size);
}

LLVMValueRef emit_read_low(struct emitter *e, unsigned int reg, unsigned int size)
{
	if (reg >= RV_FIRST_F && lookup(e, reg)->float_size == size)
		return exact_value(e->ir, lookup(e, reg));
	return ir_resize(e->ir, emit_read(e, reg, VIEW_BITS), size, false);
}

static void write_register(struct emitter *e, unsigned int reg, struct emit_register value)
{
	if (!reg)
		return;
	e->state.registers[reg] = value;
	e->state.known |= RV_BIT(reg);
	e->state.dirty |= RV_BIT(reg);
}

void emit_write_x(struct emitter *e, unsigned int number, LLVMValueRef value)
{
	write_register(e, number,
		       (struct emit_register){ .views = { ir_resize(e->ir, value, 8, true) } });
}

void emit_write_float(struct emitter *e, unsigned int number, unsigned int size, LLVMValueRef value,
		      LLVMValueRef exact)
{
	struct emit_register r = { .float_size = size, .exact = exact };

	r.views[view_of_size(size)] = value;
	write_register(e, RV_FIRST_F + number, r);
}

void emit_reload(struct emitter *e, uint64_t registers)
{
	struct ir *ir = e->ir;

	rv_for_each_register(reg, registers & ~RV_BIT(0))
	{
		LLVMValueRef bits = IR(ir, Load2, ir->i64, place_in_hart(ir, reg));
		struct emit_register r = { .views = { bits } };

		if (reg >= RV_FIRST_F) {
			r.views[VIEW_SINGLE] = unbox(ir, bits, 4);
			r.views[VIEW_DOUBLE] = unbox(ir, bits, 8);
		}
		write_register(e, reg, r);
	}
	e->state.dirty &= ~registers;
}

void emit_pass_on(struct emitter *e, uint64_t registers)
{
	rv_for_each_register(reg, registers) for (unsigned int view = 0; view < view_count(reg);
						  view++)
		ir_store(e->ir, variable(e, reg, view), emit_read(e, reg, view));
}

void emit_flush(struct emitter *e, uint64_t registers)
{
	rv_for_each_register(reg, registers & e->state.dirty)
	{
		LLVMValueRef value = emit_read_low(e, reg, 8);

		ir_store(e->ir, place_in_hart(e->ir, reg), value);
	}
	e->state.dirty &= ~registers;
}

void emit_save_aside(struct emitter *e)
{
	uint64_t dirty = e->state.dirty;

	emit_flush(e, dirty);
	e->state.dirty = dirty;
	ir_store(e->ir, ir_field(e->ir, budget), IR(e->ir, Load2, e->ir->i64, e->budget));
}
