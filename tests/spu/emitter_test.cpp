// What expressions become, that it computes what x86 code does, and that GNU as agrees with its listing.
#include "tests/spu/support.h"
#include "tests/spu_machine/binutils.h"
#include "tests/support/draws.h"
#include "tests/support/typed.h"

#include <numeric>

namespace tilewright::test {
namespace {

using namespace Halide;
using namespace vars;
using Formula = std::function<Expr(const Expr &, const Expr &)>;

/// An output for each formula, of two inputs.
Algorithm algorithm_of(tw_type type, const std::vector<Formula> &formulas) {
    const ImageParam a(halide_type(type), 2, "a");
    const ImageParam b(halide_type(type), 2, "b");
    Algorithm algorithm{.inputs = {{a.parameter(), 1}, {b.parameter(), 1}}};
    for (const Formula &formula : formulas) {
        Func f;
        f(x, y) = formula(a(x, y), b(x, y));
        algorithm.outputs.push_back({fmt::format("result{}", algorithm.outputs.size()),
                                     {f, a.dim(0).extent(), a.dim(1).extent(), 1}});
    }
    return algorithm;
}

std::vector<spu::Program> programs_of(const std::vector<Algorithm> &variants) {
    std::vector<spu::Program> programs;
    compile_objects({.name = "test", .variants = variants, .targets = {TW_SPU}}, &programs);
    return programs;
}

/// The instructions of the first kernel.
std::vector<spu::Instruction> kernel_of(const spu::Program &program) {
    std::vector<spu::Instruction> found;
    bool within = false;
    for (const spu::Line &line : program.code) {
        if (const auto *label = std::get_if<spu::Label>(&line)) {
            within = label->name.starts_with("kernel_0");
        } else if (const auto *instruction = std::get_if<spu::Instruction>(&line);
                   instruction != nullptr && within) {
            found.push_back(*instruction);
        }
    }
    return found;
}

TEST(SpuSelection, GivesEachExpressionItsInstruction) {
    using enum spu::Op;
    const std::vector<std::tuple<tw_type, Formula, spu::Op>> table{
        {TW_U8, [](const Expr &p, const Expr &q) { return min(p, q); }, clgtb},
        {TW_I16, [](const Expr &p, const Expr &q) { return max(p, q); }, cgth},
        {TW_U8, [](const Expr &p, const Expr &q) { return absd(p, q); }, absdb},
        {TW_U8, [](const Expr &p, const Expr &q) { return rounding_halving_add(p, q); }, avgb},
        {TW_U16, [](const Expr &p, const Expr &q) { return p * q; }, mpyhhu},
        {TW_I16, [](const Expr &p, const Expr &q) { return cast<int>(p) * q; }, mpy},
        {TW_I32, [](const Expr &p, const Expr &q) { return p * q; }, mpyh},
        {TW_I32, [](const Expr &p, const Expr &q) { return p / q; }, frest},
        {TW_I16, [](const Expr &p, const Expr &) { return p >> 3; }, rotmahi},
        {TW_U16, [](const Expr &p, const Expr &) { return p + 7; }, ahi},
        {TW_F32, [](const Expr &p, const Expr &q) { return select(p < q, p, q); }, selb},
        {TW_F32, [](const Expr &p, const Expr &) { return sqrt(p); }, frsqest},
        {TW_F32, [](const Expr &p, const Expr &q) { return p * q; }, fm},
        {TW_F32, [](const Expr &p, const Expr &q) { return cast<int>(p * q); }, frds}};
    for (const auto &[type, formula, op] : table) {
        EXPECT_THAT(kernel_of(programs_of({algorithm_of(type, {formula})})[0]),
                    testing::Contains(testing::Field(&spu::Instruction::op, op)))
            << spu::info(op).mnemonic;
    }
}

TEST(SpuSelection, ComputesCommonPartsOnceAndHintsItsLoop) {
    const auto kernel = kernel_of(programs_of(
        {algorithm_of(TW_U8, {[](const Expr &a, const Expr &b) { return max(a, b) ^ min(a, b); }})})[0]);
    const auto count = [&](spu::Op op) { return std::ranges::count(kernel, op, &spu::Instruction::op); };
    EXPECT_EQ(count(spu::Op::clgtb), count(spu::Op::stqd));
    EXPECT_GE(count(spu::Op::hbrr), 1);
}

class SpuArithmetic : public testing::TestWithParam<tw_type> {
protected:
    /// Every pair of the type's special values, and then noise of every magnitude.
    static std::vector<Pixels> operands(const std::vector<double> &special,
                                        const std::function<double()> &noise) {
        const auto count = static_cast<int>(special.size());
        const auto operand = [&](bool first) {
            return drawn(GetParam(), 67, 40, [&](int i, int j) {
                return reference::nearest(GetParam(),
                                          i < count && j < count ? special[first ? i : j] : noise());
            });
        };
        return {operand(true), operand(false)};
    }

    static void expect_as_on_x86(const std::vector<Formula> &formulas, const std::vector<Pixels> &inputs,
                                 double relative = 0) {
        const Algorithm algorithm = algorithm_of(GetParam(), formulas);
        const auto count = static_cast<int>(formulas.size());
        const auto expected = run_all(Executable(compile_executable({algorithm}, TW_CPU, {})), inputs, count);
        auto actual = run_all(for_spes({algorithm}), inputs, count);
        for (int i = 0; i < count; ++i) {
            std::ranges::transform(actual[i].samples, expected[i].samples, actual[i].samples.begin(),
                                   [&](double ours, double theirs) {
                                       return std::abs(ours - theirs) <= relative * std::abs(theirs) ? theirs
                                                                                                     : ours;
                                   });
            EXPECT_TRUE(same(actual[i], expected[i])) << "formula " << i;
        }
        if (has_spu_binutils()) {
            EXPECT_TRUE(binutils_agrees(programs_of({algorithm})[0]));
        }
    }

    Random random_{3};
};

#define FORMULA(value)                                                                                       \
    []([[maybe_unused]] const Expr &a, [[maybe_unused]] const Expr &b) -> Expr { return value; }

Expr wrapping(const Expr &e) {
    return cast(e.type().bits() == 32 ? UInt(32) : e.type(), e);
}

Expr below_width(const Expr &count) {
    return cast(UInt(count.type().bits()), count) % count.type().bits();
}

/// A 64-bit number of both operands, and 32 bits that depend on all of one.
Expr joined(const Expr &a, const Expr &b) {
    return (cast<std::uint64_t>(a) << 32) ^ (cast<std::uint64_t>(b) * 40503);
}

Expr folded(const Expr &e) {
    return cast<std::uint32_t>(e) ^ (cast<std::uint32_t>(e >> 32) * 3);
}

using SpuIntegers = SpuArithmetic;

TEST_P(SpuIntegers, EqualThoseOfX86) {
    // Dividing the lowest i32 by -1 is undefined.
    const double low = reference::lowest(GetParam()) + (GetParam() == TW_I32 ? 1 : 0);
    const double high = reference::highest(GetParam());
    const auto inputs = operands({low, low + 1, 0, 1, 2, 3, std::max(low, -1.), high - 1, high}, [&] {
        return std::round(
            std::ldexp(random_.real(low, high), -random_.between(0, 8 * tw_type_size(GetParam()))));
    });
    expect_as_on_x86({FORMULA(wrapping(a) + wrapping(b)),
                      FORMULA(wrapping(a) - wrapping(b)),
                      FORMULA(wrapping(a) * wrapping(b)),
                      FORMULA(wrapping(a) * 6),
                      FORMULA(a / b),
                      FORMULA(a % b),
                      FORMULA(a / 7),
                      FORMULA(a % 8),
                      FORMULA(a >> 3),
                      FORMULA(wrapping(a) << 5),
                      FORMULA(a >> below_width(b)),
                      FORMULA(wrapping(a) << below_width(b)),
                      FORMULA(select((a <= b) != (a == 3), ~a, a & b)),
                      FORMULA(abs(cast(Int(a.type().bits()), a))),
                      FORMULA(absd(a, b)),
                      FORMULA(saturating_add(a, b)),
                      FORMULA(saturating_sub(a, b)),
                      FORMULA(saturating_cast<std::uint8_t>(a)),
                      FORMULA(saturating_cast<std::int16_t>(a)),
                      FORMULA(rounding_halving_add(a, b)),
                      FORMULA(mul_shift_right(a, b, a.type().bits())),
                      FORMULA(popcount(a)),
                      FORMULA(count_leading_zeros(a)),
                      FORMULA(count_trailing_zeros(a)),
                      FORMULA(cast<float>(a)),
                      FORMULA(cast<double>(a))},
                     inputs);
    if (GetParam() == TW_I32) {
        expect_as_on_x86(
            {FORMULA(folded(joined(a, b) + joined(b, a))), FORMULA(folded(joined(a, b) - joined(b, a))),
             FORMULA(folded(joined(a, b) * joined(b, a))),
             FORMULA(folded(joined(a, b) / cast<std::uint64_t>(b))),
             FORMULA(folded(cast<std::int64_t>(joined(a, b)) / (b | 2))),
             FORMULA(folded(joined(a, b) << cast<std::uint64_t>(b & 63))),
             FORMULA(folded(cast<std::int64_t>(joined(a, b)) >> cast<std::uint64_t>(b & 63))),
             FORMULA(folded(min(cast<std::int64_t>(joined(a, b)), cast<std::int64_t>(joined(a, a))))),
             FORMULA(cast<double>(cast<std::int64_t>(joined(a, b)))),
             FORMULA(cast<double>(cast<std::int64_t>(cast<double>(a) * b / 3))),
             FORMULA(cast<std::uint8_t>(cast<std::int64_t>(a) == cast<std::int64_t>(joined(b, a)))),
             FORMULA(folded(abs(cast<std::int64_t>(b) * 3)))},
            inputs);
    }
}

INSTANTIATE_TEST_SUITE_P(Of, SpuIntegers, testing::Values(TW_U8, TW_I8, TW_U16, TW_I16, TW_U32, TW_I32),
                         [](const auto &test) { return type_name(test.param); });

using SpuFloats = SpuArithmetic;

TEST_P(SpuFloats, EqualThoseOfX86) {
    const auto noise = [&] {
        return std::ldexp(std::round(random_.real(-1, 1) * 0x1p24), -random_.between(10, 30));
    };
    const auto ordinary = operands({1, -1, 0.5, 1.5, 2.5, -2.5, 3, 6, 49, 0.1}, noise);
    // Whatever gives an integer rounds as x86 does.
    expect_as_on_x86({FORMULA(cast<int>(round(a * b))), FORMULA(cast<int>((a + b) * 1000)),
                      FORMULA(cast<int>(clamp(a / b * 4096, -1e9F, 1e9F))),
                      FORMULA(cast<int>(sqrt(abs(a)) * 0x1p20F)), FORMULA(cast<float>(a)),
                      FORMULA(cast<double>(a))},
                     ordinary);
    expect_as_on_x86({FORMULA(a + b), FORMULA(a - b), FORMULA(a * b), FORMULA(a / b), FORMULA(sqrt(a))},
                     ordinary, GetParam() == TW_F32 ? 0x1p-22 : 0x1p-52);
    const auto any =
        operands({0, -0., NAN, HUGE_VAL, -HUGE_VAL, 1, -1, 0.5, -0.5, 1.5, 2.5, 8388609, 0.49999997}, noise);
    expect_as_on_x86({FORMULA(cast<std::uint8_t>(a < b)), FORMULA(cast<std::uint8_t>(a >= b)),
                      FORMULA(cast<std::uint8_t>(a != b)), FORMULA(cast<std::uint8_t>(is_nan(a))),
                      FORMULA(abs(a)), FORMULA(round(a)), FORMULA(floor(a)), FORMULA(ceil(a)),
                      FORMULA(trunc(a)), FORMULA(cast<std::uint8_t>(is_finite(a / b)))},
                     any);
    if (GetParam() == TW_F32) {
        expect_as_on_x86({FORMULA(exp(clamp(a, -20, 20))), FORMULA(log(abs(a) + 2)),
                          FORMULA(pow(abs(a) + 1, 0.7F)), FORMULA(sin(clamp(a, -6, 6)) + 2),
                          FORMULA(cos(clamp(a, -6, 6)) + 2), FORMULA(tanh(a) + 2)},
                         ordinary, 1e-5);
    }
}

INSTANTIATE_TEST_SUITE_P(Of, SpuFloats, testing::Values(TW_F32, TW_F64),
                         [](const auto &test) { return type_name(test.param); });

/// The products are made in one order and used in the other, so all are live at once.
template <typename T>
T there_and_back(const T &a, const T &b) {
    std::vector<T> products{a};
    for (int i = 1; i < 150; ++i) {
        products.push_back((products.back() * b) ^ (i * 9973));
    }
    return std::accumulate(products.rbegin(), products.rend(), b,
                           [](const T &total, const T &product) { return (total >> 1) + product; });
}

TEST(SpuEmitter, SpillsWhatTheRegistersCannotHold) {
    const Algorithm algorithm = algorithm_of(TW_U32, {there_and_back<Expr>});
    EXPECT_TRUE(
        std::ranges::any_of(kernel_of(programs_of({algorithm})[0]), [](const spu::Instruction &instruction) {
            return instruction.op == spu::Op::stqd && instruction.ra == spu::stack_register;
        }));
    Random random(4);
    const auto noise = [&] {
        return drawn(TW_U32, 21, 9, [&](int, int) { return random.between(0, INT32_MAX); });
    };
    const std::vector inputs{noise(), noise()};
    EXPECT_TRUE(same(run_all(for_spes({algorithm}), inputs, 1)[0], drawn(TW_U32, 21, 9, [&](int i, int j) {
                         return there_and_back<std::uint32_t>(inputs[0](i, j), inputs[1](i, j));
                     })));
}

TEST(SpuEmitter, RefusesWhatAnSpuCannotCall) {
    const Formula foreign =
        FORMULA(Internal::Call::make(Int(32), "toupper", {a}, Internal::Call::PureExtern));
    EXPECT_THAT([&] { programs_of({algorithm_of(TW_I32, {foreign})}); },
                fails_with<UsageError>("toupper", "target cpu"));
}

template <typename Op>
using SpuListings = testing::Test;
TYPED_TEST_SUITE(SpuListings, EachOperator);

TYPED_TEST(SpuListings, AssembleToOurBytes) {
    if (!has_spu_binutils()) {
        GTEST_SKIP() << "there is no binutils for spu-elf";
    }
    Random random(5);
    for (const tw_type type : {TW_U8, TW_F32}) {
        const Format format{type, 1};
        for (const spu::Program &program :
             programs_of(variants_of(text_of(drawn_op<TypeParam>(random, format)), format))) {
            EXPECT_TRUE(binutils_agrees(program));
        }
    }
}

} // namespace
} // namespace tilewright::test
