// SPDX-License-Identifier: MIT
/* Checking that control-flow blocks balance, and that calls are defined and not recursive. */
#include "code.h"

#define LOOPS (BIT(ROLE_LOOP) | BIT(ROLE_WHILELOOP))

static bool is_inside(const struct accel_il *code, uint32_t roles)
{
	for (unsigned int depth = 0; depth < code->depth; depth++) {
		if (BIT(code->blocks[depth].role) & roles)
			return true;
	}
	return false;
}

static const char *opener_name(const struct accel_il *code, const struct block *block)
{
	return instruction_at(code, block->opened_by)->opcode->name;
}

static int open_block(struct accel_il *code, enum role role)
{
	if (code->depth == ACCEL_IL_MAX_NESTING)
		return fail(E2BIG, "blocks nest at most %d deep", ACCEL_IL_MAX_NESTING);
	code->blocks[code->depth++] = (struct block){ role, code->count + 1 };
	return 0;
}

/* For an instruction that goes on with the innermost block, or closes it. */
static int match_block(const struct accel_il *code, struct instruction *instruction, uint32_t roles)
{
	const struct block *block;

	if (!code->depth)
		return fail(EINVAL, "no block is open");
	block = &code->blocks[code->depth - 1];
	if (!(BIT(block->role) & roles))
		return fail(EINVAL, "the open block is the %s of instruction %zu",
			    opener_name(code, block), block->opened_by);
	instruction->depth--;
	return 0;
}

static int close_block(struct accel_il *code, struct instruction *instruction, uint32_t roles)
{
	const int ret = match_block(code, instruction, roles);

	if (!ret)
		code->depth--;
	return ret;
}

static int check_label_is_new(const struct accel_il *code, const struct instruction *label)
{
	for (size_t number = code->blocks[code->depth - 1].opened_by; number <= code->count;
	     number++) {
		const struct instruction *earlier = instruction_at(code, number);

		if (earlier->opcode == label->opcode && earlier->depth == label->depth &&
		    earlier->operands[0].number == label->operands[0].number)
			return fail(EINVAL, "the switch has it already, as instruction %zu",
				    number);
	}
	return 0;
}

static int check_function_number(int32_t number)
{
	if (number < 0 || number >= ACCEL_IL_MAX_FUNCTIONS)
		return fail(number < 0 ? EINVAL : E2BIG, "functions are numbered from 0 to %d",
			    ACCEL_IL_MAX_FUNCTIONS - 1);
	return 0;
}

static int define_function(struct accel_il *code, int32_t number)
{
	if (code->depth)
		return fail(EINVAL, "a function cannot be inside the %s of instruction %zu",
			    opener_name(code, code->blocks), code->blocks[0].opened_by);
	if (code->functions[number].defined_by)
		return fail(EINVAL, "instruction %zu defines the function already",
			    code->functions[number].defined_by);
	code->functions[number].defined_by = code->count + 1;
	return open_block(code, ROLE_FUNC);
}

static bool can_reach(const struct accel_il *code, int start, int goal)
{
	bool seen[ACCEL_IL_MAX_FUNCTIONS] = { false };
	int pending[ACCEL_IL_MAX_FUNCTIONS] = { start }, count = 1;

	seen[start] = true;
	while (count) {
		const bool *calls = code->functions[pending[--count]].calls;

		for (int callee = 0; callee < ACCEL_IL_MAX_FUNCTIONS; callee++) {
			if (calls[callee] && !seen[callee])
				pending[count++] = callee;
			seen[callee] |= calls[callee];
		}
	}
	return seen[goal];
}

static int call_function(struct accel_il *code, int32_t callee)
{
	int32_t caller;

	if (!code->functions[callee].first_called_by)
		code->functions[callee].first_called_by = code->count + 1;
	if (!is_inside(code, BIT(ROLE_FUNC)))
		return 0;
	caller = instruction_at(code, code->blocks[0].opened_by)->operands[0].number;
	if (!code->functions[caller].calls[callee] && can_reach(code, callee, caller))
		return fail(EINVAL, "function %d would be recursive", caller);
	code->functions[caller].calls[callee] = true;
	return 0;
}

static int check_position(const struct accel_il *code, const struct instruction *instruction)
{
	const uint32_t labels = BIT(ROLE_CASE) | BIT(ROLE_DEFAULT) | BIT(ROLE_ENDSWITCH);
	const enum role previous = code->count ? instruction_at(code, code->count)->opcode->role :
						 ROLE_PLAIN;

	if (previous == ROLE_END)
		return fail(EINVAL, "nothing may follow the end");
	if (previous == ROLE_SWITCH && !(BIT(instruction->opcode->role) & labels))
		return fail(EINVAL, "a switch starts with a case or its default");
	for (int i = 0; i < MAX_OPERANDS; i++) {
		const struct operand *operand = &instruction->operands[i];

		if ((operand->reg.file == FILE_COUNTER || operand->index.file == FILE_COUNTER) &&
		    !is_inside(code, BIT(ROLE_LOOP)))
			return fail(EINVAL, "aL exists only inside a loop that counts");
	}
	return 0;
}

static int check_blocks_are_closed(const struct accel_il *code)
{
	const struct block *block;

	if (!code->depth)
		return 0;
	block = &code->blocks[code->depth - 1];
	return fail(EINVAL, "instruction %zu (%s): its block is not closed", block->opened_by,
		    opener_name(code, block));
}

int check_flow(struct accel_il *code, struct instruction *instruction)
{
	const enum role role = instruction->opcode->role;
	const int32_t number = instruction->operands[0].number;
	const int ret = check_position(code, instruction);

	if (ret)
		return ret;
	instruction->depth = code->depth;
	switch (role) {
	case ROLE_IF:
	case ROLE_LOOP:
	case ROLE_WHILELOOP:
	case ROLE_SWITCH:
		return open_block(code, role);
	case ROLE_ELSE:
		return close_block(code, instruction, BIT(ROLE_IF)) ?: open_block(code, role);
	case ROLE_ENDIF:
		return close_block(code, instruction, BIT(ROLE_IF) | BIT(ROLE_ELSE));
	case ROLE_ENDLOOP:
		return close_block(code, instruction, LOOPS);
	case ROLE_ENDSWITCH:
		return close_block(code, instruction, BIT(ROLE_SWITCH));
	case ROLE_ENDFUNC:
		return close_block(code, instruction, BIT(ROLE_FUNC));
	case ROLE_CASE:
	case ROLE_DEFAULT:
		return match_block(code, instruction, BIT(ROLE_SWITCH)) ?:
			       check_label_is_new(code, instruction);
	case ROLE_BREAK:
		if (!is_inside(code, LOOPS | BIT(ROLE_SWITCH)))
			return fail(EINVAL, "it is not inside a loop or a switch");
		return 0;
	case ROLE_CONTINUE:
		return is_inside(code, LOOPS) ? 0 : fail(EINVAL, "it is not inside a loop");
	case ROLE_FUNC:
		return check_function_number(number) ?: define_function(code, number);
	case ROLE_CALL:
		return check_function_number(number) ?: call_function(code, number);
	case ROLE_END:
		return check_blocks_are_closed(code);
	default:
		return 0;
	}
}

int check_complete(const struct accel_il *code)
{
	for (int number = 0; number < ACCEL_IL_MAX_FUNCTIONS; number++) {
		const struct function *function = &code->functions[number];

		if (function->first_called_by && !function->defined_by)
			return fail(EINVAL,
				    "instruction %zu (call %d): the function is not defined",
				    function->first_called_by, number);
	}
	return check_blocks_are_closed(code);
}
