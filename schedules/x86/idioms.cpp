#include "schedules/x86/idioms.h"

#include "schedules/ir.h"

namespace tilewright::x86 {
namespace {

using namespace ir;

constexpr const char *gate = "if any lane needs it";

/// A narrow vector, widened and multiplied by a constant.
struct Term {
    Expr samples;
    std::int64_t weight;
};

/// A sum in 16 bits, where the order of the additions does not matter.
struct Sum {
    std::vector<Term> bytes;
    Expr rest;
};

std::optional<std::int64_t> constant_of(const Expr &e) {
    const auto natural = as_const_uint(e);
    return natural ? static_cast<std::int64_t>(*natural) : as_const_int(e);
}

Expr plus(const Expr &total, const Expr &term) {
    return total.defined() ? total + term : term;
}

class Idioms : public IRMutator {
public:
    explicit Idioms(const Target &target) : vector_bytes_(target.natural_vector_size<std::uint8_t>()) {}

private:
    using IRMutator::visit;

    Expr visit(const Let *let) override {
        const ScopedBinding<Expr> binding(lets_, let->name, let->value);
        return IRMutator::visit(let);
    }
    Stmt visit(const LetStmt *let) override {
        const ScopedBinding<Expr> binding(lets_, let->name, let->value);
        return IRMutator::visit(let);
    }
    Stmt visit(const ProducerConsumer *mark) override {
        if (mark->name != gate) {
            return IRMutator::visit(mark);
        }
        return open_gate(mark->body);
    }

    /// Halide may have put lets around the condition and its body.
    Stmt open_gate(const Stmt &marked) {
        if (const auto *let = marked.as<LetStmt>()) {
            return LetStmt::make(let->name, mutate(let->value), open_gate(let->body));
        }
        const auto *both = marked.as<Block>();
        if (both == nullptr) {
            return Evaluate::make(0);
        }
        Stmt first = both->first;
        Bindings lets;
        for (; first.as<LetStmt>() != nullptr; first = Stmt(first.as<LetStmt>()->body)) {
            lets.emplace_back(first.as<LetStmt>()->name, first.as<LetStmt>()->value);
        }
        const Expr lanes = first.as<Store>()->value != 0;
        const Expr any = lanes.type().is_vector() ? VectorReduce::make(VectorReduce::Or, lanes, 1) : lanes;
        return with_lets(lets, IfThenElse::make(any, mutate(both->rest)));
    }

    Expr visit(const Add *sum) override { return visit_sum(sum); }
    Expr visit(const Sub *sum) override { return visit_sum(sum); }

    /// Taking the high byte of each word is one shuffle, where shifting and narrowing are several.
    Expr visit(const Cast *narrowing) override {
        const Type type = narrowing->value.type();
        const auto *division = narrowing->value.as<Div>();
        if (vector_bytes_ == 64 && type.lanes() % 64 == 0 && narrowing->type.bits() == 8 &&
            division != nullptr && type.element_of() == UInt(16)) {
            if (const auto shift = is_const_power_of_two_integer(division->b); shift && *shift <= 8) {
                const Expr words = mutate(division->a) << (8 - *shift);
                return Shuffle::make_slice(reinterpret(narrowing->type.with_lanes(2 * type.lanes()), words),
                                           1, 2, type.lanes());
            }
        }
        return IRMutator::visit(narrowing);
    }

    [[nodiscard]] const Expr &resolved(const Expr &e) const {
        const auto *variable = e.as<Variable>();
        const Expr *value = variable != nullptr ? lets_.find(variable->name) : nullptr;
        return value != nullptr ? *value : e;
    }

    void collect(const Expr &e, std::int64_t weight, Sum &sum) {
        const auto *product = e.as<Mul>();
        const auto *widened = resolved(e).as<Cast>();
        if (const auto *add = e.as<Add>()) {
            collect(add->a, weight, sum);
            collect(add->b, weight, sum);
        } else if (const auto *sub = e.as<Sub>()) {
            collect(sub->a, weight, sum);
            collect(sub->b, -weight, sum);
        } else if (product != nullptr && is_const(product->b)) {
            collect(product->a, static_cast<std::int16_t>(weight * constant_of(product->b).value_or(0)), sum);
        } else if (widened != nullptr && widened->value.type().element_of() == UInt(8) &&
                   std::abs(weight) < 128) {
            sum.bytes.push_back({mutate(widened->value), weight});
        } else {
            sum.rest = plus(sum.rest, weight == 1 ? mutate(e) : mutate(e) * make_const(e.type(), weight));
        }
    }

    /// Whether `second` is `first` moved one sample along.
    [[nodiscard]] bool follows(const Expr &first, const Expr &second) const {
        const auto *a = resolved(first).as<Load>();
        const auto *b = resolved(second).as<Load>();
        const Ramp *from = a != nullptr ? a->index.as<Ramp>() : nullptr;
        const Ramp *to = b != nullptr ? b->index.as<Ramp>() : nullptr;
        return from != nullptr && to != nullptr && a->name == b->name && is_const_one(from->stride) &&
               is_const_one(to->stride) && is_const_one(distance(from->base, to->base));
    }

    [[nodiscard]] Expr distance(const Expr &from, const Expr &to) const {
        // Coordinates do not overflow, so they may as well be subtracted in 64 bits.
        const std::function<Expr(const Expr &)> expand = [&](const Expr &e) {
            return replace(e, [&](const Expr &node) {
                const Expr &value = resolved(node);
                const auto *cast = value.as<Cast>();
                if (const Add *add = cast != nullptr ? resolved(cast->value).as<Add>() : nullptr) {
                    return expand(Cast::make(cast->type, add->a)) + expand(Cast::make(cast->type, add->b));
                }
                return value.as<Add>() != nullptr && !value.same_as(node) ? expand(value) : Expr();
            });
        };
        return simplify(expand(to) - expand(from));
    }

    /// For each two neighbouring bytes, first * a + second * b.
    static Expr dot(const Expr &bytes, std::int64_t a, std::int64_t b, Type half) {
        if (a * b == 0 && a + b == 1) {
            const Expr words = reinterpret(half.with_code(Type::UInt), bytes);
            return cast(half, a == 1 ? words & 255 : words >> 8);
        }
        const Type weight = Int(8, half.lanes());
        const Expr weights = Shuffle::make_interleave({make_const(weight, a), make_const(weight, b)});
        return cast(half, VectorReduce::make(VectorReduce::SaturatingAdd, widening_mul(bytes, weights),
                                             half.lanes()));
    }

    /// Even and odd samples are summed apart. Then no byte needs widening, and one pmaddubsw serves two taps.
    template <typename Node>
    Expr visit_sum(const Node *node) {
        const Type type = node->type;
        if (type.bits() != 16 || type.is_float() || type.lanes() % vector_bytes_ != 0 || vector_bytes_ < 32) {
            return IRMutator::visit(node);
        }
        Sum sum;
        collect(node, 1, sum);
        if (sum.bytes.size() < 3) {
            for (const auto &[samples, weight] : sum.bytes) {
                sum.rest = plus(sum.rest, cast(type, samples) * make_const(type, weight));
            }
            return sum.rest;
        }
        const Type half = type.with_lanes(type.lanes() / 2);
        Expr even;
        Expr odd;
        for (std::vector<Term> &terms = sum.bytes; !terms.empty();) {
            // Starting from the left end of each run leaves at most one tap of it single.
            const auto first = std::ranges::find_if(terms, [&](const Term &term) {
                return std::ranges::none_of(
                    terms, [&](const Term &other) { return follows(other.samples, term.samples); });
            });
            const Term a = *first;
            terms.erase(first);
            const auto b = std::ranges::find_if(terms, [&](const Term &term) {
                return follows(a.samples, term.samples) && std::abs(a.weight + term.weight) <= 128;
            });
            even = plus(even, dot(a.samples, a.weight, b != terms.end() ? b->weight : 0, half));
            odd = plus(odd, b != terms.end() ? dot(b->samples, a.weight, b->weight, half)
                                             : dot(a.samples, 0, a.weight, half));
            if (b != terms.end()) {
                terms.erase(b);
            }
        }
        return plus(sum.rest, Shuffle::make_interleave({even, odd}));
    }

    int vector_bytes_;
    Scope<Expr> lets_;
};

} // namespace

Stmt if_any_lane(const Expr &condition, const Stmt &body) {
    // A store is what Halide's passes neither drop nor move. It is never run.
    return ProducerConsumer::make_produce(gate, Block::make(store("gate.condition", 0, condition), body));
}

Stmt use_idioms(const Stmt &s, const Target &target) {
    return Idioms(target).mutate(s);
}

} // namespace tilewright::x86
