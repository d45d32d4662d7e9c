// The parser's way through one macroblock.
#include "apps/avs/syntax/coefficients.h"
#include "apps/avs/syntax/parser.h"
#include "apps/avs/syntax/tables.h"

#include <memory>

namespace tilewright::avs {
namespace {

/// With 0 for a skipped macroblock, the types from these on are intra, and carry their pattern.
constexpr unsigned first_intra_in_p = 5, first_intra_in_b = 24;

/// A bit for the first block of each partition, by shape.
constexpr std::array<unsigned, 4> partitions{0b0001, 0b0101, 0b0011, 0b1111};

template <typename Use>
void for_each_partition(Shape shape, const Use &use) {
    for (unsigned left = partitions[static_cast<int>(shape)]; left != 0; left &= left - 1) {
        use(std::countr_zero(left));
    }
}

void set(Motions &motions, Shape shape, int block, Motion motion) {
    if (shape == Shape::whole) {
        motions = {motion, motion, motion, motion};
        return;
    }
    motions[block] = motion;
    if (shape != Shape::quarter) {
        motions[block + (shape == Shape::wide ? 1 : 2)] = motion;
    }
}

bool are_alike(const Motions &motions) {
    return motions[0] == motions[1] && motions[0] == motions[2] && motions[0] == motions[3];
}

std::uint8_t pattern_of(const std::array<std::uint8_t, 64> &patterns, unsigned code) {
    if (code >= patterns.size()) {
        throw Damage{"a macroblock is of no type"};
    }
    return patterns[code];
}

} // namespace

Motion Parser::read_vector(Direction direction, Shape shape, int block, int reference) {
    const Motion guess = vectors_.predicted({here_, above_}, direction, shape, block, reference);
    const int x = guess.x + bits_.signed_golomb();
    const int y = guess.y + bits_.signed_golomb();
    return Vectors::motion_of(x, y, reference);
}

/// Tells whether a pattern follows.
bool Parser::read_p(unsigned type) {
    Motions &motions = here_->motion[forward];
    here_->is_whole = type <= 1;
    if (type == 0) {
        set(motions, Shape::whole, 0, vectors_.skipped({here_, above_}));
        return false;
    }
    const auto shape = static_cast<Shape>(type - 1);
    std::array<int, 4> references{};
    if (!header_.has_one_reference) {
        for_each_partition(shape, [&](int block) { references[block] = static_cast<int>(bits_.read(1)); });
    }
    for_each_partition(shape, [&](int block) {
        set(motions, shape, block, read_vector(forward, shape, block, references[block]));
    });
    return true;
}

void Parser::set_direct() {
    static constexpr Motions intra;
    const Motions &colocated = colocated_ != nullptr ? *colocated_ : intra;
    here_->is_whole = are_alike(colocated);
    const Shape shape = here_->is_whole ? Shape::whole : Shape::quarter;
    for_each_partition(shape, [&](int block) {
        const auto [first, second] = vectors_.direct({here_, above_}, colocated[block]);
        set(here_->motion[forward], shape, block, first);
        set(here_->motion[backward], shape, block, second);
    });
}

/// All forward vectors come before the backward ones.
void Parser::read_b_vectors(Shape shape, const Predictions &predictions) {
    auto &motion = here_->motion;
    for_each_partition(shape, [&](int block) {
        if (predictions[block] == direct) {
            const auto both =
                vectors_.direct({here_, above_}, colocated_ != nullptr ? (*colocated_)[block] : Motion{});
            motion[forward][block] = both[forward];
            motion[backward][block] = both[backward];
        } else if (predictions[block] != behind) {
            const Motion vector = read_vector(forward, shape, block, 0);
            set(motion[forward], shape, block, vector);
            if (predictions[block] == symmetric) {
                set(motion[backward], shape, block, vectors_.mirrored(vector));
            }
        }
    });
    for_each_partition(shape, [&](int block) {
        if (predictions[block] == behind) {
            set(motion[backward], shape, block, read_vector(backward, shape, block, 0));
        }
    });
    here_->is_whole = shape == Shape::whole;
}

/// Tells whether a pattern follows.
bool Parser::read_b(unsigned type) {
    constexpr unsigned first_halved = 5;
    constexpr unsigned quartered = 23;
    static constexpr std::array<std::array<Prediction, 2>, 9> halves{{{ahead, ahead},
                                                                      {behind, behind},
                                                                      {ahead, behind},
                                                                      {behind, ahead},
                                                                      {ahead, symmetric},
                                                                      {behind, symmetric},
                                                                      {symmetric, ahead},
                                                                      {symmetric, behind},
                                                                      {symmetric, symmetric}}};
    if (type <= 1) {
        set_direct();
    } else if (type < first_halved) {
        read_b_vectors(Shape::whole, {static_cast<Prediction>(type - 1)});
    } else if (type < quartered) {
        const auto [first, second] = halves[(type - first_halved) / 2];
        read_b_vectors(type % 2 != 0 ? Shape::wide : Shape::tall, {first, second, second});
    } else {
        Predictions predictions{};
        std::ranges::generate(predictions, [&] { return static_cast<Prediction>(bits_.read(2)); });
        read_b_vectors(Shape::quarter, predictions);
    }
    return type != 0;
}

/// In an I picture, `pattern` is -1, and its code follows the modes.
void Parser::read_intra(int pattern) {
    Macroblock &macroblock = *here_;
    auto &modes = macroblock.modes;
    const auto exists = [](const Macroblock &other) {
        return other.motion[forward][0].reference != Motion::absent;
    };
    const bool has_left = exists(here_[-1]);
    const bool has_above = exists(*above_);
    bool is_possible = true;
    for (int block = 0; block < 4; ++block) {
        const LumaMode left = block % 2 != 0 ? modes[block - 1] : here_[-1].modes[block + 1];
        const LumaMode above = block >= 2 ? modes[block - 2] : above_->modes[block + 2];
        const int least = std::min(left, above);
        int mode = least == no_mode ? luma_dc : least;
        if (!bits_.flag()) {
            const auto other = static_cast<int>(bits_.read(2));
            mode = other + (other >= mode ? 1 : 0);
        }
        modes[block] = static_cast<LumaMode>(mode);
        is_possible &= (has_left || block % 2 != 0 || mode == luma_vertical || mode == luma_dc) &&
                       (has_above || block >= 2 || mode == luma_horizontal || mode == luma_dc);
    }
    const unsigned chroma = bits_.golomb();
    if (!is_possible || chroma > chroma_plane || (!has_left && (chroma & chroma_horizontal) != 0) ||
        (!has_above && (chroma & chroma_vertical) != 0)) {
        bits_.check();
        throw Damage{"an intra mode is impossible"};
    }
    macroblock.chroma_mode = static_cast<ChromaMode>(chroma);
    macroblock.is_intra = true;
    macroblock.coded = pattern_of(intra_patterns, pattern < 0 ? bits_.golomb() : pattern);
}

void Parser::read_macroblock(Levels *&levels) {
    Macroblock &macroblock = *here_;
    std::construct_at(&macroblock);
    unsigned type = 0;
    if (header_.has_skip_runs) {
        skips_ = skips_ < 0 ? static_cast<int>(bits_.golomb()) : skips_;
        type = skips_-- > 0 ? 0 : bits_.golomb() + 1;
    } else if (header_.type != 'I') {
        type = bits_.golomb();
    }
    const unsigned first_intra = header_.type == 'P' ? first_intra_in_p : first_intra_in_b;
    if (header_.type == 'I' || type >= first_intra) {
        read_intra(header_.type == 'I' ? -1 : static_cast<int>(type - first_intra));
    } else {
        if (picture_.sequence.is_early) {
            macroblock.modes.fill(luma_dc);
        }
        const bool has_pattern = header_.type == 'P' ? read_p(type) : read_b(type);
        macroblock.is_weighted = has_weight_flags_ ? has_pattern && bits_.flag() : is_weighted_;
        macroblock.coded = has_pattern ? pattern_of(inter_patterns, bits_.golomb()) : 0;
    }
    Levels *after = levels;
    if (macroblock.coded != 0) {
        qp_ = has_fixed_qp_ ? qp_ : (qp_ + bits_.signed_golomb()) & 63;
        after = read_levels(bits_, macroblock, levels);
    }
    bits_.check();
    macroblock.qp = qp_;
    levels = after;
}

} // namespace tilewright::avs
