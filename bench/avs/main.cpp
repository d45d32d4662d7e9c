// Checks and times the AVS decoder beside FFmpeg's, and motion compensation by itself.
#include "bench/avs/works.h"
#include "tools/front/options.h"

#include <fmt/format.h>

namespace {

namespace fs = std::filesystem;

std::vector<fs::path> sample_streams() {
    std::vector<fs::path> streams;
    std::error_code absent;
    for (const fs::directory_entry &file :
         fs::directory_iterator(TILEWRIGHT_SOURCE_DIR "/../shared/data/avs", absent)) {
        if (file.path().extension() == ".avs") {
            streams.push_back(file);
        }
    }
    std::ranges::sort(streams);
    return streams;
}

} // namespace

int main(int argc, char **argv) { // NOLINT(bugprone-exception-escape): only a wrong declaration throws.
    using namespace tilewright;
    std::vector<fs::path> streams;
    cli::MachineOptions options;
    int runs = 9;
    std::string only;
    CLI::App command("Checks and times the AVS decoder beside FFmpeg's, and its motion compensation");
    command.add_option("STREAM", streams, "Elementary streams (default: those in ../shared/data/avs)");
    command.add_option("--runs", runs, "Of which the best counts")->check(CLI::PositiveNumber);
    command.add_option("--only", only, "One of the two tables")
        ->check(CLI::IsMember({"decoding", "compensation"}));
    cli::add_machine_options(command, options);
    return cli::parse_and_run(command, argc, argv, [&] {
        cli::Machine machine(options);
        streams = streams.empty() ? sample_streams() : streams;
        if (only != "decoding") {
            bench::time_compensation(machine.context(), runs);
        }
        if (only != "compensation" && streams.empty()) {
            fmt::print("There are no sample streams; name some to time the decoder.\n");
        } else if (only != "compensation") {
            bench::time_decoding(streams, machine.context(), runs);
        }
        machine.write_reports();
        return 0;
    });
}
