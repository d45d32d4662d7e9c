// NPP has no border but replicate, so both sides use that. Its pixels are not OpenCV's, and are not compared.
#include "bench/gpu/works.h"

#include <fmt/format.h>
#include <nppi.h>
#include <tilewright/tilewright.hpp>

namespace tilewright::bench {
namespace {

constexpr NppiBorderType replicate = NPP_BORDER_REPLICATE;

NppiSize size_of(const tw_view &view) {
    return {view.width, view.height};
}

int step_of(const tw_view &view) {
    return static_cast<int>(view.row_stride);
}

/// Calls a function that starts as all of NPP's with a border do.
template <typename Result = Npp8u, typename Function, typename... Rest>
NppStatus bordered(Function function, const tw_view &input, const tw_view &output, Rest... rest) {
    return function(static_cast<const Npp8u *>(input.data), step_of(input), size_of(input), NppiPoint{0, 0},
                    static_cast<Result *>(output.data), step_of(output), size_of(output), rest...);
}

/// Whether the peer's scratch memory is as large as `query` says.
template <typename Size, typename Query>
bool has_room(const Peer &peer, Query query) {
    Size bytes = 0;
    return query(&bytes) == NPP_SUCCESS && static_cast<std::size_t>(bytes) <= peer.scratch_bytes;
}

struct List {
    std::vector<GpuWork> works;

    template <Operator Op>
    void add(const Op &op, const std::string &size, const decltype(GpuWork::theirs) &theirs,
             int channels = 1) {
        works.push_back({.op = Op::info.name,
                         .name = fmt::format("{} {}", Op::info.name, size),
                         .channels = channels,
                         .shape = [op](const tw_view &input, tw_view &output,
                                       tw_context *context) { return shape(op, input, output, context); },
                         .ours = [op](const tw_view &input, tw_view &output,
                                      tw_context *context) { return run(op, input, output, context); },
                         .theirs = theirs});
    }
};

using View = const tw_view &;

void add_filters(List &list, const std::function<void *(const void *, std::size_t)> &upload) {
    for (const auto &[size, sigma, mask] : {std::tuple{3, 0.0, NPP_MASK_SIZE_3_X_3},
                                            {5, 0.0, NPP_MASK_SIZE_5_X_5},
                                            {13, 2.0, NPP_MASK_SIZE_13_X_13}}) {
        list.add(Gaussian{.size = size, .sigma = sigma, .border = TW_REPLICATE}, std::to_string(size),
                 [mask = mask](View in, View out, const Peer &peer) {
                     return bordered(nppiFilterGaussBorder_8u_C1R_Ctx, in, out, mask, replicate, peer.stream);
                 });
    }
    for (const int size : {5, 31}) {
        list.add(Box{.size = size, .border = TW_REPLICATE}, std::to_string(size),
                 [=](View in, View out, const Peer &peer) {
                     return bordered(nppiFilterBoxBorder_8u_C1R_Ctx, in, out, NppiSize{size, size},
                                     NppiPoint{size / 2, size / 2}, replicate, peer.stream);
                 });
    }
    // Fractional, and not separable.
    static std::array<float, 25> weights{};
    for (std::size_t i = 0; i < weights.size(); ++i) {
        weights[i] = static_cast<float>((i * i * 7 % 31) + 1) / 401;
    }
    const auto *kernel = static_cast<const Npp32f *>(upload(weights.data(), sizeof weights));
    list.add(Convolve{.kernel = tw_image(weights.data(), TW_F32, 5, 5, 1), .border = TW_REPLICATE}, "5",
             [=](View in, View out, const Peer &peer) {
                 return bordered(nppiFilterBorder32f_8u_C1R_Ctx, in, out, kernel, NppiSize{5, 5},
                                 NppiPoint{2, 2}, replicate, peer.stream);
             });
    list.add(Sobel{.dx = 1, .border = TW_REPLICATE}, "3", [](View in, View out, const Peer &peer) {
        return bordered<Npp16s>(nppiFilterSobelVertBorder_8u16s_C1R_Ctx, in, out, NPP_MASK_SIZE_3_X_3,
                                replicate, peer.stream);
    });

    constexpr std::array binomial{0.0625F, 0.25F, 0.375F, 0.25F, 0.0625F};
    const auto *taps = static_cast<const Npp32f *>(upload(binomial.data(), sizeof binomial));
    list.add(PyrDown{}, "", [=](View in, View out, const Peer &peer) {
        return bordered(nppiFilterGaussPyramidLayerDownBorder_8u_C1R_Ctx, in, out, 2.F, 5, taps, replicate,
                        peer.stream);
    });
    list.add(PyrUp{}, "", [=](View in, View out, const Peer &peer) {
        return bordered(nppiFilterGaussPyramidLayerUpBorder_8u_C1R_Ctx, in, out, 2.F, 5, taps, replicate,
                        peer.stream);
    });
}

void add_ranks(List &list) {
    for (const int size : {3, 5, 7, 15}) {
        list.add(Median{.size = size}, std::to_string(size), [=](View in, View out, const Peer &peer) {
            const NppiSize mask{size, size};
            const auto query = [&](Npp32u *bytes) {
                return nppiFilterMedianBorderGetBufferSize_8u_C1R_Ctx(size_of(out), mask, bytes, replicate,
                                                                      peer.stream);
            };
            return has_room<Npp32u>(peer, query)
                       ? bordered(nppiFilterMedianBorder_8u_C1R_Ctx, in, out, mask,
                                  NppiPoint{size / 2, size / 2}, peer.scratch, replicate, peer.stream)
                       : NPP_NO_MEMORY_ERROR;
        });
    }
    list.add(Erode{}, "3", [](View in, View out, const Peer &peer) {
        return bordered(nppiErode3x3Border_8u_C1R_Ctx, in, out, replicate, peer.stream);
    });
    list.add(Erode{.size = 15}, "15", [](View in, View out, const Peer &peer) {
        return bordered(nppiErodeBorder_8u_C1R_Ctx, in, out, peer.ones, NppiSize{15, 15}, NppiPoint{7, 7},
                        replicate, peer.stream);
    });
    list.add(Dilate{}, "3", [](View in, View out, const Peer &peer) {
        return bordered(nppiDilate3x3Border_8u_C1R_Ctx, in, out, replicate, peer.stream);
    });
    const auto twice = [](auto function) {
        return [=](View in, View out, const Peer &peer) {
            return has_room<int>(
                       peer, [&](int *bytes) { return nppiMorphGetBufferSize_8u_C1R(size_of(out), bytes); })
                       ? bordered(function, in, out, peer.ones, NppiSize{3, 3}, NppiPoint{1, 1}, peer.scratch,
                                  replicate, peer.stream)
                       : NPP_NO_MEMORY_ERROR;
        };
    };
    list.add(Open{}, "3", twice(nppiMorphOpenBorder_8u_C1R_Ctx));
    list.add(Close{}, "3", twice(nppiMorphCloseBorder_8u_C1R_Ctx));
}

void add_detectors(List &list, const tw_view &photograph) {
    list.add(Canny{.low = 50, .high = 150}, "", [](View in, View out, const Peer &peer) {
        return has_room<int>(
                   peer, [&](int *bytes) { return nppiFilterCannyBorderGetBufferSize(size_of(out), bytes); })
                   ? bordered(nppiFilterCannyBorder_8u_C1R_Ctx, in, out, NPP_FILTER_SOBEL,
                              NPP_MASK_SIZE_3_X_3, Npp16s{50}, Npp16s{150}, nppiNormL1, replicate,
                              peer.scratch, peer.stream)
                   : NPP_NO_MEMORY_ERROR;
    });
    list.add(Harris{.block = 3, .border = TW_REPLICATE}, "3", [](View in, View out, const Peer &peer) {
        return has_room<int>(peer,
                             [&](int *bytes) {
                                 return nppiFilterHarrisCornersBorderGetBufferSize(size_of(out), bytes);
                             })
                   ? bordered<Npp32f>(nppiFilterHarrisCornersBorder_8u32f_C1R_Ctx, in, out, NPP_FILTER_SOBEL,
                                      NPP_MASK_SIZE_3_X_3, NPP_MASK_SIZE_3_X_3, 0.04F, 1.F, replicate,
                                      peer.scratch, peer.stream)
                   : NPP_NO_MEMORY_ERROR;
    });
    for (const int side : {16, 64}) {
        tw_view pattern = photograph;
        pattern.data = static_cast<char *>(pattern.data) + (128 * pattern.row_stride) + 128;
        pattern.width = pattern.height = side;
        list.add(
            MatchTemplate{.pattern = pattern}, std::to_string(side),
            [=](View in, View out, const Peer &peer) {
                const auto query = [&](std::size_t *bytes) {
                    return nppiValidNormLevelGetBufferHostSize_8u32f_C1R_Ctx(size_of(in), bytes, peer.stream);
                };
                return has_room<std::size_t>(peer, query)
                           ? nppiCrossCorrValid_NormLevel_8u32f_C1R_Ctx(
                                 static_cast<const Npp8u *>(in.data), step_of(in), size_of(in),
                                 static_cast<const Npp8u *>(pattern.data), step_of(pattern), size_of(pattern),
                                 static_cast<Npp32f *>(out.data), step_of(out), peer.scratch, peer.stream)
                           : NPP_NO_MEMORY_ERROR;
            });
    }
}

} // namespace

std::vector<GpuWork> gpu_works(const std::function<void *(const void *, std::size_t)> &upload,
                               const tw_view &photograph) {
    List list;
    list.add(
        Gray{}, "RGB",
        [](View in, View out, const Peer &peer) {
            return nppiRGBToGray_8u_C3C1R_Ctx(static_cast<const Npp8u *>(in.data), step_of(in),
                                              static_cast<Npp8u *>(out.data), step_of(out), size_of(out),
                                              peer.stream);
        },
        3);
    list.add(Threshold{.value = 127}, "", [](View in, View out, const Peer &peer) {
        return nppiCompareC_8u_C1R_Ctx(static_cast<const Npp8u *>(in.data), step_of(in), 127,
                                       static_cast<Npp8u *>(out.data), step_of(out), size_of(out),
                                       NPP_CMP_GREATER, peer.stream);
    });
    add_filters(list, upload);
    add_ranks(list);
    add_detectors(list, photograph);
    return list.works;
}

} // namespace tilewright::bench
