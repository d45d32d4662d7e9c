#include "generators/irregular.h"

namespace tilewright {

using namespace Halide;
using Internal::Call;

Irregular::Source Irregular::Source::whole(const Func &func, const std::vector<Expr> &extents) {
    Source source{.func = func, .first = std::vector<Expr>(extents.size(), 0)};
    std::ranges::transform(extents, std::back_inserter(source.last),
                           [](const Expr &size) { return size - 1; });
    return source;
}

Func Irregular::define(const std::string &name) const {
    // Halide learns what an extern stage reads from a stand-in expression: here, the equivalent and each
    // source's corners.
    std::vector<ExternFuncArgument> arguments;
    std::vector<Expr> corners{equivalent.defined() ? cast(type, equivalent) : Expr(0)};
    for (const auto &[func, first, last] : sources) {
        arguments.emplace_back(func);
        corners.insert(corners.end(),
                       {Call::make(func.function(), first), Call::make(func.function(), last)});
    }
    arguments.insert(arguments.end(), scalars.begin(), scalars.end());

    std::vector axes{vars::x, vars::y, vars::c};
    axes.resize(extents.empty() ? axes.size() : extents.size());
    Func stage(name);
    stage.define_extern(function, arguments, type, axes);
    stage.function().extern_definition_proxy_expr() =
        Call::make(Int(32), Call::bundle, corners, Call::PureIntrinsic);
    for (std::size_t d = 0; d < extents.size(); ++d) {
        stage.bound(axes[d], 0, extents[d]);
    }
    return stage;
}

} // namespace tilewright
