/* The shipped simulator links into a C program, without libstdc++. */
#include "cell_spu_backend/launch/launch.h"

int main(void) {
    tw_spu_job job = {.spes = 1};
    return tw_spu_simulate(&job) == TW_SPU_BAD_JOB ? 0 : 1;
}
