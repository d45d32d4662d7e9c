#include "python/bindings/arrays.h"

#include "generators/error.h"
#include "runtime/program.h"

#include <algorithm>
#include <fmt/format.h>
#include <nanobind/ndarray.h>
#include <numpy/arrayobject.h>
#include <span>

namespace tilewright::python {
namespace {

/// Indexed by tw_type.
constexpr std::array numpy_types{NPY_NOTYPE, NPY_UINT8, NPY_INT8,    NPY_UINT16, NPY_INT16,
                                 NPY_UINT32, NPY_INT32, NPY_FLOAT32, NPY_FLOAT64};

using Sides = std::span<const std::int64_t>;

nb::object foreign(const char *function) {
    return nb::module_::import_("tilewright._foreign").attr(function);
}

nb::object checked(PyObject *result) {
    if (result == nullptr) {
        throw nb::python_error();
    }
    return nb::steal(result);
}

[[noreturn]] void refuse_type(const char *name, std::string_view type) {
    throw nb::type_error(
        fmt::format("{} has samples of {}; convert it to uint8, uint16, int16, int32 or float32", name, type)
            .c_str());
}

tw_type type_of(PyArray_Descr *dtype, const char *name) {
    const auto *found = std::ranges::find(numpy_types, dtype->type_num);
    if (found == numpy_types.end()) {
        refuse_type(name, nb::str(nb::handle(reinterpret_cast<PyObject *>(dtype))).c_str());
    }
    return static_cast<tw_type>(found - numpy_types.begin());
}

/// A stride of 0 would mean a packed one to the runtime.
bool is_broadcast(Sides sides, Sides strides) {
    for (std::size_t d = 0; d < sides.size(); ++d) {
        if (strides[d] == 0 && sides[d] > 1) {
            return true;
        }
    }
    return false;
}

/// `strides` are in units of `unit` bytes.
tw_view view_of(void *data, tw_type type, Sides sides, Sides strides, int unit, const char *name) {
    const auto is_wrong = [](std::int64_t side) { return side < 1 || side > runtime::max_extent; };
    if (sides.size() < 2 || sides.size() > 4 || std::ranges::any_of(sides, is_wrong)) {
        throw UsageError(
            fmt::format("{} has the shape ({}); it must be (height, width), (height, width, channels) "
                        "or (batch, height, width, channels), each from 1 to 2^28",
                        name, fmt::join(sides, ", ")));
    }
    const std::size_t row = sides.size() == 4 ? 1 : 0;
    const auto stride = [&](std::size_t d) {
        return d < sides.size() && sides[d] > 1 ? strides[d] * unit : 0;
    };
    tw_view view = tw_image(data, type, static_cast<int>(sides[row + 1]), static_cast<int>(sides[row]),
                            sides.size() > 2 ? static_cast<int>(sides.back()) : 1);
    view.row_stride = stride(row);
    view.pixel_stride = stride(row + 1);
    view.channel_stride = stride(row + 2);
    if (row == 1) {
        view.batch = static_cast<int>(sides[0]);
        view.batch_stride = stride(0);
    }
    return view;
}

Array from_numpy(nb::handle object, const char *name, bool writes) {
    auto *array = reinterpret_cast<PyArrayObject *>(object.ptr());
    const tw_type type = type_of(PyArray_DESCR(array), name);
    const Sides sides(PyArray_DIMS(array), PyArray_NDIM(array));
    const Sides strides(PyArray_STRIDES(array), sides.size());
    const tw_view view = view_of(PyArray_DATA(array), type, sides, strides, 1, name);
    const bool is_plain = PyArray_ISNOTSWAPPED(array) && !is_broadcast(sides, strides);
    if (writes && !(is_plain && PyArray_ISWRITEABLE(array))) {
        throw UsageError(fmt::format("{} is read-only, broadcast or byte-swapped; give a plain array", name));
    }
    if (!is_plain) {
        return from_numpy(checked(PyArray_FROM_OTF(object.ptr(), numpy_types[type], NPY_ARRAY_CARRAY)), name,
                          false);
    }
    return {view, PyArray_NDIM(array), nb::borrow(object)};
}

Array from_device(const nb::object &capsule, const char *name, int device) {
    const auto tensor = nb::cast<nb::ndarray<nb::ro>>(capsule);
    const std::array types{nb::dtype<std::uint8_t>(), nb::dtype<std::int8_t>(),   nb::dtype<std::uint16_t>(),
                           nb::dtype<std::int16_t>(), nb::dtype<std::uint32_t>(), nb::dtype<std::int32_t>(),
                           nb::dtype<float>(),        nb::dtype<double>()};
    const auto *type = std::ranges::find(types, tensor.dtype());
    if (type == types.end()) {
        refuse_type(name, "a type that no pipeline takes");
    }
    const Sides sides(tensor.shape_ptr(), tensor.ndim());
    const Sides strides(tensor.stride_ptr(), tensor.ndim());
    Array array{view_of(const_cast<void *>(tensor.data()),
                        static_cast<tw_type>(TW_U8 + (type - types.begin())), sides, strides,
                        static_cast<int>(tensor.itemsize()), name),
                static_cast<int>(sides.size())};
    if (is_broadcast(sides, strides)) {
        throw UsageError(fmt::format("{} is broadcast; make it contiguous", name));
    }
    if (tensor.device_id() != device) {
        throw UsageError(
            fmt::format("{} is on GPU {}, but the image is on GPU {}", name, tensor.device_id(), device));
    }
    array.view.memory = TW_DEVICE;
    using Tensor = std::remove_const_t<decltype(tensor)>;
    array.memory =
        nb::capsule(new Tensor(tensor), [](void *held) noexcept { delete static_cast<Tensor *>(held); });
    return array;
}

class Shape {
public:
    Shape(const tw_view &view, int dimensions)
        : sides_{std::max(view.batch, 1), view.height, view.width, view.channels}, dimensions_(dimensions) {}

    [[nodiscard]] Sides sides() const { return Sides(sides_).subspan(dimensions_ == 4 ? 0 : 1, dimensions_); }
    /// A missing axis counts as one of length 1.
    bool operator==(const Shape &other) const { return sides_ == other.sides_; }

private:
    std::array<std::int64_t, 4> sides_;
    int dimensions_;
};

} // namespace

void start_numpy() {
    if (PyArray_ImportNumPyAPI() < 0) {
        throw nb::python_error();
    }
}

bool is_array(nb::handle object) {
    PyObject *raw = object.ptr();
    const bool is_scalar = PyArray_IsAnyScalar(raw) || PyArray_IsZeroDim(raw);
    return !is_scalar && !object.is_none();
}

tw_type type_of(nb::handle dtype, const char *name) {
    const nb::object proper = nb::module_::import_("numpy").attr("dtype")(dtype);
    return type_of(reinterpret_cast<PyArray_Descr *>(proper.ptr()), name);
}

nb::object dtype_of(tw_type type) {
    return checked(reinterpret_cast<PyObject *>(PyArray_DescrFromType(numpy_types[type])));
}

Array new_array(const tw_view &shape, int dimensions) {
    const Shape wanted(shape, dimensions);
    return from_numpy(checked(PyArray_SimpleNew(dimensions, wanted.sides().data(), numpy_types[shape.type])),
                      "the result", true);
}

Call::Call(nb::handle first, nb::handle stream) {
    if (!PyArray_Check(first.ptr())) {
        if (const nb::object device = foreign("gpu_of")(first); !device.is_none()) {
            context.target = TW_CUDA;
            context.device = nb::cast<int>(device);
            context.stream = PyLong_AsVoidPtr(foreign("stream_for")(first, stream).ptr());
            return;
        }
    }
    if (!stream.is_none()) {
        throw UsageError("stream is for an image on a GPU, and this one is on the host");
    }
}

Array Call::read(nb::handle object, const char *name, bool writes) const {
    if (PyArray_Check(object.ptr())) {
        return from_numpy(object, name, writes);
    }
    Array array;
    if (foreign("gpu_of")(object).is_none()) {
        array = from_numpy(foreign("on_host")(object, name, writes), name, writes);
        array.memory = array.object;
    } else if (context.target == TW_CUDA) {
        array = from_device(foreign("export")(object, reinterpret_cast<std::uintptr_t>(context.stream)), name,
                            context.device);
    } else {
        throw UsageError(fmt::format("{} is on a GPU, but the image is on the host; move one of them", name));
    }
    array.object = nb::borrow(object);
    return array;
}

Array Call::input(nb::handle object, const char *name) const {
    return read(object, name, false);
}

Array Call::weights(nb::handle object, const char *name) const {
    if (!PyArray_Check(object.ptr()) && !foreign("gpu_of")(object).is_none()) {
        return input(object, name);
    }
    nb::object converted = checked(PyArray_FROM_OTF(object.ptr(), NPY_FLOAT32, NPY_ARRAY_FORCECAST));
    if (PyArray_NDIM(reinterpret_cast<PyArrayObject *>(converted.ptr())) == 1) {
        converted = converted.attr("reshape")(1, -1);
    }
    return input(converted, name);
}

Array Call::output(nb::handle given, tw_view shape, const Array &like, const char *name) const {
    // One channel has an axis only where the input's one channel has.
    int dimensions = shape.channels > 1 || (like.dimensions == 3 && like.view.channels == 1) ? 3 : 2;
    dimensions = like.dimensions == 4 ? 4 : dimensions;
    shape.batch = like.view.batch;
    const Shape wanted(shape, dimensions);
    if (given.is_none() && like.view.memory == TW_HOST) {
        return new_array(shape, dimensions);
    }
    if (given.is_none()) {
        nb::list sides;
        for (const std::int64_t side : wanted.sides()) {
            sides.append(side);
        }
        return read(foreign("empty_like")(like.object, nb::tuple(sides), nb::str(dtype_of(shape.type))), name,
                    true);
    }
    Array array = read(given, name, true);
    if (const Shape found(array.view, array.dimensions); found != wanted || array.view.type != shape.type) {
        throw UsageError(fmt::format("{} is {} with the shape ({}), but the result is {} with the shape ({})",
                                     name, nb::str(dtype_of(array.view.type)).c_str(),
                                     fmt::join(found.sides(), ", "), nb::str(dtype_of(shape.type)).c_str(),
                                     fmt::join(wanted.sides(), ", ")));
    }
    return array;
}

} // namespace tilewright::python
