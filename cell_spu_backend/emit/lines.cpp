// From scheduled blocks to lines. Two instructions issue together only from an aligned pair, even pipe first.
#include "cell_spu_backend/emit/blocks.h"

#include <algorithm>
#include <fmt/format.h>

namespace tilewright::spu {
namespace {

using Instructions = std::vector<Instruction>;

/// A whole number of pairs.
Instructions in_pairs(const Block &block) {
    Instructions result;
    const auto align = [&] {
        if (result.size() % 2 == 1) {
            const bool is_odd = info(result.back().op).pipe() == Pipe::Odd;
            result.insert(result.end() - (is_odd ? 1 : 0), {.op = is_odd ? Op::nop : Op::lnop});
        }
    };
    for (const Operation &operation : block.operations) {
        // A branch ends its pair, so that nothing is left between it and the next block.
        if (operation.pairs_with_next || operation.about().unit == Unit::Branch) {
            align();
        }
        result.push_back(operation.instruction);
    }
    align();
    return result;
}

/// Puts a hint as early as it can reach its branch, in place of padding if there is some.
void insert_hint(Instructions &instructions, const Instruction &hint, int following) {
    const int size = static_cast<int>(instructions.size());
    const int earliest = std::max(size + following - hint_reach + 4, 0);
    const int latest = std::max(size + following - (2 * hint_cycles) - 2, earliest);
    const auto end = instructions.begin() + std::min(latest, size - 1);
    const auto padding = std::find_if(std::min(instructions.begin() + earliest, end), end,
                                      [](const Instruction &other) { return other.op == Op::lnop; });
    if (padding != end) {
        *padding = hint;
    } else {
        instructions.insert(instructions.begin() + (std::min(earliest, size - 1) / 2 * 2),
                            {{.op = Op::nop}, hint});
    }
}

} // namespace

std::vector<Line> to_lines(const Blocks &routine, const std::string &name) {
    const auto start = [&](int block) { return block == 0 ? name : fmt::format("{}.{}", name, block); };
    const auto branch = [&](int block) { return fmt::format("{}.{}.branch", name, block); };
    const int count = static_cast<int>(routine.blocks.size());

    std::vector<Instructions> blocks;
    for (int i = 0; i < count; ++i) {
        const Block &block = routine.blocks[i];
        Instructions &instructions = blocks.emplace_back(in_pairs(block));
        if (block.target < 0) {
            instructions.insert(instructions.end(), {{.op = Op::nop}, {.op = Op::br}});
        }
        instructions.back().label = block.target < 0 ? dispatch_label : start(block.target);
        if (block.target > i) {
            continue;
        }
        const Instruction hint{.op = Op::hbrr, .label = instructions.back().label, .branch = branch(i)};
        const int size = static_cast<int>(instructions.size());
        if (block.target == i && size < hint_reach / 2) {
            // A hint stays in force, so a short loop has it once, before it starts.
            insert_hint(blocks[i - 1], hint, size);
        } else if (size > hint_lead) {
            insert_hint(instructions, hint, 0);
        }
    }

    std::vector<Line> lines{Align{}};
    for (int i = 0; i < count; ++i) {
        lines.emplace_back(Label{start(i)});
        lines.insert(lines.end(), blocks[i].begin(), blocks[i].end() - 1);
        lines.emplace_back(Label{branch(i)});
        lines.emplace_back(blocks[i].back());
    }
    return lines;
}

} // namespace tilewright::spu
