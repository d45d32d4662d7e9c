/* What the compiler tells the host about one fused group, and the commands that the host gives an SPE. The
 * compiler embeds a plan as words: the head, and then its tables. C99 and C++. */
#ifndef TILEWRIGHT_SPU_PLAN_H
#define TILEWRIGHT_SPU_PLAN_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming, performance-enum-size): this is C. */

#include "cell_spu_backend/launch/launch.h"

enum { TW_SPU_DIMENSIONS = 5, TW_SPU_LOCAL_STORE = 256 * 1024, TW_SPU_BOOT_BYTES = 256 };

/** The routines that every program has, beside its kernels. */
typedef enum tw_spu_routine {
    TW_SPU_TRANSFER = 0, /**< Local address, size; then main address in two words, tag and MFC command. */
    TW_SPU_WAIT,         /**< A mask of tags. */
    TW_SPU_AWAIT_FILLED, /**< A bit of the first signal register. */
    TW_SPU_AWAIT_FREE,   /**< A bit of the second. */
    TW_SPU_MOVE, /**< A count; then for each a quadword of source, aligned destination and quadwords. */
    TW_SPU_PICK, /**< The same, for moves of one quadword. */
    TW_SPU_STOP,
    TW_SPU_ROUTINES
} tw_spu_routine;

/** A command is whole quadwords, and these are its words. */
enum {
    TW_SPU_WORD_ROUTINE = 0,
    TW_SPU_WORD_NEXT = 1,     /**< The address of the next command. */
    TW_SPU_WORD_ARGUMENT = 2, /**< The first. */
    /** For a kernel, in each dimension: the first point or vector, the iterations, and the last point. */
    TW_SPU_WORD_BOX = 4,
    TW_SPU_BOX_WORDS = 3,
    /** Then for each array: where point 0 would lie, the ends of its memory, and its steps from y on. */
    TW_SPU_WORD_ARRAYS = 20,
    TW_SPU_ARRAY_BASE = 0,
    TW_SPU_ARRAY_LOW = 1,
    TW_SPU_ARRAY_HIGH = 2,
    TW_SPU_ARRAY_STEPS = 3,
    TW_SPU_ARRAY_WORDS = 8
};

/** The operations of formulas, on doubles. A condition is 0 or 1. */
typedef enum tw_spu_operator {
    TW_SPU_ADD = 0,
    TW_SPU_SUBTRACT,
    TW_SPU_MULTIPLY,
    TW_SPU_DIVIDE,
    TW_SPU_QUOTIENT, /**< Of whole numbers, as in Halide. */
    TW_SPU_MIN,
    TW_SPU_MAX,
    TW_SPU_LESS,
    TW_SPU_EQUAL,
    TW_SPU_SELECT,
    TW_SPU_FLOOR,
    TW_SPU_ROUND,
    TW_SPU_SINGLE /**< Rounds to a float. */
} tw_spu_operator;

/**
 * One step of a stage's formula, which gives regions from the box that is needed of the stage. Operands are
 * slots. Slot -1 - n is the call's number n, slots 2d and 2d + 1 are the box's ends, and results follow
 * those.
 */
typedef struct tw_spu_step {
    int32_t operation, operands[3];
} tw_spu_step;

/** A box of some stage, in slots. */
typedef struct tw_spu_bounds {
    int32_t stage, min[TW_SPU_DIMENSIONS], max[TW_SPU_DIMENSIONS];
} tw_spu_bounds;

/** Some entries of a table. */
typedef struct tw_spu_span {
    int32_t first, count;
} tw_spu_span;

typedef struct tw_spu_kernel {
    int32_t address;
    int32_t bounds; /**< What it computes... */
    int32_t
        outside; /**< ...outside the stage's interior in dimension d if bit d is set, or else within it. */
    int32_t lanes, rows;
    tw_spu_span uses;                   /**< The arrays in its command. */
    int32_t step_cycles, column_cycles; /**< Estimates, for choosing tiles. */
} tw_spu_kernel;

/** A source lies in main memory, a head goes there, and a local stage never leaves the local stores. */
typedef enum tw_spu_role { TW_SPU_SOURCE = 0, TW_SPU_LOCAL, TW_SPU_HEAD } tw_spu_role;

typedef struct tw_spu_stage {
    char name[64];
    int32_t role, dimensions;
    int32_t image;    /**< Its place in a work item, or -1. */
    int32_t channels; /**< That are interleaved, or 1. */
    int32_t granule;  /**< Its buffer starts and ends at multiples of this many columns. */
    int32_t scans;    /**< Bit d is set if points along dimension d depend on each other. */
    int32_t segment;  /**< Of the pipe, that computes it. */
    int32_t readers;  /**< A bit for each segment that reads it. */
    int32_t copy_of;  /**< The stage that it equals in its interior, and whose buffer it may share; or -1. */
    int32_t is_far;   /**< Its border reads far away, so bounds are found point by point. */
    int32_t interior[2][2]; /**< The slots of the first and last column, and row. */
    int32_t stored;         /**< The bounds of all that it writes. */
    tw_spu_span arrays, steps, needs, kernels;
} tw_spu_stage;

/** One value of a stage. */
typedef struct tw_spu_values {
    int32_t stage, size;
} tw_spu_values;

typedef struct tw_spu_plan {
    /** In words from the plan's start. Producers come before their consumers. */
    tw_spu_span stages, arrays, steps, bounds, kernels, uses;
    int32_t numbers, uniforms, elf_bytes;

    int32_t routines[TW_SPU_ROUTINES];
    int32_t boot, uniform_table, heap_start, heap_end;
    int32_t margin;  /**< How many bytes a kernel may reach to either side of a row's ends. */
    int32_t overrun; /**< How many rows it may reach below the last. */

    int32_t most_columns, most_rows; /**< In a tile. */
    int32_t teams;                   /**< Copies of the whole pipe. 0: as many as there are SPEs for. */
    int32_t segments;
    int32_t workers[TW_MAX_SPES]; /**< For each segment, in a team. */
} tw_spu_plan;

/* NOLINTEND(modernize-*, readability-identifier-naming, performance-enum-size) */

#endif
