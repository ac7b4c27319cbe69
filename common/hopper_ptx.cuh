/// @file
/// The instructions of Hopper that the hopper_gemm chapter explains and the attention chapter uses
/// again, each behind a name. Call them only from code that is compiled for sm_90a.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>

#include "common/mma_ptx.cuh"

// The lesson shows this code with its comments, which Doxygen would strip if they were its own.
/// @cond
namespace measured::ptx {

//! [barrier]
// A barrier in shared memory. A phase ends once all its arrivals, and all its bytes, have come.
class Barrier {
public:
    __device__ void init(int arrivals) {
        asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(address()), "r"(arrivals)
                     : "memory");
    }

    // Arrives, and makes this phase wait for `bytes` from the TMA as well.
    __device__ void arrive_and_expect(int bytes) {
        asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(address()),
                     "r"(bytes)
                     : "memory");
    }

    __device__ void arrive() {
        asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(address()) : "memory");
    }

    // Whether the last phase to end was an even one (parity 0) or an odd one (parity 1), as asked.
    __device__ bool has_ended(int parity) {
        uint32_t ended = 0;
        asm volatile(
            "{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2;"
            "selp.b32 %0, 1, 0, p; }"
            : "=r"(ended)
            : "r"(address()), "r"(parity)
            : "memory");
        return ended != 0;
    }

    __device__ void wait(int parity) {
        while (!has_ended(parity)) {
        }
    }
    //! [barrier]

    // Arrives at the barrier that lies in the same place in block `rank` of the cluster.
    __device__ void arrive_in_block(int rank) {
        asm volatile(
            "{ .reg .b32 there; mapa.shared::cluster.u32 there, %0, %1;"
            "mbarrier.arrive.shared::cluster.b64 _, [there]; }" ::"r"(address()),
            "r"(rank)
            : "memory");
    }

    __device__ uint32_t address() const { return shared_address(&state_); }

private:
    uint64_t state_;
};

// The TMA and wgmma reach shared memory by a path of their own, the "async proxy". This puts what
// the thread has written before whatever they do next.
__device__ inline void fence_for_async_proxy() {
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

//! [setmaxnreg]
// A warpgroup hands registers back to its block, until each thread has `Registers`.
template <int Registers>
__device__ void shrink_registers_to() {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(Registers));
}

// A warpgroup waits for such registers, and takes them.
template <int Registers>
__device__ void grow_registers_to() {
    asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(Registers));
}
//! [setmaxnreg]

//! [descriptor]
// Tells wgmma where an operand lies in shared memory. Each field counts units of 16 bytes.
__device__ inline uint64_t matrix_descriptor(const void* start, uint64_t leading_bytes,
                                             uint64_t stride_bytes) {
    constexpr uint64_t swizzle_128_bytes = 1;
    return (shared_address(start) & 0x3ffff) >> 4 | leading_bytes >> 4 << 16 |
           stride_bytes >> 4 << 32 | swizzle_128_bytes << 62;
}
//! [descriptor]

// Comes before a batch of wgmma, and puts earlier uses of their registers first.
__device__ inline void wgmma_fence() {
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
}

// Closes a batch.
__device__ inline void wgmma_commit() {
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

// Waits until all but the last `Pending` batches have finished.
template <int Pending>
__device__ void wgmma_wait() {
    asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(Pending) : "memory");
}

}  // namespace measured::ptx
/// @endcond
