/* Disparity and height from a rectified stereo pair. C99 and C++. Link with Tilewright::stereo. */
#ifndef TILEWRIGHT_STEREO_H
#define TILEWRIGHT_STEREO_H

#include "runtime/abi.h"

/* NOLINTBEGIN(modernize-*, readability-identifier-naming, performance-enum-size): this is C. */
#ifdef __cplusplus
extern "C" {
#endif

enum { TW_STEREO_MAX_DISPARITY = 4000, TW_STEREO_MAX_VERTICAL = 8 };

/** Left (x, y) matches right (x - d, y), where d is the disparity. Zero is the default of every field. */
typedef struct tw_stereo_options {
    int32_t has_range; /**< 0: the range is found from the pair. */
    int32_t min_disparity, max_disparity;
    int32_t vertical; /**< The rows by which the rectification may be off. */

    /**
     * The result is height_offset + height_scale * d. A scale of 0 is 1. It must be negative if a larger d is
     * further away, since that decides which surface an occlusion belongs to.
     */
    double height_scale, height_offset;

    int32_t has_no_data; /**< Whether samples of `no_data` are missing. NaN always is. */
    double no_data;

    int64_t memory; /**< Bytes of working memory, beyond which the pair goes tile by tile. 0: 768 MiB. */

    /** Called on the caller's thread with the share that is done. Anything but 0 cancels the call. */
    int (*progress)(void *user, double share);
    void *user;
} tw_stereo_options;

/**
 * `left` and `right` are whole images of one size and one channel: u8, u16 or f32. The outputs have that size
 * too, and any view may be on the device. `options`, `confidence` and `filled` may be null.
 *
 * heights     f32, NaN where unknown.
 * confidence  f32 from 0 to 1: the score of each match. It is 0 where there is none.
 * filled      u8: 255 where a height comes from its surroundings, and otherwise 0.
 *
 * A pair that has no texture, or no match in the range, gives TW_BAD_DATA.
 */
tw_status tw_stereo(tw_context *context, const tw_view *left, const tw_view *right,
                    const tw_stereo_options *options, const tw_view *heights, const tw_view *confidence,
                    const tw_view *filled);

/** Sets the range in `options` to what tw_stereo would find. */
tw_status tw_stereo_find_range(tw_context *context, const tw_view *left, const tw_view *right,
                               tw_stereo_options *options);

/** For tiles of one's own: how far each must reach beyond its part on every side, given a range. */
void tw_stereo_margins(const tw_stereo_options *options, int32_t *columns, int32_t *rows);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming, performance-enum-size) */

#endif
