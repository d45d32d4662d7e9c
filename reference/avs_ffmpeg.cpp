#include "reference/avs_ffmpeg.h"

#include <memory>
#include <stdexcept>
#include <vector>

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavutil/cpu.h>
}

namespace tilewright::reference {
namespace {

template <typename T>
auto owned(T *pointer, void (*release)(T **)) {
    return std::shared_ptr<T>(pointer, [release](T *done) { release(&done); });
}

void check(int status) {
    if (status < 0) {
        throw std::runtime_error("FFmpeg cannot decode the stream");
    }
}

std::array<tw_view, 3> planes_of(const AVFrame &frame) {
    std::array<tw_view, 3> planes{};
    for (int i = 0; i < 3; ++i) {
        const auto side = [&](int of_luma) { return i == 0 ? of_luma : (of_luma + 1) / 2; };
        planes[i] = tw_image(frame.data[i], TW_U8, side(frame.width), side(frame.height), 1);
        planes[i].row_stride = frame.linesize[i];
    }
    return planes;
}

} // namespace

std::string ffmpeg_version() {
    return av_version_info();
}

void decode_with_ffmpeg(std::span<const std::uint8_t> stream, bool is_exact,
                        const std::function<void(AvsPlanes)> &show) {
    av_log_set_level(AV_LOG_QUIET);
    av_force_cpu_flags(is_exact ? 0 : -1);
    const AVCodec *codec = avcodec_find_decoder(AV_CODEC_ID_CAVS);
    const auto decoder = owned(avcodec_alloc_context3(codec), avcodec_free_context);
    const auto packet = owned(av_packet_alloc(), av_packet_free);
    const auto frame = owned(av_frame_alloc(), av_frame_free);
    const std::shared_ptr<AVCodecParserContext> parser(av_parser_init(AV_CODEC_ID_CAVS), av_parser_close);
    decoder->thread_count = 0;
    check(avcodec_open2(decoder.get(), codec, nullptr));
    const auto decode = [&](const AVPacket *next) {
        check(avcodec_send_packet(decoder.get(), next));
        while (avcodec_receive_frame(decoder.get(), frame.get()) == 0) {
            show(planes_of(*frame));
        }
    };
    std::vector<std::uint8_t> padded(stream.size() + AV_INPUT_BUFFER_PADDING_SIZE);
    std::ranges::copy(stream, padded.begin());
    // The parser gives its last picture for no bytes.
    for (std::span left(padded.data(), stream.size()); true;) {
        const int used =
            av_parser_parse2(parser.get(), decoder.get(), &packet->data, &packet->size, left.data(),
                             static_cast<int>(left.size()), AV_NOPTS_VALUE, AV_NOPTS_VALUE, 0);
        if (packet->size > 0) {
            decode(packet.get());
        }
        if (left.empty()) {
            break;
        }
        left = left.subspan(used);
    }
    decode(nullptr);
}

} // namespace tilewright::reference
