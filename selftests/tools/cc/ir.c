// SPDX-License-Identifier: MIT
/* LLVM IR as accel-cc's input, good and bad. */
#include <kselftest_harness.h>

#include "program.h"

#define OUT "-o", "out.elf"
#define DEFINE(parameters, body) \
	"define void @k(" parameters ") \"accel-kernel\" {\n" body "\nret void\n}\n"
#define KERNEL DEFINE("ptr %out, i32 %n", "store i32 %n, ptr %out")
#define SIGNATURE "k(POINTER out@0+8, INTEGER n@8+4)\n"
#define SHARED(name, size) "@" name " = addrspace(3) global [" size " x i8] undef\n"
#define TOUCH(name) "store volatile i8 1, ptr addrspace(3) @" name "\n"

#define EXPECT_REFUSED(message, file)                           \
	do {                                                    \
		const struct result made = ACCEL_CC(file, OUT); \
		EXPECT_REJECTED(1, message, made);              \
		EXPECT_CONTAINS(made.err, file);                \
		EXPECT_NE(0, access("out.elf", F_OK));          \
	} while (0)

static void write_bytes(const char *path, const void *bytes, size_t size)
{
	REQUIRE(g_file_set_contents(path, bytes, size, NULL));
}

/* Writes k.bc, whether or not the IR is valid, and returns its contents. */
static uint8_t *assemble(const char *text, size_t *size)
{
	char *bytes;

	write_file("k.ll", text);
	REQUIRE(!process_run(ARGV(LLVM_AS, "--disable-verify", "k.ll")).status);
	REQUIRE(g_file_get_contents("k.bc", &bytes, size, NULL));
	return (uint8_t *)bytes;
}

DIRECTORY_FIXTURE(ir)

TEST_F(ir, text_bitcode_and_objects_describe_the_same_kernel)
{
	assemble(KERNEL, NULL);
	write_file("k.txt", KERNEL);
	ASSERT_COMPILES("-c", "k.ll");
	for (const char *const *file = ARGV("k.ll", "k.bc", "k.o"); *file; file++) {
		ASSERT_COMPILES(*file, OUT);
		EXPECT_STREQ(SIGNATURE, signatures("out.elf"));
	}
	ASSERT_COMPILES("-x", "ir", "k.txt", OUT);
	EXPECT_STREQ(SIGNATURE, signatures("out.elf"));
}

TEST_F(ir, crlf_and_a_byte_order_mark_are_allowed)
{
	write_file("my k.ll", g_strconcat("\xef\xbb\xbf; A comment\r\n",
					  g_strjoinv("\r\n", g_strsplit(KERNEL, "\n", -1)), NULL));
	ASSERT_COMPILES("my k.ll", OUT);
	EXPECT_STREQ(SIGNATURE, signatures("out.elf"));
}

TEST_F(ir, each_argument_is_a_parameter)
{
	write_file("k.ll", DEFINE("i1 %a, i16 %b, float %c, double %d, ptr addrspace(1) %e, "
				  "ptr byval({i8, i32}) %f, <4 x float> %g, half %h, i128",
				  ""));
	ASSERT_COMPILES("k.ll", OUT);
	EXPECT_STREQ("k(INTEGER a@0+1, INTEGER b@2+2, FLOAT c@4+4, FLOAT d@8+8, POINTER e@16+8, "
		     "BYTES f@24+8, BYTES g@32+16, BYTES h@48+2, BYTES @64+16)\n",
		     signatures("out.elf"));
}

TEST_F(ir, clangs_own_keeps_its_parameters)
{
	write_file("k.c", INCLUDE "struct s { float x; int y; };"
				  "ACCEL_KERNEL void k(struct s v, unsigned int *o) { *o = v.y; }");
	ASSERT_COMPILES("-g", "-S", "-emit-llvm", "k.c");
	ASSERT_COMPILES("k.ll", OUT);
	EXPECT_STREQ("k(BYTES v@0+8, POINTER o@8+8)\n", signatures("out.elf"));
}

TEST_F(ir, links_with_c_both_ways)
{
	write_file("k.ll", "declare void @in_c(ptr)\ndefine i64 @in_ir() {\nret i64 7\n}\n" DEFINE(
				   "ptr %out", "call void @in_c(ptr %out)"));
	write_file("c.c", "long in_ir(void); void in_c(long *out) { *out = in_ir(); }");
	ASSERT_COMPILES("k.ll", "c.c", OUT);
}

TEST_F(ir, any_riscv64_triple_will_do)
{
	write_file("k.ll", "target triple = \"riscv64-unknown-linux-gnu\"\n" KERNEL);
	write_file("c.c", "int unused;");
	ASSERT_COMPILES("k.ll", "c.c", OUT);
}

/* Bitcode is a stream of bits, and spells its producer's name with six for each character. */
static bool replace_name(uint8_t *bytes, size_t size, const char *old, const char *new)
{
	static const char alphabet[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
	uint64_t old_bits = 0, new_bits = 0, word;

	for (size_t i = 0; old[i]; i++) {
		old_bits |= (uint64_t)(strchr(alphabet, old[i]) - alphabet) << 6 * i;
		new_bits |= (uint64_t)(strchr(alphabet, new[i]) - alphabet) << 6 * i;
	}
	for (size_t bit = 0; bit / 8 + sizeof(word) <= size; bit++) {
		memcpy(&word, bytes + bit / 8, sizeof(word));
		if ((word >> bit % 8) % (UINT64_C(1) << 6 * strlen(old)) == old_bits) {
			word ^= (old_bits ^ new_bits) << bit % 8;
			memcpy(bytes + bit / 8, &word, sizeof(word));
			return true;
		}
	}
	return false;
}

TEST_F(ir, bitcode_may_be_older_but_not_newer)
{
	size_t size;
	uint8_t *bytes = assemble(KERNEL, &size);

	ASSERT_TRUE(replace_name(bytes, size, "LLVM19", "LLVM21"));
	write_bytes("k.bc", bytes, size);
	EXPECT_REFUSED("is from LLVM 21, but accel-cc reads only up to LLVM 19", "k.bc");

	ASSERT_TRUE(replace_name(bytes, size, "LLVM21", "LLVM15"));
	write_bytes("k.bc", bytes, size);
	ASSERT_COMPILES("k.bc", OUT);
}

TEST_F(ir, truncated_bitcode_is_refused)
{
	size_t size;
	const uint8_t *bytes = assemble(KERNEL, &size);

	for (size_t kept = size - 4; kept; kept /= 2) {
		write_bytes("k.bc", bytes, kept);
		EXPECT_REFUSED("is damaged", "k.bc");
	}
}

/* Bitcode has no checksum, so some damage gives another valid program. */
TEST_F(ir, damaged_bitcode_is_never_a_crash)
{
	size_t size, refusals = 0;
	uint8_t *bytes = assemble(KERNEL, &size);

	for (size_t i = 0; i < size; i += size / 16) {
		struct result result;

		bytes[i] ^= 0xff;
		write_bytes("k.bc", bytes, size);
		bytes[i] ^= 0xff;
		result = ACCEL_CC("k.bc", OUT);
		if (!result.status)
			continue;
		EXPECT_FAILED(1, "k.bc", result);
		refusals++;
	}
	EXPECT_LT(0, refusals);
}

TEST_F(ir, a_function_may_be_too_large)
{
	GString *body = g_string_new(NULL);

	for (int i = 0; i < 1000000; i++)
		g_string_append(body, "fence acquire\n");
	write_file("k.ll", FORMAT(DEFINE("", "%s"), body->str));
	EXPECT_REFUSED("k has 1000001 instructions of IR; the limit is 1000000", "k.ll");
}

TEST_F(ir, a_type_may_be_too_deep_for_llvm)
{
	write_file("k.ll", FORMAT("@deep = external global %s\n", g_strnfill(1000000, '{')));
	EXPECT_REFUSED("damaged or too large", "k.ll");
}

DIRECTORY_FIXTURE(refusal)

FIXTURE_VARIANT(refusal)
{
	const char *text, *message;
};

#define REFUSE(name, text, message)        \
	FIXTURE_VARIANT_ADD(refusal, name) \
	{                                  \
		text, message              \
	}

REFUSE(other_target, "target triple = \"nvptx64-nvidia-cuda\"\n" KERNEL,
       "is IR for nvptx64-nvidia-cuda; the cores are riscv64");
REFUSE(narrower_target, "target triple = \"riscv32\"\n" KERNEL, "is IR for riscv32");
REFUSE(other_byte_order, "target datalayout = \"E\"\n" KERNEL, "has the data layout E; the cores");
REFUSE(other_pointers, "target datalayout = \"p:32:32\"\n" KERNEL, "has the data layout p:32:32;");
REFUSE(other_abi, KERNEL "!llvm.module.flags = !{!0}\n!0 = !{i32 1, !\"target-abi\", !\"lp64\"}\n",
       "is IR for the ABI lp64; the cores' is lp64d");
REFUSE(other_targets_intrinsic,
       "declare void @llvm.nvvm.barrier0()\n" DEFINE("", "call void @llvm.nvvm.barrier0()"),
       "calls llvm.nvvm.barrier0, which is for another target");
REFUSE(newer_intrinsic,
       "declare void @llvm.fake.use(...)\n" DEFINE("", "call void (...) @llvm.fake.use()"),
       "calls llvm.fake.use, which is for another target or a newer LLVM");
REFUSE(use_before_definition, DEFINE("", "%a = add i32 %b, 1\n%b = add i32 1, 1"),
       "is not valid IR: Instruction does not dominate all uses");
REFUSE(invalid_with_debugging_information,
       DEFINE("",
	      "%a = add i32 %b, 1\n%b = add i32 1, 1") "!llvm.module.flags = !{!0}\n"
						       "!0 = !{i32 2, !\"Debug Info Version\", i32 3}\n",
       "Instruction does not dominate all uses");
REFUSE(no_name, "define void @0() \"accel-kernel\" {\nret void\n}\n", "a kernel needs a name");
REFUSE(result, "define i32 @k() \"accel-kernel\" {\nret i32 0\n}\n", "kernel k must return void");
REFUSE(variadic, DEFINE("...", ""), "kernel k cannot be variadic");
REFUSE(scalable_parameter, DEFINE("<vscale x 2 x i32> %v", ""),
       "parameter 1 of kernel k has no fixed size");
REFUSE(large_parameters, DEFINE("ptr byval([4097 x i8]) %a", ""),
       "take 4097 bytes up to parameter 1 (a); the limit is 4096");
REFUSE(large_shared_memory,
       SHARED("a", "200000") SHARED("b", "62145") DEFINE("", TOUCH("a") TOUCH("b")),
       "bytes of shared memory, but a core has 262144; the largest variable is a, with 200000");
REFUSE(huge_shared_memory, SHARED("a", "1099511627776") DEFINE("", TOUCH("a")),
       "kernel k has 1099511627776 bytes of shared memory");
REFUSE(large_stack,
       "declare i32 @puts(ptr)\n" DEFINE("",
					 "%a = alloca [1100000000 x i8]\ncall i32 @puts(ptr %a)"),
       "kernel k needs 11000");
REFUSE(shared_address_in_an_initialiser,
       SHARED("a", "1") "@p = global ptr addrspace(3) @a\n" KERNEL,
       "the address of shared memory (a) cannot be in an initialiser");
REFUSE(index_of_another_type,
       "declare i32 @__accel_thread_index(i32)\n" DEFINE("",
							 "call i32 @__accel_thread_index(i32 0)"),
       "__accel_thread_index must be declared as i64 (i32)");
REFUSE(barrier_of_another_type,
       "declare void @accel_block_barrier(i32)\n" DEFINE("",
							 "call void @accel_block_barrier(i32 0)"),
       "accel_block_barrier must be declared as void ()");
REFUSE(call_of_another_type,
       "declare i64 @__accel_thread_index(i32)\n" DEFINE(
	       "ptr %out", "%i = call i32 @__accel_thread_index()\nstore i32 %i, ptr %out"),
       "calls __accel_thread_index as i32 (), but declares it as i64 (i32)");

TEST_F(refusal, names_the_file_and_the_cause)
{
	assemble(variant->text, NULL);
	EXPECT_REFUSED(variant->message, "k.ll");
	EXPECT_REFUSED(variant->message, "k.bc");
}

TEST_F(ir, text_that_does_not_parse_is_refused_at_its_line)
{
	/* LLVM 20 added samesign. */
	write_file("k.ll", DEFINE("i32 %n", "%is_low = icmp samesign ult i32 %n, 3"));
	EXPECT_REFUSED("k.ll:2:16: error", "k.ll");
	EXPECT_REFUSED("is not IR that LLVM 19 can read", "k.ll");
}

TEST_F(ir, a_kernel_needs_its_attribute)
{
	write_file("k.ll", "define void @k() {\nret void\n}\n");
	EXPECT_REJECTED(1, "or in IR with \"accel-kernel\"", ACCEL_CC("k.ll", OUT));
}

TEST_HARNESS_MAIN
