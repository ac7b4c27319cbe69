// Two more instructions, beside those of the tensor_cores chapter. Call them only from code that is
// compiled for compute capability 8.0 or later.
#pragma once

#include "common/mma_ptx.cuh"

namespace attention {

using namespace measured::ptx;

// Waits for all the copies that this thread has started.
__device__ inline void wait_for_copies() {
    asm volatile("cp.async.wait_all;" ::: "memory");
}

// 2 to the power x, in one instruction. exp2f adds three more, to keep results below 2^-126.
__device__ inline float two_to_the(float x) {
    float power = 0;
    asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(power) : "f"(x));
    return power;
}

}  // namespace attention
