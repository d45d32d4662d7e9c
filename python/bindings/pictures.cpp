// Picture files: `read_picture`, `write_picture` and `Pipeline.run_file`.
#include "apps/common/calls.h"
#include "compiler/files.h"
#include "python/bindings/pipeline.h"
#include "streaming/job.h"

#include <algorithm>
#include <fmt/format.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>
#include <set>

namespace tilewright::python {
namespace {

namespace fs = std::filesystem;

const PictureFiles &files() {
    const nb::object capsule = nb::module_::import_("tilewright._codecs").attr("files");
    return *static_cast<const PictureFiles *>(nb::borrow<nb::capsule>(capsule).data());
}

std::shared_ptr<PictureReader> open(const fs::path &path, const Allowance &allowance) {
    // This raises the usual FileNotFoundError.
    nb::module_::import_("os").attr("stat")(path);
    const PictureFiles &codecs = files();
    const nb::gil_scoped_release released;
    return codecs.open(path, allowance);
}

Array packed(nb::handle image, const char *name) {
    const nb::object ascontiguousarray = nb::module_::import_("numpy").attr("ascontiguousarray");
    const Array array = Call(image).further(image, name);
    if (array.view.memory != TW_HOST || array.view.batch > 1) {
        throw UsageError(fmt::format("{} must be one image, on the host", name));
    }
    const nb::object copy = ascontiguousarray(array.memory.is_valid() ? array.memory : array.object);
    return Call(copy).input(copy, name);
}

nb::object read_picture(const fs::path &path) {
    const auto reader =
        open(path, {.bytes = INT64_MAX, .threads = apps::thread_count({.threads = chosen_threads()})});
    const Array array = new_array(reader->shape, reader->shape.channels > 1 ? 3 : 2);
    {
        const nb::gil_scoped_release released;
        reader->read(0, array.view.height, static_cast<char *>(array.view.data));
    }
    return array.object;
}

void write_picture(const fs::path &path, nb::handle image) {
    const Array array = packed(image, "image");
    const PictureFiles &codecs = files();
    const nb::gil_scoped_release released;
    StagedFiles staged;
    codecs.create(array.view, path, staged.add(path))
        ->write(0, array.view.height, static_cast<const char *>(array.view.data));
    staged.commit();
}

void run_file(BoundPipeline &self, const fs::path &source,
              const std::variant<fs::path, std::vector<fs::path>> &destination, std::int64_t memory,
              const nb::kwargs &arguments) {
    const auto *only = std::get_if<fs::path>(&destination);
    const std::vector<fs::path> destinations =
        only != nullptr ? std::vector{*only} : std::get<1>(destination);
    std::set<fs::path> distinct;
    for (const fs::path &path : destinations) {
        distinct.insert(weakly_canonical(absolute(path)));
    }
    if (const std::size_t count = self.definition().outputs.size() + 1;
        destinations.size() != count || distinct.size() != count) {
        throw UsageError(fmt::format("the pipeline has {} outputs; give each a file of its own", count));
    }
    if (memory < Allowance::least_bytes) {
        throw UsageError(fmt::format("memory is in bytes, and must be at least {}", Allowance::least_bytes));
    }
    const tw_context context = self.adapted({.threads = chosen_threads()});
    FileJob job{
        files(),
        {},
        {{{main_input, {}}}, self.definition().outputs},
        context,
        {memory, apps::thread_count(context), weakly_canonical(absolute(destinations[0])).parent_path()}};
    job.inputs.push_back(open(source, job.allowance));
    const Keywords keywords(arguments);
    std::vector<Array> arrays;
    for (const auto &[name, object] : keywords.arrays) {
        job.ports.inputs.push_back({name, {}});
        job.inputs.push_back(
            nb::hasattr(object, "__fspath__")
                ? open(nb::cast<fs::path>(object), job.allowance)
                : std::make_shared<MemoryReader>(arrays.emplace_back(packed(object, name.c_str())).view));
    }
    job.read_formats();
    const std::vector<double> scalars = self.scalars(job.ports, keywords);
    const Tiling tiling = self.compiling([&](Pipeline &pipeline) { return job.prepare(pipeline, scalars); });
    const nb::gil_scoped_release released;
    job.run(tiling, destinations, [](double) {
        const nb::gil_scoped_acquire acquired;
        if (PyErr_CheckSignals() != 0) {
            throw nb::python_error();
        }
    });
}

} // namespace

void bind_run_file(nb::class_<BoundPipeline> &pipeline) {
    using namespace nb::literals;
    pipeline.def(
        "run_file", run_file, "source"_a, "destination"_a, nb::kw_only(),
        "memory"_a = Allowance::default_bytes, "arguments"_a,
        R"(Runs the pipeline from a picture file of any size to another, as `tilewright run` does.

Args:
    destination: With named outputs, a file for the result and then for each of them.
    memory: About how many bytes of pixels to hold at once.
    arguments: As for a call. A further input may also be a `pathlib.Path`.)",
        nb::sig("def run_file(self, source: tilewright._types.File, destination: tilewright._types.File | "
                "collections.abc.Sequence[tilewright._types.File], *, memory: int = ..., **arguments: "
                "object) -> None"));
}

void bind_pictures(nb::module_ &module) {
    using namespace nb::literals;
    module.def("read_picture", read_picture, "path"_a,
               "Decodes a picture file as gray or RGB, with alpha if it has any, and upright.",
               nb::sig("def read_picture(path: tilewright._types.File) -> numpy.typing.NDArray[typing.Any]"));
    module.def("write_picture", write_picture, "path"_a, "image"_a,
               "Writes the samples as they are, in the format that the suffix names. A failure leaves the "
               "file as it was.",
               nb::sig("def write_picture(path: tilewright._types.File, image: object) -> None"));
}

} // namespace tilewright::python
