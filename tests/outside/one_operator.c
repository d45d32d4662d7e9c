#include <tilewright/tilewright.h>

int main(void) {
    unsigned char samples[2] = {10, 200};
    const tw_view view = tw_image(samples, TW_U8, 2, 1, 1);
    return tw_threshold(NULL, &view, 100, 7, &view) != TW_OK || samples[0] != 0 || samples[1] != 7;
}
