// Hopper's instructions, each behind a name. The PTX manual has a section on every one.
//
// Hopper is the architecture of the H100. This chapter uses four things that it offers:
//   wgmma      multiplies matrices straight from shared memory. A warpgroup, four warps, issues it.
//   the TMA    the Tensor Memory Accelerator, which copies a box, a rectangle of a matrix, to or
//              from shared memory. One thread asks for it, with a tensor map that describes the
//              matrix.
//   mbarrier   a barrier that can wait for the bytes of such a copy, as well as for threads.
//   a cluster  a few blocks that run at the same time, and can reach each other's shared memory.
//
// A wgmma or a copy only starts the work. The thread goes on, and must wait for it later.
#pragma once

#include <cuda.h>  // For the type CUtensorMap alone: nothing here calls the driver.
#include <cuda_runtime.h>

#include <cstdint>

#include "common/hopper_ptx.cuh"

#if defined(__CUDA_ARCH__) && !defined(__CUDA_ARCH_FEAT_SM90_ALL)
#error "wgmma exists on sm_90a alone. Build with -gencode arch=compute_90a,code=sm_90a."
#endif

namespace hopper_gemm {

// The attention chapter uses these too, so they are in common/hopper_ptx.cuh and mma_ptx.cuh.
using measured::ptx::Barrier;
using measured::ptx::fence_for_async_proxy;
using measured::ptx::grow_registers_to;
using measured::ptx::matrix_descriptor;
using measured::ptx::round_to_pair;
using measured::ptx::shared_address;
using measured::ptx::shrink_registers_to;
using measured::ptx::wgmma_commit;
using measured::ptx::wgmma_fence;
using measured::ptx::wgmma_wait;

// True in one lane of a converged warp. Unlike `lane == 0`, it tells the compiler so.
__device__ inline bool elect_one() {
    uint32_t elected = 0;
    asm volatile("{ .reg .pred p; elect.sync _|p, 0xffffffff; selp.b32 %0, 1, 0, p; }"
                 : "=r"(elected));
    return elected != 0;
}

// Waits for every thread of the cluster. After it, all can use the barriers that any has set up.
__device__ inline void publish_barriers_to_cluster() {
    asm volatile(
        "fence.mbarrier_init.release.cluster;"
        "barrier.cluster.arrive.relaxed; barrier.cluster.wait;" ::
            : "memory");
}

//! [tma_load]
// Starts to copy the box whose corner is at (row, column). Its bytes are counted at `barrier`.
__device__ inline void tma_load(void* to, const CUtensorMap& map, int row, int column,
                                Barrier& barrier) {
    asm volatile(
        "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
        " [%0], [%1, {%2, %3}], [%4];" ::"r"(shared_address(to)),
        "l"(&map), "r"(column), "r"(row), "r"(barrier.address())
        : "memory");
}
//! [tma_load]

// The same, into every block of the cluster whose bit is set in `blocks`. Each gets the box at the
// same place in its own shared memory, and counts the bytes at its own barrier.
__device__ inline void tma_multicast(void* to, const CUtensorMap& map, int row, int column,
                                     Barrier& barrier, uint16_t blocks) {
    asm volatile(
        "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
        ".multicast::cluster [%0], [%1, {%2, %3}], [%4], %5;" ::"r"(shared_address(to)),
        "l"(&map), "r"(column), "r"(row), "r"(barrier.address()), "h"(blocks)
        : "memory");
}

// Starts to copy a box out of shared memory. What falls outside the matrix is dropped.
__device__ inline void tma_store(const CUtensorMap& map, int row, int column, const void* from) {
    asm volatile(
        "cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%1, %2}], [%3];"
        "cp.async.bulk.commit_group;" ::"l"(&map),
        "r"(column), "r"(row), "r"(shared_address(from))
        : "memory");
}

// Waits until all but this thread's last `Pending` stores have read their shared memory.
template <int Pending>
__device__ void tma_store_wait() {
    asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(Pending) : "memory");
}

// Fetches a tensor map ahead of its first use.
__device__ inline void prefetch_map(const CUtensorMap& map) {
    asm volatile("prefetch.tensormap [%0];" ::"l"(&map) : "memory");
}

// The reverse of ldmatrix: the warp stores four 8 x 8 matrices, one from each register. Lane i
// says where row i % 8 of matrix i / 8 goes.
__device__ inline void store_matrices(void* row, uint32_t m0, uint32_t m1, uint32_t m2,
                                      uint32_t m3) {
    asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(
                     shared_address(row)),
                 "r"(m0), "r"(m1), "r"(m2), "r"(m3)
                 : "memory");
}

// The same, and each of the four is transposed on its way.
__device__ inline void store_matrices_transposed(void* row, uint32_t m0, uint32_t m1, uint32_t m2,
                                                 uint32_t m3) {
    asm volatile("stmatrix.sync.aligned.m8n8.x4.trans.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(
                     shared_address(row)),
                 "r"(m0), "r"(m1), "r"(m2), "r"(m3)
                 : "memory");
}

// Like __syncthreads(), but it waits for only so many threads, in whole warps.
template <int Threads>
__device__ void sync_some_threads() {
    asm volatile("bar.sync 1, %0;" ::"n"(Threads) : "memory");
}

// Waits for every batch. The empty statements stop the compiler from reading a sum any earlier.
template <int Count>
__device__ void wgmma_wait_for(float (&sums)[Count]) {
    wgmma_wait<0>();
#pragma unroll
    for (int i = 0; i < Count; ++i) asm volatile("" : "+f"(sums[i])::"memory");
}

// The first wgmma overwrites the sums, so they need no value. But CUDA 12.4 serializes every wgmma
// if they have none. As an asm statement, the zero stays ahead of the first batch.
template <int Count>
__device__ void wgmma_prepare([[maybe_unused]] float (&sums)[Count]) {
#if __CUDACC_VER_MAJOR__ < 13
#pragma unroll
    for (int i = 0; i < Count; ++i) asm volatile("mov.b32 %0, 0;" : "=f"(sums[i]));
#endif
}

// An asm statement cannot take an array, so every sum is an operand of its own.
#define HOPPER_4_SUMS(i) \
    "+f"(sums[i]), "+f"(sums[(i) + 1]), "+f"(sums[(i) + 2]), "+f"(sums[(i) + 3])
#define HOPPER_16_SUMS(i) \
    HOPPER_4_SUMS(i), HOPPER_4_SUMS((i) + 4), HOPPER_4_SUMS((i) + 8), HOPPER_4_SUMS((i) + 12)
#define HOPPER_32_SUMS(i) HOPPER_16_SUMS(i), HOPPER_16_SUMS((i) + 16)

//! [wgmma]
// The warpgroup starts sums = A B, or sums += A B if `add`. A is 64 x 16 and B is 16 x 128.
__device__ inline void wgmma(float (&sums)[64], uint64_t a, uint64_t b, bool add) {
    asm volatile(
        "{ .reg .pred add; setp.ne.b32 add, %66, 0;"
        "wgmma.mma_async.sync.aligned.m64n128k16.f32.bf16.bf16 {"
        "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, "
        "%19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, %32, %33, %34, %35, "
        "%36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, %48, %49, %50, %51, %52, "
        "%53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
        "}, %64, %65, add, 1, 1, 0, 1; }"  // Negate neither A nor B; transpose B alone.
        : HOPPER_32_SUMS(0), HOPPER_32_SUMS(32)
        : "l"(a), "l"(b), "r"(static_cast<int>(add)));
}
//! [wgmma]

// The same for the other widths of B. They differ only in the length of their lists, and so in the
// numbers of the three operands that follow the sums.
#define HOPPER_NAMES_32 "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15"
#define HOPPER_NAMES_64 \
    HOPPER_NAMES_32     \
    ", %16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31"
#define HOPPER_NAMES_96 \
    HOPPER_NAMES_64     \
    ", %32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47"
#define HOPPER_NAMES_128 \
    HOPPER_NAMES_96      \
    ", %48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
#define HOPPER_NAMES_144 HOPPER_NAMES_128 ", %64, %65, %66, %67, %68, %69, %70, %71"
#define HOPPER_NAMES_160 HOPPER_NAMES_144 ", %72, %73, %74, %75, %76, %77, %78, %79"
#define HOPPER_NAMES_192 \
    HOPPER_NAMES_160     \
    ", %80, %81, %82, %83, %84, %85, %86, %87, %88, %89, %90, %91, %92, %93, %94, %95"
#define HOPPER_NAMES_240                                                                       \
    HOPPER_NAMES_192                                                                           \
    ", %96, %97, %98, %99, %100, %101, %102, %103, %104, %105, %106, %107, %108, %109, %110, " \
    "%111, %112, %113, %114, %115, %116, %117, %118, %119"
#define HOPPER_NAMES_256 HOPPER_NAMES_240 ", %120, %121, %122, %123, %124, %125, %126, %127"

#define HOPPER_SUMS_32 HOPPER_16_SUMS(0)
#define HOPPER_SUMS_64 HOPPER_SUMS_32, HOPPER_16_SUMS(16)
#define HOPPER_SUMS_96 HOPPER_SUMS_64, HOPPER_16_SUMS(32)
#define HOPPER_SUMS_128 HOPPER_SUMS_96, HOPPER_16_SUMS(48)
#define HOPPER_SUMS_144 HOPPER_SUMS_128, HOPPER_4_SUMS(64), HOPPER_4_SUMS(68)
#define HOPPER_SUMS_160 HOPPER_SUMS_144, HOPPER_4_SUMS(72), HOPPER_4_SUMS(76)
#define HOPPER_SUMS_192 HOPPER_SUMS_160, HOPPER_16_SUMS(80)
#define HOPPER_SUMS_240 HOPPER_SUMS_192, HOPPER_16_SUMS(96), HOPPER_4_SUMS(112), HOPPER_4_SUMS(116)
#define HOPPER_SUMS_256 HOPPER_SUMS_240, HOPPER_4_SUMS(120), HOPPER_4_SUMS(124)

// clang-format off
#define HOPPER_WGMMA(name, transposes, width, first, second, third)                                \
    __device__ inline void name(float (&sums)[(width) / 2], uint64_t a, uint64_t b, bool add) {    \
        asm volatile(                                                                              \
            "{ .reg .pred add; setp.ne.b32 add, %" #third ", 0;"                                   \
            "wgmma.mma_async.sync.aligned.m64n" #width "k16.f32.bf16.bf16 {" HOPPER_NAMES_##width  \
            "}, %" #first ", %" #second ", add, 1, 1, " transposes "; }"                           \
            : HOPPER_SUMS_##width                                                                  \
            : "l"(a), "l"(b), "r"(static_cast<int>(add)));                                         \
    }
// clang-format on

HOPPER_WGMMA(wgmma, "0, 1", 192, 96, 97, 98)
HOPPER_WGMMA(wgmma, "0, 1", 240, 120, 121, 122)
HOPPER_WGMMA(wgmma, "0, 1", 256, 128, 129, 130)

// For the product turned round: these transpose their first matrix, and not their second.
HOPPER_WGMMA(wgmma_turned, "1, 0", 32, 16, 17, 18)
HOPPER_WGMMA(wgmma_turned, "1, 0", 64, 32, 33, 34)
HOPPER_WGMMA(wgmma_turned, "1, 0", 96, 48, 49, 50)
HOPPER_WGMMA(wgmma_turned, "1, 0", 128, 64, 65, 66)
HOPPER_WGMMA(wgmma_turned, "1, 0", 144, 72, 73, 74)
HOPPER_WGMMA(wgmma_turned, "1, 0", 160, 80, 81, 82)
HOPPER_WGMMA(wgmma_turned, "1, 0", 192, 96, 97, 98)

}  // namespace hopper_gemm
