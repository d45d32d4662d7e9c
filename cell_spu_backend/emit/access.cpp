#include "cell_spu_backend/emit/access.h"

#include "cell_spu_backend/host/plan.h"
#include "schedules/affine.h"

#include <numeric>

namespace tilewright::spu {
namespace {

using namespace ir;

/// Rows that are further apart than this are found by multiplying.
constexpr int largest_row_factor = 4;

int quad_of(int offset) {
    return div_imp(offset, quad_bytes) * quad_bytes;
}

Vector words(std::int64_t number) {
    return Vector::literal(number, 4);
}

bool depends_on(const Expr &e, const std::string &variable) {
    return Contains([&](const Expr &node) {
        return node.as<Variable>() != nullptr && node.as<Variable>()->name == variable;
    })(e);
}

/// The bytes from the start of a row for lane 0, and from there to each lane if those are known now.
std::pair<Affine, std::vector<int>> along_row(const Point &point, const Expr &bytes) {
    if (point.lanes == 1 || !depends_on(bytes, point.across)) {
        return {Affine::of(bytes), {0}};
    }
    const auto of_lane = [&](int lane) {
        return Affine::of(replace(bytes, {{point.across, point.first_lane + lane}}));
    };
    const Affine first = of_lane(0);
    std::vector<int> offsets;
    for (int lane = 0; lane < point.lanes; ++lane) {
        Affine distance = of_lane(lane);
        distance.add(first, -1);
        if (!distance.terms.empty() || std::abs(distance.constant) > 1024) {
            return {};
        }
        offsets.push_back(static_cast<int>(distance.constant));
    }
    return {first, offsets};
}

} // namespace

int interleaved_channels(const Stage &stage) {
    return stage.image >= 0 && stage.dimensions == 3 && is_interleaved(stage.channels) ? stage.channels : 1;
}

Vector Access::parameter(int word) {
    const Value quad = flow_.load(flow_.add({.kind = Node::Kind::command}), word / 4 * quad_bytes);
    return vectors_.from_scalar(vectors_.scalar(Vector::within(quad, word % 4 * 4, 4)));
}

Vector Access::field(const ArrayName &array, int word) {
    const auto number = static_cast<int>(std::ranges::find(arrays, array) - arrays.begin());
    if (number == std::ssize(arrays)) {
        arrays.push_back(array);
    }
    return parameter(TW_SPU_WORD_ARRAYS + (number * TW_SPU_ARRAY_WORDS) + word);
}

int Access::depth(const Vector &vector) const {
    int deepest = 0;
    for (const Byte &byte : vector.bytes) {
        deepest = std::max(deepest, byte.from != no_value ? flow_.depth(byte.from) : 0);
    }
    return deepest;
}

/// Outer terms first, so that their sums leave the inner loops.
Vector Access::sum(std::vector<Vector> terms) {
    std::ranges::stable_sort(terms, {}, [&](const Vector &term) { return depth(term); });
    return std::accumulate(terms.begin(), terms.end(), words(0), [&](const Vector &a, const Vector &b) {
        return vectors_.each({a, b},
                             [&](const std::vector<Value> &in) { return flow_.add_words(in[0], in[1]); });
    });
}

Vector Access::along_rows(const Vector &start, const Vector &step, int row) {
    return vectors_.each({start, step}, [&](const std::vector<Value> &in) {
        return flow_.add({.kind = Node::Kind::row,
                          .in = {in[0], in[1], no_value},
                          .immediate = row,
                          .loop = rows_->first});
    });
}

/// Adds the dimensions from y on. Where y steps evenly, an address is a counter of the loop over rows.
Vector Access::add_rows(const Point &point, const ArrayName &array, const Exprs &at,
                        std::vector<Vector> terms) {
    const Stage &stage = graph_[array.first];
    const auto step = [&](int d) { return field(array, TW_SPU_ARRAY_STEPS + d - 1); };
    const auto add_term = [&](int d, const Expr &coordinate) {
        if (!is_const_zero(coordinate)) {
            terms.push_back(point.of.multiply(point.of(coordinate), step(d)));
        }
    };
    terms.push_back(field(array, TW_SPU_ARRAY_BASE));
    // An image of fixed channels has no planes.
    const bool has_planes = stage.image < 0 || !is_interleaved(stage.channels);
    for (int d = 2; d < std::ssize(at) && has_planes; ++d) {
        add_term(d, at[d]);
    }
    Affine y = Affine::of(at[1]);
    const std::int64_t factor = y.terms.contains(axis(1)) ? y.terms.at(axis(1)) : 0;
    if (!rows_ || factor < 1 || factor > largest_row_factor) {
        add_term(1, at[1]);
        return sum(terms);
    }
    row_factor = std::max(row_factor, static_cast<int>(factor));
    const auto row = static_cast<int>(point.row + div_imp(y.constant, factor));
    y.terms.erase(axis(1));
    y.constant = mod_imp(y.constant, factor);
    add_term(1, y.expr());
    const Vector stride = point.of.times(step(1), factor);
    terms.push_back(point.of.multiply(rows_->second, stride));

    const auto inner = std::ranges::stable_partition(
        terms, [&](const Vector &term) { return depth(term) < flow_.loops[rows_->first].depth; });
    std::vector<Vector> rest(inner.begin(), inner.end());
    rest.push_back(along_rows(sum({terms.begin(), inner.begin()}), stride, row));
    return sum(rest);
}

Access::Address Access::locate(const Point &point, const ArrayName &array, const Exprs &at) {
    const Stage &stage = graph_[array.first];
    const int channels = interleaved_channels(stage);
    const Expr bytes =
        (channels > 1 ? (at[0] * channels) + at[2] : at[0]) * stage.types[array.second].bytes();
    const Expr coordinates = bundle(at);
    auto [column, offsets] = along_row(point, bytes);
    const int first_plane = channels > 1 ? 3 : 2;
    const bool gathers =
        offsets.empty() ||
        (point.lanes > 1 && (depends_on(at[1], point.across) ||
                             std::any_of(at.begin() + first_plane, at.end(),
                                         [&](const Expr &e) { return depends_on(e, point.across); })));
    if (gathers) {
        column = Affine::of(bytes);
        offsets = {0};
    }
    const bool strays = gathers || point.may_stray || reads_any_stage(coordinates);

    Address address{.offsets = offsets};
    std::vector<Vector> terms;
    std::vector<Vector> unaligned;
    for (const auto &[part, factor] : column.terms) {
        terms.push_back(point.of.times(point.of(part), factor));
        if (factor % quad_bytes != 0) {
            unaligned.push_back(terms.back());
        }
    }
    // A constant stays out of the base where it can, so that neighbours share their loads.
    const auto constant = static_cast<int>(column.constant);
    const int folded = gathers ? constant : quad_of(strays ? constant : 0);
    terms.push_back(words(folded));
    std::ranges::for_each(address.offsets, [&](int &offset) { offset += constant - folded; });
    if (!unaligned.empty()) {
        address.misalignment = sum(unaligned);
    }
    const auto [least, most] = std::ranges::minmax(offsets);
    margin = std::max(margin, most - least + (3 * quad_bytes));

    address.base = add_rows(point, array, at, terms);
    address.gathers = gathers;
    if (strays) {
        // Lanes and rows beyond the tile compute with anything, and must not touch memory that DMA is
        // filling.
        const Vector low = field(array, TW_SPU_ARRAY_LOW);
        const Vector high = field(array, TW_SPU_ARRAY_HIGH);
        address.base =
            point.of.choose(vectors_.op(Op::cgt, {low, address.base}), low,
                            point.of.choose(vectors_.op(Op::cgt, {address.base, high}), high, address.base));
    }
    return address;
}

Vector Access::load(const Point &point, const Call &read, bool changes) {
    const Address address = locate(point, {read.name, read.value_index}, read.args);
    const int size = read.type.bytes();
    std::map<std::pair<Value, int>, Value> loaded;
    const auto quad = [&](Value base, int offset) {
        const auto [entry, is_new] = loaded.try_emplace({base, offset});
        if (is_new) {
            entry->second = changes ? flow_.load_changing(base, offset) : flow_.load(base, offset);
        }
        return entry->second;
    };
    if (address.gathers) {
        return Vector::of(size, address.base.lanes(), [&](int lane, int byte) {
            const Value at = vectors_.scalar(address.base.lane(lane));
            return Byte{flow_.op(Op::rotqby, quad(at, 0), at), byte};
        });
    }
    const Value base = vectors_.scalar(address.base);
    const Value control =
        address.misalignment ? vectors_.shifting_control(vectors_.scalar(*address.misalignment)) : no_value;
    return Vector::of(size, static_cast<int>(address.offsets.size()), [&](int lane, int byte) {
        const int offset = address.offsets[lane] + byte;
        const int start = quad_of(offset);
        const Value from = quad(base, start);
        return Byte{control == no_value ? from
                                        : flow_.op(Op::shufb, from, quad(base, start + quad_bytes), control),
                    offset - start};
    });
}

void Access::store(const ArrayName &array, const std::vector<Write> &writes) {
    // A single sample goes into the quadword that is there. All rows load theirs before any stores.
    std::vector<std::pair<Value, Value>> merged;
    for (const auto &[point, at, samples] : writes) {
        const Address address = locate(*point, array, at);
        const Value base = vectors_.scalar(address.base);
        if (samples.lanes() > 1) {
            for (int offset = address.offsets[0];
                 const Value quad : vectors_.registers(samples, samples.lanes())) {
                flow_.store(base, std::exchange(offset, offset + quad_bytes), quad);
            }
            continue;
        }
        const Value target = flow_.add_words(base, flow_.word(address.offsets[0]));
        const Op insertion =
            std::array{Op::cbd, Op::chd, Op::cwd, Op::cdd}[std::countr_zero(0U + samples.size)];
        const Value control =
            flow_.with_immediate(insertion, vectors_.scalar(address.misalignment.value_or(words(0))),
                                 mod_imp(address.offsets[0], quad_bytes));
        merged.emplace_back(
            target, flow_.op(Op::shufb, vectors_.scalar(samples), flow_.load_changing(target, 0), control));
    }
    for (const auto &[target, quad] : merged) {
        flow_.store(target, 0, quad);
    }
}

} // namespace tilewright::spu
