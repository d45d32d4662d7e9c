#include "python/bindings/module.h"

#include "apps/common/calls.h"
#include "python/bindings/pipeline.h"
#include "runtime/cpu.h"

#include <atomic>
#include <fmt/format.h>

namespace tilewright::python {
namespace {

std::atomic<int> threads = 0;
PyObject *data_error = nullptr;

PyObject *exception_for(const Error &error) {
    const std::string_view message = error.what();
    const auto *failure = dynamic_cast<const apps::Failure *>(&error);
    if (dynamic_cast<const UsageError *>(&error) != nullptr) {
        return PyExc_ValueError;
    }
    if (failure != nullptr && failure->status == TW_BAD_DATA) {
        return data_error;
    }
    if (failure != nullptr && failure->status == TW_OUT_OF_MEMORY) {
        return PyExc_MemoryError;
    }
    const bool is_about_a_file = message.starts_with("cannot read ") ||
                                 message.starts_with("cannot write ") || message.starts_with("cannot keep ");
    return is_about_a_file ? PyExc_OSError : PyExc_RuntimeError;
}

void translate(const std::exception_ptr &thrown, void * /*payload*/) {
    try {
        std::rethrow_exception(thrown);
    } catch (const Error &error) {
        // A message may quote a file's name, or a part of a character.
        const nb::object message = nb::steal(PyUnicode_DecodeFSDefault(error.what()));
        PyErr_SetObject(exception_for(error),
                        message.attr("replace")("with --in", "as a keyword argument").ptr());
    }
}

void construct_call(Call *place, nb::handle first, nb::handle stream, nb::handle target, int count) {
    tw_context &context = (new (place) Call(first, stream))->context;
    const tw_target named = target_of(target);
    context.target = context.target == TW_CPU ? named : context.target;
    context.threads = checked_threads(count) != 0 ? count : context.threads;
}

} // namespace

int chosen_threads() {
    return threads;
}

int checked_threads(int count) {
    if (count < 0 || count > runtime::max_threads) {
        throw UsageError(fmt::format("cannot use {} threads; give from 1 to {}, or 0 for all", count,
                                     runtime::max_threads));
    }
    return count;
}

} // namespace tilewright::python

NB_MODULE(_core, module) { // NOLINT
    using namespace tilewright::python;
    start_numpy();
    nb::set_leak_warnings(false);
    nb::register_exception_translator(translate);
    data_error = PyErr_NewExceptionWithDoc(
        "tilewright._core.DataError",
        "The call is right, but what the input holds allows no result, or not all of one.", PyExc_ValueError,
        nullptr);
    module.attr("DataError") = nb::handle(data_error);
    nb::class_<Call>(module, "_Call", "Where an application runs.")
        .def("__init__", construct_call, nb::arg("first").none(), nb::arg("stream").none(), nb::arg("target"),
             nb::arg("threads"));
    module.def("_version", [] { return TILEWRIGHT_VERSION; });
    module.def(
        "set_threads", [](int count) { threads = checked_threads(count); }, nb::arg("count"),
        "Limits the threads of each call in this process. 0, the default, is all that it may use.");
    module.def(
        "get_threads", [] { return tilewright::apps::thread_count({.threads = threads}); },
        "The most threads that a call uses.");
    bind_pipeline(module);
    bind_operators(module);
    bind_pictures(module);
    bind_peaks(module);
    bind_tiling(module);
    bind_stereo(module);
    bind_segment(module);
    bind_avs(module);
}
