// Where each point of a stage lies on the device. Indices count from the point (0, 0), whether or not that is
// stored, so a column that is a multiple of a power of two is aligned to it.
#pragma once

#include "schedules/plan.h"

namespace tilewright::gpu {

using Halide::Internal::Stmt;

inline constexpr int word_bytes = 4;
inline constexpr int widest_access = 16;

/// A kernel's one buffer of shared memory, the variable for the byte at which it starts, and that for the
/// block's image within the batch.
inline constexpr const char *shared_memory = "block.shared";
inline constexpr const char *shared_start = "block.shared_start";
inline constexpr const char *batch_image = "block.image";

/// The count of channels that a register tile holds together, or 0, for a stage that is computed over `box`.
int channels_of(const Stage &stage, const Bounds &box);
/// Whether a block has all of the stage's planes, rather than one.
bool keeps_planes_together(const Stage &stage, const Bounds &box);

struct Storage {
    enum class Kind : std::uint8_t {
        given,  ///< The caller's, which may be aligned.
        packed, ///< A constant or a table, which is not.
        global,
        shared
    };

    const Stage *stage = nullptr;
    Kind kind = Kind::global;
    int channels = 0; ///< Where they are fixed and interleaved.
    ir::Exprs steps;  ///< For each dimension, in samples: i32 in shared memory, and i64 elsewhere.
    Expr batch_step;
    Expr origin;      ///< Shared: the index of the point (0, 0) after a value's start.
    Expr moved;       ///< In a work list: the samples from there to the item's own point (0, 0).
    ir::Exprs starts; ///< Shared: the byte at which each value starts.

    [[nodiscard]] std::string buffer(int value) const;
    /// In units of `bytes`, which must divide all that is not a column or an interleaved channel. Those count
    /// as `within_row` units.
    [[nodiscard]] Expr index(const ir::Exprs &at, int value, const Expr &within_row, int bytes) const;
    [[nodiscard]] Expr index(const ir::Exprs &at, int value) const;
    /// Given: whether accesses of `bytes` are aligned as the columns say.
    [[nodiscard]] Expr is_aligned(int bytes) const;
};

class Memory {
public:
    Memory(const Graph &graph, const Regions &regions);

    const Storage &operator[](const std::string &stage) const { return storage_.at(stage); }
    /// The images in the call, as an i64.
    [[nodiscard]] const Expr &batch() const { return batch_; }

    // These lay a stage out, and add what the host must then compute to `host`. Those that return code need
    // it run after that, to see that there was memory.

    void receive(const std::string &image, ir::Bindings &host);
    Stmt adopt(const std::string &stage, const Expr &data, const ir::Exprs &steps, ir::Bindings &host);
    Stmt allocate(const std::string &stage, const Bounds &stored, ir::Bindings &host);
    /// For boxes of up to `extents`, from the byte `used` of a block's shared memory, which this moves on.
    void share(const std::string &stage, const ir::Exprs &extents, Expr &used, ir::Bindings &host);

    /// The columns that a box may need beyond its own, if it starts at `first`, which is a multiple of
    /// `side`.
    static int slack(const Stage &stage, const Expr &first, int side);

    /// Says which box a block's shared memory holds.
    void place(const std::string &stage, const Bounds &box, ir::Bindings &block);

    /// From now on, the stage's coordinates count from `origin`. It may then be accessed only sample by
    /// sample.
    void move(const std::string &stage, const ir::Exprs &origin, ir::Bindings &block);

    [[nodiscard]] Stmt release(const std::string &stage) const;
    /// A pointer to a runtime::Buffer of `box`, for an irregular stage.
    [[nodiscard]] Expr describe(const std::string &stage, int value, const Bounds &box) const;

private:
    /// Sets the steps, and gives the samples in all.
    static Expr lay_out(Storage &storage, const ir::Exprs &extents, Type type, ir::Bindings &host);
    static void bind(const Storage &storage, int value, const Expr &data, const Bounds &box,
                     ir::Bindings &host);

    const Regions &regions_;
    std::map<std::string, Storage> storage_;
    Expr batch_;
};

} // namespace tilewright::gpu
