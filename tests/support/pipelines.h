// Running pipelines on reference images.
#pragma once

#include "compiler/pipeline.h"
#include "generators/args.h"
#include "tests/support/pixels.h"

namespace tilewright::test {

/// Runs on whole images, between guards, and gives each output.
std::vector<Pixels> run_all(const Executable &executable, const std::vector<Pixels> &inputs, int outputs,
                            const std::vector<double> &scalars = {}, const How &how = {});

Ports ports_for(const Pixels &input, const How &how = {});
Pixels run(const std::string &text, const Pixels &input, const How &how = {});

} // namespace tilewright::test
