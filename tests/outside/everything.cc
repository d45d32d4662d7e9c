#include <cartoon.h>
#include <invert.h>
#include <tilewright/tilewright.hpp>

int main() {
    std::array<unsigned char, 3> samples{0, 90, 0};
    const tw_view row = tw_image(samples.data(), TW_U8, 3, 1, 1);
    const tw_view pixel = tw_image(samples.data(), TW_U8, 1, 1, 3);
    const bool ran = run(tilewright::Dilate{}, row, row) == TW_OK &&
                     invert(nullptr, &row, 255, &row) == TW_OK &&
                     cartoon(nullptr, &pixel, 90, &pixel) == TW_OK;
    return ran && samples[0] == 176 ? 0 : 1;
}
