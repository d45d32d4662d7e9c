/* What every launcher does first. */
#ifndef TILEWRIGHT_SPU_CHECK_H
#define TILEWRIGHT_SPU_CHECK_H

#include "launch.h"

/** Clears the job's error, and checks its number of SPEs. */
static inline tw_spu_result tw_spu_check_job(tw_spu_job *job) {
    job->error[0] = '\0';
    if (job->spes >= 1 && job->spes <= TW_MAX_SPES) {
        return TW_SPU_DONE;
    }
    snprintf(job->error, sizeof job->error, "a job has from 1 to %d SPEs, not %d", TW_MAX_SPES, job->spes);
    return TW_SPU_BAD_JOB;
}

#endif
