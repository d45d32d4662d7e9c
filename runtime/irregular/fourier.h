// The fast Fourier transform of many sequences at once, one in each lane of a vector.
// Everything here is a template, so that it takes the instruction set of the function that it is flattened
// into.
#pragma once

#include <cstdint>
#include <utility>

namespace tilewright::runtime {

template <typename T>
struct Complex {
    T re, im;

    Complex operator+(const Complex &other) const { return {re + other.re, im + other.im}; }
    Complex operator-(const Complex &other) const { return {re - other.re, im - other.im}; }
    template <typename U>
    [[nodiscard]] Complex times(const Complex<U> &other) const {
        return {(re * other.re) - (im * other.im), (re * other.im) + (im * other.re)};
    }
    template <typename U>
    [[nodiscard]] Complex times_conjugate(const Complex<U> &other) const {
        return {(re * other.re) + (im * other.im), (im * other.re) - (re * other.im)};
    }
    [[nodiscard]] Complex times_i() const { return {-im, re}; }
};

/// Transforms of one length, which is a power of two. Frequencies come out, and go back in, in a scrambled
/// order, which a product of two spectra does not mind. A round trip multiplies by the length.
struct Fourier {
    std::int64_t length;
    const Complex<double> *roots; ///< exp(-2 pi i k / length) for each k.

    template <typename V>
    void forward(Complex<V> *data) const {
        std::int64_t span = length;
        for (; span > 4; span /= 4) {
            pass<true, true>(data, span);
        }
        last_pass<true>(data, span);
    }

    template <typename V>
    void inverse(Complex<V> *data) const {
        std::int64_t span = __builtin_ctzll(length) % 2 == 0 ? 4 : 2;
        last_pass<false>(data, span);
        for (span *= 4; span <= length; span *= 4) {
            pass<false, true>(data, span);
        }
    }

private:
    template <bool Forward, typename V>
    void last_pass(Complex<V> *data, std::int64_t span) const {
        if (span == 4) {
            pass<Forward, false>(data, span);
            return;
        }
        for (Complex<V> *pair = data; pair < data + length; pair += 2) {
            const Complex<V> first = pair[0];
            pair[0] = first + pair[1];
            pair[1] = first - pair[1];
        }
    }

    /// Butterflies of radix 4 within each run of `span` points.
    template <bool Forward, bool Twiddled, typename V>
    void pass(Complex<V> *data, std::int64_t span) const {
        const std::int64_t quarter = span / 4;
        const std::int64_t step = length / span;
        for (std::int64_t k = 0; k < quarter; ++k) {
            const Complex<double> w1 = roots[k * step];
            const Complex<double> w2 = roots[2 * k * step];
            const Complex<double> w3 = roots[3 * k * step];
            for (Complex<V> *at = data + k; at < data + length; at += span) {
                const Complex<V> a = at[0];
                const Complex<V> b = Twiddled && !Forward ? at[quarter].times_conjugate(w1) : at[quarter];
                const Complex<V> c =
                    Twiddled && !Forward ? at[2 * quarter].times_conjugate(w2) : at[2 * quarter];
                const Complex<V> d =
                    Twiddled && !Forward ? at[3 * quarter].times_conjugate(w3) : at[3 * quarter];
                const Complex<V> turned = Forward ? (d - b).times_i() : (b - d).times_i();
                const Complex<V> second = (a - c) + turned;
                const Complex<V> third = (a + c) - (b + d);
                const Complex<V> fourth = (a - c) - turned;
                at[0] = (a + c) + (b + d);
                at[quarter] = Twiddled && Forward ? second.times(w1) : second;
                at[2 * quarter] = Twiddled && Forward ? third.times(w2) : third;
                at[3 * quarter] = Twiddled && Forward ? fourth.times(w3) : fourth;
            }
        }
    }
};

} // namespace tilewright::runtime
