// What a stencil sees beyond the edge of its input's whole image.
#pragma once

#include "generators/args.h"
#include "generators/image.h"

namespace tilewright {

struct Border {
    Expr mode = static_cast<int>(TW_REFLECT101); ///< A tw_border.
    Expr value = 0;

    template <Operator Op>
    static Border of(const Args<Op> &args) {
        return {args[&Op::border], args[&Op::border_value]};
    }
};

/// `image`, continued for `reach_x` columns and `reach_y` rows beyond each edge. It may be read further out,
/// but only the modes replicate and constant mean anything there.
Func extend(const Image &image, const Border &border, const Expr &reach_x, const Expr &reach_y,
            const std::string &name);

} // namespace tilewright
