#include "tests/spu_machine/support.h"

#include <algorithm>
#include <cstdlib>
#include <sstream>

namespace tilewright::spu::test {
namespace {

constexpr std::size_t memory_bytes = 1 << 20;

Instruction parse_instruction(const std::string &mnemonic, std::istream &words) {
    const auto *op = std::ranges::find(op_table, mnemonic, &OpInfo::mnemonic);
    if (op == op_table.end()) {
        throw std::invalid_argument("no instruction " + mnemonic);
    }
    Instruction instruction{op->op};
    const std::map<char, int *> numbers{{'t', &instruction.rt},
                                        {'a', &instruction.ra},
                                        {'b', &instruction.rb},
                                        {'c', &instruction.rc},
                                        {'i', &instruction.immediate}};
    for (const char operand : op->operands.syntax) {
        std::string word;
        if (operand == 'h') {
            words >> instruction.branch;
        } else if (numbers.contains(operand) && words >> word && std::isalpha(word[0]) != 0) {
            instruction.label = word;
        } else if (numbers.contains(operand)) {
            *numbers.at(operand) = std::stoi(word, nullptr, 0);
        }
    }
    return instruction;
}

std::vector<Program> parse_all(std::initializer_list<std::string> sources) {
    std::vector<Program> programs(sources.size());
    std::ranges::transform(sources, programs.begin(), parse);
    return programs;
}

} // namespace

std::mt19937 seeded(unsigned seed) {
    const char *text = std::getenv("TILEWRIGHT_SEED");
    return std::mt19937(seed + (text != nullptr ? 1000 * std::strtoul(text, nullptr, 10) : 0));
}

Program parse(const std::string &source) {
    Program program{{Label{"_start"}}};
    std::istringstream lines(source);
    for (std::string line; std::getline(lines, line, ';');) {
        std::ranges::replace_if(
            line, [](char c) { return c == ',' || c == '$' || c == '(' || c == ')'; }, ' ');
        if (const std::size_t colon = line.find(':'); colon != std::string::npos) {
            const std::size_t start = line.find_first_not_of(' ');
            program.code.emplace_back(Label{line.substr(start, colon - start)});
            line.erase(0, colon + 1);
        }
        std::istringstream words(line);
        if (std::string mnemonic; words >> mnemonic) {
            program.code.emplace_back(parse_instruction(mnemonic, words));
        }
    }
    return program;
}

std::string set(int number, std::uint32_t value) {
    return fmt::format("ilhu ${0},{1}; iohl ${0},{2};", number, value >> 16, value & 0xffff);
}

std::string dma(int opcode, int local, int offset, int size, int tag, int base) {
    const bool list = opcode < mfc::send_signal && (opcode & mfc::with_list) != 0;
    return set(70, local) + fmt::format("wrch 16,$70; wrch 17,${0}; rotqbyi $71,${0},4;", base) +
           set(70, offset) + (list ? "" : "a $70,$70,$71;") + "wrch 18,$70;" + set(70, size) +
           fmt::format("wrch 19,$70; il $70,{}; wrch 20,$70; il $70,{}; wrch 21,$70;", tag, opcode);
}

std::string wait(std::uint32_t tags, int mode) {
    return set(70, tags) + fmt::format("wrch 22,$70; il $70,{}; wrch 23,$70; rdch $72,24;", mode);
}

std::string delay(int turns) {
    return set(70, turns) + "ai $70,$70,-1; brnz $70,-4;";
}

Job::Job(const std::vector<Program> &programs)
    : storage(2 * memory_bytes), memory(&storage[-tw_spu_address(storage.data()) % memory_bytes]),
      ranges{{tw_spu_address(memory), memory_bytes, 1}} {
    for (const Program &program : programs) {
        const std::vector<std::uint8_t> &elf = elves.emplace_back(to_elf(program));
        job.spe[job.spes++] = {elf.data(), elf.size(), tw_spu_address(memory)};
    }
    job.stats = &stats;
    job.prepare = [](tw_spu_job *self) {
        for (int i = 0; i < self->spes; ++i) {
            self->spe[i].envp = self->spe[(i + 1) % self->spes].local_store;
        }
    };
}

Job::Job(std::initializer_list<std::string> sources) : Job(parse_all(sources)) {}

std::string Job::run(tw_spu_launcher launcher) {
    job.ranges = ranges.data();
    job.range_count = ranges.size();
    result = launcher(&job);
    return job.error;
}

} // namespace tilewright::spu::test
