// The backward pass. Training wants to lower one number, the loss. The gradient of an array says
// how fast the loss changes with each of its numbers, and its name here starts with d. We are given
// dy and dh, for our two outputs, and must find the gradients of our inputs. With n = h * scale,
//
//     along   = mean(dy * weight * n)                    one for each row
//     dx      = dh + scale * (dy * weight - n * along)   the residual's gradient is the same
//     dweight = sum(dy * n)                              one for each column
//
// The least that can move is three matrices in, and one out. The difficulty is that one sum runs
// along the rows, and the other down the columns.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <cstddef>

#include "common/grid.cuh"
#include "pytorch_kernels.cuh"

namespace pytorch {

template <typename T>
struct Backward {
    Rows<T> dy, dh, h;
    const T* weight;
    const Wide<T>* scales;
    T *dx, *dweight;
    Wide<T>* partials;  // Scratch: for each group of rows, its part of each column's sum.
    unsigned rows, columns;
    unsigned groups;  // Group g is the rows g, g + groups, g + 2 * groups, and so on.
};

//! [add_partials]
// The end of every step: adds up each column's partial sums, always in the same order.
// A block of 32 by 32 threads takes 32 columns.
template <typename T, typename W = Wide<T>>
__global__ void add_partials(Backward<T> b) {
    __shared__ W of_warp[lanes][lanes];
    const unsigned c = blockIdx.x * lanes + threadIdx.x;
    W sum = 0;
    if (c < b.columns) {
        for (size_t g = threadIdx.y; g < b.groups; g += lanes) sum += b.partials[g * b.columns + c];
    }
    of_warp[threadIdx.y][threadIdx.x] = sum;
    __syncthreads();
    if (threadIdx.y > 0 || c >= b.columns) return;
    for (unsigned warp = 1; warp < lanes; ++warp) sum += of_warp[warp][threadIdx.x];
    b.dweight[c] = T(sum);
}
//! [add_partials]

template <typename T>
void launch_add_partials(const Backward<T>& b, cudaStream_t stream) {
    add_partials<<<measured::blocks_for(b.columns, lanes), dim3(lanes, lanes), 0, stream>>>(b);
}

//! [backward_rows]
// Steps 1 and 2. One block for each row. It takes rows of any length, at any address.
template <bool WithAtomics, typename T, typename W = Wide<T>>
__global__ void backward_rows(Backward<T> b) {
    const size_t row = blockIdx.x;
    const W scale = b.scales[row];
    W sum = 0;
    for (unsigned c = threadIdx.x; c < b.columns; c += blockDim.x) {
        sum += W(b.dy[row][c]) * W(b.weight[c]) * W(b.h[row][c]);
    }
    const W along = sum_across_block(sum) * scale / b.columns;

    for (unsigned c = threadIdx.x; c < b.columns; c += blockDim.x) {
        const W dy = W(b.dy[row][c]), n = W(b.h[row][c]) * scale;
        const W through_y = scale * (dy * W(b.weight[c]) - n * along);
        b.dx[row * b.columns + c] = T(W(b.dh[row][c]) + through_y);
        if constexpr (WithAtomics) atomicAdd(&b.partials[c], dy * n);  // Step 2 only.
    }
}
//! [backward_rows]

//! [backward_columns]
// Step 1's second kernel, which reads dy and h again. A thread takes one column of one group.
template <typename T, typename W = Wide<T>>
__global__ void backward_columns(Backward<T> b) {
    const size_t c = measured::thread_index(), group = blockIdx.y;
    if (c >= b.columns) return;
    W sum = 0;
    for (size_t row = group; row < b.rows; row += b.groups) {
        sum += W(b.dy[row][c]) * W(b.h[row][c]) * b.scales[row];
    }
    b.partials[group * b.columns + c] = sum;
}
//! [backward_columns]

template <typename T>
void launch_backward_separate(const Backward<T>& b, cudaStream_t stream) {
    backward_rows<false><<<b.rows, block_threads, 0, stream>>>(b);
    const dim3 grid(measured::blocks_for(b.columns, block_threads), b.groups);
    backward_columns<<<grid, block_threads, 0, stream>>>(b);
    launch_add_partials(b, stream);
}

template <typename T>
void launch_backward_atomics(Backward<T> b, cudaStream_t stream) {
    b.groups = 1;  // All the rows add to the same sums, which are wide until the last kernel.
    cudaMemsetAsync(b.partials, 0, b.columns * sizeof(Wide<T>), stream);
    backward_rows<true><<<b.rows, block_threads, 0, stream>>>(b);
    launch_add_partials(b, stream);
}

// As Share::store, for a thread's wide sums. `row` is aligned to 16 bytes.
template <typename T, typename W>
__device__ void store_sums(const W (&sums)[Share<T>::size], W* row, unsigned columns) {
    for (unsigned i = 0; i < Share<T>::size; i += Pack<W>::size) {
        const unsigned c = column_of<T>(i / Pack<T>::size) + i % Pack<T>::size;
        Pack<W> pack;
        for (unsigned j = 0; j < pack.size; ++j) pack.at[j] = sums[i + j];
        if (c < columns) *reinterpret_cast<Pack<W>*>(row + c) = pack;
    }
}

//! [backward_registers]
// Step 3. One block for each group. A thread has the same columns in every row that it visits, so
// it can keep their sums in its registers.
template <typename T, typename W = Wide<T>>
__global__ void __launch_bounds__(most_threads) backward_registers(Backward<T> b) {
    Share<T> weight;
    weight.load(b.weight, b.columns);
    W dweight[Share<T>::size] = {};

    for (size_t row = blockIdx.x; row < b.rows; row += b.groups) {
        Share<T> dy, h, dx;
        dy.load(b.dy[row], b.columns);
        h.load(b.h[row], b.columns);
        dx.load(b.dh[row], b.columns);  // dx starts as dh.
        const W scale = b.scales[row];

        W sum = 0;
        for (unsigned i = 0; i < h.size; ++i) {
            const W term = W(dy[i]) * W(h[i]) * scale;
            dweight[i] += term;          // Down the column.
            sum += term * W(weight[i]);  // Along the row.
        }
        const W along = sum_across_block(sum) / b.columns;

        for (unsigned i = 0; i < h.size; ++i) {
            const W n = W(h[i]) * scale;
            dx[i] = T(W(dx[i]) + scale * (W(dy[i]) * W(weight[i]) - n * along));
        }
        dx.store(b.dx + row * b.columns, b.columns);
        __syncthreads();  // The next row's sum uses the same shared memory.
    }
    store_sums<T>(dweight, b.partials + size_t{blockIdx.x} * b.columns, b.columns);
}
//! [backward_registers]

//! [groups_for]
// As many groups as the GPU can work on at once, and no more: each costs a row of partial sums.
// That number depends on the GPU, so the last bits of dweight do too.
template <typename T>
unsigned groups_for(unsigned rows, unsigned columns, unsigned sm_count) {
    const int threads = static_cast<int>(std::min(threads_for<T>(columns), most_threads));
    int on_each_sm = 1;
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&on_each_sm, backward_registers<T>, threads, 0);
    return std::min(rows, sm_count * on_each_sm);
}
//! [groups_for]

template <typename T>
void launch_backward(const Backward<T>& b, cudaStream_t stream) {
    if (fits_in_packs<T>(b.columns) &&
        are_aligned<T>({b.dy, b.dh, b.h, {b.weight, 0}, {b.dx, 0}})) {
        backward_registers<<<b.groups, threads_for<T>(b.columns), 0, stream>>>(b);
        launch_add_partials(b, stream);
    } else {
        launch_backward_separate(b, stream);
    }
}

}  // namespace pytorch
