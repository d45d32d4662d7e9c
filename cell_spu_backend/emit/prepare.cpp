#include "cell_spu_backend/emit/prepare.h"

#include "cell_spu_backend/emit/access.h"
#include "schedules/affine.h"
#include "schedules/interior.h"
#include "schedules/patterns.h"

#include <fmt/format.h>

namespace tilewright::spu {
namespace {

using namespace ir;

Expr with_uniforms(const Expr &e, Uniforms &uniforms, Ranges &ranges) {
    return replace(share(fold_coordinates(resolve_hints(e))), [&](const Expr &node) {
        if (is_const(node) || !uniforms.includes(node)) {
            return Expr();
        }
        const std::string name = fmt::format("{}{}", uniform_prefix, uniforms.number_of(node));
        ranges.set(name, node);
        return Variable::make(node.type(), name);
    });
}

Update update_of(const Stage &stage, const Definition &definition,
                 const std::function<Expr(const Expr &)> &convert) {
    Update update{.definition = definition.with_body(convert(definition.body())),
                  .is_gated = is_gated(stage, definition)};
    for (ReductionVariable &variable : update.definition.reduction) {
        variable.min = convert(variable.min);
        variable.extent = convert(simplify(max(variable.extent, 0)));
    }
    if (stage.is_pure() && packs_bits(stage, definition)) {
        for (int value = 0; value < std::ssize(stage.types); ++value) {
            update.packed.push_back(packed_condition(stage, definition, value));
        }
        update.packed = unbundle(convert(bundle(update.packed)));
    }
    return update;
}

} // namespace

Preparation prepare(const Stage &stage, const Definitions &definitions, Uniforms &uniforms) {
    Preparation result;
    const int channels = interleaved_channels(stage);
    for (int channel = 0; channel < channels; ++channel) {
        const auto convert = [&](const Expr &e) {
            return with_uniforms(channels > 1 ? replace(e, {{axis_name(2), channel}}) : e, uniforms,
                                 result.knowledge.ranges);
        };
        std::vector<Update> &updates = result.channels.emplace_back();
        for (const Definition &definition : definitions) {
            updates.push_back(update_of(stage, definition, convert));
        }
    }
    return result;
}

} // namespace tilewright::spu
