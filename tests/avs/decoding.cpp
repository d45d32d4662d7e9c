#include "tests/avs/decoding.h"

#include "apps/common/array.h"
#include "apps/common/calls.h"

namespace tilewright::test {

void Decoded::add(const tw_avs_picture &picture, const tw_context &context) {
    Picture &copy = pictures.emplace_back(Picture{picture});
    for (int i = 0; i < 3; ++i) {
        tw_view &plane = copy.facts.planes[i];
        copy.planes[i].resize(std::size_t{1} * plane.width * plane.height);
        apps::copy(context, plane, tw_image(copy.planes[i].data(), TW_U8, plane.width, plane.height, 1));
        plane.data = nullptr;
    }
}

std::string Decoded::types() const {
    std::string letters;
    for (const Picture &picture : pictures) {
        letters += picture.facts.type;
    }
    return letters;
}

std::string Decoded::raw() const {
    std::string bytes;
    for (const Picture &picture : pictures) {
        for (const Bytes &plane : picture.planes) {
            bytes.append(plane.begin(), plane.end());
        }
    }
    return bytes;
}

Decoded decode(const Bytes &stream, tw_context context, Random *cuts, tw_memory memory) {
    tw_avs_decoder *decoder = nullptr;
    apps::check(tw_avs_open(&context, memory, &decoder), context);
    const std::shared_ptr<tw_avs_decoder> owner(decoder, tw_avs_close);
    Decoded decoded;
    const auto drain = [&] {
        for (const tw_avs_picture *picture = nullptr;;) {
            const tw_status status = tw_avs_receive(&context, decoder, &picture);
            if (status == TW_BAD_DATA || status == TW_UNSUPPORTED) {
                decoded.losses.push_back(fmt::format(
                    "{}: {}", status == TW_BAD_DATA ? "TW_BAD_DATA" : "TW_UNSUPPORTED", context.error));
                continue;
            }
            apps::check(status, context);
            if (picture == nullptr) {
                return;
            }
            decoded.add(*picture, context);
        }
    };
    for (std::span left = stream; !left.empty(); drain()) {
        const std::size_t size = std::min<std::size_t>(
            left.size(), cuts != nullptr ? cuts->pick({0, 1, 2, 3, 50, 900}) : INT32_MAX);
        apps::check(tw_avs_send(&context, decoder, left.data(), size), context);
        left = left.subspan(size);
    }
    apps::check(tw_avs_end(&context, decoder), context);
    drain();
    return decoded;
}

testing::AssertionResult same(const Decoded &actual, const Decoded &expected) {
    if (!actual.losses.empty() || !expected.losses.empty()) {
        return testing::AssertionFailure() << (actual.losses.empty() ? expected : actual).losses[0];
    }
    if (actual.pictures.size() != expected.pictures.size() || actual.pictures.empty()) {
        return testing::AssertionFailure()
               << actual.pictures.size() << " pictures, and not " << expected.pictures.size();
    }
    for (std::size_t n = 0; n < actual.pictures.size(); ++n) {
        for (int i = 0; i < 3; ++i) {
            const Bytes &plane = actual.pictures[n].planes[i];
            if (plane != expected.pictures[n].planes[i]) {
                const auto at =
                    std::ranges::mismatch(plane, expected.pictures[n].planes[i]).in1 - plane.begin();
                const int width = actual.pictures[n].facts.planes[i].width;
                return testing::AssertionFailure() << fmt::format(
                           "plane {} of picture {} differs at ({}, {})", i, n, at % width, at / width);
            }
        }
    }
    return testing::AssertionSuccess();
}

std::vector<tw_target> avs_targets() {
    std::vector<tw_target> targets = instruction_sets();
    targets.insert(targets.end(), {TW_CUDA, TW_SPU});
    return targets;
}

} // namespace tilewright::test
