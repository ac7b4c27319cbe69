// The host's side of each product: what it prepares once, and the launches that are timed.
// Each function gives back those launches as Work, which keeps alive whatever was prepared.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <vector>

#include "common/buffer.cuh"
#include "common/matrix_market.cuh"
#include "common/timing.cuh"
#include "sparse_kernels.cuh"

namespace sparse {

using measured::blocks_for;
using measured::DeviceBuffer;
using measured::HostMatrix;
using measured::Work;

// A matrix on the device. It has at least one entry, and must outlive any Work made from it.
class Matrix {
public:
    explicit Matrix(const HostMatrix& host)
        : rows(host.rows),
          columns(host.columns),
          entries(host.entries()),
          row_start(host.row_start),
          row_start_(host.row_start),
          column_(padded(host.column)),
          value_(padded(host.value)) {
        for (int row = 0; row < rows; ++row) longest_row_ = std::max(longest_row_, length(row));
    }

    Csr csr() const { return {rows, entries, row_start_.data(), column_.data(), value_.data()}; }

    int length(int row) const { return row_start[row + 1] - row_start[row]; }

    int longest_row() const { return longest_row_; }

    const int rows, columns, entries;
    const std::vector<int> row_start;  // The host's copy, for making plans.

private:
    // Zeros fill up the last share, so that its vector loads need no check of their bounds.
    template <typename T>
    static DeviceBuffer<T> padded(const std::vector<T>& host) {
        constexpr size_t largest_share = most_rounds * round_size;
        DeviceBuffer<T> device(blocks_for(host.size(), largest_share) * largest_share);
        device.zero();
        CUDA_CHECK(cudaMemcpy(device.data(), host.data(), host.size() * sizeof(T),
                              cudaMemcpyHostToDevice));
        return device;
    }

    DeviceBuffer<int> row_start_, column_;
    DeviceBuffer<float> value_;
    int longest_row_ = 0;
};

inline Work coo_product(const Matrix& matrix, const float* x, float* y) {
    const Csr a = matrix.csr();
    const unsigned blocks = blocks_for(a.entries, threads);
    const auto row = std::make_shared<DeviceBuffer<int>>(a.entries);
    find_rows<<<blocks, threads>>>(a, row->data());
    CUDA_CHECK_KERNEL();
    return [=] {
        CUDA_CHECK(cudaMemsetAsync(y, 0, a.rows * sizeof(float)));
        thread_per_entry<<<blocks, threads>>>(a.entries, row->data(), a.column, a.value, x, y);
    };
}

inline Work thread_product(const Matrix& matrix, const float* x, float* y) {
    const Csr a = matrix.csr();
    return [=] { thread_per_row<<<blocks_for(a.rows, threads), threads>>>(a, x, y); };
}

inline Work ell_product(const Matrix& matrix, const float* x, float* y) {
    const int rows = matrix.rows, width = matrix.longest_row();
    const unsigned blocks = blocks_for(rows, threads);
    const size_t slots = static_cast<size_t>(rows) * width;
    const auto column = std::make_shared<DeviceBuffer<int>>(slots);
    const auto value = std::make_shared<DeviceBuffer<float>>(slots);
    pad_rows<<<blocks, threads>>>(matrix.csr(), width, column->data(), value->data());
    CUDA_CHECK_KERNEL();
    return
        [=] { padded_rows<<<blocks, threads>>>(rows, width, column->data(), value->data(), x, y); };
}

template <int Team>
Work team_product(const Matrix& matrix, const float* x, float* y) {
    const Csr a = matrix.csr();
    return [=] { lanes_per_row<Team><<<blocks_for(a.rows, threads / Team), threads>>>(a, x, y); };
}

// The arrays of a Plan.
struct PlanArrays {
    DeviceBuffer<unsigned> row_ends;
    DeviceBuffer<int> rows_before, filled_row;
    DeviceBuffer<float> carry;

    Plan plan(int rows) {
        const bool all_filled = filled_row.size() == 0;
        return {static_cast<int>(carry.size()),
                all_filled ? rows : static_cast<int>(filled_row.size()),
                row_ends.data(),
                rows_before.data(),
                all_filled ? nullptr : filled_row.data(),
                carry.data()};
    }
};

// A loop over the rows. It looks at no column or value, so those may change afterwards.
inline PlanArrays make_plan(const Matrix& a, int share_size) {
    const size_t shares = blocks_for(a.entries, share_size);
    std::vector<unsigned> row_ends(shares * share_size / 32);
    std::vector<int> rows_before(shares + 1), filled_row;
    for (int row = 0; row < a.rows; ++row) {
        if (a.length(row) == 0) continue;
        const int last = a.row_start[row + 1] - 1;
        row_ends[last / 32] |= 1u << (last % 32);
        ++rows_before[last / share_size + 1];
    }
    for (size_t share = 0; share < shares; ++share) rows_before[share + 1] += rows_before[share];
    if (rows_before.back() < a.rows) {
        for (int row = 0; row < a.rows; ++row) {
            if (a.length(row) > 0) filled_row.push_back(row);
        }
    }
    return {DeviceBuffer<unsigned>(row_ends), DeviceBuffer<int>(rows_before),
            DeviceBuffer<int>(filled_row), DeviceBuffer<float>(shares)};
}

template <int Rounds = usual_rounds, bool Streaming = true>
Work shares_product(const Matrix& matrix, const float* x, float* y) {
    static_assert(most_rounds % Rounds == 0, "the padding must fill the last share");
    const Csr a = matrix.csr();
    const auto arrays = std::make_shared<PlanArrays>(make_plan(matrix, Rounds * round_size));
    return [=] {
        const Plan plan = arrays->plan(a.rows);
        //! [launches]
        // No entry leads to an empty row, so if there are any, they get their zeros here.
        if (plan.filled_rows < a.rows) CUDA_CHECK(cudaMemsetAsync(y, 0, a.rows * sizeof(float)));
        const unsigned blocks = blocks_for(plan.shares, threads / lanes);
        equal_shares<Rounds, Streaming><<<blocks, threads>>>(a, plan, x, y);
        add_carries<<<blocks_for(plan.shares, threads), threads>>>(plan, y);
        //! [launches]
    };
}

}  // namespace sparse
