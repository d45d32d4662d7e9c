// Whole streams, from bytes in memory to pictures in memory, with the opening and closing of each decoder.
#include "apps/common/array.h"
#include "apps/common/calls.h"
#include "bench/avs/works.h"
#include "bench/timing.h"
#include "compiler/files.h"
#include "reference/avs_ffmpeg.h"

#include <cmath>
#include <fmt/format.h>
#include <tilewright/avs.h>

namespace tilewright::bench {
namespace {

using reference::AvsPlanes;

void decode(std::span<const std::uint8_t> stream, tw_context context,
            const std::function<void(AvsPlanes)> &show) {
    tw_avs_decoder *decoder = nullptr;
    apps::check(tw_avs_open(&context, TW_HOST, &decoder), context);
    const std::shared_ptr<tw_avs_decoder> owner(decoder, tw_avs_close);
    apps::check(tw_avs_send(&context, decoder, stream.data(), stream.size()), context);
    apps::check(tw_avs_end(&context, decoder), context);
    for (const tw_avs_picture *picture = nullptr;; show(picture->planes)) {
        apps::check(tw_avs_receive(&context, decoder, &picture), context);
        if (picture == nullptr) {
            return;
        }
    }
}

struct Digest {
    int pictures = 0, width = 0, height = 0;
    std::size_t hash = 0;

    bool operator==(const Digest &) const = default;
    void operator()(AvsPlanes planes) {
        ++pictures;
        width = planes[0].width;
        height = planes[0].height;
        for (const tw_view &plane : planes) {
            for (int y = 0; y < plane.height; ++y) {
                hash = (hash * 31) +
                       std::hash<std::string_view>()({apps::row_of<char>(plane, y), 0U + plane.width});
            }
        }
    }
};

} // namespace

void time_decoding(const std::vector<std::filesystem::path> &streams, const tw_context &context, int runs) {
    tw_context alone = context;
    alone.threads = 1;
    fmt::print("Frames a second, beside FFmpeg {}, whose decoder has one thread\n",
               reference::ffmpeg_version());
    fmt::print("{:30}{:>10}{:>9}{:>8}{:>10}{:>7}{:>4} threads{:>7}\n", "stream", "size", "kB/frame", "FFmpeg",
               "1 thread", "", apps::thread_count(context), "");
    for (const std::filesystem::path &path : streams) {
        const std::string text = read_file(path);
        const std::vector<std::uint8_t> stream(text.begin(), text.end());
        Digest ours;
        Digest theirs;
        decode(stream, context, std::ref(ours));
        reference::decode_with_ffmpeg(stream, true, std::ref(theirs));
        if (ours != theirs) {
            throw Error(fmt::format("FFmpeg gives other pictures for {}", path.string()));
        }
        const auto ignore = [](AvsPlanes) {};
        const std::array<std::function<void()>, 3> sides{
            [&] { reference::decode_with_ffmpeg(stream, false, ignore); },
            [&] { decode(stream, alone, ignore); }, [&] { decode(stream, context, ignore); }};
        std::array<double, 3> rates{};
        for (int run = 0; run < runs; ++run) {
            for (std::size_t i = 0; i < sides.size(); ++i) {
                rates[i] = std::max(rates[i], ours.pictures / seconds_of(sides[i]));
            }
        }
        fmt::print("{:30}{:>10}{:9.1f}{:8.0f}{:10.0f}{:6.1f}x{:12.0f}{:6.1f}x\n", path.stem().string(),
                   fmt::format("{}x{}", ours.width, ours.height),
                   static_cast<double>(stream.size()) / 1e3 / ours.pictures, rates[0], rates[1],
                   rates[1] / rates[0], rates[2], rates[2] / rates[0]);
    }
}

} // namespace tilewright::bench
