// The encoder, the listing and the ELF writer, against GNU binutils and against themselves.
#include "cell_spu_backend/isa/encoding.h"
#include "tests/spu_machine/binutils.h"
#include "tests/spu_machine/support.h"

#include <gmock/gmock.h>

namespace tilewright::spu::test {
namespace {

using testing::HasSubstr;
using tilewright::test::binutils_agrees;

int between(std::mt19937 &random, int low, int high) {
    return std::uniform_int_distribution(low, high)(random);
}

/// The first two turns give the ends of the immediate's range.
Instruction draw(const OpInfo &op, int turn, std::mt19937 &random) {
    const auto any_register = [&] { return between(random, 0, register_count - 1); };
    const Range range = range_of(op.immediate);
    const std::array immediates{
        range.low, range.high, range.step * between(random, range.low / range.step, range.high / range.step)};
    return {op.op,          any_register(), any_register(),
            any_register(), any_register(), immediates[std::min(turn, 2)]};
}

void add_hint(Program &program, Instruction hint, int distance) {
    hint.branch = fmt::format("branch{}", program.code.size());
    const std::vector<Line> branch{Label{hint.branch}, Instruction{Op::bi}};
    std::vector<Line> lines(std::abs(distance) - 1, Instruction{Op::lnop});
    lines.insert(distance < 0 ? lines.begin() : lines.end(), branch.begin(), branch.end());
    lines.insert(distance < 0 ? lines.end() : lines.begin(), hint);
    program.code.insert(program.code.end(), lines.begin(), lines.end());
}

class Binutils : public testing::Test {
    void SetUp() override {
        if (!tilewright::test::has_spu_binutils()) {
            GTEST_SKIP() << "binutils for spu-elf was not built";
        }
    }
};

TEST_F(Binutils, AgreesOnEveryInstruction) {
    std::mt19937 random = seeded(1);
    Program program{{Label{"_start"}}};
    for (const OpInfo &op : op_table) {
        for (int turn = 0; turn < 24; ++turn) {
            if (op.unit == Unit::Hint) {
                const std::array distances{-256, 255, between(random, 1, 255), -between(random, 1, 256)};
                add_hint(program, draw(op, turn, random), distances[turn % 4]);
            } else {
                program.code.emplace_back(draw(op, turn, random));
            }
        }
    }
    EXPECT_TRUE(binutils_agrees(program));
}

TEST_F(Binutils, AgreesOnLabelsDataPaddingAndComments) {
    Program program = parse("ila $3,big; lqa $4,odd; lqr $5,whole; stqr $5,small; hbrr jump,sp; hbra jump,sp;"
                            "sp: brsl $0,sp; jump: bra sp;");
    program.code.emplace_back(
        Instruction{.op = Op::lqr, .immediate = -16, .label = "big", .comment = "a\nstop"});
    for (const int bytes : {8, 64, 4, 16}) {
        program.code.insert(program.code.end(), {Align{bytes}, Instruction{Op::a}});
    }
    for (const char *text :
         {"x\n.long 1", "12 \"file\"", "/* open", "a; .long 2", "APP", "\\", "\"", "\r\xff", ""}) {
        program.code.insert(program.code.end(), {Comment{text}, Instruction{.op = Op::a, .comment = text}});
    }
    program.constants = {{"odd", {1, 2, 3}, "three\nbytes"}, {"whole", std::vector<std::uint8_t>(48, 0xfe)}};
    program.reservations = {{"small", 5}, {"big", 4096, 128}, {"last", 1}};
    EXPECT_TRUE(binutils_agrees(program));
}

TEST_F(Binutils, NoticesADifference) {
    EXPECT_FALSE(binutils_agrees(to_listing(parse("ai $3,$4,5")), to_elf(parse("ai $3,$4,6"))));
}

TEST(Encoding, DecodingGivesTheSameWordBack) {
    std::mt19937 random = seeded(2);
    std::vector<bool> seen(op_table.size());
    for (int i = 0; i < 200000; ++i) {
        const std::uint32_t word = random();
        if (const std::optional<Fields> fields = decode(word)) {
            seen[static_cast<int>(fields->op)] = true;
            ASSERT_EQ(decode(encode(*fields)), fields) << word;
            ASSERT_EQ(encode(*fields) & ~word, 0U) << word; // Only unused bits are lost.
        }
    }
    EXPECT_THAT(seen, testing::Each(true));
}

std::string error_of(const Program &program) {
    try {
        to_elf(program);
    } catch (const AssemblyError &error) {
        return error.what();
    }
    return "";
}

TEST(Assembler, RefusesWhatItCannotEncode) {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"nop; ai $3,$4,512", "`ai $3,$4,512` at 0x4: 512 is not from -512 to 511"},
        {"lqd $3,8($1)", "8 is not a multiple of 16 from -8192 to 8176"},
        {"rotmi $3,$4,1", "1 is not from -63 to 0"},
        {"br 262144", "262144 is not a multiple of 4 from"},
        {"a $3,$128,$4", "register 128 is not from 0 to 127"},
        {"br nowhere", "the label 'nowhere' is not defined"},
        {"x: il $3,x", "cannot take a label"},
        {"x: nop; x: nop", "'x' is defined twice"},
        {"1x: nop", "'1x' cannot be a label"},
        {"hbrr x,x; x: nop", "'x' does not label a branch"},
        {"", "the entry '_start' is not a label of the code"}};
    for (const auto &[source, message] : cases) {
        EXPECT_THAT(error_of(parse(source)), HasSubstr(message));
    }
    for (const int distance : {256, -257}) {
        Program program = parse("nop");
        add_hint(program, {Op::hbr}, distance);
        EXPECT_THAT(error_of(program),
                    HasSubstr(fmt::format("the branch is {} instructions away", distance)));
    }
    Program large = parse("nop");
    large.reservations = {{"tile", local_store_bytes}};
    EXPECT_THAT(error_of(large), HasSubstr("needs 262160 bytes"));
    large.reservations = {{"tile", 16, 24}};
    EXPECT_THAT(error_of(large), HasSubstr("alignment of 24"));
}

} // namespace
} // namespace tilewright::spu::test
