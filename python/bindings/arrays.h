// Python's arrays as views, with no copy. NumPy's go through its C API, and all others through DLPack.
#pragma once

#include "python/bindings/module.h"
#include "runtime/abi.h"

namespace tilewright::python {

void start_numpy();

struct Array {
    tw_view view{};
    int dimensions = 2; ///< Row and column; then channel; then, with 4, a batch before them.
    nb::object object;  ///< As the caller knows it.
    nb::object memory;  ///< What keeps the samples alive, if that does not.
};

/// Whether it is meant as an array, rather than as a number or a word.
bool is_array(nb::handle object);

/// Throws TypeError, about the argument `name`, if there is none for the NumPy dtype.
tw_type type_of(nb::handle dtype, const char *name);
nb::object dtype_of(tw_type type);

/// A new NumPy array, packed and not initialised.
Array new_array(const tw_view &shape, int dimensions);

/// The arrays of one call, and where it runs.
class Call {
public:
    /// On the host.
    Call() = default;
    /// With `first` on a GPU, the call runs there: on `stream`, or if that is None, on the current stream of
    /// the array's library.
    explicit Call(nb::handle first, nb::handle stream = nb::none());

    [[nodiscard]] Array input(nb::handle object, const char *name) const;
    /// The same, from anything that NumPy can make f32 of.
    [[nodiscard]] Array weights(nb::handle object, const char *name) const;
    /// A list is taken for weights, and anything else as it is.
    [[nodiscard]] Array further(nb::handle object, const char *name) const {
        const bool is_list = nb::isinstance<nb::list>(object) || nb::isinstance<nb::tuple>(object);
        return is_list ? weights(object, name) : input(object, name);
    }

    /// `given`, which must have the shape and type; or if that is None, a new array of the kind of `like`.
    [[nodiscard]] Array output(nb::handle given, tw_view shape, const Array &like, const char *name) const;

    tw_context context{.threads = chosen_threads()};

private:
    [[nodiscard]] Array read(nb::handle object, const char *name, bool writes) const;
};

} // namespace tilewright::python
