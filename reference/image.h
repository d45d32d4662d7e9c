// The image of the reference operators: every sample a double, whatever its type.
#pragma once

#include "runtime/abi.h"

#include <vector>

namespace tilewright::reference {

struct Image {
    tw_type type;
    int width, height, channels;
    std::vector<double> samples;

    Image(tw_type sample_type, int columns, int rows, int channel_count);
    /// A copy of the first image of a view.
    explicit Image(const tw_view &view);

    /// Writes the samples into a view of the same shape.
    void copy_to(const tw_view &view) const;

    double &operator()(int x, int y, int c = 0) { return samples[index(x, y, c)]; }
    double operator()(int x, int y, int c = 0) const { return samples[index(x, y, c)]; }

    /// The sample at any coordinates.
    [[nodiscard]] double at(int x, int y, int c, tw_border border, double border_value = 0) const;

    [[nodiscard]] bool is_float() const { return type == TW_F32 || type == TW_F64; }

    /// Calls visit(x, y, c) for each sample.
    template <typename Visit>
    void each(Visit visit) const {
        for (int y = 0; y < height; ++y) {
            for (int x = 0; x < width; ++x) {
                for (int c = 0; c < channels; ++c) {
                    visit(x, y, c);
                }
            }
        }
    }

private:
    [[nodiscard]] std::size_t index(int x, int y, int c) const {
        return (((static_cast<std::size_t>(y) * width) + x) * channels) + c;
    }
};

double lowest(tw_type type);
double highest(tw_type type);

/// The value of `type` that is nearest to `value`, with ties to even.
double nearest(tw_type type, double value);

} // namespace tilewright::reference
