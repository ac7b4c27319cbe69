/// @file
/// The instructions beneath WMMA, each behind a name. The tensor_cores chapter explains them. Call
/// them only from code that is compiled for compute capability 8.0 or later.
///
/// In an asm statement, `%0`, `%1` and so on stand for the variables listed after the text. "r" is
/// a 32-bit register, "l" a 64-bit one, "f" a float and "n" a constant. = marks one that is
/// written, and + one that is both read and written.
#pragma once

#include <cuda_runtime.h>

// The lesson shows this code with its comments, which Doxygen would strip if they were its own.
/// @cond
namespace measured::ptx {

// PTX names a place in shared memory by a 32-bit offset, not by a pointer.
__device__ inline unsigned shared_address(const void* pointer) {
    return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

//! [mma]
// One lane's share of a 16 x 16 square of bf16: two numbers from each 8 x 8 quarter.
struct Fragment {
    unsigned pairs[4];
};

// The warp adds a (16 x 16) times b (16 x 8) to sums (16 x 8).
__device__ inline void mma_16x8x16(float sums[4], const Fragment& a, unsigned b_upper,
                                   unsigned b_lower) {
    asm volatile(
        "mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 "
        "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(a.pairs[0]), "r"(a.pairs[1]), "r"(a.pairs[2]), "r"(a.pairs[3]), "r"(b_upper),
          "r"(b_lower));
}
//! [mma]

//! [ldmatrix]
// The warp loads four 8 x 8 matrices from shared memory. Each lane points to one row of one of
// them, and receives two neighbours in a row from each of the four.
__device__ inline Fragment load_matrices(const void* row) {
    Fragment f;
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(f.pairs[0]), "=r"(f.pairs[1]), "=r"(f.pairs[2]), "=r"(f.pairs[3])
                 : "r"(shared_address(row))
                 : "memory");
    return f;
}

// The same, but a lane receives two neighbours in a column.
__device__ inline Fragment load_matrices_transposed(const void* row) {
    Fragment f;
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(f.pairs[0]), "=r"(f.pairs[1]), "=r"(f.pairs[2]), "=r"(f.pairs[3])
                 : "r"(shared_address(row))
                 : "memory");
    return f;
}
//! [ldmatrix]

//! [cp_async]
// Starts to copy 16 bytes from global to shared memory, and does not wait. Unless `inside`, it
// reads nothing and writes zeros.
__device__ inline void start_copy(void* to, const void* from, bool inside) {
    asm volatile(
        "{ .reg .pred outside;\n"
        "  setp.eq.u32 outside, %2, 0;\n"
        "  cp.async.cg.shared.global [%0], [%1], 16, outside; }"
        :
        : "r"(shared_address(to)), "l"(from), "r"(static_cast<unsigned>(inside))
        : "memory");
}

// Makes one group of the copies that this thread has started since its last group.
__device__ inline void close_copy_group() {
    asm volatile("cp.async.commit_group;" ::: "memory");
}

// Waits until all of this thread's groups have arrived, except for the `Newest`.
template <unsigned Newest>
__device__ void wait_for_copies_except() {
    asm volatile("cp.async.wait_group %0;" ::"n"(Newest) : "memory");
}
//! [cp_async]

// Rounds two floats to bf16, and puts `first` in the lower half of the register.
__device__ inline unsigned round_to_pair(float first, float second) {
    unsigned pair = 0;
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(second), "f"(first));
    return pair;
}

}  // namespace measured::ptx
/// @endcond
