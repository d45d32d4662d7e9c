// Motion compensation of all three planes of a 1920x1080 picture, at random fractions, with the planes where
// the target has them.
#include "apps/avs/pixels/blocks.h"
#include "apps/common/calls.h"
#include "bench/avs/works.h"
#include "bench/timing.h"
#include "cell_spu_backend/host/machine.h"
#include "reference/avs.h"
#include "runtime/names.h"

#include <cmath>
#include <fmt/format.h>
#include <random>
#include <tilewright/avs.h>

namespace tilewright::bench {
namespace {

using avs::Atlas;
using avs::Blocks;
using avs::Point;

const Atlas atlas(120, 68); // NOLINT(bugprone-throwing-static-initialization)
/// In quarters of a sample.
constexpr int longest_vector = 64;

tw_view plane_of(const apps::Array &frame, int plane) {
    const Point corner = atlas.at(plane);
    return apps::part_of(frame.view(), corner.x, corner.y, atlas.columns() * Atlas::side(plane),
                         atlas.rows() * Atlas::side(plane));
}

/// On the host, and where the target wants it.
struct Frame {
    apps::Array host, used;

    explicit Frame(const tw_context &context)
        : host(atlas.allocate({}, TW_U8)),
          used(context.target == TW_CUDA ? atlas.allocate(context, TW_U8) : host) {}
};

Frame noise(const tw_context &context, std::mt19937 &random) {
    Frame frame(context);
    for (int plane = 0; plane < 3; ++plane) {
        const tw_view size = plane_of(frame.host, plane);
        std::vector<std::uint8_t> samples(std::size_t{1} * size.width * size.height);
        std::ranges::generate(samples, std::ref(random));
        const int margin = Atlas::margin(plane);
        const Point corner = atlas.at(plane) + Point{-margin, -margin};
        avs::extend(context, tw_image(samples.data(), TW_U8, size.width, size.height, 1), {margin, margin},
                    apps::part_of(frame.used.view(), corner.x, corner.y, size.width + (2 * margin),
                                  size.height + (2 * margin)));
    }
    if (context.target == TW_CUDA) {
        apps::copy(context, frame.used.view(), frame.host.view());
    }
    return frame;
}

class Picture {
public:
    Picture(const tw_context &context, int side, tw_avs_references uses)
        : context_(context), side_(side), references_{noise(context, random_), noise(context, random_)},
          predicted_(context), residual_(context, TW_I16, 16, 16) {
        std::uniform_int_distribution any(-longest_vector, longest_vector);
        for (int y = 0; y < 16 * atlas.rows(); y += side) {
            for (int x = 0; x < 16 * atlas.columns(); x += side) {
                tw_avs_block block{x,    y,    side,
                                   side, uses, {{any(random_), any(random_)}, {any(random_), any(random_)}}};
                add(0, blocks_[0].emplace_back(block));
                block.x /= 2, block.y /= 2, block.width /= 2, block.height /= 2;
                add(1, blocks_[1].emplace_back(block));
                add(2, block);
            }
        }
        for (const bool is_chroma : {false, true}) {
            const Blocks::List &list = lists_.list(is_chroma, side == 16);
            views_[is_chroma ? 1 : 0] = {references_[0].used.view(),
                                         references_[1].used.view(),
                                         placed(avs::view_of(list.modes, TW_U8)),
                                         residual_.view(),
                                         placed(avs::view_of(list.items, TW_I32)),
                                         predicted_.used.view()};
        }
    }

    /// As the decoder does it, once its lists are made and sent.
    void run_lists() {
        Blocks::run(context_, false, side_ == 16, views_[0]);
        Blocks::run(context_, true, side_ == 16, views_[1]);
    }

    void run_public_calls() {
        for (int plane = 0; plane < 3; ++plane) {
            const std::array views{plane_of(references_[0].used, plane), plane_of(references_[1].used, plane),
                                   plane_of(predicted_.used, plane)};
            const std::vector<tw_avs_block> &blocks = blocks_[plane == 0 ? 0 : 1];
            apps::check(tw_avs_interpolate(&context_, plane == 0 ? TW_AVS_LUMA : TW_AVS_CHROMA, views.data(),
                                           &views[1], blocks.data(), blocks.size(), &views[2]),
                        context_);
        }
    }

    /// One sample of each block. It then spoils them, for the next check.
    void check() {
        if (context_.target == TW_CUDA) {
            apps::copy(context_, predicted_.used.view(), predicted_.host.view());
        }
        for (int plane = 0; plane < 3; ++plane) {
            const std::array from{reference::Image(plane_of(references_[0].host, plane)),
                                  reference::Image(plane_of(references_[1].host, plane))};
            for (const tw_avs_block &block : blocks_[plane == 0 ? 0 : 1]) {
                const Point at{block.x + static_cast<int>(random_() % block.width),
                               block.y + static_cast<int>(random_() % block.height)};
                const auto moved = [&](int i) {
                    const auto [x, y] = block.vectors[i];
                    return plane == 0 ? reference::avs_luma(from[i], (4 * at.x) + x, (4 * at.y) + y)
                                      : reference::avs_chroma(from[i], (8 * at.x) + x, (8 * at.y) + y);
                };
                if (*avs::sample_at<std::uint8_t>(plane_of(predicted_.host, plane), at) !=
                    (moved(0) + moved(block.references == TW_AVS_BOTH ? 1 : 0) + 1) / 2) {
                    throw Error(fmt::format("plane {} is wrong at ({}, {})", plane, at.x, at.y));
                }
            }
        }
        apps::copy(context_, references_[0].host.view(), predicted_.used.view());
    }

private:
    void add(int plane, const tw_avs_block &block) {
        const avs::Interpolation &how = avs::interpolations[plane == 0 ? 0 : 1];
        const tw_view size = plane_of(predicted_.host, plane);
        const auto vectors = std::bit_cast<avs::Pairs>(block.vectors);
        const avs::Pairs from =
            how.moved({block.x, block.y}, vectors, block.width, avs::twice({size.width, size.height}));
        Blocks::List &list = lists_.list(plane != 0, side_ == 16);
        list.add_mode(vectors, block.references);
        list.add(from + avs::twice(atlas.at(plane)), {}, atlas.at(plane) + Point{block.x, block.y});
    }

    tw_view placed(tw_view list) {
        if (context_.target == TW_CUDA) {
            const tw_view row = tw_image(list.data, list.type, list.width * list.height, 1, 1);
            const tw_view &copy = uploads_.emplace_back(context_, row.type, row.width, 1).view();
            apps::copy(context_, row, copy);
            list.data = copy.data;
            list.memory = TW_DEVICE;
        }
        return list;
    }

    tw_context context_;
    int side_;
    std::mt19937 random_{1}; // NOLINT(bugprone-random-generator-seed): every run has the same picture.
    std::array<Frame, 2> references_;
    Frame predicted_;
    apps::Array residual_;
    std::array<std::vector<tw_avs_block>, 2> blocks_; ///< Of luma and of chroma, as are the views.
    Blocks lists_;
    std::vector<apps::Array> uploads_;
    std::array<Blocks::Views, 2> views_{};
};

/// Of `calls` in a row, after one that is checked.
double microseconds(Picture &picture, void (Picture::*work)(), const tw_context &context, int runs,
                    int calls) {
    auto *const machine = context.target == TW_SPU ? static_cast<tw_spu_machine *>(context.stream) : nullptr;
    const std::uint64_t cycles_before = machine != nullptr ? machine->stats.cycles : 0;
    (picture.*work)();
    picture.check();
    if (machine != nullptr) {
        return static_cast<double>(machine->stats.cycles - cycles_before) / TW_SPU_CYCLES_PER_SECOND * 1e6;
    }
    double best = HUGE_VAL;
    for (int run = 0; run < runs; ++run) {
        best = std::min(best, seconds_of([&] {
                            for (int call = 0; call < calls; ++call) {
                                (picture.*work)();
                            }
                            apps::wait(context);
                        }));
    }
    return best * 1e6 / calls;
}

} // namespace

void time_compensation(const tw_context &context, int runs) {
    fmt::print("Motion compensation of 1920x1080 on {}, in {}microseconds\n{:28}{:>12}{:>20}\n",
               target_names[context.target], context.target == TW_SPU ? "simulated " : "", "blocks",
               "lists ready", "tw_avs_interpolate");
    for (const auto &[side, uses] :
         {std::pair{16, TW_AVS_FIRST}, {16, TW_AVS_BOTH}, {8, TW_AVS_FIRST}, {8, TW_AVS_BOTH}}) {
        Picture picture(context, side, uses);
        // A GPU's queue needs many calls to hide its latency.
        const int calls = context.target == TW_CUDA ? runs * runs : 1;
        const double ready = microseconds(picture, &Picture::run_lists, context, runs, calls);
        fmt::print(
            "{:28}{:12.1f}{:20.1f}\n",
            fmt::format("{0}x{0}, {1}", side, uses == TW_AVS_BOTH ? "two references" : "one reference"),
            ready, microseconds(picture, &Picture::run_public_calls, context, runs, calls));
    }
}

} // namespace tilewright::bench
