// The command on public pairs, beside OpenCV and s2p.
#include "bench/stereo/pairs.h"
#include "tests/support/shell.h"

#include <fmt/format.h>
#include <opencv2/imgcodecs.hpp>

namespace tilewright::test {
namespace {

class StereoPeers : public InFolder {
protected:
    void SetUp() override {
        if (!std::filesystem::exists(data)) {
            GTEST_SKIP() << "there is no " << data;
        }
    }

    double wrong(const std::filesystem::path &left, const std::filesystem::path &right,
                 const bench::Pair &pair) {
        succeed(fmt::format("tilewright stereo '{}' '{}' --range={}:{} -o d.tif", left.string(),
                            right.string(), pair.least, pair.most));
        return bench::errors_of(cv::imread(folder / "d.tif", cv::IMREAD_UNCHANGED), pair.truth).wrong;
    }

    std::filesystem::path data = shared_data() / "stereo";
};

TEST_F(StereoPeers, BeatsSgbmOnMiddlebury) {
    double ours = 0;
    double theirs = 0;
    for (const auto &[name, scale, most] :
         {std::tuple{"tsukuba", 16, 15}, {"venus", 8, 19}, {"cones", 4, 59}}) {
        const bench::Pair pair = bench::middlebury_pair(data / name, scale, most);
        ours += wrong(data / name / "imL.png", data / name / "imR.png", pair);
        theirs += bench::errors_of(bench::with_holes_filled(bench::sgbm(pair), 0), pair.truth).wrong;
    }
    EXPECT_LT(ours, 0.8 * theirs);
}

TEST_F(StereoPeers, AgreesWithS2pOnPleiades) {
    const std::filesystem::path scene = data / "satellite_reunion";
    EXPECT_LT(wrong(scene / "left.tif", scene / "right.tif", bench::pleiades_pair(scene)), 0.05);
}

} // namespace
} // namespace tilewright::test
