// A pipeline from picture files to picture files, of any size.
#pragma once

#include "compiler/pipeline.h"
#include "streaming/strips.h"

namespace tilewright {

struct FileJob {
    const PictureFiles &files;
    std::vector<std::shared_ptr<PictureReader>> inputs;
    Ports ports; ///< Their names, and those of the further outputs.
    tw_context context;
    Allowance allowance;

    /// Gives `ports` the formats of the inputs.
    void read_formats();

    /// Compiles what the inputs' sizes call for. Only this step touches the pipeline.
    [[nodiscard]] Tiling prepare(Pipeline &pipeline, std::vector<double> scalars) const;

    /// Writes each output to its destination: all of them, or none.
    void run(const Tiling &tiling, const std::vector<std::filesystem::path> &destinations,
             const Progress &progress) const;

private:
    [[nodiscard]] bool is_large() const;
    [[nodiscard]] std::int64_t strip_bytes(const Tiling &tiling) const;
};

} // namespace tilewright
