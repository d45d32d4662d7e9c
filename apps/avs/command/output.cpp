#include "apps/avs/command/output.h"

#include "apps/common/array.h"
#include "generators/error.h"

#include <climits>
#include <fcntl.h>
#include <fmt/format.h>
#include <span>
#include <unistd.h>
#include <utility>

namespace tilewright::avs {

Output::Output(const std::filesystem::path &path, bool is_y4m)
    : name_(path == "-" ? "standard output" : path.string()), is_y4m_(is_y4m) {
    if (path == "-") {
        descriptor_ = dup(STDOUT_FILENO);
    } else {
        descriptor_ = open((is_other(status(path)) ? path : files_.add(path)).c_str(), O_WRONLY | O_CLOEXEC);
    }
    if (descriptor_ < 0) {
        fail();
    }
    if (isatty(descriptor_) != 0) {
        throw UsageError(fmt::format("{} is a terminal; send the pictures to a file or a pipe", name_));
    }
    // A pipe that holds more wakes its reader less often. Nothing else takes this.
    fcntl(descriptor_, F_SETPIPE_SZ, 1 << 20);
}

Output::~Output() {
    if (descriptor_ >= 0) {
        close(descriptor_);
    }
}

void Output::fail() const {
    throw Error(fmt::format("cannot write {}: {}", name_, std::generic_category().message(errno)));
}

bool Output::takes(const tw_avs_picture &picture) const {
    return !is_y4m_ || width_ == 0 ||
           (picture.planes[0].width == width_ && picture.planes[0].height == height_);
}

void Output::write(const tw_avs_picture &picture) {
    std::string header;
    if (is_y4m_ && width_ == 0) {
        width_ = picture.planes[0].width;
        height_ = picture.planes[0].height;
        header = fmt::format("YUV4MPEG2 W{} H{} F{} I{} A{} C420mpeg2\n", width_, height_,
                             fmt::join(picture.rate, ":"), picture.field_order,
                             fmt::join(picture.sample_aspect, ":"));
    }
    header += is_y4m_ ? "FRAME\n" : "";
    pieces_.assign(1, {header.data(), header.size()});
    for (const tw_view &plane : picture.planes) {
        for (int y = 0; y < plane.height; ++y) {
            pieces_.push_back({apps::row_of<char>(plane, y), static_cast<std::size_t>(plane.width)});
        }
    }
    for (std::span<iovec> left = pieces_; !left.empty();) {
        const ssize_t written =
            TEMP_FAILURE_RETRY(writev(descriptor_, left.data(), std::min<int>(left.size(), IOV_MAX)));
        if (written < 0) {
            fail();
        }
        std::size_t done = written;
        for (; !left.empty() && done >= left[0].iov_len; left = left.subspan(1)) {
            done -= left[0].iov_len;
        }
        if (done > 0) {
            left[0] = {static_cast<char *>(left[0].iov_base) + done, left[0].iov_len - done};
        }
    }
}

void Output::commit() {
    if (close(std::exchange(descriptor_, -1)) != 0) {
        fail();
    }
    files_.commit();
}

} // namespace tilewright::avs
