#include "apps/segment/command/job.h"
#include "tools/front/options.h"

int main(int argc, char **argv) {
    using namespace tilewright;
    return exit_status_of([&] {
        segment::Job job;
        tw_segment_options &options = job.options;
        CLI::App command("Grow a surface from seeds through a CT or MR volume", "tilewright segment");
        command.add_option("VOLUME", job.volume, "NRRD, NIfTI, MetaImage, or a DICOM file or folder")
            ->required()
            ->type_name("");
        command.add_option("-o,--output", job.mask, "The mask: .nrrd, .nhdr, .nii, .nii.gz, .mha or .mhd")
            ->required()
            ->type_name("MASK");
        command.add_option("--seed", job.seeds, "Voxel indices from 0; give it once for each seed")
            ->allow_extra_args(false)
            ->type_name("X,Y,Z");
        command.add_option("--radius", options.radius,
                           "Of the ball at each seed, in mm (default: two of the longest steps)");
        command.add_option("--start", job.start, "Start from this mask, and from any seeds")
            ->type_name("MASK");
        command.add_option("--lower", options.lower, "The least value inside")->required();
        command.add_option("--upper", options.upper, "The greatest value inside")->required();
        command.add_option("--curvature", options.curvature,
                           "The weight of curvature, which stops leaks (default: 1)");
        command.add_option("--propagation", options.propagation, "The weight of the speed (default: 1)");
        command.add_option("--edge-weight", options.edge_weight,
                           "The weight of the smoothed Laplacian in the speed (default: 0)");
        command
            .add_option("--iterations", options.iterations,
                        "The most iterations (default: until the front stops)")
            ->check(CLI::Range(1, INT32_MAX).description(""));
        command.add_option("--series", job.series, "Of a DICOM folder that has several")->type_name("UID");
        command.add_option("--level-set", job.level_set, "Also write the level-set function, as floats")
            ->type_name("FILE");
        command.add_option("--preview", job.preview, "Also write three slices with the outline drawn on")
            ->type_name("FILE.png");
        cli::add_machine_options(command, job.machine);
        return cli::parse_and_run(command, argc, argv, [&] {
            segment::run(job);
            return 0;
        });
    });
}
