/* The variables that the manual's examples of C and C++ take for granted. */
#pragma once

#include <stdio.h>
#include <tilewright/tilewright.h>

enum { width = 64, height = 48, pitch = 64, size = width * height, elf_size = 16 };
static unsigned char rgb[3 * size], mask[size], pixels[size], elf[elf_size];
static void *device_pointer;

#ifdef __cplusplus
#include <tilewright/opencv.hpp>

static cv::Mat gray = cv::Mat::zeros(height, width, CV_8U), edges;
static cv::cuda::GpuMat gpu_mat, blurred;
extern cv::cuda::Stream stream;
#else
static void *stream;

#define TW_GIVEN_PLANE(samples)                                                                              \
    {.data = (samples), .type = TW_U8, .width = width, .height = height, .channels = 1}
static tw_view forward = TW_GIVEN_PLANE(pixels), backward = TW_GIVEN_PLANE(rgb),
               predicted = TW_GIVEN_PLANE(mask);

static void show(const tw_view *planes) {
    if (planes[0].width != 2 * planes[1].width) {
        puts("the planes are not those of 4:2:0");
    }
}
#endif

#ifdef WORK_LIST
static tw_context context;
static tw_view frame;
tw_status half_pixels(tw_context *, const tw_view *, const tw_view *, const tw_view *);
#endif
