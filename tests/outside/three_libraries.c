#include "first.h"
#include "second.h"
#include <tilewright/tilewright.h>

int main(void) {
    unsigned char samples[3] = {0, 90, 0};
    const tw_view view = tw_image(samples, TW_U8, 3, 1, 1);
    /* The box gives 60 30 60, and the median leaves that 60 60 60. */
    return first(NULL, &view, &view) != TW_OK || second(NULL, &view, &view) != TW_OK ||
           tw_threshold(NULL, &view, 59, 1, &view) != TW_OK || samples[0] + samples[1] + samples[2] != 3;
}
