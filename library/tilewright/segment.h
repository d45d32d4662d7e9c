/* Level-set segmentation: a surface grows from seeds through the voxels inside an interval. C99 and C++. */
#ifndef TILEWRIGHT_SEGMENT_H
#define TILEWRIGHT_SEGMENT_H

#include "runtime/abi.h"

/* NOLINTBEGIN(modernize-*, readability-identifier-naming, performance-enum-size): this is C. */

#ifdef __cplusplus
extern "C" {
#endif

/** The most voxels of a volume along x or y, and along z. */
enum { TW_SEGMENT_MAX_SIDE = 65536, TW_SEGMENT_MAX_DEPTH = 4080 };

/** A loaded volume, and the surface of its last run. It serves one call at a time. */
typedef struct tw_segmenter tw_segmenter;

/** Where a run stands. */
typedef struct tw_segment_progress {
    int32_t iterations;
    int64_t awake_voxels; /**< In the blocks that the next iteration updates. 0 once the front has stopped. */
} tw_segment_progress;

/**
 * The parameters of ITK's ThresholdSegmentationLevelSetImageFilter. Start from tw_segment_defaults, since 0
 * is a weight like any other. The surface starts around the balls and the mask together.
 */
typedef struct tw_segment_options {
    double lower, upper; /**< The interval. Either end may be infinite. */
    double propagation; /**< The weight of the speed, which is the distance from the interval's nearer end. */
    double curvature;   /**< The weight of the sum of the principal curvatures. Not negative. */
    double edge_weight; /**< The weight, in the speed, of the Laplacian of the smoothed volume. */

    const int32_t *seeds; /**< The x, y and z of each seed: voxel indices from 0. */
    int32_t seed_count;
    double radius; /**< Of the ball at each seed, in the spacing's units. 0: two of the longest steps. */
    const tw_view *start; /**< Null, or a u8 mask of the volume's size, which is not 0 inside. */

    /** The most iterations, each about as long as one of ITK's. 0: longer ones, until the front stops. */
    int32_t iterations;

    /** Null, or called on the caller's thread every few iterations. Anything but 0 cancels the run. */
    int (*progress)(void *user, const tw_segment_progress *progress);
    void *user;
} tw_segment_options;

typedef struct tw_segment_result {
    int32_t stopped; /**< 1 if the front stopped, and 0 if the iterations ran out. */
    int32_t iterations;
    double time;    /**< The sum of the time steps: the t of the level-set equation. */
    int64_t voxels; /**< Inside the surface. */
    double volume;  /**< Of those voxels, in the spacing's units cubed. */
} tw_segment_result;

/** ITK's weights, and no seeds. */
static inline tw_segment_options tw_segment_defaults(double lower, double upper) {
#ifdef __cplusplus
    tw_segment_options options = {};
#else
    tw_segment_options options = {0};
#endif
    options.lower = lower;
    options.upper = upper;
    options.propagation = options.curvature = 1;
    return options;
}

/**
 * A view of a whole, packed volume, with x fastest. The slices of any volume are its view's channels, and one
 * of depth 1 is an image in 2-D.
 */
static inline tw_view tw_volume(const void *data, tw_type type, int32_t width, int32_t height,
                                int32_t depth) {
    tw_view view = tw_image(data, type, width, height, depth);
    view.pixel_stride = tw_type_size(type);
    view.row_stride = view.pixel_stride * width;
    view.channel_stride = view.row_stride * height;
    return view;
}

/**
 * Copies a volume of any type to where the context's target works. Later calls need the same device, or none
 * if this has none. `spacing` has the steps along x, y and z, and null means 1. A voxel that is not finite
 * lies outside every interval.
 */
tw_status tw_segmenter_create(tw_context *context, const tw_view *volume, const double *spacing,
                              tw_segmenter **segmenter);

/** Takes null too. With TW_CUDA, the streams of the segmenter's calls must still exist. */
void tw_segmenter_destroy(tw_segmenter *segmenter);

/**
 * Moves a new surface. It gives TW_BAD_DATA if nothing is left inside, and TW_CANCELLED if `progress` asked
 * for that; the segmenter then has no surface, and may run again. `result` may be null.
 */
tw_status tw_segmenter_run(tw_context *context, tw_segmenter *segmenter, const tw_segment_options *options,
                           tw_segment_result *result);

/** Fills a u8 view of the volume's size: 1 inside the last run's surface, and 0 outside. */
tw_status tw_segmenter_mask(tw_context *context, tw_segmenter *segmenter, const tw_view *mask);

/**
 * Fills an f32 view of the volume's size with the level-set function, which is positive outside. As in ITK,
 * it changes by the shortest step from one layer of voxels to the next. It is flat beyond 2.5 of those.
 */
tw_status tw_segmenter_level_set(tw_context *context, tw_segmenter *segmenter, const tw_view *level_set);

#ifdef __cplusplus
}
#endif

/* NOLINTEND(modernize-*, readability-identifier-naming, performance-enum-size) */

#endif
