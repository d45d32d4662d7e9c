#include "apps/avs/pixels/blocks.h"

#include "apps/common/calls.h"

#include <tilewright_avs_chroma_4.h>
#include <tilewright_avs_chroma_8.h>
#include <tilewright_avs_luma_16.h>
#include <tilewright_avs_luma_8.h>
#include <tilewright_avs_margins.h>

namespace tilewright::avs {

bool Blocks::is_empty() const {
    return std::ranges::all_of(lists_, [](const List &list) { return list.items.empty(); });
}

void Blocks::predict(tw_context &context, const std::array<tw_view, 2> &references, const tw_view &residual,
                     const tw_view &predicted) {
    constexpr std::array stages{tilewright_avs_luma_16, tilewright_avs_luma_8, tilewright_avs_chroma_8, tilewright_avs_chroma_4};
    for (std::size_t i = 0; i < stages.size(); ++i) {
        List &list = lists_[i];
        if (list.items.empty()) {
            continue;
        }
        const tw_view modes = view_of(list.modes, TW_U8);
        const tw_view items = view_of(list.items, TW_I32);
        apps::check(stages[i](&context, references.data(), &references[1], &modes, &residual, &items, &predicted),
                    context);
        list.items.clear();
        list.modes.clear();
    }
}

void extend(tw_context context, const tw_view &plane, Point origin, const tw_view &extended) {
    context = beside_spes(context);
    apps::check(tilewright_avs_margins(&context, &plane, origin.x, origin.y, &extended), context);
}

} // namespace tilewright::avs
