// SPDX-License-Identifier: MIT
/* Registers in translated code. Boxes and canonical NaNs are made only where bits are read. */
#include "emit.h"
#include "interpreter/softfloat.h"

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

static LLVMValueRef home_variable(struct emitter *e, unsigned int reg)
{
	if (!e->homes[reg - RV_FIRST_F])
		e->homes[reg - RV_FIRST_F] = ir_variable(e->ir, e->ir->ptr);
	return e->homes[reg - RV_FIRST_F];
}

static LLVMValueRef place_at_home(struct ir *ir, LLVMValueRef home, unsigned int reg)
{
	return ir_offset(ir, home, (reg - RV_FIRST_F) * sizeof(uint64_t));
}

static LLVMValueRef place_in_hart(struct ir *ir, unsigned int reg)
{
	return reg < RV_FIRST_F ? ir_field(ir, hart.x[reg]) :
				  place_at_home(ir, ir_field(ir, hart.f), reg);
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

static LLVMValueRef box(struct ir *ir, LLVMValueRef value, unsigned int size)
{
	LLVMValueRef bits = IR(ir, BitCast, value, ir_integer_type(ir, size));

	return size == 8 ? bits : IR(ir, Or, ir_resize(ir, bits, 8, false), ir_u64(ir, RV_NAN_BOX));
}

static LLVMValueRef make_canonical(struct ir *ir, LLVMValueRef value, unsigned int size)
{
	return IR(ir, Select, IR(ir, FCmp, LLVMRealUNO, value, value), canonical_nan(ir, size),
		  value);
}

static const struct emit_register *lookup(struct emitter *e, unsigned int reg)
{
	struct emit_register *r = &e->state.registers[reg];
	struct ir *ir = e->ir;

	if (e->state.known & RV_BIT(reg))
		return r;
	*r = (struct emit_register){ .views = { IR(ir, Load2, ir->i64, place_in_hart(ir, reg)) } };
	if (reg >= RV_FIRST_F) {
		r->views[VIEW_SINGLE] = unbox(ir, r->views[VIEW_BITS], 4);
		r->views[VIEW_DOUBLE] = unbox(ir, r->views[VIEW_BITS], 8);
	}
	e->state.known |= RV_BIT(reg);
	return r;
}

struct rv_form emit_form(const struct emit_register *dirty_float)
{
	if (!dirty_float->float_size)
		return dirty_float->carried;
	return (struct rv_form){ dirty_float->float_size, dirty_float->exact };
}

/* The exact value of a float that has a form. Not cached, so that other paths do not pay for it. */
static LLVMValueRef exact_value(struct ir *ir, const struct emit_register *r)
{
	struct rv_form form = emit_form(r);
	LLVMValueRef value = r->exact ? r->exact : r->views[view_of_size(form.size)];

	return form.exact ? value : make_canonical(ir, value, form.size);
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

	bits = box(ir, exact_value(ir, r), r->float_size);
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

void emit_move_float(struct emitter *e, unsigned int to, unsigned int from, unsigned int size)
{
	const struct emit_register *r = lookup(e, RV_FIRST_F + from);
	LLVMValueRef value = emit_read_float(e, from, size);

	emit_write_float(e, to, size, value,
			 r->float_size == size ? r->exact : emit_read_exact(e, from, size));
}

void emit_flush(struct emitter *e, uint64_t registers)
{
	struct ir *ir = e->ir;

	rv_for_each_register(reg, registers & e->state.dirty) {
		const struct emit_register *r = &e->state.registers[reg];
		LLVMValueRef place = r->home ? place_at_home(ir, r->home, reg) :
					       place_in_hart(ir, reg);

		ir_store(ir, place,
			 reg < RV_FIRST_F ? r->views[VIEW_BITS] :
					    box(ir, exact_value(ir, r), emit_form(r).size));
	}
	e->state.dirty &= ~registers;
}

void emit_side_path_stores(struct emitter *e)
{
	struct ir *ir = e->ir;
	uint64_t dirty = e->state.dirty;

	emit_flush(e, dirty);
	e->state.dirty = dirty;
	ir_store(ir, ir_field(ir, budget), IR(ir, Sub, emit_budget(e), ir_u64(ir, e->state.debt)));
}

static bool fits(struct rv_form value, struct rv_form form)
{
	return value.size == form.size && (form.exact || !value.exact);
}

/* Passes on a carried float's home. The caller has passed on its views. */
static void carry_float(struct emitter *e, unsigned int reg, struct rv_form form)
{
	const struct emit_register *r = &e->state.registers[reg];
	struct ir *ir = e->ir;

	if (!(e->state.dirty & RV_BIT(reg)) || !fits(emit_form(r), form)) {
		emit_flush(e, RV_BIT(reg));
		ir_store(ir, home_variable(e, reg), ir_field(ir, sink));
		return;
	}
	if (form.exact)
		ir_store(ir, variable(e, reg, view_of_size(form.size)), exact_value(ir, r));
	ir_store(ir, home_variable(e, reg), r->home ? r->home : ir_field(ir, hart.f));
}

void emit_hand_over(struct emitter *e, const struct rv_handover *handover, uint64_t spared)
{
	emit_flush(e, ~(handover->carried | spared));
	rv_for_each_register(reg, handover->passed)
		for (unsigned int view = 0; view < view_count(reg); view++)
			ir_store(e->ir, variable(e, reg, view), emit_read(e, reg, view));
	rv_for_each_register(reg, handover->carried & RV_FLOATS)
		carry_float(e, reg, handover->forms[reg - RV_FIRST_F]);
}

void emit_take_over(struct emitter *e, const struct rv_handover *handover, LLVMBasicBlockRef place)
{
	struct ir *ir = e->ir;

	ir_move(ir, place);
	e->state = (struct emit_state){ .known = handover->passed, .dirty = handover->carried };
	rv_for_each_register(reg, handover->passed) {
		struct emit_register *r = &e->state.registers[reg];

		for (unsigned int view = 0; view < view_count(reg); view++)
			r->views[view] = IR(ir, Load2, view_type(ir, view), variable(e, reg, view));
		if (handover->carried & RV_FLOATS & RV_BIT(reg)) {
			r->carried = handover->forms[reg - RV_FIRST_F];
			r->home = IR(ir, Load2, ir->ptr, home_variable(e, reg));
		}
	}
}
