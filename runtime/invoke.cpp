// The way from a library's public function to its kernel. Every check comes before the first write.
#include "runtime/arguments.h"
#include "runtime/call.h"
#include "runtime/cpu.h"
#include "runtime/layout.h"
#include "runtime/work_list.h"

#include <algorithm>
#include <cinttypes>

namespace tilewright::runtime {
namespace {

class Invocation {
public:
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): clearing the unused images would slow small
    // calls.
    Invocation(Call &call, const Program &program, Dispatcher dispatcher, tw_view *const *views,
               const double *scalars)
        : call_(call), program_(program), dispatcher_(dispatcher), views_(views), scalars_(scalars) {}

    tw_status serve(Request request) {
        for (int i = 0; i < program_.images(); ++i) {
            if (views_[i] == nullptr) {
                return call_.fail(TW_BAD_ARGUMENT, "the view of %s is null",
                                  program_.image_specs(0)[i].name.data());
            }
        }
        TW_TRY(choose_variant(request));
        if (request == Request::shape) {
            report_shapes();
            return TW_OK;
        }
        for (int i = program_.inputs; i < program_.images(); ++i) {
            TW_TRY(check_output(call_, specs_[i], *views_[i], buffers_[i]));
        }
        if (request == Request::window) {
            report_windows();
            return TW_OK;
        }
        for (int i = 0; i < program_.inputs && !program_.has_work_list(); ++i) {
            TW_TRY(check_window(call_, specs_[i], buffers_[i]));
        }
        TW_TRY(choose_target(call_, program_));
        TW_TRY(check_memory());
        const Images images{specs_, views_, given_.data(), program_.inputs, program_.has_work_list()};
        if (program_.has_work_list() && views_[program_.inputs - 1]->memory == TW_HOST) {
            TW_TRY(check_items(call_, program_, images, buffers_.data()));
        }
        if (call_.target == TW_CUDA) {
            call_.images = &images;
            return static_cast<tw_status>(call_routine(TW_CUDA));
        }
        return run(images);
    }

private:
    int call_routine(int routine) {
        return dispatcher_(&call_, (variant_ * routines_per_variant) + routine, scalars_, buffers_.data());
    }

    /// The first that takes the target, the formats, the scalars and the sizes. This also finds its geometry.
    tw_status choose_variant(Request request) {
        const int targets = targets_wanted(call_.context, program_);
        for (variant_ = 0; variant_ < program_.variants; ++variant_) {
            if ((program_.variant(variant_).targets & targets) == 0 ||
                !takes_formats(program_, variant_, views_)) {
                continue;
            }
            const bool first = specs_.empty();
            specs_ = program_.image_specs(variant_);
            if (first) {
                TW_TRY(read_rectangles(request));
            }
            if (const int status = call_routine(geometry_routine); status != other_variant) {
                return static_cast<tw_status>(status);
            }
        }
        return refuse_formats(call_, program_, views_);
    }

    tw_status read_rectangles(Request request) {
        for (int i = 0; i < program_.images(); ++i) {
            tw_view view = *views_[i];
            if (request == Request::shape && i >= program_.inputs) {
                // What the pipeline leaves open stays as the caller has it.
                view = tw_image(nullptr, view.type, std::max(view.width, 1), std::max(view.height, 1),
                                std::max(view.channels, 1));
            } else if (request != Request::run && i < program_.inputs && view.image_width != 0 &&
                       view.image_height != 0) {
                view = tw_image(nullptr, view.type, view.image_width, view.image_height, view.channels);
            }
            TW_TRY(read_rectangle(call_, specs_[i], view, buffers_[i]));
        }
        return TW_OK;
    }

    void report_shapes() {
        for (int i = program_.inputs; i < program_.images(); ++i) {
            const auto [width, height, channels] = buffers_[i].image;
            *views_[i] = tw_image(nullptr, specs_[i].type, static_cast<int>(width), static_cast<int>(height),
                                  static_cast<int>(channels));
        }
    }

    void report_windows() {
        for (int i = 0; i < program_.inputs; ++i) {
            Buffer &buffer = buffers_[i];
            for (int d = 0; d < max_dimensions && program_.has_work_list(); ++d) {
                buffer.needed_min[d] = buffer.min[d];
                buffer.needed_max[d] = buffer.min[d] + buffer.extent[d] - 1;
            }
            tw_view &view = *views_[i];
            view.image_width = static_cast<int>(buffer.image[0]);
            view.image_height = static_cast<int>(buffer.image[1]);
            view.x = static_cast<int>(buffer.needed_min[0]);
            view.y = static_cast<int>(buffer.needed_min[1]);
            view.width = static_cast<int>(buffer.needed_max[0] - view.x + 1);
            view.height = static_cast<int>(buffer.needed_max[1] - view.y + 1);
        }
    }

    tw_status check_memory() {
        batch_ = std::max(views_[program_.inputs]->batch, 1);
        for (int i = 0; i < program_.images(); ++i) {
            const tw_view &view = *views_[i];
            const char *name = specs_[i].name.data();
            const bool output = i >= program_.inputs;
            if (view.data == nullptr) {
                return call_.fail(TW_BAD_ARGUMENT, "the data of %s is null", name);
            }
            if (view.memory != TW_HOST && call_.target != TW_CUDA) {
                return call_.fail(
                    TW_UNSUPPORTED,
                    "%s is in device memory, but the call does not run there; set the context's "
                    "target to TW_CUDA, or copy it to the host",
                    name);
            }
            const Layout &layout = given_[i] = Layout::of(view);
            if (view.batch < 0 || (layout.extent[Layout::batch] != batch_ && (output || view.batch > 1))) {
                return call_.fail(TW_BAD_ARGUMENT,
                                  "%s is a batch of %d, but the first output is a batch of %d", name,
                                  view.batch, batch_);
            }
            if (output && layout.overlaps_itself()) {
                return call_.fail(TW_BAD_ARGUMENT,
                                  "the samples of %s overlap: it is %dx%d with a row stride of %" PRId64
                                  " and a pixel stride of %" PRId64 "; strides are in bytes",
                                  name, view.width, view.height, layout.stride[1], layout.stride[0]);
            }
            for (int j = program_.inputs; j < i; ++j) {
                if (given_[j].data == layout.data) {
                    return call_.fail(TW_BAD_ARGUMENT,
                                      "%s and %s are the same memory; give each output its own",
                                      specs_[j].name.data(), name);
                }
            }
        }
        return TW_OK;
    }

    /// An image that the kernel cannot use in place goes through a packed copy.
    tw_status run(const Images &images) {
        std::array<Layout, max_images> used; // NOLINT(cppcoreguidelines-pro-type-member-init)
        for (int i = 0; i < program_.images(); ++i) {
            used[i] = given_[i];
            if (!given_[i].suits(specs_[i]) || images.is_overwritten(i)) {
                used[i] = given_[i].packed(specs_[i].planar != 0);
                used[i].data = call_.allocate<char>(used[i].packed_bytes());
                if (used[i].data == nullptr) {
                    return TW_OUT_OF_MEMORY;
                }
                if (i < program_.inputs || images.keeps_outputs) {
                    given_[i].copy_to(used[i]);
                }
            }
        }
        const tw_target target = call_.target;
        // The host's own stages take the instruction set from the call.
        call_.target = target == TW_SPU ? best_instruction_set() : target;
        for (int n = 0; n < batch_; ++n) {
            for (int i = 0; i < program_.images(); ++i) {
                used[i].describe(buffers_[i], n);
            }
            TW_TRY(call_routine(target));
        }
        for (int i = program_.inputs; i < program_.images(); ++i) {
            if (used[i].data != given_[i].data) {
                used[i].copy_to(given_[i]);
            }
        }
        return TW_OK;
    }

    Call &call_;
    const Program &program_;
    Dispatcher dispatcher_;
    tw_view *const *views_;
    const double *scalars_;
    int variant_ = 0;
    int batch_ = 1;
    std::span<const ImageSpec> specs_;
    std::array<Buffer, max_images> buffers_;
    std::array<Layout, max_images> given_;
};

} // namespace

tw_status tw_rt2_invoke(tw_context *context, Request request, const Program *program, Dispatcher dispatcher,
                        tw_view *const *views, const double *scalars) {
    if (context == nullptr) {
        tw_context defaults{};
        return tw_rt2_invoke(&defaults, request, program, dispatcher, views, scalars);
    }
    Call call(*context, program->name.data());
    const tw_status status = Invocation(call, *program, dispatcher, views, scalars).serve(request);
    context->scratch_needed = call.scratch_needed();
    return status;
}

} // namespace tilewright::runtime
