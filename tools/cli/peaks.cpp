// `corners` and `matches`.
#include "runtime/peaks.h"
#include "generators/error.h"
#include "pictures/picture.h"
#include "tools/cli/commands.h"

#include <fmt/format.h>
#include <span>

namespace tilewright::cli {

int list_peaks(const PeakOptions &options) {
    const Picture scores = read_picture(options.scores);
    std::vector<tw_peak> peaks(
        std::min<std::int64_t>(options.count, std::int64_t{scores.view.width} * scores.view.height));
    const auto capacity = static_cast<int>(peaks.size());
    tw_context context{};
    int count = 0;
    if ((options.corners ? tw_pick_corners(&context, &scores.view, options.quality, options.distance,
                                           peaks.data(), capacity, &count)
                         : tw_best_matches(&context, &scores.view, options.method, options.distance,
                                           peaks.data(), capacity, &count)) != TW_OK) {
        throw UsageError(context.error);
    }
    fmt::print("x,y,score\n");
    for (const auto &[x, y, score] : std::span(peaks).first(count)) {
        fmt::print("{:.9g},{:.9g},{:.7g}\n", x, y, score);
    }
    return 0;
}

} // namespace tilewright::cli
