/* The commands of one SPE, as they lie in main memory. They come in blocks, one for each tile, and each block
 * fetches the next. */
#ifndef TILEWRIGHT_SPU_ORDERS_H
#define TILEWRIGHT_SPU_ORDERS_H

#include "cell_spu_backend/host/plan.h"

/** A block's lists are in use until the next block ends, while the one after that arrives. */
enum { ORDER_SLOTS = 3, DMA_LINE = 128, LARGEST_TRANSFER = 16384 };
/** Gets and puts have two tags each, for tiles in turn. */
enum { TAG_GET = 0, TAG_PUT = 2, TAG_ORDERS = 4, ALL_TAGS = 31 };
enum { MFC_PUT = 0x20, MFC_GET = 0x40, MFC_SEND_SIGNAL = 0xa0, MFC_FENCE = 2, MFC_LIST = 4 };

/** What an address counts from, where only the launch settles that. */
typedef enum anchor {
    FROM_UNIFORMS,
    FROM_ORDERS,
    FROM_LOCAL_STORE,
    FROM_SIGNAL_FILLED,
    FROM_SIGNAL_FREE
} anchor;

typedef struct patch {
    int64_t offset;
    anchor from;
    int spe;
} patch;

typedef struct orders {
    const tw_spu_plan *plan;
    int segment;
    int64_t turn;       /**< The number of the tile in hand, among this SPE's own. */
    int64_t slot_bytes; /**< 0 while measuring, when nothing is stored. */
    int64_t longest_block;

    unsigned char *memory, *bytes; /**< The second is aligned within the first. */
    int64_t size, capacity;
    patch *patches;
    int64_t patch_count, patch_capacity;
    int is_out_of_memory;

    int64_t blocks, block_start, block_address;
    int64_t link; /**< The word that will point to the next command, or -1. */
    int64_t mark,
        resume; /**< The link at which the next tile's fetches go in, and where the block went on. */
    int64_t fetch, fetched_by; /**< The commands that fetch the next block, and this one. */
    int64_t open, open_count;  /**< The list or the moves that are being written. */
    int64_t moves[2];          /**< The last commands to move and to pick. */
} orders;

void tw_spu_begin_orders(orders *o, const tw_spu_plan *plan, int segment, int64_t slot_bytes);
/** Ends a block and starts the next, which first waits for `tags`. */
void tw_spu_next_block(orders *o, uint32_t tags);
void tw_spu_end_orders(orders *o);
void tw_spu_free_orders(orders *o);

/** Commands written between the second and the third of these run at the mark. */
void tw_spu_mark(orders *o);
void tw_spu_go_to_mark(orders *o);
void tw_spu_come_back(orders *o);

/** Appends a command, and gives its offset. */
int64_t tw_spu_command(orders *o, int32_t address, int words);
void tw_spu_set_word(orders *o, int64_t command, int word, int64_t value);
void tw_spu_simple_command(orders *o, tw_spu_routine routine, uint32_t argument);

/** To the local store of another SPE. */
void tw_spu_send(orders *o, int64_t from, int64_t bytes, int spe, int64_t to, int tag);
void tw_spu_signal(orders *o, int spe, anchor which, uint32_t bit, int tag, int after_puts);

/** Adds to the list that is open, if it can take the transfer. Any other command closes it. */
typedef struct dma_list {
    int command, tag;
    int64_t local; /**< Where the next transfer goes. */
    uint64_t high;
    int64_t offset;
} dma_list;
void tw_spu_list(orders *o, dma_list *list, uint64_t address, int64_t bytes);
/** The same for moves within the local store. */
void tw_spu_move(orders *o, int64_t from, int64_t to, int64_t bytes);

#endif
