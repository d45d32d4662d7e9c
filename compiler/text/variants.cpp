#include "compiler/text/variants.h"

#include "generators/error.h"
#include "schedules/plan.h"

namespace tilewright::text {
namespace {

/// Forks multiply. Past this many ways, the later ones in the script are not taken.
constexpr std::size_t most_variants = 12;

/// Nothing if there are too many. Each variant is guarded, the last too.
std::optional<std::vector<Algorithm>> with_forks(const Script &script, const Ports &ports,
                                                 std::size_t most_forks) {
    std::vector<Algorithm> variants;
    std::size_t ways = 0;
    for (std::optional way = Forks({}, most_forks); way; way = way->next()) {
        if (++ways > most_variants) {
            return std::nullopt;
        }
        try {
            variants.push_back(elaborate(script, ports, *way));
        } catch (const UsageError &) {
            // What cannot go this way goes the general one.
            if (!way->next()) {
                throw;
            }
        }
    }
    return variants;
}

std::vector<Algorithm> guarded_variants(const Script &script, const Ports &ports) {
    for (std::size_t most_forks = most_variants;; --most_forks) {
        if (auto variants = with_forks(script, ports, most_forks)) {
            return *variants;
        }
    }
}

bool shares_channels(const Algorithm &algorithm) {
    return make_plan(read_graph(algorithm)).graph.stages[0].shared_channels.defined();
}

} // namespace

std::vector<Algorithm> variants_for(const Script &script, const Ports &ports) {
    std::vector<Algorithm> variants = guarded_variants(script, ports);
    variants.back().guard = Halide::Internal::const_true();
    return variants;
}

std::vector<Algorithm> library_variants_for(const Script &script, const Ports &ports) {
    const std::vector<Algorithm> general = variants_for(script, ports);
    std::vector<bool> quick_already;
    std::ranges::transform(general, std::back_inserter(quick_already), shares_channels);
    std::vector<Algorithm> variants;
    for (const int channels : {1, 3, 4}) {
        Ports specific = ports;
        for (auto &[name, format] : specific.inputs) {
            format.channels = format.channels == 0 ? channels : format.channels;
        }
        try {
            const std::vector<Algorithm> ways =
                specific != ports ? guarded_variants(script, specific) : std::vector<Algorithm>{};
            for (std::size_t i = 0; i < ways.size(); ++i) {
                if (channels == 1 || ways.size() != general.size() || !quick_already[i]) {
                    variants.push_back(ways[i]);
                }
            }
        } catch (const UsageError &) { // NOLINT(bugprone-empty-catch)
            // The pipeline does not take this count, and the general variant will say so to a caller.
        }
    }
    variants.insert(variants.end(), general.begin(), general.end());
    return variants;
}

} // namespace tilewright::text
