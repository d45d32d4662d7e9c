/* The types that every Tilewright library shares. C99 and C++. */
#ifndef TILEWRIGHT_ABI_H
#define TILEWRIGHT_ABI_H

#include <stddef.h>
#include <stdint.h>

/* NOLINTBEGIN(modernize-*, readability-identifier-naming, performance-enum-size): this is C. */

/** What a call returns. Anything but TW_OK leaves a message in the context's `error`. */
typedef enum tw_status {
    TW_OK = 0,
    TW_BAD_ARGUMENT = 1, /**< A view or a parameter is wrong. */
    TW_UNSUPPORTED = 2,  /**< The library or the machine lacks the target. */
    TW_OUT_OF_MEMORY = 3,
    TW_DEVICE_ERROR = 4, /**< The device or its driver failed. */
    TW_BAD_DATA = 5, /**< The call is right, but what the input holds allows no result, or not all of one. */
    TW_CANCELLED = 6 /**< A callback asked to stop. */
} tw_status;

/** The type of one sample. */
typedef enum tw_type { TW_NO_TYPE = 0, TW_U8, TW_I8, TW_U16, TW_I16, TW_U32, TW_I32, TW_F32, TW_F64 } tw_type;

/** Where a call runs. TW_CPU is the best instruction set that the processor has. */
typedef enum tw_target { TW_CPU = 0, TW_BASELINE, TW_AVX2, TW_AVX512, TW_CUDA, TW_SPU } tw_target;

/** Where the samples of a view live. */
typedef enum tw_memory { TW_HOST = 0, TW_DEVICE } tw_memory;

/** What a stencil sees beyond the edge of the image `abcd`. */
typedef enum tw_border {
    TW_REFLECT101 = 0, /**< cb|abcd|cb */
    TW_REPLICATE,      /**< aa|abcd|dd */
    TW_REFLECT,        /**< ba|abcd|dc */
    TW_WRAP,           /**< cd|abcd|ab */
    TW_CONSTANT        /**< vv|abcd|vv, where v is `border_value` */
} tw_border;

/** The structuring element of erosion and dilation. */
typedef enum tw_element { TW_RECT = 0, TW_CROSS, TW_ELLIPSE } tw_element;

/** The score of template matching, numbered as in OpenCV. */
typedef enum tw_method {
    TW_SQDIFF = 0,
    TW_SQDIFF_NORMED,
    TW_CCORR,
    TW_CCORR_NORMED,
    TW_CCOEFF,
    TW_CCOEFF_NORMED
} tw_method;

/**
 * A rectangle of an image, in memory that the caller owns. Zero is the default of every field after
 * `channels`, so a zero-initialised view is a whole, packed, interleaved image on the host.
 * Strides are in bytes and may be negative.
 */
typedef struct tw_view {
    void *data; /**< The first sample of the rectangle's top left pixel. */
    tw_type type;
    int32_t width, height, channels;
    int64_t row_stride;     /**< 0: `width` times the pixel stride. */
    int64_t pixel_stride;   /**< 0: `channels` samples. */
    int64_t channel_stride; /**< 0: one sample. */

    int32_t x, y; /**< Where the rectangle lies in the whole image. */
    int32_t image_width,
        image_height; /**< The whole image, to which borders refer. 0: x + width, y + height. */

    int32_t batch;        /**< The number of images. An input with 0 or 1 serves the whole batch. */
    tw_memory memory;     /**< TW_DEVICE needs the target TW_CUDA. */
    int64_t batch_stride; /**< 0: `height` times the row stride. */
} tw_view;

/**
 * How one call runs. Zero is the default of every field, and a null context means all defaults.
 * A context serves one call at a time.
 */
typedef struct tw_context {
    int32_t threads; /**< 0: as many as CPU affinity and the cgroup quota allow. */
    tw_target target;
    int32_t device; /**< For TW_CUDA: the device's ordinal. */
    /** For TW_CUDA: a cudaStream_t or CUstream. For TW_SPU: a tw_spu_machine. Null: the default. */
    void *stream;

    void *scratch;       /**< Working memory; what does not fit comes from malloc. Null: the thread's own. */
    size_t scratch_size; /**< Its size in bytes. */
    size_t scratch_needed; /**< Set by the call: the working memory that it used. */

    char error[320]; /**< Set by the call: why it failed, or "". */
} tw_context;

/** A view of a whole, packed, interleaved image. */
static inline tw_view tw_image(const void *data, tw_type type, int32_t width, int32_t height,
                               int32_t channels) {
#ifdef __cplusplus
    tw_view view = {};
    view.data = const_cast<void *>(data);
#else
    tw_view view = {0};
    view.data = (void *)(uintptr_t)data;
#endif
    view.type = type;
    view.width = width;
    view.height = height;
    view.channels = channels;
    return view;
}

/** The bytes in one sample, or 0 if `type` is not a tw_type. */
static inline int32_t tw_type_size(tw_type type) {
    switch (type) {
    case TW_U8:
    case TW_I8:
        return 1;
    case TW_U16:
    case TW_I16:
        return 2;
    case TW_U32:
    case TW_I32:
    case TW_F32:
        return 4;
    case TW_F64:
        return 8;
    default:
        return 0;
    }
}

/* NOLINTEND(modernize-*, readability-identifier-naming, performance-enum-size) */

#endif
