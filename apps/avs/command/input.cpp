#include "apps/avs/command/input.h"

#include "generators/error.h"

#include <algorithm>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

namespace tilewright::avs {
namespace {

constexpr std::size_t piece_bytes = 256 << 10;

[[noreturn]] void fail(const std::string &name) {
    throw Error(fmt::format("cannot read {}: {}", name, std::generic_category().message(errno)));
}

/// The reference encoder writes a byte before the first start code.
bool starts_a_sequence(std::span<const std::uint8_t> head) {
    const auto one = std::ranges::find_if(head, [](int byte) { return byte != 0 && byte != 0x80; });
    return one - head.begin() >= 2 && head.end() - one >= 2 && one[0] == 1 && one[1] == 0xB0;
}

} // namespace

Input::Input(const std::filesystem::path &path)
    : name_(path == "-" ? "standard input" : path.string()),
      descriptor_(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
    struct stat status{};
    if (descriptor_ < 0 || fstat(descriptor_, &status) != 0) {
        fail(name_);
    }
    size_ = S_ISREG(status.st_mode) && lseek(descriptor_, 0, SEEK_CUR) == 0 ? status.st_size : 0;
}

Input::~Input() {
    close(descriptor_);
}

std::size_t Input::read(std::span<std::uint8_t> into) {
    std::int64_t count = std::min(std::ssize(head_) - position_, std::ssize(into));
    if (count > 0) {
        std::copy_n(head_.begin() + position_, count, into.begin());
    } else {
        count = TEMP_FAILURE_RETRY(size_ > 0 ? pread(descriptor_, into.data(), into.size(), position_)
                                             : ::read(descriptor_, into.data(), into.size()));
        if (count < 0) {
            fail(name_);
        }
        if (size_ == 0 && position_ == std::ssize(head_) && head_.size() < most_replayed) {
            head_.insert(head_.end(), into.begin(), into.begin() + count);
        }
    }
    position_ += count;
    return count;
}

bool Input::seek(std::int64_t to) {
    const bool can = to >= 0 && (size_ > 0 || std::max(to, position_) <= std::ssize(head_));
    position_ = can ? to : position_;
    return can;
}

std::string Input::read_video(const Consumer &consume) {
    std::vector<std::uint8_t> piece(piece_bytes);
    std::span<std::uint8_t> unfilled(piece.data(), 64);
    while (const std::size_t count = unfilled.empty() ? 0 : read(unfilled)) {
        unfilled = unfilled.subspan(count);
    }
    const bool is_plain = position_ == 0 || starts_a_sequence({piece.data(), unfilled.data()});
    seek(0);
    if (const auto losses = is_plain ? std::nullopt : read_container(*this, consume)) {
        return *losses;
    }
    seek(0);
    while (const std::size_t count = read(piece)) {
        consume({piece.data(), count});
    }
    return {};
}

} // namespace tilewright::avs
