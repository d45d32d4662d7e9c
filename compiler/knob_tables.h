// The knobs of each back end by name, for schedule files and for the tuner.
#pragma once

#include "compiler/back_ends.h"

namespace tilewright {

inline constexpr std::array placement_names{"inlined", "fused", "whole"};

template <typename Knobs>
struct Knob {
    const char *name;
    int Knobs::*member;
    std::span<const int> candidates;
    bool takes_any = false; ///< Whether every value from 1 to the largest candidate will do.
};

template <typename Knobs>
using KnobTable = std::vector<Knob<Knobs>>;

inline KnobTable<x86::StageKnobs> knob_table(const x86::StageKnobs & /*kind*/) {
    using K = x86::StageKnobs;
    return {{"lanes", &K::lanes, K::lane_candidates}, {"rows", &K::rows, K::row_candidates}};
}

inline KnobTable<x86::GroupKnobs> knob_table(const x86::GroupKnobs & /*kind*/) {
    using K = x86::GroupKnobs;
    return {{"tile_width", &K::tile_width, K::width_candidates},
            {"step_rows", &K::step_rows, K::step_candidates}};
}

inline KnobTable<gpu::StageKnobs> knob_table(const gpu::StageKnobs & /*kind*/) {
    using K = gpu::StageKnobs;
    return {{"columns", &K::columns, K::column_candidates, true},
            {"rows", &K::rows, K::row_candidates, true},
            {"unroll", &K::unroll, K::unroll_candidates, true}};
}

inline KnobTable<gpu::GroupKnobs> knob_table(const gpu::GroupKnobs & /*kind*/) {
    using K = gpu::GroupKnobs;
    return {{"columns", &K::columns, K::column_candidates, true},
            {"rows", &K::rows, K::row_candidates, true},
            {"threads", &K::threads, K::thread_candidates}};
}

inline KnobTable<spu::StageKnobs> knob_table(const spu::StageKnobs & /*kind*/) {
    return {{"rows", &spu::StageKnobs::rows, spu::StageKnobs::row_candidates}};
}

inline KnobTable<spu::GroupKnobs> knob_table(const spu::GroupKnobs & /*kind*/) {
    using K = spu::GroupKnobs;
    return {{"columns", &K::columns, K::column_candidates, true},
            {"rows", &K::rows, K::row_candidates, true}};
}

} // namespace tilewright
