// The parser's way through slices, and around those that are damaged.
#include "apps/avs/syntax/parser.h"

namespace tilewright::avs {

Parser::Parser(const CodedPicture &picture, const Vectors &vectors, bool has_reference)
    : picture_(picture), header_(picture.header), vectors_(vectors), has_reference_(has_reference) {
    Macroblock outside;
    for (Motions &motions : outside.motion) {
        motions.fill({.reference = Motion::absent});
    }
    rows_.assign(3 * (picture.sequence.columns + 2), outside);
}

void Parser::begin_slice(const Slice &slice) {
    bits_ = Bits(slice.payload, slice.first_bit);
    damage_ = nullptr;
    skips_ = -1;
    qp_ = header_.qp;
    has_fixed_qp_ = header_.has_fixed_qp;
    if (slice.has_header && !has_fixed_qp_) {
        has_fixed_qp_ = bits_.flag();
        qp_ = static_cast<int>(bits_.read(6));
    }
    is_weighted_ = slice.has_header && header_.type != 'I' && bits_.flag();
    for (int reference = 0; is_weighted_ && reference < 2; ++reference) {
        for (Weights &weights : weights_) {
            weights.scale[reference] = bits_.read(8);
            weights.shift[reference] = static_cast<std::int8_t>(bits_.read(8));
            bits_.flag();
        }
    }
    has_weight_flags_ = is_weighted_ && bits_.flag();
}

/// Damage often leaves codes that are valid, and shows only in where they end.
void Parser::end_slice() {
    // Some encoders end with an empty run.
    const std::size_t end = bits_.position() + (skips_ < 0 && header_.has_skip_runs ? 1 : 0);
    if (skips_ > 0 || end < picture_.slices[next_slice_ - 1].payload.last_one()) {
        losses_.push_back(
            {(y_ + 1) * picture_.sequence.columns, 0, "a slice goes on past its last macroblock"});
    }
}

void Parser::conceal(int from_column) {
    const int columns = picture_.sequence.columns;
    Macroblock lost{.qp = static_cast<std::uint8_t>(header_.qp),
                    .is_intra = !has_reference_,
                    .is_whole = true,
                    .is_blank = !has_reference_};
    lost.motion[forward].fill({.reference = has_reference_ ? 0 : Motion::unused});
    std::fill_n(here_, columns - from_column, lost);
    const int first = (y_ * columns) + from_column;
    if (losses_.empty() || losses_.back().first + losses_.back().count != first ||
        losses_.back().count == 0) {
        losses_.push_back({first, 0, damage_});
    }
    losses_.back().count += columns - from_column;
}

Row Parser::next_row(Levels *levels, const Motions *colocated) {
    ++y_;
    const int columns = picture_.sequence.columns;
    const auto row = [&](int index) { return &rows_[(index * (columns + 2)) + 1]; };
    const auto slice_begins_at = [&](int y) {
        return next_slice_ < picture_.slices.size() && picture_.slices[next_slice_].row == y;
    };
    const bool is_first = slice_begins_at(y_);
    if (is_first) {
        begin_slice(picture_.slices[next_slice_++]);
    }
    const bool has_above = !is_first && damage_ == nullptr;
    Macroblock *const first = row(y_ % 2);
    here_ = first;
    above_ = row(has_above ? 1 - (y_ % 2) : 2);
    colocated_ = colocated;
    try {
        for (; damage_ == nullptr && here_ != first + columns; ++here_, ++above_) {
            read_macroblock(levels);
            colocated_ += colocated != nullptr ? 1 : 0;
        }
    } catch (const Damage &damage) {
        damage_ = damage.cause;
    }
    if (damage_ != nullptr) {
        conceal(static_cast<int>(here_ - first));
    } else if (y_ + 1 == picture_.sequence.rows || slice_begins_at(y_ + 1)) {
        end_slice();
    }
    return {y_, {first, first + columns}, has_above ? row(1 - (y_ % 2)) : nullptr, weights_};
}

} // namespace tilewright::avs
