#include "tools/front/machine.h"

#include "generators/error.h"

#include <algorithm>
#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <set>
#include <span>

namespace tilewright::cli {
namespace {

constexpr std::size_t most_events = 1 << 20;

std::string statistics(const tw_spu_machine &machine) {
    auto spes = nlohmann::ordered_json::array();
    for (const tw_spe_stats &spe : std::span(machine.stats.spe, machine.spes_used)) {
        spes.push_back({{"cycles", spe.cycles},
                        {"instructions", spe.instructions},
                        {"dual_issues", spe.dual_issues},
                        {"dependency_stall_cycles", spe.dependency_stalls},
                        {"branch_miss_cycles", spe.branch_miss_cycles},
                        {"dma_stall_cycles", spe.dma_stall_cycles},
                        {"signal_stall_cycles", spe.signal_stall_cycles},
                        {"dma_bytes", spe.dma_bytes},
                        {"dma_commands", spe.dma_commands}});
    }
    const auto total = [&](const char *field) {
        std::uint64_t sum = 0;
        for (const auto &spe : spes) {
            sum += spe[field].get<std::uint64_t>();
        }
        return sum;
    };
    const double stalled =
        static_cast<double>(total("dma_stall_cycles")) / std::max(static_cast<double>(total("cycles")), 1.);
    const nlohmann::ordered_json all{
        {"simulated", true},
        {"cycles", machine.stats.cycles},
        {"seconds", static_cast<double>(machine.stats.cycles) / TW_SPU_CYCLES_PER_SECOND},
        {"spes", machine.spes_used},
        {"local_store_bytes", machine.local_store_bytes},
        {"dma_bytes", total("dma_bytes")},
        {"dma_stall_fraction", stalled},
        {"each_spe", spes}};
    return all.dump(2) + "\n";
}

/// `write` gives a negative number if it fails. `name` is the file's, once it is in place.
template <typename Write>
void fill(const std::filesystem::path &file, const std::filesystem::path &name, Write write) {
    FILE *stream = std::fopen(file.c_str(), "wb");
    const bool written = stream != nullptr && write(stream) >= 0;
    if (stream == nullptr || std::fclose(stream) != 0 || !written) {
        throw Error(
            fmt::format("cannot write {}: {}", name.string(), std::generic_category().message(errno)));
    }
}

} // namespace

Machine::Machine(const MachineOptions &options) : options_(options) {
    if (options.target != TW_SPU && (options.spes != 0 || !options.stats.empty() || !options.trace.empty())) {
        throw UsageError("--spes, --stats and --trace are for SPEs; add --target spu");
    }
    machine_.spes = options.spes;
    if (!options.stats.empty()) {
        stats_file_ = files_.add(options.stats);
    }
    if (!options.trace.empty()) {
        trace_file_ = files_.add(options.trace);
        events_.resize(most_events);
        trace_ = {.events = events_.data(), .capacity = events_.size()};
        machine_.trace = &trace_;
    }
}

tw_context Machine::context() {
    return {.threads = options_.threads,
            .target = options_.target,
            .device = options_.device,
            .stream = options_.target == TW_SPU ? &machine_ : nullptr};
}

void Machine::write_reports() {
    if (!stats_file_.empty()) {
        fill(stats_file_, options_.stats,
             [&](FILE *stream) { return std::fputs(statistics(machine_).c_str(), stream); });
    }
    if (!trace_file_.empty()) {
        fill(trace_file_, options_.trace, [&](FILE *stream) { return tw_spu_write_trace(&trace_, stream); });
    }
    if (trace_.dropped != 0) {
        fmt::print(stderr, "tilewright: the trace has the first {} events, and leaves out {} more\n",
                   trace_.count, trace_.dropped);
    }
    files_.commit();
}

void check_distinct(const std::vector<std::filesystem::path> &read,
                    const std::vector<std::filesystem::path> &written) {
    std::set<std::filesystem::path> seen;
    const auto is_new = [&](const std::filesystem::path &file) {
        return file.empty() || seen.insert(weakly_canonical(absolute(file))).second;
    };
    std::ranges::for_each(read, is_new);
    if (const auto twice = std::ranges::find_if_not(written, is_new); twice != written.end()) {
        throw UsageError(fmt::format("{} is an input or another output; give each output a file of its own",
                                     twice->string()));
    }
}

} // namespace tilewright::cli
