#include "schedules/affine.h"

#include <numeric>

namespace tilewright::ir {
namespace {

Affine single(const Expr &part) {
    return {.terms = {{part, 1}}, .constant = 0};
}

/// Rounded down. The multiples of the divisor come out of the division.
Affine divided(const Affine &sum, std::int64_t divisor) {
    Affine whole{.terms = {}, .constant = div_imp(sum.constant, divisor)};
    Affine rest;
    std::int64_t common = divisor;
    for (const auto &[part, factor] : sum.terms) {
        (factor % divisor == 0 ? whole : rest).terms[part] =
            factor % divisor == 0 ? factor / divisor : factor;
        common = std::gcd(common, factor);
    }
    if (!rest.terms.empty()) {
        for (auto &[part, factor] : rest.terms) {
            factor /= common;
        }
        rest.constant = mod_imp(sum.constant, divisor) / common;
        whole.add(single(Div::make(rest.expr(), static_cast<int>(divisor / common))), 1);
    }
    return whole;
}

template <typename Node>
std::int64_t positive_divisor(const Node *node) {
    return node != nullptr ? std::max<std::int64_t>(as_const_int(node->b).value_or(0), 0) : 0;
}

Affine unchecked(const Expr &e) {
    Affine result;
    if (const auto value = as_const_int(e)) {
        result.constant = *value;
    } else if (const auto *sum = e.as<Add>()) {
        (result = Affine::of(sum->a)).add(Affine::of(sum->b), 1);
    } else if (const auto *difference = e.as<Sub>()) {
        (result = Affine::of(difference->a)).add(Affine::of(difference->b), -1);
    } else if (const auto *product = e.as<Mul>();
               product != nullptr && (is_const(product->a) || is_const(product->b))) {
        const auto [factor, other] =
            is_const(product->b) ? std::pair{product->b, product->a} : std::pair{product->a, product->b};
        result.add(Affine::of(other), as_const_int(factor).value_or(0));
    } else if (const std::int64_t divisor = positive_divisor(e.as<Div>()); divisor != 0) {
        result = divided(Affine::of(e.as<Div>()->a), divisor);
    } else if (const std::int64_t modulus = positive_divisor(e.as<Mod>()); modulus != 0) {
        result = Affine::of(e.as<Mod>()->a);
        result.add(divided(result, modulus), -modulus);
    } else {
        result = single(e);
    }
    return result;
}

} // namespace

Affine Affine::of(const Expr &e) {
    const Affine result = unchecked(e);
    const auto fits = [](std::int64_t value) { return std::abs(value) <= INT32_MAX; };
    return fits(result.constant) &&
                   std::ranges::all_of(result.terms, [&](const auto &term) { return fits(term.second); })
               ? result
               : single(e);
}

Expr Affine::expr() const {
    Expr sum;
    for (const auto &[part, factor] : terms) {
        const Expr term = factor == 1 ? part : Mul::make(part, static_cast<int>(factor));
        sum = sum.defined() ? Add::make(sum, term) : term;
    }
    if (!sum.defined()) {
        return static_cast<int>(constant);
    }
    return constant == 0 ? sum : Add::make(sum, static_cast<int>(constant));
}

std::int64_t Affine::sole_factor(const Expr &part) const {
    return terms.size() == 1 && terms.contains(part) ? terms.at(part) : 0;
}

void Affine::add(const Affine &other, std::int64_t factor) {
    constant += other.constant * factor;
    for (const auto &[part, own] : other.terms) {
        terms[part] += own * factor;
        if (terms[part] == 0) {
            terms.erase(part);
        }
    }
}

Expr fold_coordinates(const Expr &e) {
    Contains reads([](const Expr &node) { return as_read(node) != nullptr || node.as<Load>() != nullptr; });
    return rewrite(e, [&](const Expr &node) -> Expr {
        if (const auto *choice = node.as<Select>(); choice != nullptr && is_const(choice->condition)) {
            return is_const_one(choice->condition) ? choice->true_value : choice->false_value;
        }
        if (node.type().is_handle() || node.type().is_float() || node.as<Variable>() != nullptr ||
            is_const(node) || Call::as_intrinsic(node, {Call::bundle}) != nullptr || reads(node)) {
            return node;
        }
        bool is_known = node.as<Call>() == nullptr || node.as<Call>()->is_intrinsic();
        for_each_operand(node, [&](const Expr &operand) { is_known = is_known && is_const(operand); });
        if (const Expr value = is_known ? simplify(node) : node; is_const(value)) {
            return value;
        }
        return node.type() == Int(32) ? Affine::of(node).expr() : node;
    });
}

} // namespace tilewright::ir
