// Strips and tiles against the whole image.
#include "compiler/pipeline.h"
#include "streaming/pieces.h"
#include "streaming/seams.h"
#include "streaming/strips.h"

#include <gtest/gtest.h>
#include <numeric>
#include <random>

namespace tilewright {
namespace {

using Words = std::vector<std::uint64_t>;

int between(std::mt19937 &random, int low, int high) {
    return std::uniform_int_distribution(low, high)(random);
}

/// A rectangle of both planes, in memory of its own.
struct Tile {
    tw_view place;
    std::array<Words, 2> planes;

    [[nodiscard]] tw_view view(int plane) {
        tw_view view = place;
        view.data = planes.at(plane).data();
        return view;
    }

    [[nodiscard]] Tile part(int x, int y, int width, int height) const {
        Tile tile{place, {}};
        tile.place.x = x;
        tile.place.y = y;
        tile.place.width = std::min(width, place.width - x);
        tile.place.height = std::min(height, place.height - y);
        for (int i = 0; i < 2 * tile.place.height; ++i) {
            const auto row = planes.at(i % 2).begin() + ((y + (i / 2)) * place.width) + x;
            tile.planes.at(i % 2).insert(tile.planes.at(i % 2).end(), row, row + tile.place.width);
        }
        return tile;
    }
};

TEST(Seams, JoinTilesAsTheWholeImageGrows) {
    std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed)
    for (int round = 0; round < 200; ++round) {
        const int words = between(random, 1, 5);
        const int rows = between(random, 1, 60);
        Tile whole{{.width = words, .height = rows, .image_width = words, .image_height = rows},
                   {Words(words * rows), Words(words * rows)}};
        // About here, paths grow long and winding.
        const int percent = between(random, 30, 50);
        for (int bit = 0; bit < 64 * words * rows; ++bit) {
            const bool weak = between(random, 0, 99) < percent;
            whole.planes[1][bit / 64] |= std::uint64_t{weak} << (bit % 64);
            whole.planes[0][bit / 64] |= std::uint64_t{weak && between(random, 0, 400) == 0} << (bit % 64);
        }
        const int width = between(random, 1, words);
        const int height = between(random, 1, 20);
        std::vector<Tile> tiles;
        std::vector<Contacts> rims;
        for (int y = 0; y < rows; y += height) {
            for (int x = 0; x < words; x += width) {
                Tile &tile = tiles.emplace_back(whole.part(x, y, width, height));
                rims.push_back(settle_tile(tile.view(0), tile.view(1), 1));
            }
        }
        ASSERT_TRUE(settle_tile(whole.view(0), whole.view(1), 1).empty());
        for (std::size_t i = 0; const Contacts &seeds : join_tiles(rims)) {
            Tile &tile = tiles[i++];
            finish_tile(tile.view(0), tile.view(1), seeds);
            ASSERT_EQ(tile.planes[0], whole.part(tile.place.x, tile.place.y, width, height).planes[0])
                << round;
        }
    }
}

class Gatherer : public PictureWriter {
public:
    Gatherer(const tw_view &shape, std::string &bytes) : row_(row_bytes(shape)), bytes_(bytes) {}

    void write(int first, int last, const char *memory) override {
        EXPECT_EQ(first * row_, std::ssize(bytes_));
        bytes_.append(memory, (last - first) * row_);
    }

private:
    std::int64_t row_;
    std::string &bytes_;
};

class Strips : public testing::TestWithParam<const char *> {};

TEST_P(Strips, EqualTheWholeImage) {
    Pipeline pipeline({GetParam()});
    const Ports ports{{{main_input, {TW_U8, 1}}}, {"other"}};
    std::mt19937 random(2); // NOLINT(bugprone-random-generator-seed)
    for (int round = 0; round < 40; ++round) {
        tw_view input = tw_image(nullptr, TW_U8, between(random, 1, 1 + (5 * round)),
                                 between(random, 1, 1 + (5 * round)), 1);
        std::string samples(packed_bytes(input), '\0');
        std::ranges::generate(samples, [&] { return between(random, 0, 60); });
        input.data = samples.data();

        std::vector<tw_view> views{input, {}, {}};
        pipeline.executable(ports, TW_CPU).shape(views);
        std::array<std::string, 2> expected;
        std::array<std::string, 2> streamed;
        std::vector<std::unique_ptr<PictureWriter>> writers;
        for (const int i : {0, 1}) {
            expected.at(i).resize(packed_bytes(views[i + 1]));
            views[i + 1].data = expected.at(i).data();
            writers.push_back(std::make_unique<Gatherer>(views[i + 1], streamed.at(i)));
        }
        pipeline.executable(ports, TW_CPU).run(views);

        const std::array<std::shared_ptr<PictureReader>, 1> readers{std::make_shared<MemoryReader>(input)};
        readers[0]->block_rows = between(random, 1, 20);
        const Allowance allowance{between(random, 100, 30000), between(random, 1, 2), testing::TempDir()};
        run_in_strips({pipeline.passes(ports, TW_CPU), {input}, 2, {}}, readers, writers, {},
                      between(random, 1, 5000), allowance, [](double) {});
        ASSERT_TRUE(streamed == expected) << input.width << "x" << input.height;
    }
}

TEST(Chunks, MakeAnyTileOfTheWholeImage) {
    Pipeline pipeline({"box(size=5)"});
    const Ports ports{{{main_input, {TW_U8, 3}}}, {}};
    std::mt19937 random(3); // NOLINT(bugprone-random-generator-seed)
    for (int round = 0; round < 40; ++round) {
        const int side = round == 0 ? 1500 : between(random, 2, 50);
        std::string samples(3L * side * side, '\0');
        std::string expected = samples;
        std::ranges::generate(samples, [&] { return static_cast<char>(random()); });
        const tw_view input = tw_image(samples.data(), TW_U8, side, side, 3);
        pipeline.executable(ports, TW_CPU).run({input, tw_image(expected.data(), TW_U8, side, side, 3)});

        const int cut = between(random, 1, side - 1);
        std::vector<Pieces> inputs(1);
        for (const int x : {0, cut}) {
            for (const int y : {0, cut}) {
                tw_view piece = tw_image(&samples[3L * ((y * side) + x)], TW_U8, x == 0 ? cut : side - cut,
                                         y == 0 ? cut : side - cut, 3);
                piece.row_stride = 3L * side;
                piece.x = x;
                piece.y = y;
                inputs[0].push_back(piece);
            }
        }
        const Tiling tiling(pipeline.passes(ports, TW_CPU), {input}, 1, {});
        const Rectangle tile{0, between(random, 0, side / 2), side, side};
        tw_view output = tiling.views(0, tile).back();
        std::string result(packed_bytes(output), '\0');
        output.data = result.data();
        run_on_pieces(tiling, 0, tile, inputs, {&output, 1}, {});
        ASSERT_TRUE(expected.ends_with(result)) << round;
    }
}

INSTANTIATE_TEST_SUITE_P(
    Pipelines, Strips,
    testing::Values("other = pyr_down | pyr_down; box(size=3, border=wrap)",
                    "other = canny(20, 230); max(input, other | box(3)) | canny(60, 420)"));

} // namespace
} // namespace tilewright
