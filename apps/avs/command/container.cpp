#include "apps/avs/command/input.h"
#include "generators/error.h"

#include <fmt/format.h>

#ifdef TILEWRIGHT_HAS_AVFORMAT
#include <dlfcn.h>
#include <set>

extern "C" {
#include <libavformat/avformat.h>
}

namespace tilewright::avs {
namespace {

/// FFmpeg's libraries take longer to load than a short stream takes to decode, so nothing links them.
void *symbol(const char *name) {
    static void *const library = dlopen("libavformat.so." AV_STRINGIFY(LIBAVFORMAT_VERSION_MAJOR), RTLD_LAZY);
    void *const found = library != nullptr ? dlsym(library, name) : nullptr;
    if (found == nullptr) {
        throw Error(
            fmt::format("the input is no elementary stream, and containers need libavformat: {}", dlerror()));
    }
    return found;
}

#define AV(function) reinterpret_cast<decltype(&(function))>(symbol(#function))

int read_bytes(void *input, std::uint8_t *into, int size) {
    try {
        const auto count = static_cast<int>(static_cast<Input *>(input)->read({into, into + size}));
        return count > 0 ? count : AVERROR_EOF;
    } catch (const Error &) {
        return AVERROR(EIO);
    }
}

std::int64_t seek_bytes(void *opaque, std::int64_t offset, int whence) {
    Input &input = *static_cast<Input *>(opaque);
    if ((whence & AVSEEK_SIZE) != 0) {
        return input.size();
    }
    return (whence & ~AVSEEK_FORCE) == SEEK_SET && input.seek(offset) ? offset : AVERROR(EINVAL);
}

std::string reason(int error) {
    std::array<char, AV_ERROR_MAX_STRING_SIZE> text{};
    AV(av_strerror)(error, text.data(), text.size());
    return text.data();
}

class Container {
public:
    explicit Container(Input &input) : input_(input) {
        constexpr int buffer_bytes = 64 << 10;
        AV(av_log_set_level)(AV_LOG_QUIET);
        bytes_ =
            AV(avio_alloc_context)(static_cast<std::uint8_t *>(AV(av_malloc)(buffer_bytes)), buffer_bytes, 0,
                                   &input, read_bytes, nullptr, input.size() > 0 ? seek_bytes : nullptr);
        format_ = AV(avformat_alloc_context)();
        packet_ = AV(av_packet_alloc)();
        if (bytes_ == nullptr || format_ == nullptr || packet_ == nullptr) {
            throw std::bad_alloc();
        }
    }
    Container(const Container &) = delete;
    Container &operator=(const Container &) = delete;
    ~Container() { // NOLINT(bugprone-exception-escape): the library is loaded by now.
        AV(av_packet_free)(&packet_);
        AV(avformat_close_input)(&format_);
        AV(av_free)(bytes_->buffer);
        AV(avio_context_free)(&bytes_);
    }

    /// Tells whether it is a container. Raw video of any kind is not, as a stream with no start looks like
    /// others.
    bool open() {
        const AVInputFormat *kind = nullptr;
        if (AV(av_probe_input_buffer2)(bytes_, &kind, "", nullptr, 0, 0) <= AVPROBE_SCORE_RETRY ||
            (kind->flags & AVFMT_NOTIMESTAMPS) != 0) {
            return false;
        }
        format_->pb = bytes_;
        format_->flags |= AVFMT_FLAG_NOPARSE | AVFMT_FLAG_NOFILLIN;
        // A playlist could name any file or address.
        format_->protocol_whitelist = AV(av_strdup)("none");
        if (const int error = AV(avformat_open_input)(&format_, "", kind, nullptr); error < 0) {
            throw Error(
                fmt::format("cannot read {} as {}: {}", input_.name(), kind->long_name, reason(error)));
        }
        return true;
    }

    std::string read(const Consumer &consume) {
        const auto read_packet = AV(av_read_frame);
        const auto release_packet = AV(av_packet_unref);
        int chosen = -1;
        int damaged = 0;
        int error = 0;
        for (; (error = read_packet(format_, packet_)) >= 0; release_packet(packet_)) {
            const AVCodecParameters &codec = *format_->streams[packet_->stream_index]->codecpar;
            if (chosen < 0 && codec.codec_id == AV_CODEC_ID_CAVS) {
                chosen = packet_->stream_index;
                consume({codec.extradata, codec.extradata + codec.extradata_size});
            }
            if (packet_->stream_index == chosen) {
                damaged += (packet_->flags & AV_PKT_FLAG_CORRUPT) != 0 ? 1 : 0;
                consume({packet_->data, packet_->data + packet_->size});
            }
        }
        if (chosen < 0) {
            throw Error(fmt::format("{} is {}, and has no AVS1 video; it has {}", input_.name(),
                                    format_->iformat->long_name, codecs()));
        }
        if (error != AVERROR_EOF) {
            return fmt::format("the container cannot be read past byte {}: {}", input_.position(),
                               reason(error));
        }
        return damaged > 0 ? fmt::format("the container has {} damaged or cut-off packets of video", damaged)
                           : "";
    }

private:
    [[nodiscard]] std::string codecs() const {
        std::set<std::string> names;
        for (const AVStream *stream : std::span(format_->streams, format_->nb_streams)) {
            names.insert(AV(avcodec_get_name)(stream->codecpar->codec_id));
        }
        return names.empty() ? "no streams" : fmt::format("{}", fmt::join(names, ", "));
    }

    Input &input_;
    AVIOContext *bytes_ = nullptr;
    AVFormatContext *format_ = nullptr;
    AVPacket *packet_ = nullptr;
};

} // namespace

std::optional<std::string> read_container(Input &input, const Consumer &consume) {
    Container container(input);
    return container.open() ? std::optional(container.read(consume)) : std::nullopt;
}

} // namespace tilewright::avs
#else
std::optional<std::string> tilewright::avs::read_container(Input &input, const Consumer & /*consume*/) {
    throw Error(fmt::format("{} does not start with a sequence header, and this program was built without "
                            "libavformat, which containers need",
                            input.name()));
}
#endif
