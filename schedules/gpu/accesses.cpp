#include "schedules/gpu/accesses.h"

#include "schedules/affine.h"
#include "schedules/gpu/pairs.h"
#include "schedules/gpu/tile.h"
#include "schedules/gpu/words.h"

namespace tilewright::gpu {
namespace {

using namespace ir;

/// The samples of one wide access.
struct Chunk {
    const Storage *storage;
    int value;
    Exprs at;   ///< Of any of them.
    int stride; ///< The bytes from one tile's samples to the next's.
    int bytes;
    int first; ///< Its first byte, after that of the tile's own first column.

    [[nodiscard]] Type type() const { return storage->stage->types[value]; }
    [[nodiscard]] int words() const { return bytes / word_bytes; }

    /// Of what starts `offset` bytes into the chunk, in units of `unit` bytes.
    [[nodiscard]] Expr index(int offset, int unit) const {
        return storage->index(at, value, (tile_index(0) * (stride / unit)) + ((first + offset) / unit), unit);
    }
    [[nodiscard]] Expr word_indices() const {
        return words() == 1
                   ? index(0, bytes)
                   : Ramp::make(index(0, bytes) * words(), make_one(index(0, bytes).type()), words());
    }
};

/// The chunk that holds a sample, if there is one, and the sample's byte within it.
std::optional<std::pair<Chunk, int>> chunk_at(const Storage &storage, const Exprs &at, int value) {
    const Type type = storage.stage->types[value];
    const Affine column = Affine::of(at[0]);
    const std::int64_t pixel = std::int64_t{std::max(storage.channels, 1)} * type.bytes();
    const std::int64_t stride = column.sole_factor(tile_index(0)) * pixel;
    const auto channel = storage.channels > 0 ? as_const_int(at[2]) : 0;
    const auto bytes = static_cast<int>(std::min<std::int64_t>(stride & -stride, widest_access));
    const std::int64_t byte = (column.constant * pixel) + (channel.value_or(0) * type.bytes());
    constexpr std::int64_t reach = 1 << 20;
    if (storage.kind == Storage::Kind::packed || storage.stage->shared_channels.defined() || type.is_bool() ||
        type.bytes() > word_bytes || !channel || stride <= 0 || bytes < word_bytes || bytes == type.bytes() ||
        std::max(stride, std::abs(byte)) > reach || reads_any_stage(bundle(at))) {
        return std::nullopt;
    }
    const auto within = static_cast<int>(mod_imp<std::int64_t>(byte, bytes));
    return std::pair{
        Chunk{&storage, value, at, static_cast<int>(stride), bytes, static_cast<int>(byte) - within}, within};
}

/// What tells one chunk from another.
Expr key_of(const Chunk &chunk) {
    Exprs parts = chunk.at;
    parts[0] = bundle({chunk.stride, chunk.first});
    parts.resize(chunk.storage->channels > 0 ? 2 : parts.size());
    return read(Int(32), chunk.storage->stage->name, parts, chunk.value);
}

/// Runs `wide`, or `narrow` if the chunk's image is not aligned. All that share a test share one branch.
class Branches {
public:
    void add(const Chunk &chunk, const Stmt &wide, const std::function<Stmt()> &narrow) {
        const bool given = chunk.storage->kind == Storage::Kind::given;
        auto &[aligned, unaligned] = sides_[given ? chunk.storage->is_aligned(chunk.bytes) : const_true()];
        aligned.push_back(wide);
        if (given) {
            unaligned.push_back(narrow());
        }
    }

    [[nodiscard]] Stmt code() const {
        std::vector<Stmt> branches;
        for (const auto &[test, side] : sides_) {
            branches.push_back(IfThenElse::make(test, block(side.first), block(side.second)));
        }
        return block(branches);
    }

private:
    std::map<Expr, std::pair<std::vector<Stmt>, std::vector<Stmt>>, IRGraphDeepCompare> sides_;
};

/// A chunk that is loaded into registers.
struct Loaded {
    Chunk chunk;
    int first_word;
    std::set<int> used; ///< The bytes at which the samples start that are read.

    [[nodiscard]] Stmt at_once(const std::string &words) const {
        const Type type = UInt(32, chunk.words());
        const Expr loaded = Variable::make(type, unique_name("chunk"));
        std::vector<Stmt> parts;
        for (int i = 0; i < chunk.words(); ++i) {
            parts.push_back(store(words, first_word + i,
                                  type.is_scalar() ? loaded : Shuffle::make_extract_element(loaded, i)));
        }
        return LetStmt::make(loaded.as<Variable>()->name,
                             Load::make(type, chunk.storage->buffer(chunk.value), chunk.word_indices(),
                                        Buffer<>(), Parameter(), const_true(type.lanes()),
                                        ModulusRemainder(type.lanes(), 0)),
                             block(parts));
    }

    [[nodiscard]] Stmt one_by_one(const std::string &words) const {
        const Type bits = UInt(chunk.type().bits());
        std::map<int, Expr> sums;
        for (const int byte : used) {
            const Expr part = cast<std::uint32_t>(load(bits, chunk.storage->buffer(chunk.value),
                                                       chunk.index(byte, bits.bytes())))
                              << (byte % word_bytes * 8);
            Expr &sum = sums[byte / word_bytes];
            sum = sum.defined() ? sum | part : part;
        }
        std::vector<Stmt> parts;
        for (const auto &[word, sum] : sums) {
            parts.push_back(store(words, first_word + word, sum));
        }
        return block(parts);
    }
};

void add_store(Branches &stores, const Chunk &chunk, const Exprs &words) {
    const std::string buffer = chunk.storage->buffer(chunk.value);
    const int lanes = chunk.words();
    const Stmt wide = Store::make(buffer, Shuffle::make_concat(words), chunk.word_indices(), Parameter(),
                                  const_true(lanes), ModulusRemainder(lanes, 0));
    stores.add(chunk, wide, [&] {
        const Type bits = UInt(chunk.type().bits());
        std::vector<Stmt> parts;
        for (int byte = 0; byte < chunk.bytes; byte += bits.bytes()) {
            parts.push_back(store(buffer, chunk.index(byte, bits.bytes()),
                                  cast(bits, words[byte / word_bytes] >> (byte % word_bytes * 8))));
        }
        return block(parts);
    });
}

/// The tile indices for which the chunk lies within its image's rows.
Interval columns_within(const Chunk &chunk) {
    const Interval given = given_box(*chunk.storage->stage)[0];
    const int pixel = std::max(chunk.storage->channels, 1) * chunk.type().bytes();
    const int step = chunk.stride / pixel;
    return {(given.min - div_imp(chunk.first, pixel) + (step - 1)) / step,
            (given.max - div_imp(chunk.first + chunk.bytes - 1, pixel)) / step};
}

} // namespace

Stmt Accesses::evaluate(const Exprs &parts, const Use &use) {
    const std::string words = unique_name("tile.words");
    std::map<Expr, Loaded, IRGraphDeepCompare> chunks;
    int count = 0;
    const std::function<Expr(const Expr &)> to_load = [&](const Expr &node) -> Expr {
        const Call *call = as_read(node);
        if (call == nullptr) {
            return {};
        }
        const Storage &storage = memory_[call->name];
        if (const auto found = chunk_at(storage, call->args, call->value_index)) {
            const auto &[chunk, byte] = *found;
            const auto [entry, is_new] = chunks.try_emplace(key_of(chunk), Loaded{chunk, count, {}});
            count += is_new ? chunk.words() : 0;
            entry->second.used.insert(byte);
            return sample_in(load(UInt(32), words, entry->second.first_word + (byte / word_bytes)),
                             byte % word_bytes, call->type);
        }
        const Exprs at = unbundle(replace(bundle(call->args), to_load));
        return load(call->type, storage.buffer(call->value_index), storage.index(at, call->value_index));
    };
    const auto [shared, values] = name_shared_parts(in_words(replace(plain(bundle(parts)), to_load)));
    Stmt body = with_lets(shared, use(unbundle(values)));
    if (chunks.empty()) {
        return body;
    }
    Branches branches;
    std::set<Expr, IRGraphDeepCompare> limits;
    for (const auto &[key, loaded] : chunks) {
        branches.add(loaded.chunk, loaded.at_once(words),
                     [&, &loaded = loaded] { return loaded.one_by_one(words); });
        if (loaded.chunk.storage->kind != Storage::Kind::given) {
            continue;
        }
        if (const Interval within = columns_within(loaded.chunk);
            limits.insert(bundle({within.min, within.max})).second) {
            tile_columns_ = Interval::make_intersection(tile_columns_, within);
        }
    }
    return on_stack(words, UInt(32), count, block({branches.code(), body}));
}

Stmt Accesses::write(const Stage &stage, const std::vector<Exprs> &places, Exprs values,
                     const StageKnobs &tile) {
    values = pair_extremes(unbundle(plain(bundle(values))), tile);
    const Storage &storage = memory_[stage.name];
    const std::size_t each = values.size() / places.size();
    // The values come first to settle their order, and then what is stored: words, or an index and a sample.
    Exprs parts;
    for (const std::size_t i : thrifty_order(values, tile)) {
        parts.push_back(values[i]);
    }
    std::vector<std::pair<int, std::optional<Chunk>>> stores;
    for (int value = 0; value < std::ssize(stage.types); ++value) {
        const int bytes = stage.types[value].bytes();
        for (std::size_t point = 0; point < places.size();) {
            const Exprs at = unbundle(plain(bundle(places[point])));
            const auto found = places.size() > 1 ? chunk_at(storage, at, value) : std::nullopt;
            stores.emplace_back(value, found ? std::optional(found->first) : std::nullopt);
            if (!found) {
                parts.insert(parts.end(), {storage.index(at, value), values[(point++ * each) + value]});
            }
            for (int word = 0; found && word < found->first.words(); ++word) {
                Exprs samples(word_bytes / bytes);
                std::ranges::generate(samples, [&] { return values[(point++ * each) + value]; });
                parts.push_back(word_of(samples));
            }
        }
    }
    return evaluate(parts, [&](const Exprs &lowered) {
        // An update reads all of its old values before it writes any.
        Bindings results;
        auto part = lowered.begin() + std::ssize(values);
        const auto next = [&] { return name_it(results, unique_name("tile.result"), *part++); };
        Branches wide;
        std::vector<Stmt> code;
        for (const auto &[value, chunk] : stores) {
            Exprs taken(chunk ? chunk->words() : 2);
            std::ranges::generate(taken, next);
            if (chunk) {
                add_store(wide, *chunk, taken);
            } else {
                code.push_back(store(storage.buffer(value), taken[0], taken[1]));
            }
        }
        code.push_back(wide.code());
        return with_lets(results, block(code));
    });
}

} // namespace tilewright::gpu
