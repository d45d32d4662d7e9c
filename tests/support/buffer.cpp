#include "tests/support/buffer.h"

#include "tests/support/random.h"

#include <algorithm>
#include <sys/mman.h>

namespace tilewright::test {
namespace {

constexpr std::uint8_t marker = 0xA5;
constexpr std::size_t page = 4096;

} // namespace

Arrangement Arrangement::any(Random &random) {
    return {.row_padding = random.pick({0, random.between(1, 70)}),
            .upside_down = random.chance(0.25),
            .planar = random.chance(0.2),
            .guard_at_start = random.chance(0.5)};
}

Buffer::Buffer(const tw_view &shape, Arrangement arrangement) : view(shape) {
    const std::int64_t sample = tw_type_size(view.type);
    const std::int64_t planes = arrangement.planar ? view.channels : 1;
    view.pixel_stride = sample * view.channels / planes;
    view.row_stride = (view.pixel_stride * view.width) + (sample * arrangement.row_padding);
    view.channel_stride = arrangement.planar ? view.row_stride * view.height : sample;
    const std::size_t bytes = (view.row_stride * view.height * planes) - (sample * arrangement.row_padding);

    size_ = (bytes + page - 1) / page * page;
    const std::size_t mapped = size_ + (2 * page);
    auto *start =
        static_cast<std::uint8_t *>(mmap(nullptr, mapped, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    usable_.reset(start + page, [=](std::uint8_t *) { munmap(start, mapped); });
    mprotect(usable_.get(), size_, PROT_READ | PROT_WRITE);
    std::fill_n(usable_.get(), size_, marker);

    std::uint8_t *data = usable_.get() + (arrangement.guard_at_start ? 0 : size_ - bytes);
    view.data = data + (arrangement.upside_down ? view.row_stride * (view.height - 1) : 0);
    view.row_stride *= arrangement.upside_down ? -1 : 1;
}

Buffer::Buffer(const reference::Image &image, Arrangement arrangement)
    : Buffer(tw_image(nullptr, image.type, image.width, image.height, image.channels), arrangement) {
    image.copy_to(view);
}

bool Buffer::surroundings_intact() {
    for (std::int64_t y = 0; y < view.height; ++y) {
        for (std::int64_t i = 0; i < std::int64_t{view.width} * view.channels; ++i) {
            const std::int64_t offset = (y * view.row_stride) + (i / view.channels * view.pixel_stride) +
                                        (i % view.channels * view.channel_stride);
            std::fill_n(static_cast<std::uint8_t *>(view.data) + offset, tw_type_size(view.type), marker);
        }
    }
    return std::all_of(usable_.get(), usable_.get() + size_,
                       [](std::uint8_t byte) { return byte == marker; });
}

} // namespace tilewright::test
