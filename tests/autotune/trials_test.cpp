// A bad candidate costs only itself.
#include "compiler/program.h"
#include "tests/support/pipelines.h"
#include "tools/autotune/trial.h"

#include <csignal>

namespace tilewright::test {
namespace {

using namespace Halide;
using namespace vars;
using testing::HasSubstr;
using tune::Child;

TEST(Children, GiveTheirResultOrWhyTheyFailed) {
    const auto failure = [](const std::function<void()> &work, tune::Limits limits = {}) {
        const Child::Result result = Child([&] { return work(), std::string(); }, limits).wait();
        return result.succeeded ? "none" : result.text;
    };
    EXPECT_EQ(Child([] { return std::string(3000000, 'a'); }, {}).wait().text.size(), 3000000);
    EXPECT_EQ(failure([] { throw Error("no good"); }), "no good");
    EXPECT_THAT(failure([] { std::ignore = std::raise(SIGUSR1); }), HasSubstr("crashed"));
    EXPECT_THAT(failure([] { pause(); }, {.seconds = 0.1}), HasSubstr("more than 0.1 s"));
    EXPECT_THAT(failure([] { pause(); }, {.share_of_memory = 1e-6}), HasSubstr("MiB"));
}

class Trials : public testing::Test {
protected:
    Trials() { job_.samples = {std::string(job_.inputs[0].bytes(), 7)}; }

    /// A pipeline of the input's size.
    tune::Compiled compiled(const Expr &value) {
        Func result;
        result(x, y) = cast<std::uint8_t>(value);
        const Algorithm algorithm{.inputs = {{input_.parameter(), 1}},
                                  .scalars = {},
                                  .outputs = {{"output", {result, width_, input_.height(), 1}}}};
        return {compile_executable({algorithm}, TW_CPU, {})};
    }

    static Expr calling(const char *function, const Expr &argument) {
        return Internal::Call::make(Int(32), function, {argument}, Internal::Call::Extern);
    }

    ImageParam input_{UInt(8), 2, "input"};
    Expr width_ = input_.width();
    tune::Job job_{
        .threads = 1, .inputs = {{TW_U8, 300, 200, 1, false}}, .outputs = {{TW_U8, 300, 200, 1, false}}};
};

TEST_F(Trials, TimeOnlyWhatIsRightAtEverySize) {
    tune::Trials trials(job_, compiled(input_(x, y) + 1));
    const tune::Outcome right = trials.attempt(compiled(1 + input_(x, y)));
    EXPECT_EQ(right.failure, "");
    EXPECT_GT(right.time, 0);
    EXPECT_THAT(trials.attempt(compiled(input_(x, y))).failure, HasSubstr("wrong for the given size"));
    EXPECT_THAT(trials.attempt(compiled(input_(x, y) + select(width_ == 7, 0, 1))).failure,
                HasSubstr("wrong for an image of 7x5"));
    EXPECT_THAT(trials.attempt(compiled(calling("raise", SIGUSR1 + input_(x, y) - 7))).failure,
                HasSubstr("crashed"));
    EXPECT_THAT(trials.attempt(compiled(calling("sleep", cast<int>(input_(x, y))))).failure,
                HasSubstr("it took more than"));
    EXPECT_THAT(trials.compare({compiled(1 + input_(x, y))}, 0.05),
                testing::ElementsAre(testing::Gt(0), testing::Gt(0)));
}

TEST_F(Trials, NeedADefaultThatRuns) {
    EXPECT_THAT([&] { tune::Trials(job_, compiled(input_(x + 1, y))); },
                fails_with<Error>("default schedule", "columns"));
}

} // namespace
} // namespace tilewright::test
