// tilewright avs
#include "apps/avs/command/input.h"
#include "apps/avs/command/output.h"
#include "apps/common/calls.h"
#include "tools/front/options.h"
#include "tools/front/progress_bar.h"

#include <fmt/format.h>

namespace tilewright::avs {
namespace {

enum Format : std::uint8_t { by_name, yuv, y4m };
constexpr std::array format_names{"", "yuv", "y4m"};

struct Options {
    std::filesystem::path stream, output;
    Format format = by_name;
    cli::MachineOptions machine;
};

bool is_y4m(const Options &options) {
    const std::string ending = CLI::detail::to_lower(options.output.extension().string());
    if (options.format == by_name && !ending.empty() && ending != ".yuv" && ending != ".y4m") {
        throw UsageError(
            fmt::format("cannot tell a format from {}; end the name in .yuv or .y4m, or give --format",
                        options.output.string()));
    }
    return options.format == by_name ? ending == ".y4m" : options.format == y4m;
}

class Session {
public:
    Session(const tw_context &context, Output &output) : context_(context), output_(output) {
        apps::check(tw_avs_open(&context_, TW_HOST, &decoder_), context_);
    }
    Session(const Session &) = delete;
    Session &operator=(const Session &) = delete;
    ~Session() { tw_avs_close(decoder_); }

    std::int64_t pictures = 0, losses = 0;

    void send(std::span<const std::uint8_t> bytes) {
        apps::check(tw_avs_send(&context_, decoder_, bytes.data(), bytes.size()), context_);
        drain();
    }
    void end() {
        apps::check(tw_avs_end(&context_, decoder_), context_);
        drain();
        bar_.reset();
    }
    void show_progress(double share) { (bar_ ? *bar_ : bar_.emplace()).show(share); }
    /// A bar would run into a message, so another starts after it.
    void report(std::string_view loss) {
        bar_.reset();
        ++losses;
        fmt::print(stderr, "tilewright: {}\n", loss);
    }

private:
    void drain() {
        for (;;) {
            const tw_avs_picture *picture = nullptr;
            const tw_status status = tw_avs_receive(&context_, decoder_, &picture);
            if (status == TW_BAD_DATA || status == TW_UNSUPPORTED) {
                report(context_.error);
                continue;
            }
            apps::check(status, context_);
            if (picture == nullptr) {
                return;
            }
            const bool fits = output_.takes(*picture);
            if (fits) {
                output_.write(*picture);
                ++pictures;
            } else if (last_fitted_) {
                report(fmt::format(
                    "pictures from {} on are {}x{}, and are left out, since Y4M has one size; write "
                    "raw YUV to keep them",
                    picture->number, picture->planes[0].width, picture->planes[0].height));
            }
            last_fitted_ = fits;
        }
    }

    tw_context context_;
    Output &output_;
    tw_avs_decoder *decoder_ = nullptr;
    bool last_fitted_ = true;
    std::optional<cli::ProgressBar> bar_;
};

int decode(const Options &options) {
    const auto file = [](const std::filesystem::path &path) {
        return path == "-" || is_other(status(path)) ? "" : path;
    };
    cli::check_distinct({file(options.stream)},
                        {file(options.output), options.machine.stats, options.machine.trace});
    const bool wants_y4m = is_y4m(options);
    cli::Machine machine(options.machine);
    Input input(options.stream);
    Output output(options.output, wants_y4m);
    Session session(machine.context(), output);
    const std::string lost = input.read_video([&](std::span<const std::uint8_t> bytes) {
        session.send(bytes);
        if (input.size() > 0) {
            session.show_progress(static_cast<double>(input.position()) / static_cast<double>(input.size()));
        }
    });
    session.end();
    if (!lost.empty()) {
        session.report(lost);
    }
    if (session.pictures > 0) {
        output.commit();
        machine.write_reports();
    }
    if (session.losses > 0) {
        throw Error(session.pictures > 0
                        ? fmt::format("wrote {} pictures, with the losses above", session.pictures)
                        : fmt::format("no picture of {} could be decoded", input.name()));
    }
    return 0;
}

} // namespace
} // namespace tilewright::avs

int main(int argc, char **argv) { // NOLINT(bugprone-exception-escape): only a wrong declaration throws.
    using namespace tilewright;
    remove_staged_files_on_signals();
    avs::Options options;
    CLI::App command("Decodes AVS1-P2 video of the Jizhun profile", "tilewright avs");
    command.add_option("STREAM", options.stream, "An elementary stream or a container; - is standard input")
        ->required()
        ->type_name("FILE");
    command.add_option("-o,--output", options.output, "OUT.yuv, OUT.y4m, or - for standard output")
        ->required()
        ->type_name("FILE");
    cli::add_choice(command, "--format", options.format, avs::format_names, 1,
                    "Of the output (default: by its name, and yuv for a pipe)");
    cli::add_machine_options(command, options.machine);
    return cli::parse_and_run(command, argc, argv, [&] { return avs::decode(options); });
}
