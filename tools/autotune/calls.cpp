#include "tools/autotune/calls.h"

#include "compiler/executable.h"
#include "generators/error.h"

#include <bit>
#include <fmt/format.h>

namespace tilewright::tune {
namespace {

/// A launch is too short to time alone.
constexpr int device_calls = 8;
constexpr char marker = '\xA5';
constexpr std::size_t guard_bytes = 4096;
constexpr int row_padding = 5;

constexpr std::array<std::pair<int, int>, 6> awkward_sizes{
    {{1, 1}, {1, 37}, {37, 1}, {7, 5}, {67, 131}, {1007, 377}}};

/// Users' images start cache lines, as OpenCV's and NumPy's do.
char *aligned_within(std::string &memory, std::size_t bytes) {
    memory.resize(bytes + runtime::Scratch::alignment);
    void *start = memory.data();
    std::size_t space = memory.size();
    return static_cast<char *>(std::align(runtime::Scratch::alignment, bytes, start, space));
}

} // namespace

Workspace::Workspace(const Job &work) : job(work), memories_(work.inputs.size() + work.outputs.size()) {
    if (job.target == TW_CUDA && queue_.emplace(call_).open() != TW_OK) {
        throw Error(context_.error);
    }
    for (std::size_t i = 0; i < memories_.size(); ++i) {
        const bool is_input = i < job.inputs.size();
        const Shape &shape = is_input ? job.inputs[i] : job.outputs[i - job.inputs.size()];
        const auto bytes = static_cast<std::int64_t>(shape.bytes());
        char *data = queue_ ? queue_->allocate(bytes) : aligned_within(memories_[i], bytes);
        if (data == nullptr ||
            (is_input && queue_ && queue_->upload(data, job.samples[i].data(), bytes) != TW_OK)) {
            throw Error(context_.error);
        }
        if (is_input && !queue_) {
            std::ranges::copy(job.samples[i], data);
        }
        views.emplace_back(shape.view(data)).memory = queue_ ? TW_DEVICE : TW_HOST;
    }
}

void Workspace::wait() {
    if (queue_ && queue_->wait() != TW_OK) {
        throw Error(context_.error);
    }
}

Loaded::Loaded(const Job &job, const Compiled &compiled)
    : job_(job), object_(compiled.object), invoke_(reinterpret_cast<decltype(invoke_)>(
                                               object_.symbol(std::string(executable_name) + invoke_suffix))),
      scalars_(job.scalars), context_{.threads = job.threads, .target = job.target} {
    scalars_.resize(scalars_.size() + compiled.clocks);
}

tw_status Loaded::invoke(runtime::Request request, std::vector<tw_view> &views) {
    std::array<tw_view *, runtime::max_images> pointers{};
    std::ranges::transform(views, pointers.begin(), [](tw_view &view) { return &view; });
    machine_ = {.spes = job_.threads};
    context_.stream = job_.target == TW_SPU ? &machine_ : nullptr;
    return invoke_(&context_, request, pointers.data(), scalars_.data());
}

double Loaded::time(Workspace &workspace) {
    std::fill(scalars_.begin() + std::ssize(job_.scalars), scalars_.end(), 0);
    const int calls = job_.target == TW_CUDA ? device_calls : 1;
    const Clock::time_point start = Clock::now();
    for (int i = 0; i < calls; ++i) {
        if (invoke(runtime::Request::run, workspace.views) != TW_OK) {
            throw Error(context_.error);
        }
    }
    workspace.wait();
    return job_.target == TW_SPU ? static_cast<double>(machine_.stats.cycles) : seconds_since(start) / calls;
}

std::vector<double> Loaded::clocks() const {
    std::vector<double> ticks;
    for (const double slot : std::span(scalars_).subspan(job_.scalars.size())) {
        ticks.push_back(static_cast<double>(std::bit_cast<std::uint64_t>(slot)));
    }
    return ticks;
}

/// Each output gets padded rows between guards, all of which is in the digest.
std::string Loaded::result_of(std::vector<tw_view> views) {
    std::vector<std::string> memories(job_.outputs.size());
    for (std::size_t i = 0; i < memories.size(); ++i) {
        tw_view &view = views[job_.inputs.size() + i];
        const Shape padded{view.type, view.width + row_padding, view.height, view.channels,
                           job_.outputs[i].planar};
        memories[i].assign(padded.bytes() + (2 * guard_bytes), marker);
        const tw_view rectangle = std::exchange(view, padded.view(&memories[i][guard_bytes]));
        std::tie(view.x, view.y, view.width) = std::tie(rectangle.x, rectangle.y, rectangle.width);
    }
    if (invoke(runtime::Request::run, views) != TW_OK) {
        return context_.error;
    }
    std::string digests;
    for (const std::string &memory : memories) {
        digests += fmt::format("{:016x}", std::hash<std::string>()(memory));
    }
    return digests;
}

std::vector<std::pair<std::string, std::string>> Loaded::results() {
    std::vector<tw_view> whole;
    for (std::size_t i = 0; i < job_.inputs.size(); ++i) {
        whole.push_back(job_.inputs[i].view(job_.samples[i].data()));
    }
    std::ranges::transform(job_.outputs, std::back_inserter(whole),
                           [](const Shape &shape) { return shape.view(nullptr); });
    std::vector results{std::pair{std::string("the given size"), result_of(whole)}};

    for (const auto &[width, height] : awkward_sizes) {
        // Small images, for those that are as large as the first; then small rectangles of the large result.
        std::vector<tw_view> small = whole;
        std::vector<tw_view> part = whole;
        for (std::size_t i = 0; i < whole.size(); ++i) {
            const bool is_output = i >= job_.inputs.size();
            if (is_output || (whole[i].width == whole[0].width && whole[i].height == whole[0].height)) {
                small[i].width = std::min(width, whole[i].width);
                small[i].height = std::min(height, whole[i].height);
            }
            if (is_output) {
                part[i] = small[i];
                part[i].x = std::min(whole[i].width - part[i].width, width + 2);
                part[i].y = whole[i].height - part[i].height;
            }
        }
        const bool has_shape = invoke(runtime::Request::shape, small) == TW_OK;
        results.emplace_back(fmt::format("an image of {}x{}", width, height),
                             has_shape ? result_of(small) : context_.error);
        results.emplace_back(fmt::format("a rectangle of {}x{}", width, height), result_of(part));
    }
    return results;
}

std::vector<std::string> Loaded::outputs() {
    std::vector<tw_view> views;
    std::vector<std::string> outputs(job_.outputs.size());
    for (std::size_t i = 0; i < job_.inputs.size(); ++i) {
        views.push_back(job_.inputs[i].view(job_.samples[i].data()));
    }
    for (std::size_t i = 0; i < outputs.size(); ++i) {
        outputs[i].resize(job_.outputs[i].bytes());
        views.push_back(job_.outputs[i].view(outputs[i].data()));
    }
    if (invoke(runtime::Request::run, views) != TW_OK) {
        throw Error(context_.error);
    }
    return outputs;
}

} // namespace tilewright::tune
