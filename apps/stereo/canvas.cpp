#include "apps/stereo/canvas.h"

#include "apps/common/calls.h"

#include <algorithm>
#include <cmath>
#include <tilewright_stereo_halve.h>
#include <tilewright_stereo_prepare_float32.h>
#include <tilewright_stereo_prepare_uint16.h>
#include <tilewright_stereo_prepare_uint8.h>
#include <vector>

namespace tilewright::stereo {
namespace {

/// What takes samples to the usual contrast around 0.
struct Tone {
    float gain, middle;
};

/// The samples that are there, and how far each is from the next.
struct Survey {
    std::vector<float> samples;
    std::vector<float> changes;
    std::size_t pairs = 0;

    template <typename T>
    void add(const tw_view &rows, float no_data) {
        for (int y = 0; y < rows.height; ++y) {
            const T *row = apps::row_of<T>(rows, y);
            // An odd stride meets every phase of an image that was enlarged by repeating pixels.
            for (int x = y % 3; x + 1 < rows.width; x += 3) {
                note(row[x], row[x + 1], no_data);
            }
        }
    }

    void note(float sample, float next, float no_data) {
        if (sample != no_data && next != no_data && std::isfinite(next - sample)) {
            ++pairs;
            if (next != sample) {
                samples.push_back(sample);
                changes.push_back(std::abs(next - sample));
            }
        }
    }
};

float quantile(std::vector<float> &values, double share) {
    const auto place =
        values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size()));
    std::ranges::nth_element(values, place);
    return *place;
}

/// From a few rows, and from more only if those hold too little.
std::optional<Tone> tone_of(const tw_context &context, const tw_view &image, float no_data) {
    constexpr int first_rows = 16;
    constexpr std::size_t enough_changes = 500;
    Survey survey;
    const int apart = std::max(image.height / first_rows, 1);
    for (int i = 0; i < apart && survey.changes.size() < enough_changes; ++i) {
        const int top = (i + (apart / 2)) % apart;
        tw_view rows = apps::part_of(image, 0, top, image.width, pieces(image.height - top, apart));
        rows.row_stride *= apart;
        const Array copied(tw_context{}, image.type, rows.width, rows.height);
        apps::copy(context, rows, copied.view());
        switch (image.type) {
        case TW_U8:
            survey.add<std::uint8_t>(copied.view(), no_data);
            break;
        case TW_U16:
            survey.add<std::uint16_t>(copied.view(), no_data);
            break;
        case TW_I16:
            survey.add<std::int16_t>(copied.view(), no_data);
            break;
        default:
            survey.add<float>(copied.view(), no_data);
        }
    }
    if (survey.changes.empty()) {
        return std::nullopt;
    }
    // Neither a few wild samples nor a wide blank area may decide the gain.
    const float most = 2 * quantile(survey.changes, 0.98);
    double total = 0;
    for (const float change : survey.changes) {
        total += std::min(change, most);
    }
    const auto pairs = static_cast<double>(std::min(survey.pairs, 2 * survey.changes.size()));
    return Tone{.gain = static_cast<float>(std::min(usual_contrast * pairs / total, 1e38)),
                .middle = quantile(survey.samples, 0.5)};
}

} // namespace

std::optional<Canvas> prepare(tw_context &context, const tw_view &image, float no_data) {
    const std::optional<Tone> tone = tone_of(context, image, no_data);
    if (!tone) {
        return std::nullopt;
    }
    auto *stage = tilewright_stereo_prepare_float32;
    if (image.type != TW_F32) {
        stage = image.type == TW_U8 ? tilewright_stereo_prepare_uint8 : tilewright_stereo_prepare_uint16;
    }
    Canvas canvas(context, TW_I16, image.width, image.height);
    apps::check(stage(&context, &image, tone->gain, tone->middle, no_data, canvas.view()), context);
    return canvas;
}

std::array<Canvas, 2> halve(tw_context &context, const std::array<Canvas, 2> &fine, bool is_first) {
    const int columns = fine[0].columns;
    const int rows = fine[0].rows;
    const std::optional<Tone> tone =
        is_first ? std::nullopt
                 : tone_of(context, apps::part_of(*fine[0].view(), frame_columns, frame_rows, columns, rows),
                           missing);
    constexpr float most_gain = 4;
    const float gain = tone ? std::min(tone->gain, most_gain) : 1;
    std::array<Canvas, 2> coarse;
    for (const int side : {0, 1}) {
        Canvas &canvas = coarse[side] = Canvas(context, TW_I16, pieces(columns, 2), pieces(rows, 2));
        apps::check(tilewright_stereo_halve(&context, fine[side].view(), gain, canvas.columns, canvas.rows,
                                            canvas.view()),
                    context);
    }
    return coarse;
}

Array on_host(const tw_context &context, const Array &array) {
    const tw_view &view = array.view();
    if (view.memory == TW_HOST) {
        return array;
    }
    Array copied(tw_context{}, view.type, view.width, view.height, view.channels, true);
    apps::copy(context, view, copied.view());
    return copied;
}

} // namespace tilewright::stereo
