#include "schedules/x86/gathers.h"

namespace tilewright::x86 {
namespace {

using namespace ir;

/// Whether each lane follows from scalars.
bool is_regular(const Expr &e) {
    bool regular = true;
    walk(e, [&](const Expr &node) {
        regular = regular &&
                  (node.type().is_scalar() || (node.as<Variable>() == nullptr && node.as<Load>() == nullptr));
        return regular && node.type().is_vector();
    });
    return regular;
}

/// Lane `i` of an index. What is no sum and not regular is computed as a vector, and gets a name.
Expr lane_of(const Expr &e, int i, std::map<Expr, Expr, ExprCompare> &names, Bindings &vectors) {
    if (is_regular(e)) {
        return simplify(extract_lane(e, i));
    }
    const auto lane = [&](const Expr &part) { return lane_of(part, i, names, vectors); };
    if (const auto *sum = e.as<Add>()) {
        return Add::make(lane(sum->a), lane(sum->b));
    }
    if (const auto *difference = e.as<Sub>()) {
        return Sub::make(lane(difference->a), lane(difference->b));
    }
    if (const auto *widened = e.as<Cast>();
        widened != nullptr && e.type().bits() == 64 && widened->value.type().is_int_or_uint()) {
        return cast(e.type().element_of(), lane(widened->value));
    }
    const auto [entry, is_new] = names.try_emplace(e, e);
    if (is_new && e.as<Variable>() == nullptr) {
        entry->second = name_it(vectors, unique_name("gather.part"), e);
    }
    return Shuffle::make_extract_element(entry->second, i);
}

class Sharer : public IRMutator {
    using IRMutator::visit;

    Expr visit(const Load *load) override {
        if (load->type.is_scalar() || load->index.as<Ramp>() != nullptr || is_regular(load->index) ||
            !is_const_one(load->predicate)) {
            return IRMutator::visit(load);
        }
        const Expr index = mutate(load->index);
        std::map<Expr, Expr, ExprCompare> names;
        Bindings vectors;
        Exprs samples;
        for (int i = 0; i < load->type.lanes(); ++i) {
            samples.push_back(Load::make(load->type.element_of(), load->name,
                                         lane_of(index, i, names, vectors), load->image, load->param,
                                         const_true(), ModulusRemainder()));
        }
        Expr result = Shuffle::make_concat(samples);
        for (const auto &[name, value] : vectors) {
            result = Let::make(name, value, result);
        }
        return result;
    }
};

} // namespace

Stmt share_gather_indices(const Stmt &s) {
    return Sharer().mutate(s);
}

} // namespace tilewright::x86
