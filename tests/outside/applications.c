/* The three applications from C, in one program. */
#include <math.h>
#include <stdlib.h>
#include <tilewright/avs.h>
#include <tilewright/segment.h>
#include <tilewright/stereo.h>

enum { SIDE = 96, SHIFT = 5, MIDDLE = SIDE * SIDE / 2 + SIDE / 2 };
static unsigned char texture[SIDE * SIDE + SHIFT], flat[SIDE * SIDE], moved[SIDE * SIDE];
static float heights[SIDE * SIDE];

int main(void) {
    for (size_t i = 0; i < sizeof texture; ++i) {
        texture[i] = (unsigned char)rand();
    }
    const tw_view left = tw_image(texture, TW_U8, SIDE, SIDE, 1);
    const tw_view right = tw_image(texture + SHIFT, TW_U8, SIDE, SIDE, 1);
    const tw_view map = tw_image(heights, TW_F32, SIDE, SIDE, 1);
    const tw_stereo_options range = {.has_range = 1, .max_disparity = 15};
    if (tw_stereo(NULL, &left, &right, &range, &map, NULL, NULL) != TW_OK ||
        !(fabs(heights[MIDDLE] - SHIFT) < 0.5)) {
        return 1;
    }

    const tw_view volume = tw_volume(flat, TW_U8, SIDE, SIDE, 1);
    const int32_t seed[] = {40, 40, 0};
    tw_segment_options options = tw_segment_defaults(-10, 10);
    options.seeds = seed;
    options.seed_count = 1;
    tw_segmenter *segmenter = NULL;
    tw_segment_result result;
    if (tw_segmenter_create(NULL, &volume, NULL, &segmenter) != TW_OK ||
        tw_segmenter_run(NULL, segmenter, &options, &result) != TW_OK || result.voxels != SIDE * SIDE) {
        return 2;
    }
    tw_segmenter_destroy(segmenter);

    const tw_view predicted = tw_image(moved, TW_U8, SIDE, SIDE, 1);
    const tw_avs_block block = {0, 0, 8, 8, TW_AVS_FIRST, {{4 * SHIFT, 0}}};
    if (tw_avs_interpolate(NULL, TW_AVS_LUMA, &left, NULL, &block, 1, &predicted) != TW_OK ||
        moved[0] != texture[SHIFT]) {
        return 3;
    }
    return 0;
}
