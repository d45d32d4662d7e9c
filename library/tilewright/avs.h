/* AVS1-P2 video (Jizhun profile, 4:2:0, frame pictures): a decoder, and its interpolation. C99 and C++. */
#ifndef TILEWRIGHT_AVS_H
#define TILEWRIGHT_AVS_H

#include "runtime/abi.h"

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(modernize-*, readability-identifier-naming, performance-enum-size): this is C. */

/** Serves one call at a time, in the process that opened it. */
typedef struct tw_avs_decoder tw_avs_decoder;

typedef struct tw_avs_picture {
    tw_view planes[3]; /**< Y, Cb and Cr, of u8. They are the decoder's references: do not write to them. */
    int64_t number;    /**< Among the pictures given, from 0. */
    char type;         /**< 'I', 'P' or 'B'. */
    char field_order;  /**< 'p': progressive. 't' or 'b': the top or the bottom field is the earlier. */
    int32_t lost_macroblocks; /**< Those that were concealed. */
    int32_t rate[2];          /**< Frames a second, as a fraction; 0 and 0 if the stream does not say. */
    int32_t sample_aspect[2]; /**< A sample's width to its height; the same. */
} tw_avs_picture;

/**
 * The decoder keeps the context's threads, target, device and stream; the contexts of later calls only take
 * errors. `memory` is where it gives its pictures: TW_DEVICE needs TW_CUDA, and they are then ready in the
 * order of the stream.
 */
tw_status tw_avs_open(tw_context *context, tw_memory memory, tw_avs_decoder **decoder);

/** Copies the next bytes of an elementary stream, which may be cut anywhere. */
tw_status tw_avs_send(tw_context *context, tw_avs_decoder *decoder, const void *bytes, size_t size);

/** Says that the stream has no more bytes, so that its last pictures can be received. */
tw_status tw_avs_end(tw_context *context, tw_avs_decoder *decoder);

/**
 * Gives the next picture in display order, which lasts until the next tw_avs_receive or tw_avs_close.
 * With TW_OK and a null picture, the decoder wants more bytes or, after tw_avs_end, has finished.
 *
 * TW_BAD_DATA says what was lost to damage, and TW_UNSUPPORTED what was skipped for its profile or its
 * coding. Neither gives a picture, and the next call goes on with the stream. After any other failure, close
 * the decoder.
 */
tw_status tw_avs_receive(tw_context *context, tw_avs_decoder *decoder, const tw_avs_picture **picture);

/** Takes null too. */
void tw_avs_close(tw_avs_decoder *decoder);

typedef enum tw_avs_plane { TW_AVS_LUMA = 0, TW_AVS_CHROMA } tw_avs_plane;

/** Which references predict a block. Both are averaged. */
typedef enum tw_avs_references { TW_AVS_FIRST = 1, TW_AVS_SECOND = 2, TW_AVS_BOTH = 3 } tw_avs_references;

/** Nine int32_t. */
typedef struct tw_avs_block {
    int32_t x, y;          /**< In samples of the plane: multiples of 8 for luma, and of 4 for chroma. */
    int32_t width, height; /**< The same. */
    int32_t references;    /**< A tw_avs_references. */
    /** x and y into each reference: in quarters of a sample for luma, and in eighths for chroma. */
    int32_t vectors[2][2];
} tw_avs_block;

/**
 * Motion compensation of `count` blocks of one plane. The three views are whole planes of u8; `first` or
 * `second` may be null if no block uses it. A vector may point any distance outside its reference, whose edge
 * samples repeat. Blocks lie within `predicted` and do not overlap, and its other samples stay as they are.
 * With TW_CUDA each plane may be on the device; `blocks` are always on the host.
 */
tw_status tw_avs_interpolate(tw_context *context, tw_avs_plane plane, const tw_view *first,
                             const tw_view *second, const tw_avs_block *blocks, size_t count,
                             const tw_view *predicted);

/* NOLINTEND(modernize-*, readability-identifier-naming, performance-enum-size) */

#ifdef __cplusplus
}
#endif

#endif
