#include "schedules/gpu/words.h"

#include "generators/error.h"
#include "generators/values.h"
#include "schedules/gpu/ptx.h"

namespace tilewright::gpu {
namespace {

using namespace ir;

constexpr const char *sample_call = "words.sample";
constexpr const char *word_call = "words.word";
constexpr const char *pair_call = "words.pair";
/// With a byte below this one, an f16 is 1024 more than that byte.
constexpr int f16_high_byte = 0x64;

bool is_narrow(Type type) {
    return type.is_int_or_uint() && !type.is_bool() && type.bits() < 32;
}

Expr word(const Expr &e) {
    return e.type() == UInt(32) ? e : Cast::make(UInt(32), e);
}

Expr constant(std::int64_t value) {
    return make_const(UInt(32), static_cast<std::uint32_t>(value));
}

/// Each hexadecimal digit of `selector` picks a byte of a and b, or with 8 added, copies of that byte's sign.
Expr permute(const Expr &a, const Expr &b, int selector) {
    return Call::make(UInt(32), "llvm.nvvm.prmt", {a, b, constant(selector)}, Call::PureExtern);
}

/// A float as an i32. Halide would merge a cast with one to a word after it, and negative values would be 0.
Expr truncated(const Expr &e) {
    const bool is_double = e.type().bits() == 64;
    return Call::make(Int(32), is_double ? "llvm.nvvm.d2i.rz" : "llvm.nvvm.f2i.rz",
                      {is_double ? e : cast<float>(e)}, Call::PureExtern);
}

/// A narrow integer in a word, whose low bits are right. Read as an i32, the word lies within `range`.
struct Held {
    Expr bits;
    Range range;
};

const Range anything{-HUGE_VAL, HUGE_VAL}; // NOLINT(bugprone-throwing-static-initialization)

Range hull(std::initializer_list<double> ends) {
    const bool known = std::ranges::all_of(ends, [](double end) { return std::abs(end) <= INT32_MAX; });
    return known ? Range{std::min(ends), std::max(ends)} : anything;
}

class Widener : public IRGraphMutator {
public:
    using IRGraphMutator::mutate;
    Expr mutate(const Expr &e) override {
        const auto [entry, is_new] = expr_replacements.try_emplace(e);
        if (is_new && e.defined()) {
            entry->second = is_narrow(e.type()) ? Cast::make(e.type(), held(e).bits) : rebuilt(e);
        }
        return entry->second;
    }

private:
    Expr rebuilt(const Expr &e) {
        if (const auto *conversion = e.as<Cast>();
            conversion != nullptr && is_narrow(conversion->value.type())) {
            return cast(e.type(), value_of(conversion->value));
        }
        if (const auto *conversion = e.as<Cast>();
            conversion != nullptr && e.type() == Int(32) && conversion->value.type().is_float()) {
            return truncated(mutate(conversion->value));
        }
        for (const Expr &result : {compared<LT>(e), compared<LE>(e), compared<GT>(e), compared<GE>(e),
                                   compared<EQ>(e), compared<NE>(e)}) {
            if (result.defined()) {
                return result;
            }
        }
        const auto *call = e.as<Call>();
        if (call != nullptr && call->name == word_call) {
            return packed(call->args);
        }
        if (call != nullptr && call->name == pair_call) {
            const auto [a, b] = std::pair{place_of(call->args[0]), place_of(call->args[1])};
            if (graph_equal(a.bits, b.bits)) {
                return permute(a.bits, constant(f16_high_byte), 0x4040 + a.byte + (b.byte << 8));
            }
            return (permute(a.bits, b.bits, a.byte + ((4 + b.byte) << 8)) & constant(0x00FF00FF)) |
                   constant(f16_high_byte * 0x01000100);
        }
        if (call != nullptr && call->is_intrinsic(Call::require)) {
            throw UsageError(
                "a GPU cannot report a `require` that depends on pixels or coordinates; clamp instead");
        }
        return rounded(e.get()->mutate_expr(this));
    }

    /// A word that holds a narrow integer, from some byte up.
    struct Place {
        Expr bits;
        int byte;
    };

    /// A permutation then needs no instruction before it to extract or to shift.
    Place place_of(const Expr &e) {
        if (const auto *conversion = e.as<Cast>();
            conversion != nullptr && conversion->value.type().is_int_or_uint() &&
            !conversion->value.type().is_bool() && conversion->value.type().bits() <= 32) {
            const Call *shift = Call::as_intrinsic(conversion->value, {Call::shift_right});
            const double bits = shift != nullptr ? fixed_or(shift->args[1], -1) : -1;
            if (bits > 0 && std::fmod(bits, 8) == 0 && bits + e.type().bits() <= shift->type.bits()) {
                const Expr &whole = shift->args[0];
                return {is_narrow(whole.type()) ? held(whole).bits : word(mutate(whole)),
                        static_cast<int>(bits) / 8};
            }
        }
        const auto *call = e.as<Call>();
        return call != nullptr && call->name == sample_call
                   ? Place{mutate(call->args[0]), static_cast<int>(fixed_or(call->args[1], 0))}
                   : Place{held(e).bits, 0};
    }

    Expr packed(const Exprs &samples) {
        const auto two = [&](std::size_t first) {
            const auto [a, b] = std::pair{place_of(samples[first]), place_of(samples[first + 1])};
            return permute(a.bits, b.bits,
                           samples.size() == 2 ? 0x5410 + (a.byte * 0x11) + (b.byte * 0x1100)
                                               : 0x40 + a.byte + (b.byte << 4));
        };
        return samples.size() == 2 ? two(0) : permute(two(0), two(2), 0x5410);
    }

    static Expr rounded(const Expr &e) {
        const auto *call = e.as<Call>();
        if (call == nullptr || !e.type().is_float() || e.type().bits() < 32) {
            return e;
        }
        // The other operations round rightly as they are, and have nothing to fuse with.
        static const std::map<std::string, std::string> exact{
            {"strict_mul", "mul"}, {"strict_div", "div"}, {"sqrt_f32", "sqrt"}, {"sqrt_f64", "sqrt"}};
        if (const auto found = exact.find(call->name); found != exact.end()) {
            return Call::make(e.type(),
                              "llvm.nvvm." + found->second + (e.type().bits() == 32 ? ".rn.f" : ".rn.d"),
                              call->args, Call::PureExtern);
        }
        return e;
    }

    template <typename Node>
    Expr compared(const Expr &e) {
        const auto *node = e.as<Node>();
        return node != nullptr && is_narrow(node->a.type()) ? Node::make(value_of(node->a), value_of(node->b))
                                                            : Expr();
    }

    /// With all 32 bits right.
    Held exact(const Expr &e) {
        const Type type = e.type();
        Held value = held(e);
        if (value.range.within(Range::of(type))) {
            return value;
        }
        // Halide would cancel the two shifts if both were signed.
        const int spare = 32 - type.bits();
        return {type.is_uint() ? value.bits & constant((1 << type.bits()) - 1)
                               : word(cast<int>(value.bits << spare) >> spare),
                Range::of(type)};
    }

    Expr value_of(const Expr &e) { return Cast::make(Int(32), exact(e).bits); }

    Held held(const Expr &e) {
        if (const auto known = held_.find(e); known != held_.end()) {
            return known->second;
        }
        Held value = e.as<Call>() != nullptr ? called(*e.as<Call>()) : computed(e);
        if (!value.bits.defined()) {
            value = {word(e.get()->mutate_expr(this)), Range::of(e.type())};
        }
        return held_[e] = value;
    }

    Held computed(const Expr &e) {
        if (is_const(e)) {
            const double value = fixed_or(e, 0);
            return {constant(static_cast<std::int64_t>(value)), {value, value}};
        }
        if (const auto *conversion = e.as<Cast>()) {
            return converted(conversion->value, e.type());
        }
        if (const auto *sum = e.as<Add>()) {
            const auto [a, b] = std::pair{held(sum->a), held(sum->b)};
            return {Add::make(a.bits, b.bits), hull({a.range.min + b.range.min, a.range.max + b.range.max})};
        }
        if (const auto *difference = e.as<Sub>()) {
            const auto [a, b] = std::pair{held(difference->a), held(difference->b)};
            return {Sub::make(a.bits, b.bits), hull({a.range.min - b.range.max, a.range.max - b.range.min})};
        }
        if (const auto *product = e.as<Mul>()) {
            const auto [a, b] = std::pair{held(product->a), held(product->b)};
            return {Mul::make(a.bits, b.bits), hull({a.range.min * b.range.min, a.range.min * b.range.max,
                                                     a.range.max * b.range.min, a.range.max * b.range.max})};
        }
        if (const auto *least = e.as<Min>()) {
            return extreme(*least, [](double a, double b) { return std::min(a, b); });
        }
        if (const auto *most = e.as<Max>()) {
            return extreme(*most, [](double a, double b) { return std::max(a, b); });
        }
        if (const auto *choice = e.as<Select>()) {
            const auto [a, b] = std::pair{held(choice->true_value), held(choice->false_value)};
            return {Select::make(mutate(choice->condition), a.bits, b.bits),
                    hull({a.range.min, a.range.max, b.range.min, b.range.max})};
        }
        return {};
    }

    Held converted(const Expr &value, Type type) {
        if (is_narrow(value.type())) {
            return value.type().bits() < type.bits() ? exact(value) : held(value);
        }
        if (value.type().is_bool()) {
            return {word(mutate(value)), {0, 1}};
        }
        return {word(mutate(value.type().is_float() ? Cast::make(Int(32), value) : value)), anything};
    }

    template <typename Node, typename Pick>
    Held extreme(const Node &node, Pick pick) {
        const auto [a, b] = std::pair{exact(node.a).range, exact(node.b).range};
        return {word(Node::make(value_of(node.a), value_of(node.b))),
                {pick(a.min, b.min), pick(a.max, b.max)}};
    }

    static Held shifted(const Held &value, int bits) {
        const auto down = [&](double end) { return std::floor(std::ldexp(end, -bits)); };
        return {value.range.min >= 0 ? value.bits >> bits : word(cast<int>(value.bits) >> bits),
                {down(value.range.min), down(value.range.max)}};
    }

    Held called(const Call &call) {
        const Type type = call.type;
        const Exprs &args = call.args;
        const int last =
            args.empty() ? -1 : static_cast<int>(std::clamp(fixed_or(args.back(), -1), -1.0, 32.0));
        if (call.name == sample_call) {
            const int top = last + type.bytes() - 1;
            const int fill = type.is_int() ? 8 + top : 4;
            return {permute(mutate(args[0]), constant(0),
                            (fill * 0x1100) + ((top > last ? top : fill) << 4) + last),
                    Range::of(type)};
        }
        if (call.is_intrinsic(Call::bitwise_and) || call.is_intrinsic(Call::bitwise_or) ||
            call.is_intrinsic(Call::bitwise_xor)) {
            const auto [a, b] = std::pair{held(args[0]), held(args[1])};
            const bool clean = a.range.within(Range::of(type)) && b.range.within(Range::of(type));
            return {Call::make(UInt(32), call.name, {a.bits, b.bits}, call.call_type),
                    clean ? Range::of(type) : anything};
        }
        if (call.is_intrinsic(Call::shift_left) && last >= 0 && last < type.bits()) {
            return held(Mul::make(args[0], make_const(type, 1 << last)));
        }
        if (call.is_intrinsic(Call::shift_right) && last >= 0 && last < type.bits()) {
            return shifted(exact(args[0]), last);
        }
        if (call.is_intrinsic(Call::mul_shift_right) && last == type.bits()) {
            const auto [a, b] = std::pair{exact(args[0]), exact(args[1])};
            const double most = std::ldexp(1, 2 * type.bits()) - 1;
            return type.is_uint()
                       ? shifted({Mul::make(a.bits, b.bits), {0, std::min(most, a.range.max * b.range.max)}},
                                 last)
                       : Held{};
        }
        if (call.is_intrinsic(Call::abs) || call.is_intrinsic(Call::absd)) {
            const Expr other = args.size() > 1 ? args[1] : make_zero(args[0].type());
            const auto [a, b] = std::pair{exact(args[0]).range, exact(other).range};
            return {abs(value_of(args[0]) - value_of(other)), {0, std::max(a.max - b.min, b.max - a.min)}};
        }
        if (call.is_intrinsic(Call::saturating_cast) &&
            (is_narrow(args[0].type()) || args[0].type() == Int(32))) {
            const auto [low, high] = Range::of(type);
            const Expr value = is_narrow(args[0].type()) ? value_of(args[0]) : mutate(args[0]);
            return {word(clamp(value, static_cast<int>(low), static_cast<int>(high))), {low, high}};
        }
        return {};
    }

    std::map<Expr, Held, ExprCompare> held_;
};

} // namespace

Expr sample_in(const Expr &word, int byte, Type type) {
    return type.bits() == 32 ? reinterpret(type, word)
                             : Call::make(type, sample_call, {word, byte}, Call::PureExtern);
}

Expr word_of(const Exprs &samples) {
    return samples.size() == 1 ? reinterpret<std::uint32_t>(samples[0])
                               : Call::make(UInt(32), word_call, samples, Call::PureExtern);
}

Expr pair_of(const Expr &a, const Expr &b) {
    return Call::make(UInt(32), pair_call, {a, b}, Call::PureExtern);
}

Expr extremes_of(const Expr &a, const Expr &b, bool greatest) {
    return Call::make(UInt(32), greatest ? greatest_of_pairs : least_of_pairs, {a, b}, Call::PureExtern);
}

Expr half_of(const Expr &pair, int half) {
    return sample_in(pair, 2 * half, UInt(8));
}

Expr in_words(const Expr &e) {
    return Widener().mutate(e);
}

} // namespace tilewright::gpu
