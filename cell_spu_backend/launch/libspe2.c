/* The launcher for a Cell under Linux. It has run only against a mock of libspe2, never on hardware. */
#include "check.h"

#include <errno.h>
#include <libspe2.h>
#include <pthread.h>
#include <stdarg.h>
#include <string.h>

struct launch;

struct worker {
    struct launch *launch;
    int index;
    spe_program_handle_t program;
    spe_context_ptr_t context;
    pthread_t thread;
};

struct launch {
    tw_spu_job *job;
    struct worker workers[TW_MAX_SPES];
    pthread_mutex_t lock; /* Guards what follows, and the job's error. */
    pthread_cond_t changed;
    tw_spu_result result;
    int finished;
};

/* Keeps the first failure. */
static void fail(struct launch *launch, tw_spu_result result, const char *format, ...) {
    pthread_mutex_lock(&launch->lock);
    if (launch->result == TW_SPU_DONE) {
        launch->result = result;
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(launch->job->error, sizeof launch->job->error, format, arguments);
        va_end(arguments);
    }
    pthread_mutex_unlock(&launch->lock);
}

static void fail_call(const struct worker *worker, tw_spu_result result, const char *call, int error) {
    fail(worker->launch, result, "SPE %d: %s failed: %s", worker->index, call, strerror(error));
}

static void set_up(struct worker *worker, tw_spe *spe) {
    /* With events enabled, a bad transfer ends spe_context_run and raises no signal. */
    worker->context = spe_context_create(
        SPE_MAP_PS | SPE_CFG_SIGNOTIFY1_OR | SPE_CFG_SIGNOTIFY2_OR | SPE_EVENTS_ENABLE, NULL);
    if (worker->context == NULL) {
        fail_call(worker, TW_SPU_UNAVAILABLE, "spe_context_create", errno);
        return;
    }
    worker->program.handle_size = sizeof worker->program;
    worker->program.elf_image = (void *)spe->elf;
    if (spe->elf == NULL || spe_program_load(worker->context, &worker->program) != 0) {
        fail_call(worker, TW_SPU_BAD_JOB, "spe_program_load", spe->elf == NULL ? EINVAL : errno);
        return;
    }
    void *const store = spe_ls_area_get(worker->context);
    spe_sig_notify_1_area_t *const first = spe_ps_area_get(worker->context, SPE_SIG_NOTIFY_1_AREA);
    spe_sig_notify_2_area_t *const second = spe_ps_area_get(worker->context, SPE_SIG_NOTIFY_2_AREA);
    if (store == NULL || first == NULL || second == NULL) {
        fail_call(worker, TW_SPU_UNAVAILABLE, "mapping the SPE", errno);
        return;
    }
    spe->local_store = tw_spu_address(store);
    spe->signal[0] = tw_spu_address(first) + offsetof(spe_sig_notify_1_area_t, SPU_Sig_Notify_1);
    spe->signal[1] = tw_spu_address(second) + offsetof(spe_sig_notify_2_area_t, SPU_Sig_Notify_2);
}

static void check_stop(const struct worker *worker, const spe_stop_info_t *stop, unsigned int pc) {
    static const char *const reasons[] = {[SPE_EXIT] = "ended with status",
                                          [SPE_STOP_AND_SIGNAL] = "stopped with signal",
                                          [SPE_RUNTIME_ERROR] =
                                              "halted, or met an illegal instruction or channel: error",
                                          [SPE_RUNTIME_EXCEPTION] = "made an illegal transfer: exception"};
    const unsigned int reason = stop->stop_reason;
    /* Every kind of result is an int at the start of the union. */
    const int code = stop->result.spe_exit_code;
    if (reason != SPE_EXIT || code != 0) {
        const int known = reason >= SPE_EXIT && reason <= SPE_RUNTIME_EXCEPTION;
        fail(worker->launch, TW_SPU_FAULT, "SPE %d near 0x%05x: %s %d", worker->index, pc,
             known ? reasons[reason] : "failed with error", code);
    }
}

static void *run(void *argument) {
    struct worker *const worker = argument;
    struct launch *const launch = worker->launch;
    const tw_spe *const spe = &launch->job->spe[worker->index];
    /* Whole registers, as pointers could not carry 64 bits from a 32-bit process. */
    unsigned char registers[3][16] = {{0}};
    tw_spu_store(registers[0], (uint64_t)worker->index, 8);
    tw_spu_store(registers[1], spe->argp, 8);
    tw_spu_store(registers[2], spe->envp, 8);
    unsigned int pc = SPE_DEFAULT_ENTRY;
    spe_stop_info_t stop = {0};

    /* An SPE may wait for ever on one that has failed, and the call that runs it is no cancellation point. */
    pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
    const int status =
        spe_context_run(worker->context, &pc, SPE_RUN_USER_REGS | SPE_NO_CALLBACKS, registers, NULL, &stop);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);

    if (status < 0 && stop.stop_reason == 0) {
        fail_call(worker, TW_SPU_FAULT, "spe_context_run", errno);
    } else {
        check_stop(worker, &stop, pc);
    }
    pthread_mutex_lock(&launch->lock);
    ++launch->finished;
    pthread_cond_signal(&launch->changed);
    pthread_mutex_unlock(&launch->lock);
    return NULL;
}

static void run_all(struct launch *launch) {
    int started = 0;
    for (; started < launch->job->spes; ++started) {
        struct worker *const worker = &launch->workers[started];
        const int error = pthread_create(&worker->thread, NULL, run, worker);
        if (error != 0) {
            fail_call(worker, TW_SPU_UNAVAILABLE, "pthread_create", error);
            break;
        }
    }
    pthread_mutex_lock(&launch->lock);
    while (launch->finished < started && launch->result == TW_SPU_DONE) {
        pthread_cond_wait(&launch->changed, &launch->lock);
    }
    const int failed = launch->result != TW_SPU_DONE;
    pthread_mutex_unlock(&launch->lock);
    for (int i = 0; failed && i < started; ++i) {
        pthread_cancel(launch->workers[i].thread);
    }
    for (int i = 0; i < started; ++i) {
        pthread_join(launch->workers[i].thread, NULL);
    }
}

tw_spu_result tw_spu_run_libspe2(tw_spu_job *job) {
    struct launch launch = {.job = job,
                            .lock = PTHREAD_MUTEX_INITIALIZER,
                            .changed = PTHREAD_COND_INITIALIZER,
                            .result = tw_spu_check_job(job)};
    /* The stages of a pipe wait for each other, so all must run at once. */
    const int usable = spe_cpu_info_get(SPE_COUNT_USABLE_SPES, -1);
    if (job->spes > usable) {
        fail(&launch, TW_SPU_UNAVAILABLE, "the job needs %d SPEs, and this machine has %d", (int)job->spes,
             usable > 0 ? usable : 0);
    }
    for (int i = 0; launch.result == TW_SPU_DONE && i < job->spes; ++i) {
        launch.workers[i].launch = &launch;
        launch.workers[i].index = i;
        set_up(&launch.workers[i], &job->spe[i]);
    }
    if (launch.result == TW_SPU_DONE) {
        if (job->prepare != NULL) {
            job->prepare(job);
        }
        run_all(&launch);
    }
    for (int i = 0; i < TW_MAX_SPES && launch.workers[i].context != NULL; ++i) {
        spe_context_destroy(launch.workers[i].context);
    }
    pthread_cond_destroy(&launch.changed);
    pthread_mutex_destroy(&launch.lock);
    return launch.result;
}
