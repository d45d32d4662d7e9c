// The search on made-up times, whose best schedule is known.
#include "compiler/text/variants.h"
#include "tests/support/pipelines.h"
#include "tools/autotune/search.h"

#include <numeric>

namespace tilewright::test {
namespace {

class Searching : public testing::TestWithParam<bool> {
protected:
    /// Every stage is quickest with 8 lanes, whatever else is chosen. Clocks are as x86::clock_names lists
    /// them.
    static tune::Outcome pretend(const tune::Layout &layout) {
        tune::Outcome outcome{.reference_time = 1};
        for (const Group &group : layout.plan.groups) {
            std::vector<double> ticks;
            for (const std::string &stage : group.stages) {
                ticks.push_back(1000 *
                                (1 + std::abs(std::log2(layout.filled.x86.stages.at(stage).lanes / 8.0))));
            }
            ticks.insert(ticks.begin(), std::accumulate(ticks.begin(), ticks.end(), 0.0));
            outcome.time += ticks[0];
            outcome.clocks.insert(outcome.clocks.end(), ticks.begin(),
                                  GetParam() ? ticks.end() : ticks.begin());
        }
        return outcome;
    }

    void attempt(const tune::Candidate &candidate) {
        const tune::Layout layout(algorithm_, TW_AVX2, candidate.schedule);
        search_.learn(candidate, tune::Outline::of(layout.plan), pretend(layout));
    }

    Algorithm algorithm_ = text::variants_for(text::parse({.text = "erode(size=5) | pyr_up"}),
                                              {{{main_input, {TW_U8, 1}}}, {}})[0];
    tune::Search search_{algorithm_, TW_AVX2, 1};
};

TEST_P(Searching, FindsWhatIsQuickestAndKnowsItsTime) {
    attempt({.origin = "default"});
    const double first = search_.best_time();
    // Clocks tell of every stage at once.
    for (int i = 0; i < (GetParam() ? 40 : 80); ++i) {
        if (const auto candidate = search_.propose()) {
            attempt(*candidate);
        }
    }
    const tune::Layout best(algorithm_, TW_AVX2, search_.best());
    EXPECT_LT(search_.best_time(), first / 2);
    EXPECT_NEAR(search_.best_time() / pretend(best).time, 1, 0.01);
    EXPECT_EQ(best.filled.x86.stages.at("output").lanes, 8);
}

TEST_P(Searching, KeepsItsBestWhenACandidateFails) {
    attempt({.origin = "default"});
    const double first = search_.best_time();
    search_.learn(search_.propose().value_or(tune::Candidate{}), {}, {.failure = "it crashed"});
    EXPECT_EQ(search_.best_time(), first);
    EXPECT_TRUE(search_.best().x86.stages.empty());
}

INSTANTIATE_TEST_SUITE_P(Clocks, Searching, testing::Bool());

} // namespace
} // namespace tilewright::test
