#include "apps/avs/syntax/coefficients.h"

#include "apps/avs/syntax/tables.h"
#include "apps/avs/tuned.h"

#include <algorithm>

namespace tilewright::avs {
namespace {

constexpr int first_escape = RunLevelTable::first_escape;

struct Symbol {
    std::int8_t level;     ///< 0 ends the block.
    std::uint8_t distance; ///< The run, and 1.
    std::uint8_t next_table, next_order;
};

struct Context {
    std::array<Symbol, 64> symbols{};
    /// By run, the least level that has no code of its own.
    std::array<std::uint8_t, 64> escape_base{};
};

constexpr int table_after(int table, int magnitude) {
    while (magnitude > run_level_tables[table].largest) {
        ++table;
    }
    return table;
}

constexpr auto contexts = [] {
    std::array<Context, run_level_tables.size()> all;
    for (int t = 0; t < std::ssize(all); ++t) {
        const RunLevelTable &table = run_level_tables[t];
        all[t].escape_base.fill(1);
        for (int i = 0; i < std::ssize(table.runs); ++i) {
            const int level = table.levels[i];
            const int code = (2 * i) + (2 * i >= table.end_of_block ? 1 : 0);
            const auto next = static_cast<std::uint8_t>(table_after(t, level));
            for (const int negative : {0, 1}) {
                all[t].symbols[code + negative] = {static_cast<std::int8_t>(negative != 0 ? -level : level),
                                                   static_cast<std::uint8_t>(table.runs[i] + 1), next,
                                                   static_cast<std::uint8_t>(run_level_tables[next].order)};
            }
            std::uint8_t &base = all[t].escape_base[table.runs[i]];
            base = std::max<int>(base, level + 1);
        }
    }
    return all;
}();

/// The coefficients come last first, so their places are known only at the end.
void read_block(Bits &bits, const FirstTable first, Levels &block) {
    struct Coefficient {
        std::int16_t level, before; ///< The distances of those that were read before it.
    };
    std::array<Coefficient, 64> found; // NOLINT(cppcoreguidelines-pro-type-member-init)
    int count = 0;
    unsigned length = 0;
    // GCC would clear it with a slow string instruction.
    static constexpr Levels zeros{};
    for (std::size_t i = 0; i < block.size(); i += 16) {
        std::copy_n(zeros.begin(), 16, block.begin() + i);
    }
    for (int table = first, order = run_level_tables[first].order;; ++count) {
        const unsigned code = bits.golomb(order);
        const auto before = static_cast<std::int16_t>(length);
        int level = 0;
        if (code < first_escape) [[likely]] {
            const Symbol &symbol = contexts[table].symbols[code];
            if (symbol.level == 0) {
                break;
            }
            level = symbol.level; // NOLINT(bugprone-signed-char-misuse)
            length += symbol.distance;
            table = symbol.next_table;
            order = symbol.next_order;
        } else {
            const unsigned run = (code - first_escape) / 2;
            const int magnitude = static_cast<int>(bits.golomb(first == intra_tables ? 1 : 0)) +
                                  contexts[table].escape_base[run % 64];
            if (magnitude >= RunLevelTable::any) {
                throw Damage{"a coefficient is too large"};
            }
            level = code % 2 != 0 ? -magnitude : magnitude;
            length += run + 1;
            table = table_after(table, magnitude);
            order = run_level_tables[table].order;
        }
        if (length > block.size()) [[unlikely]] {
            throw Damage{"a block has too many coefficients"};
        }
        found[count] = {static_cast<std::int16_t>(level), before};
    }
    for (const auto &[level, before] : std::span(found.data(), count)) {
        block[zigzag[length - 1 - before]] = level;
    }
}

} // namespace

Levels *read_levels(Bits &bits, const Macroblock &macroblock, Levels *levels) {
    return run_tuned([&] {
        // A copy stays in registers.
        Bits own = bits;
        const FirstTable luma = macroblock.is_intra ? intra_tables : inter_tables;
        for (unsigned left = macroblock.coded; left != 0; left &= left - 1) {
            read_block(own, (left & 15) != 0 ? luma : chroma_tables, *levels++);
        }
        bits = own;
        return levels;
    });
}

} // namespace tilewright::avs
