// SPDX-License-Identifier: MIT
/* Random statements. Each is written as a line of C and as the interpreter's instructions. */
#include "generator.h"

#define MAX_INDENT 5
#define MAX_LOOPS 3
#define MAX_ROUNDS 5

/* How a variable of some type holds the bits of a uint32_t that the mask leaves. */
struct type {
	const char *name;
	uint32_t mask;
	const char *on_store, *on_load;
};

static const struct type types[] = {
	{ "uint32_t", UINT32_MAX, "", "" },
	{ "uint8_t", UINT8_MAX, "", "" },
	{ "uint16_t", UINT16_MAX, "", "" },
	{ "bool", 1, "", "" },
	{ "float", UINT16_MAX, "", "" },
	{ "double", UINT32_MAX, " * 0.5", " * 2" },
	{ "uint64_t", UINT32_MAX, " * 0x100000ul", " >> 20" },
};

struct helper {
	const struct function *function;
	struct scope caller; /* what it assumes of its callers */
};

static void write_statements(struct scope *scope);

G_GNUC_PRINTF(2, 3) static void line(const struct scope *scope, const char *format, ...)
{
	va_list arguments;

	g_string_append(scope->body->text, g_strnfill(scope->indent, '\t'));
	va_start(arguments, format);
	g_string_append_vprintf(scope->body->text, format, arguments);
	va_end(arguments);
	g_string_append_c(scope->body->text, '\n');
}

#define emit(scope, ...)                                          \
	g_array_append_vals((scope)->body->function.instructions, \
			    &(struct instruction){ __VA_ARGS__ }, 1)

static unsigned int new_labels(const struct scope *scope, unsigned int count)
{
	GArray *labels = scope->body->function.labels;

	return g_array_set_size(labels, labels->len + count)->len - count;
}

static void place_label(const struct scope *scope, unsigned int label)
{
	const struct function *function = &scope->body->function;

	g_array_index(function->labels, unsigned int, label) = function->instructions->len;
}

static enum level random_level(const struct scope *scope)
{
	static const enum level levels[] = { OF_BLOCK, OF_BLOCK, OF_WARP, OF_THREAD, OF_THREAD };

	return levels[below(scope, G_N_ELEMENTS(levels))];
}

/* The scope of code under a condition of that level. */
static struct scope nested(const struct scope *scope, enum level level)
{
	struct scope inner = *scope;

	inner.control = MAX(scope->control, level);
	if (level == OF_THREAD)
		inner.mask = NULL;
	if ((int)level > scope->break_limit)
		inner.break_limit = NO_JUMP;
	if ((int)level > scope->continue_limit)
		inner.continue_limit = NO_JUMP;
	if ((int)level > scope->return_limit)
		inner.return_limit = NO_JUMP;
	inner.indent++;
	return inner;
}

/* Divergent arms run in any order, so at most one may rely on lockstep for memory. */
static void forbid_lockstep_access(struct scope *scope)
{
	if (scope->access[LANE_ARRAY] == LOCKSTEP)
		scope->access[LANE_ARRAY] = NO_ACCESS;
}

static void assign(const struct scope *scope, const struct expression *place,
		   const struct expression *value)
{
	line(scope, "%s = %s;", place->text, value->text);
	emit(scope, ASSIGN, place, value);
}

static const struct expression *mixed(const struct expression *hash, const struct expression *value)
{
	return binary(ADD, binary(MULTIPLY, hash, constant(31)), value);
}

static void add_to_hash(const struct scope *scope, const struct expression *value)
{
	assign(scope, scope->body->hash, mixed(scope->body->hash, value));
}

static struct variable *add_variable(struct scope *scope, const struct type *type, enum level level)
{
	struct variable *variable = g_new(struct variable, 1);
	const struct expression *plain = new_variable(scope);

	*variable = (struct variable){ plain, type, MAX(level, scope->control),
				       .previous = scope->variables };
	if (type != types)
		variable->expression =
			spelled(plain, FORMAT("(uint32_t)(%s%s)", plain->text, type->on_load));
	scope->variables = variable;
	return variable;
}

static void set_variable(const struct scope *scope, const struct variable *variable,
			 const struct expression *value, bool declares)
{
	const struct type *type = variable->type;

	if (type->mask != UINT32_MAX)
		value = binary(AND, value, constant(type->mask));
	line(scope, "%s%sv%u = %s%s;", declares ? type->name : "", declares ? " " : "",
	     variable->expression->number, value->text, type->on_store);
	emit(scope, ASSIGN, variable->expression, value);
}

static void declare(struct scope *scope, const struct expression *value, enum level level)
{
	set_variable(scope, add_variable(scope, types, level), value, true);
}

/* Emits the call's instruction, and returns its result, whose C is the call. */
static const struct expression *call(const struct scope *scope, struct instruction instruction,
				     const char *text)
{
	instruction.result = spelled(new_variable(scope), text);
	g_array_append_val(scope->body->function.instructions, instruction);
	return instruction.result;
}

static const struct expression *active_mask(const struct scope *scope)
{
	return call(scope, (struct instruction){ .operation = ACTIVE_MASK },
		    "accel_warp_active_mask()");
}

static const char *const wait_names[] = {
	[BLOCK_BARRIER] = "block_barrier",
	[BLOCK_COUNT] = "block_barrier_count",
	[BLOCK_AND] = "block_barrier_and",
	[BLOCK_OR] = "block_barrier_or",
	[WARP_BARRIER] = "warp_barrier",
	[BALLOT] = "warp_ballot",
	[ANY] = "warp_any",
	[ALL] = "warp_all",
	[SHUFFLE] = "shuffle_masked",
	[SHUFFLE_UP] = "shuffle_up_masked",
	[SHUFFLE_DOWN] = "shuffle_down_masked",
	[SHUFFLE_XOR] = "shuffle_xor_masked",
};

/* A barrier, or with a predicate a vote. One of the block has no mask. */
static const struct expression *vote(const struct scope *scope, enum operation operation,
				     const struct expression *mask,
				     const struct expression *predicate)
{
	const struct instruction instruction = { operation, .value = predicate, .mask = mask,
						 .width = ACCEL_WARP_SIZE };

	return call(scope, instruction,
		    FORMAT("accel_%s(%s%s%s)", wait_names[operation], mask ? mask->text : "",
			   mask && predicate ? ", " : "", predicate ? predicate->text : ""));
}

static const struct expression *shuffle(const struct scope *scope, enum operation operation,
					const struct expression *mask)
{
	struct instruction instruction = { operation, .mask = mask };

	instruction.width = ACCEL_WARP_SIZE >> (one_in(scope, 3) ? below(scope, 6) : 0);
	instruction.value = random_value(scope, one_in(scope, 6) ? OF_BLOCK : OF_THREAD);
	instruction.operand = one_in(scope, 2) ? constant(1 << below(scope, 5)) :
						 random_below(scope, random_level(scope), 36);
	return call(scope, instruction,
		    FORMAT("accel_%s(%s, %s, %s, %u)", wait_names[operation], mask->text,
			   instruction.value->text, instruction.operand->text, instruction.width));
}

static void write_wait(struct scope *scope, enum operation operation, const struct expression *mask)
{
	if (operation < WARP_BARRIER)
		mask = NULL;
	if (operation == BLOCK_BARRIER || operation == WARP_BARRIER)
		line(scope, "%s;", vote(scope, operation, mask, NULL)->text);
	else if (operation >= SHUFFLE)
		declare(scope, shuffle(scope, operation, mask), OF_THREAD);
	else
		declare(scope, vote(scope, operation, mask, random_condition(scope, OF_THREAD)),
			mask ? OF_WARP : OF_BLOCK);
}

static bool can_wait_for_block(const struct scope *scope)
{
	return has(scope, BLOCK_WAITS) && scope->control == OF_BLOCK;
}

static bool can_wait_for_warp(const struct scope *scope)
{
	return has(scope, WARP_WAITS) && scope->mask;
}

static enum operation random_block_wait(const struct scope *scope)
{
	return one_in(scope, 2) ? BLOCK_BARRIER : BLOCK_COUNT + below(scope, 3);
}

static enum operation random_warp_wait(const struct scope *scope)
{
	return WARP_BARRIER + below(scope, SHUFFLE_XOR - WARP_BARRIER + 1);
}

/* Each writer of a statement returns false, and writes nothing, if the scope does not allow it. */

static bool write_block_wait(struct scope *scope)
{
	if (!can_wait_for_block(scope))
		return false;
	write_wait(scope, random_block_wait(scope), NULL);
	return true;
}

static bool write_warp_wait(struct scope *scope)
{
	const struct expression *mask = scope->mask;

	if (!has(scope, WARP_WAITS) || (!mask && !scope->in_lockstep))
		return false;
	mask = mask ?: active_mask(scope);
	write_wait(scope, random_warp_wait(scope), mask);
	return true;
}

static bool write_scattered_wait(struct scope *scope)
{
	if (!has(scope, SCATTERED_WAITS))
		return false;
	write_wait(scope, scope->generator->scattered_wait, constant(ACCEL_FULL_MASK));
	return true;
}

static bool write_active_mask(struct scope *scope)
{
	if (!scope->in_lockstep)
		return false;
	add_to_hash(scope, active_mask(scope));
	return true;
}

static bool write_yield(struct scope *scope)
{
	if (!has(scope, YIELDS))
		return false;
	line(scope, "accel_yield();");
	return true;
}

static bool write_declaration(struct scope *scope)
{
	const struct type *type = &types[one_in(scope, 2) ? 0 : below(scope, G_N_ELEMENTS(types))];
	const enum level level = random_level(scope);
	const struct expression *value = random_value(scope, below(scope, level + 1));

	set_variable(scope, add_variable(scope, type, level), value, true);
	return true;
}

static bool write_assignment(struct scope *scope)
{
	for (const struct variable *v = scope->variables; v; v = v->previous) {
		const struct expression *value;

		if (v->is_read_only || v->level < scope->control || !one_in(scope, 3))
			continue;
		value = random_value(scope, below(scope, v->level + 1));
		set_variable(scope, v, one_in(scope, 2) ? mixed(v->expression, value) : value,
			     false);
		return true;
	}
	return false;
}

static bool write_hash(struct scope *scope)
{
	add_to_hash(scope, random_value(scope, OF_THREAD));
	return true;
}

static void add_to_output(const struct scope *scope, const struct expression *value)
{
	const struct expression *output = element(scope, OUTPUT, constant(0));

	assign(scope, output, mixed(output, value));
}

static bool write_private_store(struct scope *scope)
{
	const enum storage array = OUTPUT + below(scope, POINTED - OUTPUT + 1);
	const struct expression *value = random_value(scope, random_level(scope));

	if (array == OUTPUT)
		add_to_output(scope, value);
	else
		assign(scope,
		       element(scope, array, random_index(scope, array, random_level(scope))),
		       value);
	return true;
}

static bool write_pointer(struct scope *scope)
{
	const struct expression *condition = random_condition(scope, random_level(scope));

	line(scope, "pointed = %s ? own : outer;", condition->text);
	emit(scope, POINT, .value = condition);
	return true;
}

static void store_own_word(const struct scope *scope, enum storage array)
{
	assign(scope, element(scope, array, builtin(RANK)),
	       mixed(scope->body->hash, random_value(scope, OF_THREAD)));
}

static bool write_shared_store(struct scope *scope)
{
	const enum storage array = below(scope, SHARED_ARRAYS);

	if (scope->access[array] != OWN_WORD)
		return false;
	store_own_word(scope, array);
	return true;
}

static bool write_lockstep_access(struct scope *scope)
{
	const struct expression *index, *word, *value;

	if (scope->access[LANE_ARRAY] != LOCKSTEP)
		return false;
	index = random_index(scope, LANE_ARRAY, one_in(scope, 3) ? OF_WARP : OF_THREAD);
	word = element(scope, LANE_ARRAY, index);
	value = random_value(scope, OF_THREAD);
	switch (below(scope, 6)) {
	case 0:
		line(scope, "accel_atomic_add(&%s, %s);", word->text, value->text);
		emit(scope, ATOMIC_ADD, .value = value, .operand = index);
		break;
	case 1:
		add_to_hash(scope, spelled(word, FORMAT("accel_atomic_load(&%s)", word->text)));
		break;
	case 2:
		add_to_hash(scope, word);
		break;
	default:
		assign(scope, element(scope, LANE_ARRAY, builtin(RANK)), mixed(word, value));
	}
	return true;
}

/* Makes most of the variables that were declared since the outer scope count in the result. */
static void use_variables(const struct scope *scope, const struct variable *outer)
{
	for (const struct variable *v = scope->variables; v != outer; v = v->previous)
		if (!one_in(scope, 6))
			add_to_hash(scope, v->expression);
}

static void write_block(struct scope scope)
{
	const struct variable *outer = scope.variables;

	write_statements(&scope);
	use_variables(&scope, outer);
}

/* Between two barriers, threads read each other's words and none writes. */
static bool write_exchange(struct scope *scope)
{
	const enum storage array = one_in(scope, 2) ? BLOCK_ARRAY : WARP_ARRAY;
	const enum operation barrier = array == BLOCK_ARRAY ? BLOCK_BARRIER : WARP_BARRIER;
	const int limits[] = { scope->break_limit, scope->continue_limit, scope->return_limit };

	if (scope->access[array] != OWN_WORD ||
	    scope->control > (array == BLOCK_ARRAY ? OF_BLOCK : OF_WARP))
		return false;
	store_own_word(scope, array);
	write_wait(scope, barrier, scope->mask);
	scope->access[array] = READ_ANY;
	scope->break_limit = scope->continue_limit = scope->return_limit = NO_JUMP;
	if (one_in(scope, 2)) {
		const enum level level = random_level(scope);

		declare(scope, element(scope, array, random_index(scope, array, level)),
			MAX(level, array == BLOCK_ARRAY ? OF_BLOCK : OF_WARP));
	}
	write_statements(scope);
	add_to_hash(scope, element(scope, array, random_index(scope, array, OF_THREAD)));
	scope->access[array] = OWN_WORD;
	scope->break_limit = limits[0];
	scope->continue_limit = limits[1];
	scope->return_limit = limits[2];
	write_wait(scope, barrier, scope->mask);
	return true;
}

/* A condition of that level, which may be a vote on @predicate. Otherwise it is @plain. */
static const struct expression *maybe_vote(const struct scope *scope, enum level level,
					   const struct expression *predicate,
					   const struct expression *plain)
{
	if (level == OF_BLOCK && can_wait_for_block(scope) && one_in(scope, 4))
		return vote(scope, one_in(scope, 3) ? BLOCK_AND : BLOCK_OR, NULL, predicate);
	if (level == OF_WARP && can_wait_for_warp(scope) && one_in(scope, 2))
		return vote(scope, one_in(scope, 3) ? ALL : ANY, scope->mask, predicate);
	return plain;
}

/* These three write an if statement. The first returns the label that the others take. */
static unsigned int begin_if(const struct scope *scope, const struct expression *condition)
{
	const unsigned int label = new_labels(scope, 2);

	line(scope, "if (%s) {", condition->text);
	emit(scope, JUMP_UNLESS, .value = condition, .label = label);
	return label;
}

static unsigned int begin_else(const struct scope *scope, unsigned int label)
{
	line(scope, "} else {");
	emit(scope, JUMP, .label = label + 1);
	place_label(scope, label);
	return label + 1;
}

static void end_if(const struct scope *scope, unsigned int label)
{
	line(scope, "}");
	place_label(scope, label);
}

/* With @has_masks, each arm knows its lanes from a ballot. */
static void write_arms(struct scope *scope, enum level level, const struct expression *condition,
		       bool has_masks)
{
	struct scope arms[2] = { nested(scope, level), nested(scope, level) };
	const bool has_else = one_in(scope, 2);
	unsigned int label;

	if (has_masks) {
		const struct expression *ballot = vote(scope, BALLOT, scope->mask, condition);

		/* No statement may assign to it, so it is not in the scope. */
		arms[0].mask = spelled(ballot, FORMAT("v%u", ballot->number));
		arms[1].mask = binary(XOR, scope->mask, arms[0].mask);
		line(scope, "const uint32_t %s = %s;", arms[0].mask->text, ballot->text);
		/* Lanes that wait for one that returns instead may fall out of lockstep. */
		arms[0].forbids_ending = arms[1].forbids_ending =
			has(scope, ACTIVE_MASKS | VOLATILES);
	}
	if (has_else && level == OF_THREAD)
		forbid_lockstep_access(&arms[below(scope, 2)]);
	label = begin_if(scope, condition);
	write_block(arms[0]);
	if (has_else) {
		label = begin_else(scope, label);
		write_block(arms[1]);
	}
	end_if(scope, label);
}

static bool write_if(struct scope *scope)
{
	const enum level level = random_level(scope);
	const struct expression *predicate = random_condition(scope, OF_THREAD);

	write_arms(scope, level,
		   maybe_vote(scope, level, predicate, random_condition(scope, level)), false);
	return true;
}

static bool write_if_with_masks(struct scope *scope)
{
	if (!can_wait_for_warp(scope))
		return false;
	write_arms(scope, OF_THREAD, random_condition(scope, OF_THREAD), true);
	return true;
}

/* Threads meet from the two arms of a divergent branch. */
static bool write_wait_in_both_arms(struct scope *scope)
{
	const bool of_block = one_in(scope, 2);
	const enum operation wait = of_block ? random_block_wait(scope) : random_warp_wait(scope);
	unsigned int label;

	if (!(of_block ? can_wait_for_block(scope) : can_wait_for_warp(scope)))
		return false;
	label = begin_if(scope, random_condition(scope, OF_THREAD));
	for (int i = 0; i < 2; i++) {
		struct scope arm = nested(scope, OF_THREAD);

		forbid_lockstep_access(&arm);
		if (i)
			label = begin_else(scope, label);
		if (one_in(scope, 2))
			write_statements(&arm);
		write_wait(&arm, wait, scope->mask);
		if (one_in(scope, 2))
			write_statements(&arm);
		use_variables(&arm, scope->variables);
	}
	end_if(scope, label);
	return true;
}

static void write_return(const struct scope *scope)
{
	const struct expression *hash = scope->body->hash;

	if (scope->calls) {
		line(scope, "return %s;", hash->text);
	} else {
		add_to_output(scope, hash);
		line(scope, "return;");
	}
	emit(scope, RETURN, .value = hash);
}

/* A break, continue or return, under a condition of its own. */
static bool write_jump(struct scope *scope)
{
	const int limits[] = { scope->break_limit, scope->continue_limit, scope->return_limit };
	const unsigned int kind = below(scope, G_N_ELEMENTS(limits));
	const bool returns = kind == 2, ends_thread = returns && !scope->calls;
	const struct expression *condition;
	unsigned int label;
	enum level level;
	struct scope arm;

	if (ends_thread ? !has(scope, EARLY_RETURNS) || scope->forbids_ending || one_in(scope, 2) :
			  limits[kind] == NO_JUMP)
		return false;
	level = ends_thread && !one_in(scope, 5) ? OF_THREAD :
		ends_thread			 ? random_level(scope) :
						   (enum level)limits[kind];
	condition = ends_thread ? binary(EQUAL, random_below(scope, level, 5), constant(3)) :
				  random_condition(scope, level);
	arm = nested(scope, level);
	/* The code after the conditional is in effect its other arm. */
	if (level == OF_THREAD)
		forbid_lockstep_access(&arm);
	/* Lanes that leave a loop in different iterations may already be together in the arm. */
	if (scope->loops && arm.control == OF_THREAD && kind != 1) {
		arm.in_lockstep = false;
		forbid_lockstep_access(&arm);
	}
	label = begin_if(scope, condition);
	if (one_in(scope, 3))
		write_block(arm);
	if (returns) {
		write_return(&arm);
	} else {
		line(&arm, kind ? "continue;" : "break;");
		emit(scope, JUMP, .label = kind ? scope->continue_label : scope->break_label);
	}
	end_if(scope, label);
	return true;
}

static bool write_switch(struct scope *scope)
{
	const enum level level = random_level(scope);
	const struct expression *selector = random_below(scope, level, SWITCH_VALUES);
	const unsigned int cases = new_labels(scope, SWITCH_VALUES + 1);
	const unsigned int lockstep_case = below(scope, SWITCH_VALUES);
	const bool falls_through = one_in(scope, 3);
	struct scope inner = nested(scope, level);

	inner.break_limit = level;
	inner.break_label = cases + SWITCH_VALUES;
	/* Nothing says whether lanes that fall into a case join those that jumped there. */
	if (falls_through && level == OF_THREAD) {
		inner.in_lockstep = false;
		forbid_lockstep_access(&inner);
	}
	line(scope, "switch (%s) {", selector->text);
	emit(scope, SWITCH, .value = selector, .label = cases);
	for (unsigned int i = 0; i < SWITCH_VALUES; i++) {
		const bool is_last = i == SWITCH_VALUES - 1;
		struct scope arm = inner;

		line(scope, "%s", is_last ? "default:" : FORMAT("case %u:", i));
		place_label(scope, cases + i);
		/* Clang makes a label before "default" an empty case that falls through. */
		if (i < SWITCH_VALUES - 2 && !one_in(scope, 3))
			continue;
		if (level == OF_THREAD && i != lockstep_case)
			forbid_lockstep_access(&arm);
		line(scope, "{");
		write_block(arm);
		if (!falls_through || one_in(scope, 2)) {
			line(&arm, "break;");
			emit(scope, JUMP, .label = inner.break_label);
		}
		line(scope, "}");
	}
	line(scope, "}");
	place_label(scope, inner.break_label);
	return true;
}

/* Emits the instructions that leave a loop, and returns the condition for staying in it. */
static const char *loop_test(const struct scope *inner, const struct expression *counter,
			     enum level level)
{
	const struct expression *predicate =
		binary(LESS, counter, random_below(inner, OF_THREAD, MAX_ROUNDS));
	const struct expression *limit = one_in(inner, 4) ? constant(2 + below(inner, 2)) :
							    random_below(inner, level, MAX_ROUNDS);
	const struct expression *test =
		maybe_vote(inner, level, predicate, binary(LESS, counter, limit));

	emit(inner, JUMP_UNLESS, .value = test, .label = inner->break_label);
	return test->text;
}

static bool write_loop(struct scope *scope)
{
	enum {
		FOR,
		FOR_WITH_OUTER_COUNTER,
		ENDLESS,
		DO,
		FORMS
	} form = below(scope, FORMS);
	const enum level level = random_level(scope);
	const struct expression *counter;
	struct variable *variable;
	struct scope inner;
	unsigned int top;

	if (scope->loops == MAX_LOOPS)
		return false;
	inner = nested(scope, level);
	variable = add_variable(&inner, types, level);
	variable->is_read_only = true;
	counter = variable->expression;
	if (form != FOR) {
		scope->variables = variable;
		line(scope, "uint32_t %s = 0;", counter->text);
	}
	top = new_labels(scope, 3);
	inner.continue_label = top + 1;
	inner.break_label = top + 2;
	inner.break_limit = inner.continue_limit = level;
	inner.loops++;

	emit(scope, ASSIGN, counter, constant(0));
	place_label(scope, top);
	if (form == DO) {
		line(scope, "do {");
	} else if (form == ENDLESS) {
		line(scope, "while (true) {");
		line(&inner, "if (!%s)", loop_test(&inner, counter, level));
		line(&inner, "\tbreak;");
	} else {
		line(scope, "for (%s; %s; %s++) {",
		     form == FOR ? FORMAT("uint32_t %s = 0", counter->text) : "",
		     loop_test(&inner, counter, level), counter->text);
	}
	if (form >= ENDLESS)
		assign(&inner, counter, binary(ADD, counter, constant(1)));
	write_block(inner);
	place_label(scope, inner.continue_label);
	if (form < ENDLESS)
		emit(scope, ASSIGN, counter, binary(ADD, counter, constant(1)));
	if (form == DO)
		line(scope, "} while (%s);", loop_test(&inner, counter, level));
	else
		line(scope, "}");
	emit(scope, JUMP, .label = top);
	place_label(scope, inner.break_label);
	return true;
}

static bool can_call(const struct scope *scope, const struct scope *assumed)
{
	for (int array = 0; array < SHARED_ARRAYS; array++)
		if (assumed->access[array] && assumed->access[array] != scope->access[array])
			return false;
	return scope->control <= assumed->control && scope->in_lockstep >= assumed->in_lockstep &&
	       scope->loops <= assumed->loops && scope->calls <= assumed->calls;
}

static const struct helper *new_helper(const struct scope *scope)
{
	static const char *const attributes[] = { "", "inline __attribute__((always_inline)) ",
						  "__attribute__((noinline)) ",
						  "__attribute__((noinline)) " };
	struct generator *generator = scope->generator;
	const char *name = FORMAT("%s_helper%u", generator->name, generator->helper_names++);
	struct helper *helper = g_new(struct helper, 1);
	struct scope inner = *scope;

	/* Assuming less lets more places call it. */
	inner.return_limit = random_level(scope);
	inner.control = MAX(scope->control, (enum level)inner.return_limit);
	for (int array = 0; array < SHARED_ARRAYS; array++)
		if (one_in(scope, 4))
			inner.access[array] = NO_ACCESS;
	helper->caller = inner;
	inner.calls++;
	helper->function = generate_function(
		inner, name,
		FORMAT("static %suint32_t %s(PARAMETERS, uint32_t *outer, uint32_t v0, uint32_t v1)\n{",
		       attributes[below(scope, G_N_ELEMENTS(attributes))], name));
	g_ptr_array_add(generator->helpers, helper);
	return helper;
}

static bool write_call(struct scope *scope)
{
	const GPtrArray *helpers = scope->generator->helpers;
	struct instruction instruction = { .operation = CALL };
	const struct helper *helper = NULL;

	if (!has(scope, HELPERS) || scope->calls == MAX_CALL_DEPTH)
		return false;
	for (unsigned int i = 0; i < helpers->len; i++) {
		const struct helper *old = helpers->pdata[i];

		if (can_call(scope, &old->caller) && !one_in(scope, 3))
			helper = old;
	}
	helper = helper ?: new_helper(scope);
	instruction.callee = helper->function;
	instruction.value = random_value(scope, helper->caller.control);
	instruction.operand = random_value(scope, OF_THREAD);
	declare(scope,
		call(scope, instruction,
		     FORMAT("%s(ARGUMENTS, own, %s, %s)", helper->function->name,
			    instruction.value->text, instruction.operand->text)),
		OF_THREAD);
	return true;
}

static const struct {
	bool (*write)(struct scope *scope);
	unsigned int weight;
	bool nests;
} writers[] = {
	{ write_declaration, 3, false },
	{ write_assignment, 5, false },
	{ write_hash, 1, false },
	{ write_private_store, 3, false },
	{ write_pointer, 1, false },
	{ write_shared_store, 2, false },
	{ write_lockstep_access, 10, false },
	{ write_active_mask, 6, false },
	{ write_block_wait, 5, false },
	{ write_warp_wait, 6, false },
	{ write_scattered_wait, 8, false },
	{ write_yield, 2, false },
	{ write_exchange, 8, true },
	{ write_wait_in_both_arms, 2, true },
	{ write_if, 5, true },
	{ write_if_with_masks, 2, true },
	{ write_switch, 1, true },
	{ write_loop, 6, true },
	{ write_jump, 10, true },
	{ write_call, 4, true },
};

static void write_statement(struct scope *scope)
{
	const bool may_nest = --scope->generator->statements_left > 0 && scope->indent < MAX_INDENT;
	unsigned int i;

	do
		i = below(scope, G_N_ELEMENTS(writers));
	while (below(scope, 10) >= writers[i].weight || (writers[i].nests && !may_nest) ||
	       !writers[i].write(scope));
}

static void write_statements(struct scope *scope)
{
	do
		write_statement(scope);
	while (scope->generator->statements_left > 0 && !one_in(scope, 3));
}

const struct function *generate_function(struct scope scope, const char *name, const char *heading)
{
	struct body *body = g_new0(struct body, 1);
	struct variable *hash;

	body->function = (struct function){ name,
					    g_array_new(false, true, sizeof(struct instruction)),
					    g_array_new(false, true, sizeof(unsigned int)) };
	body->text = g_string_new(FORMAT("\n%s\n", heading));
	scope.body = body;
	scope.variables = NULL;
	scope.mask = scope.control <= OF_WARP ? constant(ACCEL_FULL_MASK) : NULL;
	scope.break_limit = scope.continue_limit = NO_JUMP;
	scope.indent = 1;
	if (scope.calls) {
		add_variable(&scope, types, scope.control);
		add_variable(&scope, types, OF_THREAD);
	}
	line(&scope, "uint32_t own[%d] = { 0 }, *pointed = own;", PRIVATE_WORDS);
	hash = add_variable(&scope, types, OF_THREAD);
	hash->is_read_only = true;
	set_variable(&scope, hash, builtin(RANK), true);
	body->hash = hash->expression;

	do
		write_statements(&scope);
	while (!scope.calls && scope.generator->statements_left > 0);
	use_variables(&scope, NULL);
	write_return(&scope);
	g_string_append_printf(scope.generator->source, "%s}\n", body->text->str);
	return &body->function;
}
