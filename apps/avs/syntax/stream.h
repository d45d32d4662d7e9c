// From the bytes of an elementary stream to its coded pictures.
#pragma once

#include "apps/avs/syntax/headers.h"
#include "apps/common/calls.h"

#include <deque>
#include <optional>
#include <variant>

namespace tilewright::avs {

struct Slice {
    int row;
    Payload payload;
    std::size_t first_bit;
    bool has_header = true;
};

struct CodedPicture {
    Sequence sequence;
    PictureHeader header;
    std::vector<Slice> slices;  ///< Their rows rise.
    std::int64_t offset = 0;    ///< Of its start code in the stream.
    bool starts_afresh = false; ///< No earlier picture is a reference for it.
};

class Stream {
public:
    /// A picture, or what was lost or skipped.
    using Event = std::variant<CodedPicture, apps::Failure>;

    void append(std::span<const std::uint8_t> bytes);
    void end() { has_ended_ = true; }
    [[nodiscard]] bool has_ended() const { return has_ended_; }

    /// Nothing if that needs more bytes, or if there are no more.
    std::optional<Event> next();

private:
    using Unit = std::span<const std::uint8_t>;

    bool read_unit();
    void take(Unit unit, std::int64_t offset);
    void take_slice(Unit unit, std::int64_t offset);
    void begin_picture(Unit unit, std::int64_t offset);
    void end_picture();
    void finish();
    /// Bytes that belong to no picture are told of once for each run of them.
    void lose(std::int64_t offset, const char *cause);

    Bytes bytes_;
    std::int64_t dropped_ = 0;             ///< The bytes of the stream before `bytes_`.
    std::size_t start_ = 0, searched_ = 0; ///< Of the unit being read.
    bool is_in_unit_ = false, has_ended_ = false, is_finished_ = false;

    std::optional<Sequence> sequence_;
    std::optional<CodedPicture> picture_;
    std::size_t picture_bytes_ = 0;
    bool starts_afresh_ = true, is_skipping_ = false, has_told_anything_ = false;
    std::string last_refusal_;
    std::deque<Event> events_;
};

} // namespace tilewright::avs
