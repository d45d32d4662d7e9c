#include "cell_spu_backend/emit/select.h"

#include "generators/error.h"

#include <bit>
#include <fmt/format.h>

namespace tilewright::spu {
namespace {

using namespace ir;

constexpr Byte zero_byte{no_value, 0};

std::optional<std::uint64_t> literal_bits(const Expr &e) {
    if (const auto *real = e.as<FloatImm>()) {
        return e.type().bits() == 32 ? std::bit_cast<std::uint32_t>(static_cast<float>(real->value))
                                     : std::bit_cast<std::uint64_t>(real->value);
    }
    if (const auto *whole = e.as<UIntImm>()) {
        return e.type().is_bool() ? whole->value * 0xFF : whole->value;
    }
    const auto *whole = e.as<IntImm>();
    return whole != nullptr ? std::optional<std::uint64_t>(whole->value) : std::nullopt;
}

Op by_size(int size, Op bytes, Op halfwords, Op words) {
    return std::array{bytes, halfwords, words}.at(std::countr_zero(static_cast<unsigned>(size)));
}

/// Each lane moved up by whole bytes, or down if that is negative, with `fill` coming in.
Vector moved(const Vector &a, int bytes, const Vector &fill) {
    return Vector::of(a.size, a.lanes(), [&](int lane, int byte) {
        return byte + bytes >= 0 && byte + bytes < a.size ? a.at(lane, byte + bytes) : fill.at(lane, 0);
    });
}

Vector zero() {
    return Vector::literal(0, 1);
}

/// Whether the product stays within the lane, unsigned.
bool stays_in_lane(const ConstantInterval &range, int count, int size) {
    return count < 32 && UInt(8 * size).can_represent(range * (std::int64_t{1} << count));
}

} // namespace

Vector Selector::operator()(const Expr &e) {
    if (const auto known = done_.find(e); known != done_.end()) {
        return known->second;
    }
    const auto [entry, is_new] = knowledge_.legal.try_emplace(e);
    if (is_new) {
        entry->second = legalise(e, ranges_);
    }
    Vector result = entry->second.defined() ? (*this)(entry->second) : select(e);
    return done_[e] = std::move(result);
}

Vector Selector::choose(const Vector &mask, const Vector &a, const Vector &b) {
    return vectors_.op(Op::selb, {b, a, mask.as_mask(a.size)});
}

Vector Selector::select(const Expr &e) {
    Selector &of = *this;
    if (const auto bits = literal_bits(e)) {
        return Vector::literal(*bits, e.type().bytes());
    }
    if (e.as<Variable>() != nullptr || as_read(e) != nullptr) {
        return leaf_(e);
    }
    if (const auto *node = e.as<Cast>()) {
        return convert(e.type(), node->value);
    }
    if (const auto *node = e.as<Reinterpret>()) {
        return of(node->value);
    }
    if (const auto *node = e.as<Add>()) {
        return add(of(node->a), of(node->b), false);
    }
    if (const auto *node = e.as<Sub>()) {
        return add(of(node->a), of(node->b), true);
    }
    if (const auto *node = e.as<Mul>()) {
        return select_product(*node);
    }
    if (const auto *node = e.as<EQ>()) {
        return vectors_.op(by_size(node->a.type().bytes(), Op::ceqb, Op::ceqh, Op::ceq),
                           {of(node->a), of(node->b)});
    }
    if (const auto *node = e.as<GT>()) {
        const Type type = node->a.type();
        return vectors_.op(type.is_int() ? by_size(type.bytes(), Op::cgtb, Op::cgth, Op::cgt)
                                         : by_size(type.bytes(), Op::clgtb, Op::clgth, Op::clgt),
                           {of(node->a), of(node->b)});
    }
    if (const auto *node = e.as<And>()) {
        const auto *negation = node->b.as<Not>();
        return negation != nullptr ? logic(Op::andc, node->a, negation->a)
                                   : logic(Op::and_, node->a, node->b);
    }
    if (const auto *node = e.as<Or>()) {
        return logic(Op::or_, node->a, node->b);
    }
    if (const auto *node = e.as<Not>()) {
        return logic(Op::nor, node->a, node->a);
    }
    if (const auto *node = e.as<Select>()) {
        const Vector yes = of(node->true_value);
        const Vector no = of(node->false_value);
        return choose(of(node->condition), yes, e.type().is_bool() ? no.as_mask(yes.size) : no);
    }
    return select_call(e);
}

Vector Selector::select_call(const Expr &e) {
    const auto *call = e.as<Call>();
    if (const auto op = as_instruction(e)) {
        if (info(*op).immediate != Immediate::None) {
            return vectors_.with_immediate(*op, (*this)(call->args[0]),
                                           static_cast<int>(ranges_(call->args[1]).min));
        }
        std::vector<Vector> operands;
        std::ranges::transform(call->args, std::back_inserter(operands), std::ref(*this));
        return vectors_.op(*op, operands);
    }
    for (const auto &[name, op] : {std::pair{Call::bitwise_and, Op::and_},
                                   {Call::bitwise_or, Op::or_},
                                   {Call::bitwise_xor, Op::xor_},
                                   {Call::bitwise_not, Op::nor}}) {
        if (Call::as_intrinsic(e, {name}) != nullptr) {
            return logic(op, call->args.front(), call->args.back());
        }
    }
    if (Call::as_intrinsic(e, {Call::shift_left, Call::shift_right}) != nullptr) {
        return shift(call->args[0], call->args[1], call->is_intrinsic(Call::shift_left));
    }
    throw UsageError(
        fmt::format("the pipeline uses {} on its samples, which an SPU cannot compute; write it with "
                    "arithmetic, or use the target cpu",
                    call != nullptr ? call->name : "a vector operation"));
}

Vector Selector::logic(Op op, const Expr &a, const Expr &b) {
    Vector left = (*this)(a);
    Vector right = (*this)(b);
    if (a.type().is_bool()) {
        // The narrower mask wins, but a scalar gives way, since it changes its size outside the loops.
        const int size =
            std::min(std::pair{-left.lanes(), left.size}, std::pair{-right.lanes(), right.size}).second;
        left = left.as_mask(size);
        right = right.as_mask(size);
    }
    bool are_apart = op == Op::or_;
    const Vector merged =
        Vector::of(left.size, std::max(left.lanes(), right.lanes()), [&](int lane, int byte) {
            are_apart = are_apart && (left.at(lane, byte) == zero_byte || right.at(lane, byte) == zero_byte);
            return left.at(lane, byte) == zero_byte ? right.at(lane, byte) : left.at(lane, byte);
        });
    return are_apart ? merged : vectors_.op(op, {left, right});
}

/// Bytes that are all ones in the negative lanes.
Vector Selector::sign_of(const Expr &e) {
    return ranges_(e) >= 0 ? zero() : (*this)(e.type().bits() == 64 ? cast<int>(high_word(e)) < 0 : e < 0);
}

Vector Selector::convert(Type type, const Expr &e) {
    const Vector value = (*this)(e);
    const int size = type.bytes();
    if (e.type().is_bool()) {
        const Vector ones = vectors_.op(Op::and_, {value, Vector::literal(1, value.size)});
        return Vector::of(size, value.lanes(), [&](int lane, int byte) {
            return byte == size - 1 ? ones.at(lane, ones.size - 1) : zero_byte;
        });
    }
    const Vector sign = size > value.size ? sign_of(e) : zero();
    return Vector::of(size, value.lanes(), [&](int lane, int byte) {
        const int from = byte + value.size - size;
        return from >= 0 ? value.at(lane, from) : sign.at(lane, 0);
    });
}

Vector Selector::add(const Vector &a, const Vector &b, bool subtracts) {
    const auto apply = [&](const Vector &left, const Vector &right) {
        const bool is_narrow = a.size <= 2;
        return subtracts ? vectors_.op(is_narrow ? Op::sfh : Op::sf, {right, left})
                         : vectors_.op(is_narrow ? Op::ah : Op::a, {left, right});
    };
    if (a.size == 8) {
        // A borrow is a mask, and so is -1.
        const Vector carry = subtracts ? vectors_.op(Op::clgt, {b, a}) : vectors_.op(Op::cg, {a, b});
        return vectors_.op(Op::a, {apply(a, b), moved(carry, 4, zero())});
    }
    if (a.size > 1) {
        return apply(a, b);
    }
    // Halfwords add the low bytes, and add the high ones once a low byte is cleared so that nothing carries.
    Flow &flow = vectors_.flow;
    const Value low_bytes = flow.constant(splat(0xFF, 2));
    return vectors_.each({a, b}, [&](const std::vector<Value> &in) {
        const auto halfwords = [&](Value right) {
            return subtracts ? flow.op(Op::sfh, right, in[0]) : flow.op(Op::ah, in[0], right);
        };
        return flow.op(Op::selb, halfwords(flow.op(Op::andc, in[1], low_bytes)), halfwords(in[1]), low_bytes);
    });
}

Vector Selector::shift_up(const Vector &a, int count, bool stays_in_lane) {
    if (count % 8 == 0) {
        return moved(a, count / 8, zero());
    }
    // If no bit leaves its lane, a shift of the whole register in the odd pipe does the same.
    return vectors_.with_immediate(a.size == 2 ? Op::shlhi : Op::shli, a, count,
                                   stays_in_lane && count < 8 ? Op::shlqbii : Op::nop);
}

Vector Selector::shift(const Expr &value, const Expr &count, bool left) {
    const Vector a = (*this)(value);
    const bool keeps_sign = !left && !(ranges_(value) >= 0);
    const ConstantInterval known = ranges_(count);
    if (known.is_single_point()) {
        const auto bits = static_cast<int>(std::min<std::int64_t>(known.min, 8L * a.size));
        if (left) {
            return shift_up(a, bits, stays_in_lane(ranges_(value), bits, a.size));
        }
        if (bits % 8 == 0) {
            return moved(a, -bits / 8, sign_of(value));
        }
        const Op op = keeps_sign ? by_size(a.size, Op::nop, Op::rotmahi, Op::rotmai)
                                 : by_size(a.size, Op::nop, Op::rothmi, Op::rotmi);
        return vectors_.with_immediate(op, a, -bits);
    }
    const Vector by = (*this)(cast(UInt(value.type().bits()), count));
    if (left) {
        return vectors_.op(a.size == 2 ? Op::shlh : Op::shl, {a, by});
    }
    const Op op = keeps_sign ? by_size(a.size, Op::nop, Op::rotmah, Op::rotma)
                             : by_size(a.size, Op::nop, Op::rothm, Op::rotm);
    return vectors_.op(op, {a, add(Vector::literal(0, a.size), by, true)});
}

Vector Selector::multiply(const Vector &a, const Vector &b) {
    const Vector high = vectors_.op(Op::a, {vectors_.op(Op::mpyh, {a, b}), vectors_.op(Op::mpyh, {b, a})});
    return vectors_.op(Op::a, {high, vectors_.op(Op::mpyu, {a, b})});
}

Vector Selector::times(const Vector &a, std::int64_t factor) {
    if (factor > 0 && std::has_single_bit(static_cast<std::uint64_t>(factor))) {
        return shift_up(a, std::countr_zero(static_cast<std::uint64_t>(factor)), false);
    }
    return multiply(a, Vector::literal(factor, 4));
}

Vector Selector::select_product(const Mul &product) {
    const auto [left, right] =
        is_const(product.a) ? std::pair{product.b, product.a} : std::pair{product.a, product.b};
    const Vector a = (*this)(left);
    const auto both_fit = [&, left = left, right = right](Type type) {
        return ranges_.fits(left, type) && ranges_.fits(right, type);
    };
    const bool is_short = a.size == 4 && (both_fit(UInt(16)) || both_fit(Int(16)));

    // A factor of one or two bits is quicker as shifts.
    const ConstantInterval known = ranges_(right);
    const auto factor = static_cast<std::uint32_t>(known.is_single_point() && known.min > 0 ? known.min : 0);
    if (const int bits = std::popcount(factor); bits == 1 || (bits == 2 && !is_short)) {
        const auto part = [&, left = left](int count) {
            return shift_up(a, count, stays_in_lane(ranges_(left), count, a.size));
        };
        const Vector lowest = part(std::countr_zero(factor));
        return bits == 1 ? lowest : add(lowest, part(31 - std::countl_zero(factor)), false);
    }

    const Vector b = (*this)(right);
    if (is_short) {
        return vectors_.op(both_fit(UInt(16)) ? Op::mpyu : Op::mpy, {a, b});
    }
    if (a.size == 4) {
        return multiply(a, b);
    }
    // One multiplier takes the odd halfwords, and the other the even ones.
    const int lanes = std::max(a.lanes(), b.lanes());
    const std::vector<Value> first = vectors_.registers(a, lanes);
    const std::vector<Value> second = vectors_.registers(b, lanes);
    return Vector::of(2, lanes, [&](int lane, int byte) {
        const Value words =
            vectors_.flow.op(lane % 2 == 0 ? Op::mpyhhu : Op::mpyu, first[lane / 8], second[lane / 8]);
        return Byte{words, (lane % 8 / 2 * 4) + 2 + byte};
    });
}

} // namespace tilewright::spu
