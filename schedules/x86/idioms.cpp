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

struct Halves {
    Expr even, odd;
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

    Expr visit(const Let *let) override { return visit_let(let); }
    Stmt visit(const LetStmt *let) override { return visit_let(let); }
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

    Expr visit(const Add *sum) override {
        return sum->type.element_of() == Int(32) && sum->type.is_vector() ? sum_of_words(sum)
                                                                          : visit_sum(sum);
    }
    Expr visit(const Sub *sum) override { return visit_sum(sum); }

    /// Halide would turn a sum and a shift into a rounding shift, which x86 has only for bytes and words.
    Expr visit(const Div *division) override {
        if (division->type.is_scalar() || division->type.bits() < 32 || division->a.as<Add>() == nullptr) {
            return IRMutator::visit(division);
        }
        const Expr hidden = Call::make(division->type, Call::bitwise_or,
                                       {mutate(division->a), make_zero(division->type)}, Call::PureIntrinsic);
        return Div::make(hidden, mutate(division->b));
    }

    /// Taking the high byte of each word is one shuffle, where shifting and narrowing are several.
    Expr visit(const Cast *narrowing) override {
        const Type type = narrowing->value.type();
        if (type.element_of() != UInt(16) || narrowing->type.bits() != 8 ||
            type.lanes() % vector_bytes_ != 0) {
            return IRMutator::visit(narrowing);
        }
        const auto *division = narrowing->value.as<Div>();
        const int shift = division != nullptr ? is_const_power_of_two_integer(division->b).value_or(0) : 0;
        const Expr words = mutate(shift > 0 && shift <= 8 ? division->a : narrowing->value);
        const auto high = [&](const Expr &e) { return e << (shift > 0 && shift <= 8 ? 8 - shift : 8); };
        if (const auto halves = apart(words)) {
            return reinterpret(narrowing->type, (high(halves->even) >> 8) | (high(halves->odd) & 0xFF00));
        }
        if (vector_bytes_ < 64) {
            return IRMutator::visit(narrowing);
        }
        return Shuffle::make_slice(reinterpret(narrowing->type.with_lanes(2 * type.lanes()), high(words)), 1,
                                   2, type.lanes());
    }

    /// The even and the odd lanes of a sum of vectors that were computed apart, so that they never need to
    /// meet.
    std::optional<Halves> apart(const Expr &e) {
        const Type half = e.type().with_lanes(e.type().lanes() / 2);
        if (const auto *joined = e.as<Shuffle>();
            joined != nullptr && joined->is_interleave() && joined->vectors.size() == 2) {
            return Halves{joined->vectors[0], joined->vectors[1]};
        }
        if (const auto *same = e.as<Broadcast>(); same != nullptr && same->value.type().is_scalar()) {
            return Halves{Broadcast::make(same->value, half.lanes()),
                          Broadcast::make(same->value, half.lanes())};
        }
        if (const auto *variable = e.as<Variable>();
            variable != nullptr && kept_apart_.contains(variable->name)) {
            return Halves{Variable::make(half, variable->name + ".even"),
                          Variable::make(half, variable->name + ".odd")};
        }
        const auto both = [&]<typename Node>(const Node *node) -> std::optional<Halves> {
            const auto a = node != nullptr ? apart(node->a) : std::nullopt;
            const auto b = a ? apart(node->b) : std::nullopt;
            return a && b ? std::optional(Halves{Node::make(a->even, b->even), Node::make(a->odd, b->odd)})
                          : std::nullopt;
        };
        if (const auto *sum = e.as<Add>()) {
            return both(sum);
        }
        return e.as<Sub>() != nullptr ? both(e.as<Sub>()) : both(e.as<Mul>());
    }

    /// LLVM drops whichever of the whole and the halves is not used.
    template <typename Node>
    auto visit_let(const Node *let) -> decltype(let->body) {
        const ScopedBinding<Expr> binding(lets_, let->name, let->value);
        const Expr value = mutate(let->value);
        const auto halves = value.type().bits() == 16 && value.type().lanes() % vector_bytes_ == 0
                                ? apart(value)
                                : std::nullopt;
        if (!halves) {
            return Node::make(let->name, value, mutate(let->body));
        }
        const ScopedBinding<> split(kept_apart_, let->name);
        const Expr even = Variable::make(halves->even.type(), let->name + ".even");
        const Expr odd = Variable::make(halves->odd.type(), let->name + ".odd");
        return Node::make(
            let->name + ".even", halves->even,
            Node::make(let->name + ".odd", halves->odd,
                       Node::make(let->name, Shuffle::make_interleave({even, odd}), mutate(let->body))));
    }

    /// Counting with masks is slower than with a saturating difference. LLVM would go back to masks if it
    /// could tell that the limit is 1.
    Expr visit(const Select *choice) override {
        const auto *less = choice->condition.as<LT>();
        if (less != nullptr && less->a.type() == choice->type && choice->type.is_vector() &&
            choice->type.is_uint() && choice->type.bits() <= 16 && is_const_one(choice->true_value) &&
            is_const_zero(choice->false_value)) {
            const Expr one = cast(choice->type.element_of(),
                                  reinterpret<std::uint64_t>(Variable::make(Handle(), call_argument)) != 0);
            return min(saturating_sub(mutate(less->b), mutate(less->a)), one);
        }
        return IRMutator::visit(choice);
    }

    /// The word of which `e` is the low or the high half, as a signed number.
    [[nodiscard]] Expr word_of(const Expr &e, bool high) const {
        const Expr value = resolved(e);
        if (const auto *same = value.as<Broadcast>()) {
            const Expr word = word_of(same->value, high);
            return word.defined() ? Broadcast::make(word, same->lanes) : word;
        }
        if (const auto *division = value.as<Div>()) {
            return high && is_const(division->b, 1 << 16) ? division->a : Expr();
        }
        const auto *widened = value.as<Cast>();
        const Cast *narrowed = widened != nullptr && !high ? resolved(widened->value).as<Cast>() : nullptr;
        return narrowed != nullptr && narrowed->type.element_of() == Int(16) &&
                       narrowed->value.type() == e.type()
                   ? narrowed->value
                   : Expr();
    }

    /// low(a) * low(b) + high(a) * high(b) is one pmaddwd.
    Expr sum_of_words(const Add *sum) {
        Exprs terms;
        const std::function<void(const Expr &)> collect_terms = [&](const Expr &e) {
            if (const auto *add = e.as<Add>()) {
                collect_terms(add->a);
                collect_terms(add->b);
            } else {
                terms.push_back(e);
            }
        };
        collect_terms(sum);
        const auto factors = [&](const Expr &term, bool high) {
            const Mul *product = term.defined() ? term.as<Mul>() : nullptr;
            return product != nullptr ? std::pair(word_of(product->a, high), word_of(product->b, high))
                                      : std::pair<Expr, Expr>();
        };
        Expr products;
        for (Expr &term : terms) {
            const auto [a, b] = factors(term, false);
            const auto partner = std::ranges::find_if(terms, [&, a = a, b = b](const Expr &other) {
                const auto [c, d] = factors(other, true);
                return a.defined() && b.defined() &&
                       ((equal(a, c) && equal(b, d)) || (equal(a, d) && equal(b, c)));
            });
            if (partner != terms.end()) {
                const Type halves = Int(16, 2 * sum->type.lanes());
                products = plus(
                    products, VectorReduce::make(VectorReduce::Add,
                                                 widening_mul(reinterpret(halves, a), reinterpret(halves, b)),
                                                 sum->type.lanes()));
                term = *partner = Expr();
            }
        }
        if (!products.defined()) {
            return IRMutator::visit(sum);
        }
        for (const Expr &term : terms) {
            products = term.defined() ? mutate(term) + products : products;
        }
        return products;
    }

    [[nodiscard]] Expr resolved(const Expr &e) const {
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
                const Expr value = resolved(node);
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
            const Term a = std::move(*first);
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
    Scope<> kept_apart_;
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
