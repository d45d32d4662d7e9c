// From a picture's slices to its macroblocks, a row at a time.
#pragma once

#include "apps/avs/syntax/stream.h"
#include "apps/avs/syntax/vectors.h"

namespace tilewright::avs {

/// A run of macroblocks that were concealed.
struct Loss {
    int first, count;
    const char *cause;
};

class Parser {
public:
    /// Lost macroblocks repeat the forward reference if the picture `has_reference`, and are grey otherwise.
    Parser(const CodedPicture &picture, const Vectors &vectors, bool has_reference);

    /// It lasts until the next call. The coded blocks go to `levels`. A B picture needs the same
    /// row of its backward reference's motion, unless that is null for an I picture.
    Row next_row(Levels *levels, const Motions *colocated);

    [[nodiscard]] const std::vector<Loss> &losses() const { return losses_; }

private:
    enum Prediction : std::uint8_t { direct, ahead, behind, symmetric };
    using Predictions = std::array<Prediction, 4>;

    void begin_slice(const Slice &slice);
    void end_slice();
    void conceal(int from_column);

    void read_macroblock(Levels *&levels);
    void read_intra(int pattern);
    bool read_p(unsigned type);
    bool read_b(unsigned type);
    void read_b_vectors(Shape shape, const Predictions &predictions);
    Motion read_vector(Direction direction, Shape shape, int block, int reference);
    void set_direct();

    const CodedPicture &picture_;
    const PictureHeader &header_;
    Vectors vectors_;
    bool has_reference_;

    /// Three rows, with an absent macroblock at each end: two that take turns, and one of absent ones.
    std::vector<Macroblock> rows_;
    Macroblock *here_ = nullptr;
    const Macroblock *above_ = nullptr;
    const Motions *colocated_ = nullptr;
    int y_ = -1;

    std::size_t next_slice_ = 0;
    Bits bits_;
    const char *damage_ = "their slice is missing"; ///< Null within a sound slice.
    int qp_ = 0;
    int skips_ = -1; ///< Left of the run; -1 if the next run is still to be read.
    bool has_fixed_qp_ = false, is_weighted_ = false, has_weight_flags_ = false;
    std::array<Weights, 2> weights_{};
    std::vector<Loss> losses_;
};

} // namespace tilewright::avs
