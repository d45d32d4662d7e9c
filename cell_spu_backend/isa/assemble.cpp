// Resolves labels, checks operands and encodes.
#include "cell_spu_backend/isa/encoding.h"
#include "cell_spu_backend/isa/layout.h"
#include "cell_spu_backend/launch/launch.h"

#include <algorithm>
#include <fmt/format.h>

namespace tilewright::spu {
namespace {

/// One instruction, at its place in a program.
class Resolver {
public:
    Resolver(const Instruction &instruction, std::int64_t address, const Layout &layout)
        : instruction_(instruction), op_(info(instruction.op)), address_(address), layout_(layout) {}

    [[nodiscard]] Fields fields() const {
        return {instruction_.op,
                checked_register('t', instruction_.rt),
                checked_register('a', instruction_.ra),
                checked_register('b', instruction_.rb),
                checked_register('c', instruction_.rc),
                op_.operands.has('i') ? immediate() : 0,
                op_.operands.has('h') ? branch() : 0};
    }

    void check_hinted_branch(const std::vector<std::uint8_t> &image) const {
        const std::int64_t at = address_of(instruction_.branch);
        const auto hinted = at < layout_.text.end() ? decode(tw_spu_load(&image[at], 4)) : std::nullopt;
        if (!hinted || info(hinted->op).unit != Unit::Branch) {
            fail(fmt::format("'{}' does not label a branch", instruction_.branch));
        }
    }

private:
    [[noreturn]] void fail(const std::string &reason) const {
        throw AssemblyError(fmt::format("`{}` at {:#x}: {}", to_string(instruction_), address_, reason));
    }

    [[nodiscard]] int checked_register(char operand, int number) const {
        if (!op_.operands.has(operand)) {
            return 0;
        }
        if (number < 0 || number >= register_count) {
            fail(fmt::format("register {} is not from 0 to {}", number, register_count - 1));
        }
        return number;
    }

    [[nodiscard]] std::int64_t address_of(const std::string &label) const {
        const auto found = layout_.labels.find(label);
        if (found == layout_.labels.end()) {
            fail(fmt::format("the label '{}' is not defined", label));
        }
        return found->second;
    }

    [[nodiscard]] std::int32_t immediate() const {
        std::int64_t value = instruction_.immediate;
        if (!instruction_.label.empty()) {
            const bool relative = op_.immediate == Immediate::Relative;
            if (!relative && op_.immediate != Immediate::Absolute && op_.immediate != Immediate::U18) {
                fail("this instruction cannot take a label");
            }
            value += address_of(instruction_.label) - (relative ? address_ : 0);
        }
        const Range range = range_of(op_.immediate);
        if (!range.holds(value)) {
            fail(fmt::format("{} is not {}from {} to {}", value,
                             range.step > 1 ? fmt::format("a multiple of {} ", range.step) : "", range.low,
                             range.high));
        }
        return static_cast<std::int32_t>(value);
    }

    [[nodiscard]] std::int32_t branch() const {
        const std::int64_t distance = (address_of(instruction_.branch) - address_) / 4;
        if (distance < -hint_reach || distance >= hint_reach) {
            fail(fmt::format("the branch is {} instructions away, and a hint reaches from {} to {}", distance,
                             -hint_reach, hint_reach - 1));
        }
        return static_cast<std::int32_t>(4 * distance);
    }

    const Instruction &instruction_;
    const OpInfo &op_;
    std::int64_t address_;
    const Layout &layout_;
};

} // namespace

std::vector<std::uint8_t> assemble(const Program &program) {
    const Layout layout = lay_out(program);
    if (layout.bss.end() > local_store_bytes) {
        throw AssemblyError(fmt::format("the program needs {} bytes ({} of code, {} of constants, {} "
                                        "reserved), and the local store has {}",
                                        layout.bss.end(), layout.text.size, layout.data.size, layout.bss.size,
                                        local_store_bytes));
    }
    const auto entry = layout.labels.find(program.entry);
    if (entry == layout.labels.end() || entry->second >= layout.text.end()) {
        throw AssemblyError(fmt::format("the entry '{}' is not a label of the code", program.entry));
    }

    std::vector<std::uint8_t> image(layout.data.end());
    for (std::int64_t address = 0; address < layout.text.end(); address += 4) {
        tw_spu_store(&image[address], encode({address % 8 == 0 ? Op::nop : Op::lnop}), 4);
    }
    std::vector<Resolver> hints;
    std::int64_t address = 0;
    for (const Line &line : program.code) {
        if (const auto *instruction = std::get_if<Instruction>(&line)) {
            const Resolver resolver(*instruction, address, layout);
            tw_spu_store(&image[address], encode(resolver.fields()), 4);
            if (info(instruction->op).unit == Unit::Hint) {
                hints.push_back(resolver);
            }
        }
        address = address_after(line, address);
    }
    for (const Resolver &hint : hints) {
        hint.check_hinted_branch(image);
    }
    for (const Constant &constant : program.constants) {
        std::ranges::copy(constant.bytes, image.begin() + layout.labels.at(constant.label));
    }
    return image;
}

} // namespace tilewright::spu
