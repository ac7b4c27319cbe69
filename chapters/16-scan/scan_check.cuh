// How the scan chapter checks its outputs. Nothing here is part of the lesson.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "common/output_check.cuh"
#include "common/row.hpp"
#include "scan_launches.cuh"

namespace scan {

using measured::DeviceBuffer;
using measured::OutputCheck;

// A scan is right if each output exceeds the one before it by its own input.
struct IsScanned {
    const unsigned *in, *out;

    __device__ bool operator()(size_t i) const {
        return out[i] - (i == 0 ? 0 : out[i - 1]) == in[i];
    }
};

// The first n elements of `out` must be the running sums of `in`.
inline OutputCheck must_be_scanned(const DeviceBuffer<unsigned>& in, DeviceBuffer<unsigned>& out,
                                   size_t n) {
    const auto mismatch = [&in, &out, n]() -> std::string {
        const size_t i = measured::first_failing(n, IsScanned{in.data(), out.data()});
        if (i == n) return "";
        const unsigned wanted = (i == 0 ? 0 : out.to_host(i - 1, 1)[0]) + in.to_host(i, 1)[0];
        return measured::describe_mismatch(i, out.to_host(i, 1)[0], wanted);
    };
    return {[&out] { out.poison(); }, mismatch};
}

__global__ void mark_below(const unsigned* in, unsigned* marks, size_t n, unsigned limit) {
    const size_t i = measured::thread_index();
    if (i < n) marks[i] = in[i] < limit ? 1 : 0;
}

// Element i, if it is kept, must be in its place. Place i, if it is not needed, must be untouched.
struct IsCompacted {
    const unsigned *in, *out, *kept_so_far;
    unsigned limit, kept;

    __device__ bool operator()(size_t i) const {
        constexpr unsigned poison = 0x01010101u * measured::poison_byte;
        return (in[i] >= limit || out[kept_so_far[i] - 1] == in[i]) &&
               (i < kept || out[i] == poison);
    }
};

// `out` must hold those of the n elements that are below `limit`, and `kept` their number. Their
// places are found the plain way, by three passes over ones and zeros, which overwrite `work`.
inline OutputCheck must_be_compacted(const unsigned* in, size_t n, unsigned limit,
                                     DeviceBuffer<unsigned>& out, DeviceBuffer<unsigned>& kept,
                                     DeviceBuffer<unsigned>& work) {
    const auto prepare = [&out, &kept] {
        out.poison();
        kept.poison();
    };
    const auto mismatch = [in, n, limit, &out, &kept, &work]() -> std::string {
        Scanner scanner(n);
        mark_below<<<measured::blocks_for(n, threads), threads>>>(in, work.data(), n, limit);
        scanner.three_passes(work.data(), work.data(), n);
        CUDA_CHECK_KERNEL();
        const unsigned wanted = work.to_host(n - 1, 1)[0], count = kept.to_host()[0];
        if (count != wanted) {
            return "it kept " + std::to_string(count) + ", and not " + std::to_string(wanted);
        }
        const size_t i =
            measured::first_failing(n, IsCompacted{in, out.data(), work.data(), limit, wanted});
        return i == n ? "" : "see element " + std::to_string(i) + " of its input and its output";
    };
    return {prepare, mismatch};
}

// Loose, since the rounding is what the experiment measures. It catches a sum that is left out.
inline OutputCheck must_be_near(DeviceBuffer<float>& out, const std::vector<double>& exact) {
    measured::Tolerance tolerance;
    tolerance.relative = 1e-3;
    return measured::must_match(out, exact, tolerance);
}

// Runs a scan of floats twice. Adds to `row` its largest error, how many of its sums are below the
// one before, and how many differ between the two runs.
inline void add_rounding(measured::Row& row, const std::vector<double>& exact,
                         const std::function<std::vector<float>()>& run) {
    const std::vector<float> sums = run(), again = run();
    double worst = 0, falls = 0, changed = 0;
    for (size_t i = 0; i < sums.size(); ++i) {
        worst = std::max(worst, std::fabs(sums[i] - exact[i]));
        falls += i > 0 && sums[i] < sums[i - 1] ? 1 : 0;
        changed += sums[i] != again[i] ? 1 : 0;
    }
    row.add("worst_error", worst).add("falls", falls).add("changed", changed);
}

}  // namespace scan
