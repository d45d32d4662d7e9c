// The contract between generated code and the runtime. The compiler embeds these structs as bytes.
#pragma once

#include "runtime/abi.h"

#include <array>
#include <cstdint>
#include <span>

namespace tilewright::runtime {

struct Call;

inline constexpr int max_images = 32;
inline constexpr int max_dimensions = 3;
/// Leaves room in an int32 coordinate for halos, reflections and channels.
inline constexpr int max_extent = 1 << 28;
inline constexpr int max_channels = 4096;

using Name = std::array<char, 64>;

/// An image or an intermediate as generated code sees it. Dimensions are x, y, channel.
struct Buffer {
    using Coordinates = std::array<std::int64_t, max_dimensions>;

    void *data;
    Coordinates min, extent;
    Coordinates stride;                 ///< In samples.
    Coordinates image;                  ///< The size of the whole image.
    Coordinates needed_min, needed_max; ///< For an input: the window that the outputs need.
    std::int64_t batch, batch_stride;   ///< For a kernel that takes a whole batch. The stride is in samples.

    /// Counted from the buffer's first point.
    template <typename T>
    [[nodiscard]] T *row(std::int64_t y, std::int64_t channel = 0) const {
        return static_cast<T *>(data) + (y * stride[1]) + (channel * stride[2]);
    }
};

struct ImageSpec {
    Name name;
    tw_type type;
    std::int32_t channels;   ///< 0: any.
    std::int32_t dimensions; ///< Those beyond it have extent 1.
    std::int32_t planar;     ///< Whether the code wants x, rather than the channel, innermost.
    /// For CUDA: where the code uses it. The host reads an input from which it makes a table.
    std::int32_t on_device, on_host;
};

/// The pipeline compiled by one back end for one set of image formats, and perhaps for some of its
/// parameters' values. The ImageSpecs of its inputs and outputs follow it.
struct Variant {
    std::int32_t targets; ///< Bit t is set if there is code for tw_target t.
};

/// The head of a description, which goes on with each Variant.
struct Program {
    Name name;
    std::int32_t inputs, outputs, variants;
    std::int32_t targets; ///< Of all variants.
    /// Over a work list, which is then the last input: each item's outputs. Other sides are 0.
    std::array<std::int32_t, max_dimensions> work_window;

    [[nodiscard]] int images() const { return inputs + outputs; }
    [[nodiscard]] bool has_work_list() const { return work_window[0] != 0; }
    [[nodiscard]] const Variant &variant(int number) const {
        const std::size_t bytes = sizeof(Variant) + (images() * sizeof(ImageSpec));
        return *reinterpret_cast<const Variant *>(reinterpret_cast<const char *>(this + 1) +
                                                  (number * bytes));
    }
    [[nodiscard]] std::span<const ImageSpec> image_specs(int number) const {
        return {reinterpret_cast<const ImageSpec *>(&variant(number) + 1),
                static_cast<std::size_t>(images())};
    }
};

/// A variant's routines: one that gives its geometry, and a kernel for each tw_target.
/// Geometry checks requirements, and sets `image` for the outputs and `needed_*` for the inputs.
inline constexpr int geometry_routine = 0;
/// What geometry returns for scalars or sizes that a later variant is meant for.
inline constexpr int other_variant = -1;
inline constexpr int routines_per_variant = 8;

using Routine = int (*)(Call *call, const double *scalars, Buffer *images);

/// Runs routine number `variant * routines_per_variant + routine`, and returns a tw_status.
using Dispatcher = int (*)(Call *call, int routine, const double *scalars, Buffer *images);

enum class Request : std::int32_t { // NOLINT(performance-enum-size): generated code passes an i32.
    run,
    shape, ///< Sets the type, channels and size of the output views.
    window ///< Sets the rectangle of the input views to what the output views need.
};

/// What a library's public functions call. `views` has the inputs, then the outputs.
extern "C" tw_status tw_rt2_invoke(tw_context *context, Request request, const Program *program,
                                   Dispatcher dispatcher, tw_view *const *views, const double *scalars);

} // namespace tilewright::runtime
