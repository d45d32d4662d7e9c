#include "apps/avs/syntax/stream.h"

#include <algorithm>
#include <fmt/format.h>
#include <utility>

namespace tilewright::avs {
namespace {

enum StartCode : std::uint8_t {
    last_slice = 0xAF,
    sequence_start = 0xB0,
    sequence_end = 0xB1,
    intra_picture = 0xB3,
    inter_picture = 0xB6
};

constexpr std::size_t prefix = 3;
/// More than any level allows, and than the largest picture has samples.
constexpr std::size_t max_picture_bytes = std::size_t{128} << 20;

} // namespace

void Stream::append(std::span<const std::uint8_t> bytes) {
    if (start_ > bytes_.size() / 2) {
        bytes_.erase(bytes_.begin(), bytes_.begin() + static_cast<std::ptrdiff_t>(start_));
        dropped_ += static_cast<std::int64_t>(start_);
        searched_ -= std::exchange(start_, 0);
    }
    bytes_.insert(bytes_.end(), bytes.begin(), bytes.end());
}

std::optional<Stream::Event> Stream::next() {
    while (events_.empty() && read_unit()) {
    }
    if (events_.empty() && has_ended_ && !std::exchange(is_finished_, true)) {
        finish();
    }
    if (events_.empty()) {
        return std::nullopt;
    }
    Event event = std::move(events_.front());
    events_.pop_front();
    has_told_anything_ = true;
    return event;
}

void Stream::finish() {
    end_picture();
    if (is_in_unit_) {
        lose(dropped_ + static_cast<std::int64_t>(start_ - prefix), "the stream ends within a start code");
    }
    if (events_.empty() && !has_told_anything_) {
        events_.emplace_back(apps::Failure(TW_BAD_DATA, "the stream has no AVS picture"));
    }
}

bool Stream::read_unit() {
    if (start_ == bytes_.size()) {
        return false;
    }
    const auto *found = static_cast<const std::uint8_t *>(
        memmem(bytes_.data() + searched_, bytes_.size() - searched_, "\0\0\1", prefix));
    std::size_t stop = found != nullptr ? found - bytes_.data() : bytes_.size();
    if (found == nullptr && !has_ended_) {
        stop = searched_ = std::max(stop, searched_ + prefix - 1) - (prefix - 1);
        if (stop - start_ <= max_picture_bytes) {
            return false;
        }
    }
    const Unit unit(bytes_.data() + start_, stop - start_);
    const std::int64_t offset = dropped_ + static_cast<std::int64_t>(start_);
    if (is_in_unit_ && !unit.empty()) {
        take(unit, offset - static_cast<std::int64_t>(prefix));
    } else if (std::ranges::any_of(unit, [](int byte) { return byte != 0 && byte != 0x80; })) {
        lose(offset, "it has no start code");
    }
    is_in_unit_ = found != nullptr;
    start_ = searched_ = stop + (is_in_unit_ ? prefix : 0);
    return true;
}

void Stream::lose(std::int64_t offset, const char *cause) {
    if (!std::exchange(is_skipping_, true)) {
        events_.emplace_back(
            apps::Failure(TW_BAD_DATA, fmt::format("the data from byte {} is lost: {}", offset, cause)));
    }
}

void Stream::take(Unit unit, std::int64_t offset) {
    const int code = unit[0];
    if (code <= last_slice) {
        take_slice(unit, offset);
        return;
    }
    // User data, extensions and the rest change no sample.
    if (code != sequence_start && code != sequence_end && code != intra_picture && code != inter_picture) {
        return;
    }
    end_picture();
    try {
        if (code == sequence_start) {
            const Sequence sequence = read_sequence(Bits(Payload(unit, true)));
            starts_afresh_ = starts_afresh_ || !sequence_ || !sequence_->has_size_of(sequence);
            sequence_ = sequence;
            is_skipping_ = false;
        } else if (code == sequence_end) {
            starts_afresh_ = true;
        } else if (sequence_) {
            is_skipping_ = false;
            begin_picture(unit, offset);
        } else {
            lose(offset, "no sequence header comes before it");
        }
    } catch (const Damage &damage) {
        is_skipping_ = true;
        events_.emplace_back(
            apps::Failure(TW_BAD_DATA, fmt::format("the {} at byte {} is lost: {}",
                                                   code == sequence_start ? "sequence header" : "picture",
                                                   offset, damage.cause)));
    } catch (const apps::Failure &refusal) {
        is_skipping_ = true;
        if (code == sequence_start) {
            sequence_.reset();
        }
        if (std::exchange(last_refusal_, refusal.what()) != refusal.what()) {
            events_.emplace_back(refusal);
        }
    }
}

// NOLINTBEGIN(bugprone-unchecked-optional-access): `take` has looked.
void Stream::begin_picture(Unit unit, std::int64_t offset) {
    Payload payload(unit, sequence_->is_early);
    Bits bits(payload);
    const PictureHeader header = read_picture_header(bits, *sequence_, unit[0] == intra_picture);
    picture_ = {.sequence = *sequence_,
                .header = header,
                .offset = offset,
                .starts_afresh = std::exchange(starts_afresh_, false)};
    picture_bytes_ = unit.size();
    if (sequence_->is_early && bits.position() < payload.last_one()) {
        picture_->slices.push_back({0, std::move(payload), bits.position(), false});
    }
}
// NOLINTEND(bugprone-unchecked-optional-access)

void Stream::take_slice(Unit unit, std::int64_t offset) {
    if (!picture_) {
        lose(offset, "no picture header comes before it");
        return;
    }
    const Sequence &sequence = picture_->sequence;
    Payload payload(unit, sequence.is_early);
    Bits bits(payload);
    const int row = unit[0] + (sequence.height > 2800 ? static_cast<int>(bits.read(3)) << 7 : 0);
    std::vector<Slice> &slices = picture_->slices;
    if (row >= sequence.rows || (!slices.empty() && row <= slices.back().row)) {
        lose(offset, "its slice fits no picture");
    } else if (picture_bytes_ += unit.size(); picture_bytes_ > max_picture_bytes) {
        lose(offset, "its picture takes more than 128 MiB");
    } else {
        slices.push_back({row, std::move(payload), bits.position()});
    }
}

void Stream::end_picture() {
    if (picture_) {
        events_.emplace_back(std::move(*picture_));
        picture_.reset();
    }
}

} // namespace tilewright::avs
