// The example generator, as tilewright_add_pipeline built it.
#include "pictures/picture.h"
#include "tests/support/pipelines.h"
#include "tests/support/shell.h"

#include <cartoon.h>

namespace tilewright::test {
namespace {

class Cartoon : public InFolder {
protected:
    Cartoon() {
        const Pixels soft = reference::run(Gaussian{.size = 7}, photo_);
        const Pixels edges = reference::run(Canny{.low = 30, .high = 90}, reference::run(Gray{}, soft));
        expected_.each([&](int x, int y, int c) {
            const double flat = (std::floor(soft(x, y, c) / 32) * 32) + 16;
            const double ink =
                edges(x, y) + edges.at(x + 1, y, 0, TW_CONSTANT) + edges.at(x, y + 1, 0, TW_CONSTANT);
            expected_(x, y, c) = ink > 0 ? flat / 4 : flat;
        });
    }

    Pixels photo_{read_picture(example("coffee.png")).view};
    Pixels expected_ = photo_;
};

TEST_F(Cartoon, EqualsItsStagesOnEveryInstructionSet) {
    const Buffer input(photo_);
    for (const tw_target target : instruction_sets()) {
        const Buffer output(input.view);
        tw_context context{.target = target};
        ASSERT_EQ(cartoon(&context, &input.view, 90, &output.view), TW_OK) << context.error;
        EXPECT_TRUE(same(output.image(), expected_));
    }
}

TEST_F(Cartoon, RunsFromItsProgram) {
    succeed("tilewright run input coffee.png -o photo.ppm; cartoon_ppm < photo.ppm > cartoon.ppm");
    EXPECT_TRUE(same(Pixels(read_picture(folder / "cartoon.ppm").view), expected_));
}

} // namespace
} // namespace tilewright::test
