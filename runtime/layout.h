// Where the samples of a view lie, and how they get into the layout that a kernel wants.
#pragma once

#include "runtime/program.h"

#include <utility>

namespace tilewright::runtime {

/// A view with its defaults filled in. Dimensions are x, y, channel and batch.
struct Layout {
    static constexpr int batch = 3;

    char *data;
    std::int64_t sample; ///< Bytes.
    std::array<std::int64_t, 4> extent;
    std::array<std::int64_t, 4> stride; ///< Bytes.

    static Layout of(const tw_view &view);

    /// The same shape with no gaps, and no data yet.
    [[nodiscard]] Layout packed(bool planar) const;
    [[nodiscard]] std::int64_t packed_bytes() const;

    /// The first byte of any sample, and the one after the last.
    [[nodiscard]] std::pair<char *, char *> byte_range() const;

    /// Whether a kernel compiled for `spec` can use these samples where they are.
    [[nodiscard]] bool suits(const ImageSpec &spec) const;

    /// May say true of views that only interleave, but never says false of views that share a byte.
    [[nodiscard]] bool overlaps(const Layout &other) const;

    /// Whether the strides are too short to keep the samples apart.
    [[nodiscard]] bool overlaps_itself() const;

    void copy_to(const Layout &destination) const;

    /// Points `buffer` at one image of the batch, and sets its strides.
    void describe(Buffer &buffer, std::int64_t image) const;
};

/// The inputs and then the outputs of a call, as the caller gave them.
struct Images {
    std::span<const ImageSpec> specs;
    tw_view *const *views;
    const Layout *layouts;
    int inputs;
    bool keeps_outputs; ///< Whether only parts of them are written.

    /// Whether `image` is an input that shares memory with an output.
    [[nodiscard]] bool is_overwritten(int image) const;
};

} // namespace tilewright::runtime
