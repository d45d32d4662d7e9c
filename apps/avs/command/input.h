#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <vector>

namespace tilewright::avs {

using Consumer = std::function<void(std::span<const std::uint8_t>)>;

/// A file, a pipe, or standard input for "-".
class Input {
public:
    explicit Input(const std::filesystem::path &path);
    Input(const Input &) = delete;
    Input &operator=(const Input &) = delete;
    ~Input();

    /// Hands on its elementary stream, piece by piece. Gives what a container has lost, if anything.
    std::string read_video(const Consumer &consume);

    /// 0 at the end. Throws Error.
    std::size_t read(std::span<std::uint8_t> into);
    /// Tells whether it could.
    bool seek(std::int64_t to);

    [[nodiscard]] const std::string &name() const { return name_; }
    [[nodiscard]] std::int64_t position() const { return position_; }
    /// 0 for a pipe.
    [[nodiscard]] std::int64_t size() const { return size_; }

private:
    /// More than libavformat looks at to tell a format.
    static constexpr std::size_t most_replayed = 2 << 20;

    std::string name_;
    int descriptor_;
    std::int64_t size_ = 0, position_ = 0;
    std::vector<std::uint8_t> head_; ///< A pipe's first bytes, so that it can give them again.
};

/// The same for the first AVS video in a container. Throws Error if it has none, and gives nothing if the
/// input is no container: it may then be a stream that has lost its start.
std::optional<std::string> read_container(Input &input, const Consumer &consume);

} // namespace tilewright::avs
