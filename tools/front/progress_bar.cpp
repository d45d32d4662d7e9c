#include "tools/front/progress_bar.h"

#include <algorithm>
#include <iostream>

namespace tilewright::cli {
namespace {

constexpr unsigned long steps = 1000;
constexpr std::chrono::milliseconds patience{500};

} // namespace

ProgressBar::~ProgressBar() {
    if (bar_ && bar_->count() < steps) {
        std::cerr << '\n';
    }
}

void ProgressBar::show(double share) {
    if (!bar_ && share < 1 && std::chrono::steady_clock::now() - start_ > patience) {
        bar_.emplace(steps, std::cerr, "");
    }
    const auto reached = static_cast<unsigned long>(std::clamp(share, 0., 1.) * steps);
    if (bar_ && reached > bar_->count()) {
        *bar_ += reached - bar_->count();
    }
}

} // namespace tilewright::cli
