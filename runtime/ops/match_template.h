#pragma once

#include "declaration.h"

namespace tilewright {

struct MatchTemplate {
    tw_view pattern{}; ///< The parameter `template`, which is a keyword of C++.
    tw_method method = TW_CCOEFF_NORMED;

    static constexpr OpInfo info{.name = "match_template",
                                 .summary =
                                     "A score for each place where the template fits, as one f32 channel.",
                                 .opencv = "matchTemplate",
                                 .float_tolerance = 1e-5};
    static constexpr auto fields() {
        return std::tuple{required_field(&MatchTemplate::pattern, "template",
                                         Domain::of_kind(Domain::Kind::image), "What to look for"),
                          field(&MatchTemplate::method, "method", Domain::one_of(method_names),
                                "The score; sqdiff is best where it is lowest")};
    }
};

} // namespace tilewright
