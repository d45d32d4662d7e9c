// What tilewright/_avs.py stands on. Each decoder is one generator's own.
#include "apps/avs/command/input.h"
#include "apps/common/array.h"
#include "apps/common/calls.h"
#include "pictures/rows.h"
#include "python/bindings/arrays.h"

#include <fmt/format.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/string.h>
#include <tilewright/avs.h>

namespace tilewright::python {
namespace {

/// The decoder's own memory lasts only until its next picture.
nb::object copy_of(const tw_view &plane) {
    const Array array = new_array(plane, 2);
    without_gil([&] { apps::copy({}, plane, array.view); });
    return array.object;
}

class Decoder {
public:
    explicit Decoder(const Call &call) : context_(call.context) {
        tw_avs_decoder *opened = nullptr;
        apps::check(tw_avs_open(&context_, TW_HOST, &opened), context_);
        decoder_.reset(opened);
    }

    void send(const nb::bytes &bytes) {
        apps::check(tw_avs_send(&context_, decoder_.get(), bytes.data(), bytes.size()), context_);
    }
    void end() { apps::check(tw_avs_end(&context_, decoder_.get()), context_); }

    nb::object receive() {
        const tw_avs_picture *picture = nullptr;
        const tw_status status =
            without_gil([&] { return tw_avs_receive(&context_, decoder_.get(), &picture); });
        if (status == TW_BAD_DATA || status == TW_UNSUPPORTED) {
            return nb::str(context_.error);
        }
        apps::check(status, context_);
        if (picture == nullptr) {
            return nb::none();
        }
        return nb::make_tuple(copy_of(picture->planes[0]), copy_of(picture->planes[1]),
                              copy_of(picture->planes[2]), picture->number, picture->type,
                              picture->field_order, picture->lost_macroblocks,
                              nb::make_tuple(picture->rate[0], picture->rate[1]),
                              nb::make_tuple(picture->sample_aspect[0], picture->sample_aspect[1]));
    }

private:
    tw_context context_;
    std::unique_ptr<tw_avs_decoder, decltype(&tw_avs_close)> decoder_{nullptr, tw_avs_close};
};

std::string read_video(const std::filesystem::path &path, nb::handle consume) {
    const nb::gil_scoped_release released;
    return avs::Input(path).read_video([&](std::span<const std::uint8_t> bytes) {
        const nb::gil_scoped_acquire acquired;
        consume(nb::bytes(bytes.data(), bytes.size()));
    });
}

nb::object interpolate(Call call, bool is_chroma, nb::handle first, nb::handle second, nb::handle blocks,
                       nb::handle out) {
    const Array reference = call.input(first, "first");
    const Array other = second.is_none() ? Array{} : call.input(second, "second");
    const Array predicted = call.output(out, reference.view, reference, "out");
    const Array list = Call().input(blocks, "blocks");
    if (list.dimensions != 2 || list.view.type != TW_I32 || row_bytes(list.view) != sizeof(tw_avs_block) ||
        !nb::cast<bool>(list.object.attr("flags").attr("c_contiguous"))) {
        throw UsageError("blocks must be rows of 9 int32: x, y, width, height, references, and two vectors");
    }
    apps::check(without_gil([&] {
                    return tw_avs_interpolate(&call.context, is_chroma ? TW_AVS_CHROMA : TW_AVS_LUMA,
                                              &reference.view, second.is_none() ? nullptr : &other.view,
                                              static_cast<const tw_avs_block *>(list.view.data),
                                              list.view.height, &predicted.view);
                }),
                call.context);
    return predicted.object;
}

} // namespace

void bind_avs(nb::module_ &module) {
    using namespace nb::literals;
    nb::class_<Decoder>(module, "_AvsDecoder")
        .def(nb::init<const Call &>(), "call"_a)
        .def("send", &Decoder::send, "piece"_a)
        .def("end", &Decoder::end)
        .def("receive", &Decoder::receive, "The fields of a Frame, what was lost, or None for want of bytes.",
             nb::sig("def receive(self) -> tuple[typing.Any, ...] | str | None"));
    module.def("_read_avs", read_video, "path"_a, "consume"_a,
               "Hands on a file's elementary stream in pieces, and gives what its container has lost.",
               nb::sig("def _read_avs(path: tilewright._types.File, consume: "
                       "collections.abc.Callable[[bytes], None]) -> str"));
    module.def("_interpolate_avs", interpolate, "call"_a, "is_chroma"_a, "first"_a.none(), "second"_a.none(),
               "blocks"_a, "out"_a.none());
}

} // namespace tilewright::python
