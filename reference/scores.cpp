#include "reference/operators.h"

#include <cmath>

namespace tilewright::reference {
namespace {

struct Sums {
    double products = 0, image_squares = 0, pattern_squares = 0, differences = 0;
};

Sums sums_at(const Image &input, const Image &pattern, int x, int y, bool centred) {
    std::vector<double> image_sums(input.channels);
    std::vector<double> pattern_sums(input.channels);
    pattern.each([&](int i, int j, int c) {
        image_sums[c] += centred ? input(x + i, y + j, c) : 0;
        pattern_sums[c] += centred ? pattern(i, j, c) : 0;
    });
    Sums sums;
    pattern.each([&](int i, int j, int c) {
        const double a = input(x + i, y + j, c) - (image_sums[c] / (pattern.width * pattern.height));
        const double b = pattern(i, j, c) - (pattern_sums[c] / (pattern.width * pattern.height));
        sums.products += a * b;
        sums.image_squares += a * a;
        sums.pattern_squares += b * b;
        sums.differences += (a - b) * (a - b);
    });
    return sums;
}

} // namespace

Image run(const MatchTemplate &op, const Image &input) {
    const Image pattern(op.pattern);
    Image scores(TW_F32, input.width - pattern.width + 1, input.height - pattern.height + 1, 1);
    const bool difference = op.method == TW_SQDIFF || op.method == TW_SQDIFF_NORMED;
    scores.each([&](int x, int y, int) {
        const Sums sums =
            sums_at(input, pattern, x, y, op.method == TW_CCOEFF || op.method == TW_CCOEFF_NORMED);
        double &score = scores(x, y) = difference ? sums.differences : sums.products;
        if (op.method == TW_SQDIFF_NORMED || op.method == TW_CCORR_NORMED || op.method == TW_CCOEFF_NORMED) {
            const double norm = std::sqrt(sums.image_squares * sums.pattern_squares);
            score = norm == 0 ? static_cast<double>(difference) : std::min(score / norm, 1.0);
        }
    });
    return scores;
}

Image run(const Harris &op, const Image &input) {
    const Image dx = run(Sobel{.dx = 1, .size = op.aperture, .border = op.border}, input);
    const Image dy = run(Sobel{.dy = 1, .size = op.aperture, .border = op.border}, input);
    const double gain = (op.aperture < 0 ? 8 : std::pow(2, op.aperture - 1)) * op.block *
                        (input.is_float() ? 1 : highest(input.type));
    Image response(TW_F32, input.width, input.height, input.channels);
    response.each([&](int x, int y, int c) {
        double xx = 0;
        double xy = 0;
        double yy = 0;
        for (int i = 0; i < op.block * op.block; ++i) {
            const auto at = [&](const Image &derivative) {
                return derivative.at(x + (i % op.block) - (op.block / 2), y + (i / op.block) - (op.block / 2),
                                     c, op.border) /
                       gain;
            };
            xx += at(dx) * at(dx);
            xy += at(dx) * at(dy);
            yy += at(dy) * at(dy);
        }
        response(x, y, c) = (xx * yy) - (xy * xy) - (op.k * (xx + yy) * (xx + yy));
    });
    return response;
}

} // namespace tilewright::reference
