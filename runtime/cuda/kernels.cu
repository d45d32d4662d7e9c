// The device code that Halide cannot express. Each kernel has a thread for each column and row, and a layer
// of blocks for each image of a batch. The first two arguments are those of tw_rt2_cuda_launch.
//
// Hysteresis is a union-find over runs of weak pixels within words of 64, in three launches whatever the
// picture. Node 0 stands for all strong pixels. A parent is always a lower node, so there is no cycle, and
// the sets that come out do not depend on which thread was first.
#include <cstdint>

namespace {

using Index = std::int64_t;
using Word = unsigned long long;
using Node = unsigned;

struct Place {
    Index x, y, image;
    bool inside;
};

__device__ Place place_of(int first_image, Index width, Index height) {
    const Index thread = (Index{blockIdx.x} * blockDim.x) + threadIdx.x;
    const Index y = thread / width;
    return {thread - (y * width), y, Index{first_image} + blockIdx.z, y < height};
}

/// The run of ones in `word` that holds the single bit `bit`.
__device__ Word run_at(Word word, Word bit) {
    const Word gaps_below = ~word & (bit - 1);
    const Word first = gaps_below == 0 ? 1 : Word{2} << (63 - __clzll(gaps_below));
    return word & ~(word + first);
}

__device__ Word first_run(Word word) {
    return word & ~(word + (word & -word));
}

class Forest {
public:
    __device__ Forest(Node *parents, const Place &at, Index width, Index height)
        : parents_(parents + (at.image * ((width * height * 32) + 1))), word_((at.y * width) + at.x) {}

    /// Of a run in the word `offset` after this thread's. Runs start at least two bits apart.
    __device__ Node node(Word run, Index offset = 0) const {
        return 1 + (static_cast<Node>(word_ + offset) * 32) + ((__ffsll(run) - 1) / 2);
    }

    __device__ void plant(Word run, bool strong) const { parents_[node(run)] = strong ? 0 : node(run); }

    /// Halves the path on the way. With all threads doing so, a long chain collapses in a few rounds.
    __device__ Node root(Node node) const {
        volatile Node *parents = parents_;
        while (node != 0) {
            const Node parent = parents[node];
            if (parent == node || parent == 0) {
                return parent;
            }
            const Node grandparent = parents[parent];
            if (grandparent != parent) {
                parents[node] = grandparent;
            }
            node = grandparent;
        }
        return 0;
    }

    __device__ void join(Node a, Node b) const {
        for (a = root(a), b = root(b); a != b;) {
            const Node higher = max(a, b);
            b = min(a, b);
            const Node seen = atomicCAS(parents_ + higher, higher, b);
            a = seen == higher ? b : root(seen);
        }
    }

private:
    Node *parents_;
    Index word_;
};

} // namespace

/// `other` is the strong plane, or the edges.
#define TW_HYSTERESIS_PASS(name)                                                                             \
    __device__ __forceinline__ void name##_of(const Forest &, const Word *, Word *, const Place &, Index,    \
                                              Index);                                                        \
    extern "C" __global__ void name(int, int first_image, Index width, Index height, Node *parents,          \
                                    const Word *weak, Index weak_row, Index weak_image, Word *other,         \
                                    Index other_row, Index other_image) {                                    \
        if (const Place at = place_of(first_image, width, height); at.inside) {                              \
            name##_of(Forest(parents, at, width, height),                                                    \
                      weak + (at.image * weak_image) + (at.y * weak_row) + at.x,                             \
                      other + (at.image * other_image) + (at.y * other_row) + at.x, at, width, weak_row);    \
        }                                                                                                    \
    }

TW_HYSTERESIS_PASS(plant_runs)
TW_HYSTERESIS_PASS(join_runs)
TW_HYSTERESIS_PASS(keep_strong_runs)

__device__ void plant_runs_of(const Forest &forest, const Word *weak, Word *strong, const Place &, Index,
                              Index) {
    for (Word rest = *weak; rest != 0; rest ^= first_run(rest)) {
        forest.plant(first_run(rest), (first_run(rest) & *strong) != 0);
    }
}

__device__ void join_runs_of(const Forest &forest, const Word *weak, Word *, const Place &at, Index width,
                             Index pitch) {
    constexpr Word last_bit = Word{1} << 63;
    const Word own = *weak;
    if (own == 0) {
        return;
    }
    const auto beside = [&](int dx, int dy) {
        return at.x + dx >= 0 && at.x + dx < width && at.y + dy >= 0 ? weak[(dy * pitch) + dx] : 0;
    };
    // Across the ends of the word: to the left, and to both corners above.
    const auto join_ends = [&](Word own_bit, int dx, int dy, Word other_bit) {
        if (const Word other = (own & own_bit) != 0 ? beside(dx, dy) : 0; (other & other_bit) != 0) {
            forest.join(forest.node(run_at(own, own_bit)),
                        forest.node(run_at(other, other_bit), (dy * width) + dx));
        }
    };
    join_ends(1, -1, 0, last_bit);
    join_ends(1, -1, -1, last_bit);
    join_ends(last_bit, 1, -1, 1);

    const Word above = beside(0, -1);
    for (Word rest = own; rest != 0; rest ^= first_run(rest)) {
        const Word run = first_run(rest);
        for (Word touched = (run | (run << 1) | (run >> 1)) & above; touched != 0;) {
            const Word other = run_at(above, touched & -touched);
            forest.join(forest.node(run), forest.node(other, -width));
            touched &= ~other;
        }
    }
}

__device__ void keep_strong_runs_of(const Forest &forest, const Word *weak, Word *edges, const Place &, Index,
                                    Index) {
    Word kept = 0;
    for (Word rest = *weak; rest != 0; rest ^= first_run(rest)) {
        kept |= forest.root(forest.node(first_run(rest))) == 0 ? first_run(rest) : 0;
    }
    *edges = kept;
}

/// Byte by byte, since a view need not be aligned even to its samples.
extern "C" __global__ void copy_samples(int, int first_image, Index width, Index height, Index channels,
                                        Index sample, const char *from, Index from_x, Index from_y,
                                        Index from_c, Index from_image, char *to, Index to_x, Index to_y,
                                        Index to_c, Index to_image) {
    const Place at = place_of(first_image, width, height);
    from += (at.x * from_x) + (at.y * from_y) + (at.image * from_image);
    to += (at.x * to_x) + (at.y * to_y) + (at.image * to_image);
#pragma unroll 1
    for (Index c = 0; c < channels && at.inside; ++c) {
#pragma unroll 1
        for (Index i = 0; i < sample; ++i) {
            to[(c * to_c) + i] = from[(c * from_c) + i];
        }
    }
}
