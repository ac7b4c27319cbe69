// One way in for a product of any size: step 10 if its tiles fill the GPU, and otherwise Stream-K.
#pragma once

#include <algorithm>
#include <cmath>

#include "common/buffer.cuh"
#include "common/device.hpp"
#include "sgemm_steps.cuh"
#include "sgemm_stream_k.cuh"

namespace sgemm {

//! [useful_share]
// The share of the SMs' time that step 10 spends on elements of C. Its tiles are dealt out in
// rounds, `each` to an SM, and the last round takes as long as a full one.
inline double useful_share(const measured::Device& gpu, double rows, double columns, int each = 1) {
    const double down = rows / LargePatch::rows, across = columns / LargePatch::columns;
    const double places = each * gpu.sm_count;
    const double rounds = std::ceil(std::ceil(down) * std::ceil(across) / places);
    return down * across / (rounds * places);
}
//! [useful_share]

// Half of step 10's tile, which halves the parts that must be stored and added up.
using SharedTile = Tiling<128, 64, 8, 8, 16>;

// Owns the room for the tiles' parts, so that a product allocates nothing.
class AnySize {
public:
    explicit AnySize(const measured::Device& gpu)
        : gpu_(gpu),
          at_once_(2 * gpu.sm_count),
          parts_(size_t{2} * at_once_ * SharedTile::rows * SharedTile::columns) {}

    //! [any_size]
    void multiply(Input a, Input b, Output c) {
        // Sharing tiles costs about a tenth of the speed, so it pays only where more is idle.
        // With bad luck, the last tiles go two to an SM. That must cost less than a quarter.
        const double likely = useful_share(gpu_, c.rows, c.columns);
        const double unlucky = useful_share(gpu_, c.rows, c.columns, 2);
        if (likely >= 0.9 && unlucky > 0.75) return step_10_.launch(a, b, c);
        if (all_aligned(a, b, c)) return share_tiles<SharedTile, true>(a, b, c);
        share_tiles<SharedTile, false>(a, b, c);
    }
    //! [any_size]

private:
    //! [share_tiles]
    template <typename T, bool Aligned>
    void share_tiles(Input a, Input b, Output c) {
        const auto count = [](int n, int each) { return (n + each - 1) / each; };
        const int across = count(c.columns, T::columns), slices = count(a.columns, T::depth);
        const int tiles = across * count(c.rows, T::rows), shared = tiles % at_once_;
        // One run for each block that the GPU holds at once.
        const int run = std::max(count(shared * slices, at_once_), 1);
        const Schedule schedule{across, slices, tiles - shared, shared, run};

        multiply_stream_k<T, Aligned>
            <<<schedule.whole + schedule.runs(), T::threads>>>(a, b, c, schedule, parts_.data());
        if (shared == 0) return;
        const dim3 grid(T::rows * T::columns / 4 / adding_threads, shared);
        add_parts<T, Aligned><<<grid, adding_threads>>>(c, schedule, parts_.data());
    }
    //! [share_tiles]

    measured::Device gpu_;
    int at_once_;  // Blocks: the kernel's registers leave room for two on an SM.
    measured::DeviceBuffer<float> parts_;
    Step step_10_ = ladder().back();
};

}  // namespace sgemm
