#include "apps/stereo/command/job.h"
#include "compiler/files.h"
#include "generators/error.h"
#include "tools/front/options.h"

int main(int argc, char **argv) {
    using namespace tilewright;
    return exit_status_of([&] {
        stereo::Job job;
        tw_stereo_options &options = job.options;
        CLI::App command("Turn a rectified pair into a disparity map or an elevation model",
                         "tilewright stereo");
        command.add_option("LEFT", job.left, "Any raster that GDAL reads")->required()->type_name("");
        command.add_option("RIGHT", job.right, "Left (x, y) matches right (x - d, y)")
            ->required()
            ->type_name("");
        command
            .add_option("-o,--output", job.heights,
                        "The heights, as a GeoTIFF of floats with NaN where unknown")
            ->required()
            ->type_name("FILE.tif")
            ->check(
                CLI::Validator([](const std::string &name) { return name.empty() ? "is empty" : ""; }, ""));
        const auto set_range = [&](const std::pair<int, int> &range) {
            options.has_range = 1;
            std::tie(options.min_disparity, options.max_disparity) = range;
        };
        command
            .add_option_function<std::pair<int, int>>(
                "--range", set_range, "The disparities d to try (default: found from the pair)")
            ->delimiter(':')
            ->type_name("MIN:MAX");
        command
            .add_option("--vertical", options.vertical,
                        "The rows by which the rectification may be off (default: 0)")
            ->type_name("ROWS");
        const CLI::Option *scale = command.add_option("--height-scale", options.height_scale,
                                                      "Height is offset + scale * d (default: 1)");
        command.add_option("--height-offset", options.height_offset, "(default: 0)");
        const CLI::Option *no_data = command.add_option(
            "--no-data", options.no_data, "A value that means no data, besides what the files say");
        command.add_option("--confidence", job.confidence, "Also write each match's score, from 0 to 1")
            ->type_name("FILE.tif");
        command
            .add_option("--filled", job.filled,
                        "Also write a mask of the heights that come from their surroundings")
            ->type_name("FILE.tif");
        command.add_option("--relief", job.relief, "Also write a shaded relief")->type_name("FILE.png");
        command
            .add_option("--memory", options.memory,
                        "Working memory, such as 2G (default: 768M); larger scenes go in tiles")
            ->check(CLI::PositiveNumber.description(""))
            ->transform(CLI::AsSizeValue(false).description(""))
            ->type_name("SIZE");
        cli::add_machine_options(command, job.machine);
        return cli::parse_and_run(command, argc, argv, [&] {
            if (*scale && options.height_scale == 0) {
                throw UsageError("--height-scale is 0, which would make every height the same");
            }
            options.has_no_data = *no_data ? 1 : 0;
            remove_staged_files_on_signals();
            stereo::run(job);
            return 0;
        });
    });
}
