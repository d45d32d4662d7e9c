/* The part of libspe2's interface that the launcher uses. libspe2.cpp runs it on the simulator. */
#ifndef TILEWRIGHT_MOCK_LIBSPE2_H
#define TILEWRIGHT_MOCK_LIBSPE2_H

/* NOLINTBEGIN(modernize-*, performance-enum-size): this is C. */

#ifdef __cplusplus
extern "C" {
#endif

typedef struct spe_context *spe_context_ptr_t;

typedef struct {
    unsigned int handle_size;
    void *elf_image;
    void *toe_shadow;
} spe_program_handle_t;

typedef struct {
    unsigned int stop_reason;
    union {
        int spe_exit_code;
        int spe_runtime_error;
    } result;
    int spu_status;
} spe_stop_info_t;

typedef struct {
    unsigned char reserved[12];
    unsigned int SPU_Sig_Notify_1;
} spe_sig_notify_1_area_t;

typedef struct {
    unsigned char reserved[12];
    unsigned int SPU_Sig_Notify_2;
} spe_sig_notify_2_area_t;

enum ps_area { SPE_SIG_NOTIFY_1_AREA = 3, SPE_SIG_NOTIFY_2_AREA };
enum {
    SPE_CFG_SIGNOTIFY1_OR = 0x10,
    SPE_CFG_SIGNOTIFY2_OR = 0x20,
    SPE_MAP_PS = 0x40,
    SPE_EVENTS_ENABLE = 0x1000
};
enum { SPE_EXIT = 1, SPE_STOP_AND_SIGNAL, SPE_RUNTIME_ERROR, SPE_RUNTIME_EXCEPTION };
enum { SPE_RUN_USER_REGS = 1, SPE_NO_CALLBACKS = 2, SPE_COUNT_USABLE_SPES = 3, SPE_SPU_HALT = 4 };
#define SPE_DEFAULT_ENTRY 0xffffffffU

int spe_cpu_info_get(int what, int node);
spe_context_ptr_t spe_context_create(unsigned int flags, void *gang);
int spe_context_destroy(spe_context_ptr_t spe);
int spe_program_load(spe_context_ptr_t spe, spe_program_handle_t *program);
void *spe_ls_area_get(spe_context_ptr_t spe);
void *spe_ps_area_get(spe_context_ptr_t spe, enum ps_area area);
int spe_context_run(spe_context_ptr_t spe, unsigned int *entry, unsigned int flags, void *argp, void *envp,
                    spe_stop_info_t *stop);

/** Not libspe2's: the contexts that have not been destroyed. */
int mock_live_contexts(void);

#ifdef __cplusplus
}
#endif

/* NOLINTEND(modernize-*, performance-enum-size) */

#endif
