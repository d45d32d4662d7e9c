/* Picking points from an image of scores: one channel of f32. NaN is never picked. */
#ifndef TILEWRIGHT_PEAKS_H
#define TILEWRIGHT_PEAKS_H

#include "abi.h"

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTNEXTLINE(modernize-use-using): this is C. */
typedef struct tw_peak {
    double x, y; /**< In the whole image. */
    double score;
} tw_peak;

/**
 * The strongest corners of a Harris response, as OpenCV's goodFeaturesToTrack picks them: local maxima off
 * the view's edge, strongest first, and of equal ones the last in the image first.
 *
 * @param quality A corner scores more than this share of the best score: from 0 to 1.
 * @param distance A corner is at least this far from each stronger one that was picked.
 * @param peaks Room for `capacity` corners. `count` gets how many were found.
 */
tw_status tw_pick_corners(tw_context *context, const tw_view *response, double quality, double distance,
                          tw_peak *peaks, int32_t capacity, int32_t *count);

/**
 * The best places in the scores that tw_match_template gave for `method`: local optima, best first, and of
 * equal ones the first in the image first. A parabola through each one's neighbours places it between the
 * pixels.
 */
tw_status tw_best_matches(tw_context *context, const tw_view *scores, tw_method method, double distance,
                          tw_peak *peaks, int32_t capacity, int32_t *count);

#ifdef __cplusplus
}
#endif

#endif
