/* Writes a trace in Chrome's JSON format: a process for each SPE, with a thread for its SPU, and its
 * transfers as asynchronous slices, which may overlap. */
#include "launch.h"

#include <inttypes.h>

static uint64_t nanoseconds(uint64_t cycles) {
    return (uint64_t)((double)cycles * 1e9 / TW_SPU_CYCLES_PER_SECOND);
}

/* In microseconds, whatever the locale. */
static void write_time(FILE *file, const char *key, uint64_t time) {
    fprintf(file, ",\"%s\":%" PRIu64 ".%03u", key, time / 1000, (unsigned)(time % 1000));
}

static void open_event(FILE *file, const tw_spu_event *event, char phase, uint64_t cycle) {
    static const char *const names[] = {"compute", "wait for DMA", "wait for signal", "get", "put"};
    fprintf(file, ",\n{\"name\":\"%s\",\"ph\":\"%c\",\"pid\":%d,\"tid\":%d", names[event->activity], phase,
            (int)event->spe + 1, (int)event->spe + 1);
    write_time(file, "ts", nanoseconds(cycle));
}

static void write_event(FILE *file, const tw_spu_event *event, size_t id) {
    if (event->activity == TW_SPU_GET || event->activity == TW_SPU_PUT) {
        open_event(file, event, 'b', event->start);
        fprintf(file, ",\"cat\":\"dma\",\"id\":%zu,\"args\":{\"tag\":%d,\"bytes\":%" PRIu32 "}}", id,
                (int)event->tag, event->bytes);
        open_event(file, event, 'e', event->end);
        fprintf(file, ",\"cat\":\"dma\",\"id\":%zu}", id);
    } else {
        open_event(file, event, 'X', event->start);
        write_time(file, "dur", nanoseconds(event->end) - nanoseconds(event->start));
        fprintf(file, ",\"args\":{\"cycles\":%" PRIu64 "}}", event->end - event->start);
    }
}

static void write_names(FILE *file, int spe) {
    fprintf(file, ",\n{\"name\":\"process_name\",\"ph\":\"M\",\"pid\":%d,\"args\":{\"name\":\"SPE %d\"}}",
            spe + 1, spe);
    fprintf(file,
            ",\n{\"name\":\"thread_name\",\"ph\":\"M\",\"pid\":%d,\"tid\":%d,\"args\":{\"name\":\"SPU\"}}",
            spe + 1, spe + 1);
}

int tw_spu_write_trace(const tw_spu_trace *trace, FILE *file) {
    fputs("{\"traceEvents\":[\n{\"name\":\"process_name\",\"ph\":\"M\",\"pid\":0,\"args\":{\"name\":"
          "\"Simulated Cell\"}}",
          file);
    int named = 0;
    for (size_t i = 0; i < trace->count; ++i) {
        while (named <= trace->events[i].spe) {
            write_names(file, named++);
        }
        write_event(file, &trace->events[i], i + 1);
    }
    fprintf(file, "\n],\"displayTimeUnit\":\"ns\",\"otherData\":{\"dropped_events\":%" PRIu64 "}}\n",
            trace->dropped);
    return fflush(file) == 0 && ferror(file) == 0 ? 0 : -1;
}
