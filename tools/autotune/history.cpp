#include "tools/autotune/history.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <unistd.h>

namespace tilewright::tune {
namespace {

constexpr double left = 50;
constexpr double top = 40;
constexpr double width = 620;
constexpr double height = 270;

constexpr const char *frame =
    R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 700 360" font-family="sans-serif" font-size="12">
<rect width="700" height="360" fill="white"/>
<text x="50" y="22" font-size="14">Speed-up over the default: {:.2f}x when timed in turn with it</text>
<text x="360" y="350" text-anchor="middle">Seconds. Dots are candidates, crosses failed, and the line is the best so far.</text>
{}</svg>
)";

/// 1, 2 or 5 times a power of ten, such that there are a few of them up to `most`.
double tick_for(double most) {
    const double power = std::pow(10, std::floor(std::log10(most / 4)));
    const double share = most / 4 / power;
    const double larger = share < 5 ? 2 : 5;
    return power * (share < 2 ? 1 : larger);
}

} // namespace

std::string describe_time(double time, tw_target target) {
    if (target == TW_SPU) {
        return fmt::format("{:.0f} simulated cycles", time);
    }
    return time < 1e-3 ? fmt::format("{:.1f} us", time * 1e6) : fmt::format("{:.2f} ms", time * 1e3);
}

std::string chart_as_svg(const History &history, double speed_up) {
    double longest = 1;
    double highest = 1.1 * speed_up;
    for (const Step &step : history) {
        longest = std::max(longest, step.seconds);
        highest = std::max({highest, 1.1 * step.speed_up, 1.1 * step.best_speed_up});
    }
    const auto x = [&](double seconds) { return left + (width * seconds / longest); };
    const auto y = [&](double value) { return top + (height * (1 - (value / highest))); };
    std::string marks;
    for (int i = 0; i * tick_for(highest) <= highest; ++i) {
        const double value = i * tick_for(highest);
        marks += fmt::format(
            R"(<path d="M{0} {1:.1f}h{2}" stroke="#ddd"/><text x="44" y="{1:.1f}" dy="4" text-anchor="end">{3:g}x</text>)"
            "\n",
            left, y(value), width, value);
    }
    for (int i = 0; i * tick_for(longest) <= longest; ++i) {
        marks += fmt::format(R"(<text x="{:.1f}" y="328" text-anchor="middle">{:g}</text>)"
                             "\n",
                             x(i * tick_for(longest)), i * tick_for(longest));
    }
    std::string best = fmt::format("M{} {:.1f}", left, y(1));
    for (const Step &step : history) {
        best += fmt::format("H{:.1f}V{:.1f}", x(step.seconds), y(step.best_speed_up));
        marks += step.failure.empty() ? fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="2.5" fill="#888"/>)"
                                                    "\n",
                                                    x(step.seconds), y(step.speed_up))
                                      : fmt::format(R"(<path d="M{:.1f} {}l6 6m-6 0l6-6" stroke="#c33"/>)"
                                                    "\n",
                                                    x(step.seconds) - 3, top + height - 9);
    }
    return fmt::format(frame, speed_up,
                       marks + fmt::format(R"(<path d="{}" fill="none" stroke="#1f6fb2" stroke-width="2"/>)"
                                           "\n",
                                           best));
}

void show_progress(const History &history, double budget) {
    const Step &last = history.back();
    const bool is_terminal = isatty(STDERR_FILENO) != 0;
    const bool has_gained =
        history.size() == 1 || last.best_speed_up > 1.01 * history[history.size() - 2].best_speed_up;
    if (is_terminal || has_gained) {
        fmt::print(stderr, "{:4.0f} of {:.0f} s, {} candidates, best about {:.2f}x{}", last.seconds, budget,
                   history.size(), last.best_speed_up, is_terminal ? "  \r" : "\n");
    }
}

std::string summary_of(const History &history) {
    std::map<std::string, int> failures;
    for (const Step &step : history) {
        if (!step.failure.empty()) {
            constexpr std::size_t longest = 100;
            ++failures[fmt::format("{}: {}",
                                   step.origin.find(':') == std::string::npos ? step.origin : "a move",
                                   step.failure.substr(0, std::min(step.failure.find('\n'), longest)))];
        }
    }
    std::string text = fmt::format("{} candidates in {:.0f} s", history.size(),
                                   history.empty() ? 0 : history.back().seconds);
    for (const auto &[failure, count] : failures) {
        text += fmt::format("\n  dropped {} from {}", count, failure);
    }
    return text;
}

} // namespace tilewright::tune
