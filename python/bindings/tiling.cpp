// What tilewright.dask stands on. Arrays here always have three axes.
#include "streaming/tiling.h"
#include "python/bindings/pipeline.h"
#include "streaming/pieces.h"
#include "streaming/seams.h"

#include <algorithm>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

namespace tilewright::python {
namespace {

/// Top, bottom, left and right.
using Box = std::tuple<int, int, int, int>;
/// A dtype's name, then height, width and channels.
using Shape = std::tuple<std::string, int, int, int>;
/// Its top and left in the whole image, and an array whose pixels are packed.
using Piece = std::tuple<int, int, nb::object>;

Rectangle rectangle_of(const Box &box) {
    const auto &[top, bottom, left, right] = box;
    return {left, top, right, bottom};
}

nb::bytes bytes_of(const Contacts &contacts) {
    return nb::bytes(contacts.data(), contacts.size() * sizeof(Contact));
}

Contacts contacts_of(const nb::bytes &bytes) {
    Contacts contacts(bytes.size() / sizeof(Contact));
    std::copy_n(bytes.c_str(), contacts.size() * sizeof(Contact), reinterpret_cast<char *>(contacts.data()));
    return contacts;
}

tw_view placed(const Array &array, const tw_view &image, int top, int left) {
    tw_view view = array.view;
    if (view.type != image.type || view.channels != image.channels) {
        throw nb::value_error("a chunk does not have the shape or the dtype that its array declares");
    }
    view.x = left;
    view.y = top;
    view.image_width = image.image_width;
    view.image_height = image.image_height;
    return view;
}

class BoundTiling {
public:
    BoundTiling(BoundPipeline &pipeline, const std::vector<std::tuple<std::string, Shape>> &inputs,
                const nb::dict &settings)
        // Dask gives each task one thread.
        : context_(pipeline.adapted({.threads = 1})), tiling_(prepare(pipeline, inputs, settings)) {}

    [[nodiscard]] int passes() const { return tiling_.passes(); }

    [[nodiscard]] std::vector<Shape> outputs(int pass) const {
        std::vector<Shape> shapes;
        for (const tw_view &view : tiling_.outputs(pass)) {
            shapes.emplace_back(nb::str(dtype_of(view.type)).c_str(), view.height, view.width, view.channels);
        }
        return shapes;
    }

    [[nodiscard]] std::vector<Box> boxes(int pass, const Box &box) const {
        std::vector<Box> boxes;
        for (const tw_view &view : views(pass, box)) {
            boxes.emplace_back(view.y, view.y + view.height, view.x, view.x + view.width);
        }
        return boxes;
    }

    [[nodiscard]] nb::list run(int pass, const Box &box,
                               const std::vector<std::vector<Piece>> &windows) const {
        std::vector<tw_view> all = views(pass, box);
        std::vector<Array> held;
        std::vector<Pieces> inputs(windows.size());
        for (std::size_t i = 0; i < windows.size(); ++i) {
            for (const auto &[top, left, array] : windows[i]) {
                inputs[i].push_back(
                    placed(held.emplace_back(Call().input(array, "a chunk")), all.at(i), top, left));
            }
        }
        const std::span outputs = std::span(all).subspan(tiling_.inputs().size());
        nb::list results;
        for (tw_view &view : outputs) {
            const Array array = view.height > 0 ? new_array(view, 3) : Array{.object = nb::none()};
            view.data = array.view.data;
            results.append(array.object);
        }
        const Contacts contacts = without_gil([&] {
            run_on_pieces(tiling_, pass, rectangle_of(box), inputs, outputs, context_);
            return pass + 1 < passes() ? settle_tile(outputs[0], outputs[1], context_.threads) : Contacts{};
        });
        if (pass + 1 < passes()) {
            results.append(bytes_of(contacts));
        }
        return results;
    }

    [[nodiscard]] nb::object finish(int pass, const Box &box, nb::handle strong, nb::handle weak,
                                    const nb::bytes &seeds) const {
        // A task may run again, so it changes no argument.
        const Call call;
        const std::array planes{call.input(strong.attr("copy")(), "a plane"), call.input(weak, "a plane")};
        const tw_view place = views(pass, box).back();
        const std::array tile{placed(planes[0], place, place.y, place.x),
                              placed(planes[1], place, place.y, place.x)};
        const Contacts contacts = contacts_of(seeds);
        {
            const nb::gil_scoped_release released;
            finish_tile(tile[0], tile[1], contacts);
        }
        return planes[0].object.attr("view")("uint8").attr("reshape")(tile[0].height, -1, 1);
    }

private:
    [[nodiscard]] Tiling prepare(BoundPipeline &pipeline,
                                 const std::vector<std::tuple<std::string, Shape>> &inputs,
                                 const nb::dict &settings) const {
        Ports ports{{}, pipeline.definition().outputs};
        std::vector<tw_view> shapes;
        for (const auto &[name, shape] : inputs) {
            const auto &[dtype, height, width, channels] = shape;
            shapes.push_back(
                tw_image(nullptr, type_of(nb::str(dtype.c_str()), name.c_str()), width, height, channels));
            ports.inputs.push_back({text::lower_case(name), {shapes.back().type, channels}});
        }
        const std::vector<double> scalars = pipeline.scalars(ports, Keywords(settings));
        return {pipeline.compiling([&](Pipeline &it) { return it.passes(ports, context_.target); }), shapes,
                static_cast<int>(ports.outputs.size()) + 1, scalars};
    }

    [[nodiscard]] std::vector<tw_view> views(int pass, const Box &box) const {
        return tiling_.views(pass, rectangle_of(box));
    }

    tw_context context_;
    Tiling tiling_;
};

std::vector<nb::bytes> join(const std::vector<nb::bytes> &rims) {
    std::vector<Contacts> tiles;
    std::ranges::transform(rims, std::back_inserter(tiles), contacts_of);
    {
        const nb::gil_scoped_release released;
        tiles = join_tiles(tiles);
    }
    std::vector<nb::bytes> seeds;
    std::ranges::transform(tiles, std::back_inserter(seeds), bytes_of);
    return seeds;
}

} // namespace

void bind_tiling(nb::module_ &module) {
    using namespace nb::literals;
    nb::class_<BoundTiling>(module, "_Tiling",
                            "For `tilewright.dask` alone. A box is top, bottom, left and right.")
        .def(nb::init<BoundPipeline &, const std::vector<std::tuple<std::string, Shape>> &,
                      const nb::dict &>(),
             "pipeline"_a, "inputs"_a, "settings"_a,
             nb::sig("def __init__(self, pipeline: Pipeline, inputs: collections.abc.Sequence[tuple[str, "
                     "tuple[str, int, int, int]]], settings: dict[str, object]) -> None"))
        .def_prop_ro("passes", &BoundTiling::passes)
        .def("outputs", &BoundTiling::outputs, "number"_a,
             "The dtype, height, width and channels of a pass's outputs.")
        .def("boxes", &BoundTiling::boxes, "number"_a, "box"_a,
             "For a box of the first output, that of each input and then of each output.")
        .def("run", &BoundTiling::run, "number"_a, "box"_a, "windows"_a,
             "From each input's pieces: the outputs, or None for an empty one. Before the last pass, the two "
             "planes and their rim.",
             nb::sig("def run(self, number: int, box: collections.abc.Sequence[int], windows: "
                     "collections.abc.Sequence[typing.Any]) -> list[typing.Any]"))
        .def_static("join", join, "rims"_a, "The seeds of each tile.")
        .def("finish", &BoundTiling::finish, "number"_a, "box"_a, "strong"_a, "weak"_a, "seeds"_a,
             "A tile's edges, as bytes.");
}

} // namespace tilewright::python
