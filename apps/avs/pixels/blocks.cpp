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

void Blocks::run(tw_context &context, bool is_chroma, bool is_large, const Views &views) {
    const auto for_luma = is_large ? tilewright_avs_luma_16 : tilewright_avs_luma_8;
    const auto for_chroma = is_large ? tilewright_avs_chroma_8 : tilewright_avs_chroma_4;
    apps::check((is_chroma ? for_chroma : for_luma)(&context, &views.first, &views.second, &views.modes,
                                                    &views.residual, &views.items, &views.predicted),
                context);
}

void Blocks::predict(tw_context &context, const std::array<tw_view, 2> &references, const tw_view &residual,
                     const tw_view &predicted) {
    for (const bool is_chroma : {false, true}) {
        for (const bool is_large : {true, false}) {
            if (auto &[items, modes] = list(is_chroma, is_large); !items.empty()) {
                run(context, is_chroma, is_large,
                    {references[0], references[1], view_of(modes, TW_U8), residual, view_of(items, TW_I32),
                     predicted});
                items.clear();
                modes.clear();
            }
        }
    }
}

void extend(tw_context context, const tw_view &plane, Point origin, const tw_view &extended) {
    context = beside_spes(context);
    apps::check(tilewright_avs_margins(&context, &plane, origin.x, origin.y, &extended), context);
}

} // namespace tilewright::avs
