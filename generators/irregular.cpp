#include "generators/irregular.h"

namespace tilewright {

Func irregular(const std::string &name, const std::string &function, const std::vector<WholeFunc> &inputs,
               const std::vector<Expr> &scalars, Type type, const std::vector<Expr> &extents) {
    // Halide learns what an extern stage reads from a stand-in expression: here, each input's corners.
    std::vector<Halide::ExternFuncArgument> arguments;
    std::vector<Expr> corners{0};
    for (const auto &[func, sizes] : inputs) {
        arguments.emplace_back(func);
        std::vector<Expr> last;
        std::ranges::transform(sizes, std::back_inserter(last), [](const Expr &size) { return size - 1; });
        corners.push_back(Halide::Internal::Call::make(func.function(), std::vector<Expr>(last.size(), 0)));
        corners.push_back(Halide::Internal::Call::make(func.function(), last));
    }
    arguments.insert(arguments.end(), scalars.begin(), scalars.end());

    Func stage(name);
    stage.define_extern(function, arguments, type, static_cast<int>(extents.size()));
    stage.function().extern_definition_proxy_expr() = Halide::Internal::Call::make(
        Halide::Int(32), Halide::Internal::Call::bundle, corners, Halide::Internal::Call::PureIntrinsic);
    for (std::size_t d = 0; d < extents.size(); ++d) {
        stage.bound(stage.args()[d], 0, extents[d]);
    }
    return stage;
}

} // namespace tilewright
