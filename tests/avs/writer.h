// Valid AVS streams of random syntax elements. The writer computes no vector and no sample, so what they show
// is for another decoder to say.
#pragma once

#include "tests/avs/bit_writer.h"
#include "tests/support/random.h"

#include <array>
#include <optional>
#include <string>

namespace tilewright::test {

struct Weight {
    int scale, shift;
};

struct Recipe {
    int width = 80, height = 48;
    /// In the stream's order. In a `p` or a `b`, every macroblock is skipped.
    std::string pictures = "IPBBPBIBBP";
    int first_distance = 0;
    double slices = 0; ///< The chance that a row begins one.
    /// FFmpeg overlooks a slice's last row if that takes less than a byte. This ends each with an intra
    /// macroblock.
    bool has_long_slices = false;
    /// Any QP, and residuals that often reach 0 and 255.
    bool is_loud = false;
    /// With only I and P pictures, this keeps all vectors at half samples.
    bool has_even_vectors = false;
    bool may_filter = true;
    /// For the slices of `p` and `b`: by reference, and then for luma and chroma.
    std::optional<std::array<std::array<Weight, 2>, 2>> weights;
    /// Random ones for the slices of `P` and `B`.
    bool has_random_weights = false;

    int profile = 0x20, chroma_format = 1; ///< A format of 0 is the early syntax.
    bool has_low_delay = false, is_interlaced = false, has_fields = false;
};

using Units = std::vector<Bytes>;

/// A sequence header, and then each picture's header and slices.
Units write_units(const Recipe &recipe, Random &random);
Bytes joined(const Units &units);

inline Bytes write_stream(const Recipe &recipe, Random &random) {
    return joined(write_units(recipe, random));
}

/// What the headers say about a slice's macroblocks.
struct SliceSyntax {
    char type;
    int columns, rows, qp;
    bool has_fixed_qp, has_one_reference, has_skip_runs, has_weight_flags;
};

int draw_qp(const Recipe &recipe, Random &random);
void write_macroblocks(BitWriter &bits, const Recipe &recipe, const SliceSyntax &slice, Random &random);

} // namespace tilewright::test
