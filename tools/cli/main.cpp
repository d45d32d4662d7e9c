#include "runtime/program.h"
#include "tools/cli/commands.h"
#include "tools/front/options.h"
#include "tools/report_errors.h"

namespace tilewright::cli {
namespace {

constexpr const char *pipeline_help = "Pipeline text, or the name of a .tw file";

constexpr std::array apps{
    App{"stereo", "Turn a rectified pair into a disparity map or an elevation model", "GDAL"},
    App{"segment", "Grow a surface from seeds through a CT or MR volume", "ITK"},
    App{"avs", "Decode AVS video", "libavformat"}};

void add_repeated(CLI::App &command, const std::string &flag, std::vector<std::string> &words,
                  const char *form, const std::string &help) {
    command.add_option(flag, words, help)->type_name(form)->allow_extra_args(false);
}

void add_schedule(CLI::App &command, std::filesystem::path &file) {
    command.add_option("--schedule", file, "A schedule file, in place of the compiler's own choices")
        ->type_name("FILE");
}

void add_size(CLI::App &command, std::pair<int, int> &size, const std::string &help) {
    command.add_option("--size", size, help)
        ->delimiter('x')
        ->type_name("WxH")
        ->check(CLI::Range(1, runtime::max_extent).description(""));
}

void add_tune_options(CLI::App &command, TuneOptions &options) {
    constexpr double longest_budget = 30 * 24 * 3600;
    command.add_option("PIPELINE", options.pipeline,
                       "Pipeline text, a .tw file, or a module of generators (.so)");
    command.add_option("--input", options.input, "A picture like those that the pipeline will get");
    command.add_option("-o,--output", options.output, "The schedule file to write");
    command.add_option("--budget", options.budget, "Seconds, in all")
        ->capture_default_str()
        ->check(CLI::Range(1.0, longest_budget).description(""));
    add_choice(command, "--target", options.target, target_names, 0, "What to tune for (default: cpu)");
    add_threads(command, options.threads);
    add_spes(command, options.spes);
    add_size(command, options.size, "Tile or cut the picture to this size");
    options.format.type = TW_NO_TYPE;
    add_choice(command, "--type", options.format.type, type_names, TW_U8,
               "Convert the picture to this sample type");
    command
        .add_option("--channels", options.format.channels, "Repeat or leave out channels, to have this many")
        ->check(CLI::Range(1, runtime::max_channels));
    add_repeated(command, "--in", options.further_inputs, "NAME=FILE", "Bind a further input");
    add_repeated(command, "--out", options.further_outputs, "NAME",
                 "A named value to give as a further output");
    add_repeated(command, "--set", options.settings, "NAME=VALUE",
                 "Give $NAME, or a generator's scalar, its value");
    command.add_option("--generator", options.generator, "Which of the module's generators");
    add_repeated(command, "--param", options.parameters, "NAME=VALUE", "Set a GeneratorParam");
    command.add_option("--seed", options.seed, "Of the search")->capture_default_str();
    CLI::Option *bundle = command.add_option("--bundle", options.bundle,
                                             "Build candidates into this folder, to time on another machine");
    command.add_option("--results", options.results, "Write the schedule that won in this bundle")
        ->excludes(bundle);
}

CLI::Option *add_port_options(CLI::App &command, PortOptions &options, const std::string &channels_default) {
    command.add_option("PIPELINE", options.pipeline, pipeline_help)->required();
    command
        .add_option("--channels", options.format.channels,
                    "The input's channels (default: " + channels_default + ")")
        ->check(CLI::Range(1, runtime::max_channels));
    add_repeated(command, "--in", options.further_inputs, "NAME[=FORMAT]",
                 "A further input: like the first, or as in mask=u8x1, or like a picture file");
    add_repeated(command, "--out", options.further_outputs, "NAME",
                 "A named value to give as a further output");
    add_schedule(command, options.schedule);
    return add_choice(command, "--type", options.format.type, type_names, TW_U8, "The input's sample type");
}

void add_peak_options(CLI::App &command, PeakOptions &options) {
    command.add_option("SCORES", options.scores, "A picture of one f32 channel, which `run` wrote")
        ->required();
    command.add_option("--count", options.count, "The most to list")
        ->capture_default_str()
        ->check(CLI::PositiveNumber.description(""));
    command.add_option("--distance", options.distance, "The least distance between two")
        ->capture_default_str();
    if (options.corners) {
        command.add_option("--quality", options.quality, "The least score, as a share of the best")
            ->capture_default_str();
    } else {
        add_choice(command, "--method", options.method, method_names, 0,
                   "What made the scores (default: ccoeff_normed)");
    }
}

int dispatch(int argc, char **argv) {
    CLI::App app("Compiles image pipelines, and runs them.", "tilewright");
    app.set_version_flag("--version", TILEWRIGHT_VERSION);
    app.require_subcommand(1);
    int status = 0;

    RunOptions running;
    CLI::App *command = app.add_subcommand("run", "Run a pipeline on picture files");
    command->add_option("PIPELINE", running.pipeline, pipeline_help)->required();
    command->add_option("INPUT", running.inputs, "Picture files; several are a batch")->required();
    command->add_option("-o,--output", running.output, "The result's file, or a batch's folder")->required();
    add_repeated(*command, "--in", running.further_inputs, "NAME=FILE", "Bind a further input");
    add_repeated(*command, "--out", running.further_outputs, "NAME=FILE",
                 "Write a named value; for a batch, to a folder");
    add_repeated(*command, "--set", running.settings, "NAME=VALUE", "Give $NAME its value");
    command->add_option("--format", running.suffix,
                        "The format of a batch's files, such as png (default: a lossless one)");
    command
        ->add_option(
            "--memory", running.memory,
            "About how much to hold of each file, such as 2G (default: 256M); larger ones go in strips")
        ->transform(CLI::Range(Allowance::least_bytes, INT64_MAX).description(""))
        ->transform(CLI::AsSizeValue(false).description(""))
        ->type_name("SIZE");
    add_schedule(*command, running.schedule);
    add_machine_options(*command, running);
    command->callback([&] { status = run(running); });

    CompileOptions compiling;
    command = app.add_subcommand("compile", "Write a static library and its C header");
    add_port_options(*command, compiling, "any")->required();
    command->add_option("--name", compiling.name, "The name of the library and of its function")->required();
    command->add_option("--target", compiling.targets, "Back ends, with commas between (default: x86)")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->transform(CLI::IsMember({"x86", "cuda", "spu"}, CLI::ignore_case));
    command->add_option("-o,--output", compiling.folder, "The folder to write to")->required();
    command->callback([&] { status = compile(compiling); });

    ExplainOptions explaining;
    explaining.format.channels = 1;
    command = app.add_subcommand("explain", "Show the fused groups, the loop nest and the memory needed");
    add_port_options(*command, explaining, "1");
    add_choice(*command, "--target", explaining.target, target_names, 0, "The target (default: cpu)")
        ->transform(CLI::Transformer({{"x86", "cpu"}}).description(""));
    add_size(*command, explaining.size, "The size to give memory for (default: 1920x1080)");
    add_spes(*command, explaining.spes);
    command->callback([&] { status = explain(explaining); });

    TuneOptions tuning;
    add_tune_options(
        *app.add_subcommand("tune", "Search for a quicker schedule, and write it to a file")->callback([&] {
            status = tune(tuning);
        }),
        tuning);

    app.add_subcommand("ops", "List the operators")->callback([&] { status = list_operators(); });

    PeakOptions corners{.corners = true, .count = 1000};
    add_peak_options(*app.add_subcommand("corners", "List the strongest corners of a harris response, as CSV")
                          ->callback([&] { status = list_peaks(corners); }),
                     corners);
    PeakOptions matches{.corners = false, .count = 1};
    add_peak_options(*app.add_subcommand("matches", "List the best places in match_template's scores, as CSV")
                          ->callback([&] { status = list_peaks(matches); }),
                     matches);

    for (const App &other : apps) {
        app.add_subcommand(other.name, other.summary);
        if (argc > 1 && std::string_view(argv[1]) == other.name) {
            become_app(other, argv + 1);
        }
    }
    return parse_and_run(app, argc, argv, [&] { return status; });
}

} // namespace
} // namespace tilewright::cli

int main(int argc, char **argv) {
    return tilewright::report_errors([&] { return tilewright::cli::dispatch(argc, argv); });
}
