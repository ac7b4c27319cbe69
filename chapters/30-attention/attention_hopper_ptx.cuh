// What this chapter adds to the instructions of the hopper_gemm chapter: a box with three
// coordinates, barriers at which one warpgroup waits for another, and a wgmma whose left factor is
// in registers. Call them only from code that is compiled for sm_90a.
#pragma once

#include <cuda.h>  // For the type CUtensorMap alone: nothing here calls the driver.

#include <cstdint>

#include "attention_ptx.cuh"
#include "common/hopper_ptx.cuh"

namespace attention {

// Starts to copy the box whose corner is at (row, column) of a head. Its bytes count at `barrier`.
__device__ inline void tma_load(void* to, const CUtensorMap& map, int head, int row, int column,
                                Barrier& barrier) {
    asm volatile(
        "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes"
        " [%0], [%1, {%2, %3, %4}], [%5];" ::"r"(shared_address(to)),
        "l"(&map), "r"(column), "r"(row), "r"(head), "r"(barrier.address())
        : "memory");
}

//! [turns]
// A block has 16 numbered barriers, and __syncthreads is number 0. These use 1 and 2, one for each
// consumer warpgroup. Such a barrier opens once 256 threads have come: 128 that wait at it, and
// 128 of the other warpgroup that only arrive, and go on.
__device__ inline void wait_for_turn(int group) {
    asm volatile("bar.sync %0, 256;" ::"r"(1 + group) : "memory");
}

__device__ inline void give_turn_to(int group) {
    asm volatile("bar.arrive %0, 256;" ::"r"(1 + group) : "memory");
}
//! [turns]

// Stops the compiler from moving any use of these registers past this point, either way.
template <int Count>
__device__ void pin(float (&sums)[Count]) {
#pragma unroll
    for (int i = 0; i < Count; ++i) asm volatile("" : "+f"(sums[i])::"memory");
}

template <int Count>
__device__ void pin(Fragment (&squares)[Count]) {
#pragma unroll
    for (int i = 0; i < 4 * Count; ++i)
        asm volatile("" : "+r"(squares[i / 4].pairs[i % 4])::"memory");
}

// Waits until all but the last `Pending` batches have finished. One of them wrote `sums`.
template <int Pending, int Count>
__device__ void wgmma_wait(float (&sums)[Count]) {
    measured::ptx::wgmma_wait<Pending>();
    pin(sums);
}

// An asm statement cannot take an array, so every sum is an operand of its own.
#define ATTENTION_4_SUMS(i) \
    "+f"(sums[i]), "+f"(sums[(i) + 1]), "+f"(sums[(i) + 2]), "+f"(sums[(i) + 3])
#define ATTENTION_16_SUMS(i)                                                   \
    ATTENTION_4_SUMS(i), ATTENTION_4_SUMS((i) + 4), ATTENTION_4_SUMS((i) + 8), \
        ATTENTION_4_SUMS((i) + 12)

// How B lies in shared memory: a row for each of its columns, as K does, or as it is, as V does.
enum class Stored { transposed = 0, as_it_is = 1 };

// The warpgroup starts sums = A B, or sums += A B if `add`. A is 64 x 16, and each warp has 16 rows
// of it in registers. B is 16 x 128.
template <Stored B>
__device__ void wgmma(float (&sums)[64], const Fragment& a, std::uint64_t b, bool add) {
    asm volatile(
        "{ .reg .pred add; setp.ne.b32 add, %69, 0;"
        "wgmma.mma_async.sync.aligned.m64n128k16.f32.bf16.bf16 {"
        "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, "
        "%19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, %32, %33, %34, %35, "
        "%36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, %48, %49, %50, %51, %52, "
        "%53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
        "}, {%64, %65, %66, %67}, %68, add, 1, 1, %70; }"
        : ATTENTION_16_SUMS(0), ATTENTION_16_SUMS(16), ATTENTION_16_SUMS(32), ATTENTION_16_SUMS(48)
        : "r"(a.pairs[0]), "r"(a.pairs[1]), "r"(a.pairs[2]), "r"(a.pairs[3]), "l"(b),
          "r"(static_cast<int>(add)), "n"(static_cast<int>(B)));
}

// The same, where B is 16 x 64.
template <Stored B>
__device__ void wgmma(float (&sums)[32], const Fragment& a, std::uint64_t b, bool add) {
    asm volatile(
        "{ .reg .pred add; setp.ne.b32 add, %37, 0;"
        "wgmma.mma_async.sync.aligned.m64n64k16.f32.bf16.bf16 {"
        "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, "
        "%19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31"
        "}, {%32, %33, %34, %35}, %36, add, 1, 1, %38; }"
        : ATTENTION_16_SUMS(0), ATTENTION_16_SUMS(16)
        : "r"(a.pairs[0]), "r"(a.pairs[1]), "r"(a.pairs[2]), "r"(a.pairs[3]), "l"(b),
          "r"(static_cast<int>(add)), "n"(static_cast<int>(B)));
}

#undef ATTENTION_16_SUMS
#undef ATTENTION_4_SUMS

}  // namespace attention
