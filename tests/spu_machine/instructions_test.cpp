// What each instruction does.
#include "cell_spu_backend/simulator/semantics.h"
#include "tests/spu_machine/known_answers.h"
#include "tests/spu_machine/support.h"

#include <cmath>
#include <gmock/gmock.h>
#include <set>

namespace tilewright::spu::test {
namespace {

using simulator::as;
using simulator::FloatMode;
using simulator::Quad;

std::vector<std::uint8_t> quadword(std::string hex) {
    std::erase(hex, ' ');
    std::vector<std::uint8_t> bytes(16);
    for (std::size_t i = 0; i < 16; ++i) {
        bytes[i] = std::stoi(hex.substr(2 * i % hex.size(), 2), nullptr, 16);
    }
    return bytes;
}

/// Runs `code` with the operands in $11, $12 and $13, and the last in $10 too, and checks $10.
void expect_answer(const std::string &code, const KnownAnswer &answer) {
    Program program = parse("lqa $11,a; lqa $12,b; lqa $13,c; lqa $10,c;" + code + ";stqa $10,0x10000;" +
                            dma(mfc::put, buffer, 0, 16) + wait() + finish);
    program.constants = {{"a", quadword(answer.a)}, {"b", quadword(answer.b)}, {"c", quadword(answer.c)}};
    Job job({program});
    ASSERT_EQ(job.run(), "") << code;
    EXPECT_EQ(fmt::format("{:02x}", fmt::join(job.memory, job.memory + 16, "")),
              fmt::format("{:02x}", fmt::join(quadword(answer.result), "")))
        << code;
}

TEST(Instructions, AllThatComputeGiveTheKnownAnswers) {
    std::set<Op> tested{Op::frest, Op::frsqest}; // Only their accuracy is defined.
    for (const KnownAnswer &answer : known_answers) {
        const std::string text = answer.instruction;
        const std::string mnemonic = text.substr(0, text.find(' '));
        const OpInfo &op = *std::ranges::find(op_table, mnemonic, &OpInfo::mnemonic);
        const int immediate = op.operands.has('i') ? std::stoi(text.substr(mnemonic.size()), nullptr, 0) : 0;
        expect_answer(to_string({op.op, 10, 11, 12, 13, immediate}), answer);
        tested.insert(op.op);
    }
    for (const OpInfo &op : op_table) {
        EXPECT_EQ(tested.contains(op.op), op.operands.writes_rt && op.unit <= Unit::Shuffle) << op.mnemonic;
    }
}

TEST(Instructions, LoadsAndStoresDropLowBitsAndWrap) {
    const std::string addresses = "ila $20,0x2001f; il $21,-16;" + set(22, 0x60000);
    for (const char *code : {"stqd $11,-16($20); lqa $10,0x2000c", "stqx $11,$20,$21; lqd $10,0($22)",
                             "stqa $11,0x20004; lqx $10,$21,$20", "stqr $11,b; lqa $10,b", "lqr $10,a"}) {
        expect_answer(addresses + code, {"", ramp, ramp});
    }
}

TEST(Instructions, BranchesTestThePreferredSlot) {
    const std::vector<std::tuple<const char *, const char *, bool>> cases{
        {"z", "00000000 ffffffff", true},   {"z", "00010000", false},  {"nz", "00010000", true},
        {"nz", "00000000 ffffffff", false}, {"hz", "ffff0000", true},  {"hz", "00000001", false},
        {"hnz", "00000100", true},          {"hnz", "ffff0000", false}};
    for (const auto &[condition, value, taken] : cases) {
        const KnownAnswer answer{"", taken ? "5a" : "00", value};
        expect_answer(fmt::format("br{} $11,over; il $10,0; over: nop", condition), answer);
        expect_answer(fmt::format("ila $20,over; bi{} $11,$20; il $10,0; over: lnop", condition), answer);
    }
    for (const char *jump : {"br over", "bra over", "ai $20,$20,3; bi $20", "sync; dsync; br over"}) {
        expect_answer(fmt::format("ila $20,over; {}; il $10,0; over: nop", jump), {"", "5a"});
    }
    for (const char *call : {"brsl $10,over", "brasl $10,over", "bisl $10,$10"}) {
        expect_answer(fmt::format("ila $10,over; {}; il $10,0; over: nop", call),
                      {"", "00000018 00000000 00000000 00000000"});
    }
}

TEST(Instructions, HaltsCompareThePreferredSlot) {
    for (const char *halts :
         {"heq $10,$10", "hgt $11,$10", "hlgt $10,$11", "heqi $10,-1", "hgti $11,-1", "hlgti $10,1"}) {
        EXPECT_THAT(Job{fmt::format("il $10,-1; il $11,1; {}; {}", halts, finish)}.run(),
                    testing::HasSubstr("halted"));
    }
    EXPECT_EQ(Job{"il $10,-1; il $11,1; heq $10,$11; hgt $10,$11; hlgt $11,$10; heqi $10,1; hgti $10,1;"
                  "hlgti $11,-1; stop 0x2000;"}
                  .run(),
              "");
}

std::uint32_t apply(Op op, std::uint32_t a, std::uint32_t b = 0, std::uint32_t c = 0) {
    const FloatMode mode(FloatMode::spu);
    return simulator::float_function(op)(Quad{} + a, Quad{} + b, Quad{} + c)[0];
}

TEST(Instructions, EstimatesHaveTwelveBits) {
    std::mt19937 random = seeded(3);
    double worst = 0;
    for (std::uint32_t fraction = 0; fraction < 1 << 23; fraction += 64) {
        const std::uint32_t x = (random() & 0x80000000) | ((1 + (random() % 251)) << 23) | fraction;
        const double value = as<float>(x);
        const double reciprocal = as<float>(apply(Op::fi, x, apply(Op::frest, x)));
        const double root = as<float>(apply(Op::fi, x, apply(Op::frsqest, x)));
        worst = std::max(
            {worst, std::abs((reciprocal * value) - 1), std::abs((root * std::sqrt(std::abs(value))) - 1)});
    }
    EXPECT_LT(worst, 1.0 / 4096);
    EXPECT_EQ(apply(Op::frest, 0) >> 23, 255U);
    EXPECT_EQ(apply(Op::frsqest, 0) >> 23, 255U);
    EXPECT_EQ(apply(Op::fi, 0x7f000000, apply(Op::frest, 0x7f000000)), 0U);
}

TEST(Instructions, MultiplyAddTruncatesTheExactResult) {
    std::mt19937 random = seeded(4);
    // Within these exponents, a long double holds the exact result.
    const auto draw = [&] {
        return static_cast<std::uint32_t>((random() & 0x807fffff) | ((123 + (random() % 9)) << 23));
    };
    for (int i = 0; i < 100000; ++i) {
        const std::array x{draw(), draw(), draw()};
        const long double exact =
            (static_cast<long double>(as<float>(x[0])) * as<float>(x[1])) + as<float>(x[2]);
        const auto nearest = static_cast<float>(exact);
        const auto expected =
            as<std::uint32_t>(std::abs(nearest) > std::abs(exact) ? std::nextafter(nearest, 0.0F) : nearest);
        ASSERT_EQ(apply(Op::fma, x[0], x[1], x[2]), expected);
        // The same digits, scaled so that the first factor has exponent 255.
        const std::uint32_t up = 0x7f800000 - (x[0] & 0x7f800000);
        ASSERT_EQ(apply(Op::fma, x[0] + up, x[1] - (64 << 23), x[2] + up - (64 << 23)),
                  expected == 0 ? 0 : expected + up - (64 << 23));
    }
}

TEST(Instructions, BothShufflesAgree) {
    std::mt19937 random = seeded(5);
    const auto draw = [&] {
        return as<Quad>(std::array{(random() << 32) | random(), (random() << 32) | random()});
    };
    for (int i = 0; i < 10000; ++i) {
        const std::array<Quad, 3> x{draw(), draw(), draw()};
        ASSERT_FALSE(simulator::any(simulator::permute_function(Op::shufb)(x[0], x[1], x[2]) ^
                                    simulator::shuffle_bytes_portably(x[0], x[1], x[2])));
    }
}

TEST(Instructions, LeaveTheHostsFloatModeAlone) {
    const unsigned before = _mm_getcsr();
    EXPECT_EQ(Job{"fm $10,$11,$12; dfm $10,$11,$12; stop 0x2000;"}.run(), "");
    EXPECT_EQ(_mm_getcsr(), before);
}

} // namespace
} // namespace tilewright::spu::test
