// References, display order, and the decoder's C functions.
#include "apps/avs/crew.h"

#include <fmt/format.h>
#include <tilewright/avs.h>
#include <utility>

namespace tilewright::avs {
namespace {

using apps::Failure;

constexpr int most_threads = 16;

std::string name_of(const Frame &frame, std::int64_t number) {
    return fmt::format("picture {} ({}, at byte {})", number, frame.header.type, frame.offset);
}

Failure report(const Frame &frame, std::int64_t number, int lost) {
    const Loss &first = frame.losses.front();
    const int columns = frame.sequence.columns;
    if (lost == 0) {
        return {TW_BAD_DATA, fmt::format("{} is damaged above y = {}: {}", name_of(frame, number),
                                         16 * (first.first / columns), first.cause)};
    }
    return {TW_BAD_DATA,
            fmt::format("{} has lost {} of its {} macroblocks, from x = {}, y = {}: {}",
                        name_of(frame, number), lost, columns * frame.sequence.rows,
                        16 * (first.first % columns), 16 * (first.first / columns), first.cause)};
}

class Decoder {
public:
    Decoder(const tw_context &context, tw_memory memory)
        : context_(context), memory_(memory), threads_(std::min(apps::thread_count(context), most_threads)),
          crew_(threads_, context.target == TW_CUDA || context.target == TW_SPU) {}

    Stream stream;

    const tw_avs_picture *receive() {
        if (has_been_shown_) {
            due_.pop_front();
            has_been_shown_ = has_been_reported_ = false;
        }
        const bool wants_bytes = !look_ahead();
        if (due_.empty()) {
            return nullptr;
        }
        if (const auto *failure = std::get_if<Failure>(&due_.front())) {
            has_been_shown_ = true;
            throw *failure;
        }
        const Frame &frame = *std::get<std::shared_ptr<const Frame>>(due_.front());
        if (wants_bytes && !frame.is_done()) {
            return nullptr;
        }
        crew_.finish(frame);
        describe(frame);
        if (!frame.losses.empty() && !std::exchange(has_been_reported_, true)) {
            throw report(frame, shown_, picture_.lost_macroblocks);
        }
        ++shown_;
        has_been_shown_ = true;
        return &picture_;
    }

private:
    /// Enough pictures that no thread runs out, unless they are huge.
    [[nodiscard]] std::size_t depth() const {
        constexpr int most_macroblocks = 1 << 20;
        const int each = store_ ? store_->atlas.columns() * store_->atlas.rows() : 1;
        return threads_ == 1 ? 1 : std::min((2 * threads_) + 2, most_macroblocks / each);
    }

    /// Starts as many pictures as it should, unless it needs more bytes for that.
    bool look_ahead() {
        while (due_.size() < depth()) {
            std::optional<Stream::Event> event = stream.next();
            if (!event) {
                if (stream.has_ended()) {
                    release_held();
                }
                return stream.has_ended();
            }
            if (auto *picture = std::get_if<CodedPicture>(&*event)) {
                start(std::move(*picture));
            } else {
                due_.emplace_back(std::get<Failure>(*event));
            }
        }
        return true;
    }

    /// A reference is shown after the B pictures that follow it in the stream.
    void release_held() {
        if (held_) {
            due_.emplace_back(std::exchange(held_, nullptr));
        }
    }

    void start(CodedPicture picture) {
        const PictureHeader header = picture.header;
        if (picture.starts_afresh) {
            release_held();
            newer_ = older_ = nullptr;
        }
        if (const Atlas atlas(picture.sequence.columns, picture.sequence.rows);
            !store_ || store_->atlas != atlas) {
            store_ = std::make_shared<Store>(context_, memory_, atlas);
        }
        const bool is_b = header.type == 'B';
        const char *cause = nullptr;
        if ((header.type != 'I' && !newer_) || (is_b && !older_ && !header.has_no_forward_reference)) {
            cause = "a picture that it refers to is missing";
        } else if (picture.slices.empty()) {
            cause = "it has no slice";
        }
        if (cause != nullptr) {
            due_.emplace_back(Failure(TW_BAD_DATA, fmt::format("the {} picture at byte {} is lost: {}",
                                                               header.type, picture.offset, cause)));
            return;
        }
        const std::shared_ptr<const Frame> &older = older_ ? older_ : newer_;
        References references =
            is_b ? References{older, newer_} : References{newer_, header.type == 'P' ? older : nullptr};
        auto job = std::make_unique<Job>(std::move(picture), std::move(references), store_);
        const std::shared_ptr<const Frame> frame = job->frame();
        crew_.add(std::move(job));
        if (is_b) {
            due_.emplace_back(frame);
            return;
        }
        release_held();
        older_ = std::exchange(newer_, frame);
        held_ = frame;
        if (frame->sequence.has_low_delay) {
            release_held();
        }
    }

    void describe(const Frame &frame) {
        const Sequence &sequence = frame.sequence;
        picture_ = {.number = shown_,
                    .type = frame.header.type,
                    .field_order = frame.header.field_order,
                    .rate = {sequence.rate[0], sequence.rate[1]},
                    .sample_aspect = {sequence.sample_aspect[0], sequence.sample_aspect[1]}};
        for (int plane = 0; plane < 3; ++plane) {
            const Point corner = Atlas(sequence.columns, sequence.rows).at(plane);
            const auto side = [&](int of_luma) { return plane == 0 ? of_luma : (of_luma + 1) / 2; };
            picture_.planes[plane] = apps::part_of(frame.shown->view(), corner.x, corner.y,
                                                   side(sequence.width), side(sequence.height));
        }
        for (const Loss &loss : frame.losses) {
            picture_.lost_macroblocks += loss.count;
        }
    }

    tw_context context_;
    tw_memory memory_;
    int threads_;
    std::shared_ptr<Store> store_;
    std::shared_ptr<const Frame> newer_, older_, held_;
    /// In display order. The first stays until the call after the one that gave it.
    std::deque<std::variant<std::shared_ptr<const Frame>, Failure>> due_;
    bool has_been_shown_ = false, has_been_reported_ = false;
    std::int64_t shown_ = 0;
    tw_avs_picture picture_{};
    Crew crew_;
};

void require(bool condition, const char *message) {
    if (!condition) {
        throw UsageError(message);
    }
}

} // namespace
} // namespace tilewright::avs

using tilewright::apps::guarded;
using tilewright::avs::require;

struct tw_avs_decoder : tilewright::avs::Decoder {
    using Decoder::Decoder;
};

tw_status tw_avs_open(tw_context *context, tw_memory memory, tw_avs_decoder **decoder) {
    return guarded(context, "avs", [&](const tw_context &used) {
        require(decoder != nullptr, "the place for the decoder is null");
        *decoder = nullptr;
        require(used.threads >= 0, "the context's threads are negative");
        require(memory == TW_HOST || (memory == TW_DEVICE && used.target == TW_CUDA),
                "pictures in device memory need the target TW_CUDA");
        // A target that the machine lacks fails here, and not at the first picture.
        std::array<std::uint8_t, 2> samples{};
        tilewright::avs::extend(used, tw_image(samples.data(), TW_U8, 1, 1, 1), {},
                                tw_image(&samples[1], TW_U8, 1, 1, 1));
        *decoder = std::make_unique<tw_avs_decoder>(used, memory).release();
    });
}

tw_status tw_avs_send(tw_context *context, tw_avs_decoder *decoder, const void *bytes, size_t size) {
    return guarded(context, "avs", [&](const tw_context &) {
        require(decoder != nullptr && (bytes != nullptr || size == 0), "the decoder or the bytes are null");
        require(!decoder->stream.has_ended(), "the stream has ended; open another decoder");
        decoder->stream.append({static_cast<const std::uint8_t *>(bytes), size});
    });
}

tw_status tw_avs_end(tw_context *context, tw_avs_decoder *decoder) {
    return guarded(context, "avs", [&](const tw_context &) {
        require(decoder != nullptr, "the decoder is null");
        decoder->stream.end();
    });
}

tw_status tw_avs_receive(tw_context *context, tw_avs_decoder *decoder, const tw_avs_picture **picture) {
    return guarded(context, "avs", [&](const tw_context &) {
        require(decoder != nullptr && picture != nullptr, "the decoder or the place for the picture is null");
        *picture = nullptr;
        *picture = decoder->receive();
    });
}

void tw_avs_close(tw_avs_decoder *decoder) {
    delete decoder;
}
