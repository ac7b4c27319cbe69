// The later steps of the tensor_cores chapter, in bf16, with the instructions that lie beneath
// WMMA. Below compute capability 8.0 these kernels are empty, and the program skips them.
#pragma once

#include <cuda_bf16.h>

#include "tensor_cores_kernels.cuh"
#include "tensor_cores_ptx.cuh"

namespace tensor_cores {

using bf16 = __nv_bfloat16;

//! [operands]
// What a warp needs for 16 terms of its sums: a column of squares of A, and a row of B's.
// All through the ladder, its part of C is 4 squares down and 4 across.
template <unsigned Down, unsigned Across>
struct Operands {
    Fragment a[Down], b[Across];
};

template <unsigned Down = squares, unsigned Across = squares, typename Slice>
__device__ Operands<Down, Across> load_operands(const Slice& tiles, Place warp, unsigned k) {
    using A = typename Slice::A;
    using B = typename Slice::B;
    // Each lane names one chunk, so the layout may put a chunk wherever it likes.
    const Place mine = chunk_named_by(threadIdx.x % 32);
    Operands<Down, Across> loaded;
#pragma unroll
    for (unsigned i = 0; i < Down; ++i) {
        const bf16* rows = tiles.a + (warp.row + 16 * i) * A::pitch;
        loaded.a[i] = load_matrices(rows + A::offset(mine.row, k + mine.column));
    }
#pragma unroll
    for (unsigned j = 0; j < Across; ++j) {
        const bf16* rows = tiles.b + k * B::pitch;
        loaded.b[j] = load_matrices_transposed(
            rows + B::offset(mine.row, warp.column + 16 * j + mine.column));
    }
    return loaded;
}

// A lane's share of its warp's part of C: four sums from each piece of 16 x 8.
using Sums = float[squares][2 * squares][4];

template <unsigned Down, unsigned Across>
__device__ void add_products(float (&sums)[Down][2 * Across][4],
                             const Operands<Down, Across>& from) {
#pragma unroll
    for (unsigned i = 0; i < Down; ++i) {
#pragma unroll
        for (unsigned turn = 0; turn < 2 * Across; ++turn) {
            // Back and forth, so that each mma shares an operand with the one before.
            const unsigned j = i % 2 == 0 ? turn : 2 * Across - 1 - turn;
            const unsigned* b = from.b[j / 2].pairs + j % 2 * 2;
            mma_16x8x16(sums[i][j], from.a[i], b[0], b[1]);
        }
    }
}
//! [operands]

//! [store_sums]
// Stores one row's sums from two pieces that lie side by side, 16 columns from `corner`.
__device__ inline void store_row(float2 left, float2 right, Matrix<float> c, Place corner) {
    const Place mine = sum_held_by(threadIdx.x % 32, 0);
    const unsigned row = corner.row + mine.row, column = corner.column + mine.column;
    // Two neighbouring lanes trade a pair, and then each holds four sums in a row.
    const bool odd = threadIdx.x % 2 == 1;
    const float2 given = odd ? left : right;
    const float x = __shfl_xor_sync(~0u, given.x, 1), y = __shfl_xor_sync(~0u, given.y, 1);
    const float4 four = odd ? float4{x, y, right.x, right.y} : float4{left.x, left.y, x, y};
    // An even lane now holds four of the left piece, and an odd lane four of the right.
    const unsigned first = odd ? column + 6 : column;

    if (c.columns % 4 == 0) {
        if (c.has(row, first)) *reinterpret_cast<float4*>(c.at(row, first)) = four;
    } else {  // Most rows are misaligned for a float4.
        if (c.has(row, first)) *c.at(row, first) = four.x;
        if (c.has(row, first + 1)) *c.at(row, first + 1) = four.y;
        if (c.has(row, first + 2)) *c.at(row, first + 2) = four.z;
        if (c.has(row, first + 3)) *c.at(row, first + 3) = four.w;
    }
}
//! [store_sums]

template <unsigned Down, unsigned Pieces>
__device__ void store_sums(const float (&sums)[Down][Pieces][4], Matrix<float> c, Place block,
                           Place warp) {
    constexpr unsigned across = Pieces / 2;
#pragma unroll
    for (unsigned i = 0; i < Down * across; ++i) {
        const float* left = sums[i / across][i % across * 2];
        const float* right = sums[i / across][i % across * 2 + 1];
        const unsigned row = block.row + warp.row + i / across * 16;
        const unsigned column = block.column + warp.column + i % across * 16;
        store_row({left[0], left[1]}, {right[0], right[1]}, c, {row, column});
        store_row({left[2], left[3]}, {right[2], right[3]}, c, {row + 8, column});
    }
}

//! [mma_tiled]
// Step 5. The loop of step 2, with ldmatrix and mma.sync. Step 6 is this kernel with a swizzle.
template <template <unsigned, unsigned> class Layout>
__global__ void __launch_bounds__(threads) mma_tiled([[maybe_unused]] Product<bf16> p) {
#if __CUDA_ARCH__ >= 800
    __shared__ Tiles<bf16, Layout> tiles;
    const Place block = block_corner(p.c, block_side, block_side), warp = warp_corner(warp_side);

    Sums sums = {};
    for (unsigned k = 0; k < p.a.columns; k += depth) {
        copy_slice(tiles, p, block, k, ThroughRegisters{});
        __syncthreads();
#pragma unroll
        for (unsigned i = 0; i < depth; i += 16) add_products(sums, load_operands(tiles, warp, i));
        __syncthreads();
    }
    store_sums(sums, p.c, block, warp);
#endif
}
//! [mma_tiled]

//! [pipelined]
template <unsigned Width = block_side, unsigned Depth = depth, unsigned Height = block_side>
using Stage = Tiles<bf16, Swizzled, Width, Depth, Height>;

extern __shared__ __align__(128) unsigned char pool[];

struct Asynchronously {
    __device__ void operator()(void* to, const void* from, bool inside) const {
        start_copy(to, from, inside);
    }
};

// Step 7. While one slice is multiplied, the next two are on their way.
template <unsigned Depth = depth>
__global__ void __launch_bounds__(threads, 2) mma_pipelined([[maybe_unused]] Product<bf16> p) {
#if __CUDA_ARCH__ >= 800
    auto* ring = reinterpret_cast<Stage<block_side, Depth>*>(pool);
    const Place block = block_corner(p.c, block_side, block_side), warp = warp_corner(warp_side);
    // A slice past the last is all zeros and reads nothing, so the end needs no special case.
    const auto fetch = [&](unsigned slice) {
        copy_slice(ring[slice % stages], p, block, slice * Depth, Asynchronously{});
        close_copy_group();
    };
    for (unsigned slice = 0; slice < stages - 1; ++slice) fetch(slice);

    Sums sums = {};
    for (unsigned slice = 0; slice * Depth < p.a.columns; ++slice) {
        // After the wait, this thread's chunks of the slice have arrived.
        wait_for_copies_except<stages - 2>();
        // After the barrier, so have everyone's, and nobody still reads the slice before.
        __syncthreads();
        // So that slice's stage can be filled again.
        fetch(slice + stages - 1);
#pragma unroll
        for (unsigned i = 0; i < Depth; i += 16) {
            add_products(sums, load_operands(ring[slice % stages], warp, i));
        }
    }
    wait_for_copies_except<0>();
    store_sums(sums, p.c, block, warp);
#endif
}
//! [pipelined]

//! [interleaved]
// Step 8. The work of step 7, with the loads and the copies spread among the products.
// Step 9 is the same with a width of 256.
template <unsigned Width, unsigned Depth, unsigned Height = block_side>
__device__ void multiply_interleaved([[maybe_unused]] const Product<bf16>& p) {
#if __CUDA_ARCH__ >= 800
    auto* ring = reinterpret_cast<Stage<Width, Depth, Height>*>(pool);
    // Here a `step` is 16 terms of a slice, and a slice's copies are started in `parts` batches.
    constexpr unsigned steps = Depth / 16, parts = steps - 1;
    // A warp's part of the tile, in squares.
    constexpr unsigned down = Height / 2 / 16, across = Width / warps_across(Width) / 16;
    const Place block = block_corner(p.c, Height, Width),
                warp = warp_corner(16 * down, 16 * across);
    const auto fetch = [&](unsigned slice, unsigned part) {
        copy_slice(ring[slice % stages], p, block, slice * Depth, Asynchronously{}, part, parts);
        if (part == parts - 1) close_copy_group();
    };
    // A slice's first step waits for it to arrive. Each of the others fetches part of a later one.
    const auto prepare = [&](unsigned slice, unsigned step) {
        if (step == 0) {
            wait_for_copies_except<stages - 2>();
            __syncthreads();
        }
        const auto loaded = load_operands<down, across>(ring[slice % stages], warp, 16 * step);
        if (step > 0) fetch(slice + stages - 1, step - 1);
        return loaded;
    };
#pragma unroll
    for (unsigned i = 0; i < (stages - 1) * parts; ++i) fetch(i / parts, i % parts);

    float sums[down][2 * across][4] = {};
    auto now = prepare(0, 0);
    for (unsigned slice = 0; slice * Depth < p.a.columns; ++slice) {
#pragma unroll
        for (unsigned step = 1; step <= steps; ++step) {
            // Ask for the next 16 terms first. They arrive while these are multiplied.
            const auto next = prepare(slice + step / steps, step % steps);
            add_products(sums, now);
            now = next;
        }
    }
    wait_for_copies_except<0>();
    store_sums(sums, p.c, block, warp);
#endif
}

template <unsigned Width>
__global__ void __launch_bounds__(threads_for(Width), 1) mma_interleaved(Product<bf16> p) {
    multiply_interleaved<Width, depth>(p);
}
//! [interleaved]

// Step 8 for a GPU with less shared memory.
__global__ void __launch_bounds__(threads, 1) mma_interleaved_halves(Product<bf16> p) {
    multiply_interleaved<block_side, depth / 2>(p);
}

// The same kernel with a tile of any other size, for products that those two do not suit.
template <unsigned Height, unsigned Width>
__global__ void __launch_bounds__(threads_for(Width), 1) mma_sized(Product<bf16> p) {
    multiply_interleaved<Width, depth, Height>(p);
}

//! [mma_only]
// The limit of mma.sync: a product of 16 terms, done over and over from the same registers.
constexpr unsigned repeats = 1024;

__global__ void __launch_bounds__(threads, 2) mma_only([[maybe_unused]] Product<bf16> p) {
#if __CUDA_ARCH__ >= 800
    __shared__ Stage<> tiles;
    const Place block = block_corner(p.c, block_side, block_side), warp = warp_corner(warp_side);
    copy_slice(tiles, p, block, 0, ThroughRegisters{});
    __syncthreads();
    const auto operands = load_operands(tiles, warp, 0);

    Sums sums = {};
    for (unsigned i = 0; i < repeats; ++i) add_products(sums, operands);
    // That leaves `repeats` times the product. Divide, so that it can be checked.
#pragma unroll
    for (unsigned i = 0; i < sizeof(sums) / sizeof(float); ++i) {
        sums[i / 32][i / 4 % 8][i % 4] /= repeats;
    }
    store_sums(sums, p.c, block, warp);
#endif
}
//! [mma_only]

}  // namespace tensor_cores
