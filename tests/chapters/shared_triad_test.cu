#include <vector>

#include "shared_triad_float4.cuh"
#include "shared_triad_kernels.cuh"
#include "tests/support/gpu_test.cuh"

using namespace measured;
using namespace shared_triad;

namespace {

using SharedTriad = GpuTest;
constexpr int passes = 3;

TEST_F(SharedTriad, BothMovingSumsMatchTheHost) {
    for (const auto kernel : {moving_sum_global, moving_sum_shared}) {
        for (const size_t n : awkward_sizes) {
            const auto in = random_vector<float>(n + window - 1, 1);
            const DeviceBuffer<float> device_in(in);
            DeviceBuffer<float> out(n);
            kernel<<<blocks_for(n, sum_threads), sum_threads>>>(device_in.data(), out.data(), n);
            CUDA_CHECK_KERNEL();
            const auto expected = [&](size_t i) {
                double sum = 0;
                for (unsigned k = 0; k < window; ++k) sum += in[i + k];
                return sum;
            };
            EXPECT_EQ(first_mismatch(out, expected, {window * 0x1p-24, 0}), "") << "n = " << n;
        }
    }
}

// What `count` passes leave in an element that started at `a`. Doubling is exact, so this rounds
// as the GPU does, with or without a fused multiply-add.
template <typename T>
T triad_at(size_t i, T a, int count) {
    for (int pass = 0; pass < count; ++pass) a += random_at<T>(1, i) + 2 * random_at<T>(2, i);
    return a;
}

// An element of type T is made of one or more Numbers.
template <typename T, typename Number = T>
void expect_triad_in_shared(unsigned n, unsigned threads) {
    constexpr unsigned blocks = 2;
    const size_t numbers = sizeof(T) * n / sizeof(Number);
    const DeviceBuffer<Number> b(random_vector<Number>(numbers, 1));
    const DeviceBuffer<Number> c(random_vector<Number>(numbers, 2));
    DeviceBuffer<Number> a(blocks * numbers);
    DeviceBuffer<long long> cycles(blocks);
    triad_in_shared<T><<<blocks, threads, 3 * sizeof(T) * n>>>(
        reinterpret_cast<const T*>(b.data()), reinterpret_cast<const T*>(c.data()),
        reinterpret_cast<T*>(a.data()), cycles.data(), n, passes);
    CUDA_CHECK_KERNEL();
    const auto expected = [&](size_t i) { return triad_at<Number>(i % numbers, 0, passes); };
    EXPECT_EQ(first_mismatch(a, expected), "") << "n = " << n << ", " << threads << " threads";
    for (const long long block : cycles.to_host()) EXPECT_GE(block, 0) << "a time is unwritten";
}

TEST_F(SharedTriad, EveryBlockComputesTheTriadInSharedMemory) {
    for (const unsigned n : {1, 2, 31, 32, 33, 255, 257, 1000}) {
        for (const unsigned threads : {33, 128}) {
            expect_triad_in_shared<float>(n, threads);
            expect_triad_in_shared<double>(n, threads);
            expect_triad_in_shared<Float4, float>(n, threads);
        }
    }
}

TEST_F(SharedTriad, OptingInGivesABlockAllThatItMayHave) {
    CUDA_CHECK(cudaFuncSetAttribute(triad_in_shared<double>,
                                    cudaFuncAttributeMaxDynamicSharedMemorySize,
                                    static_cast<int>(gpu.shared_per_block)));
    const auto n = static_cast<unsigned>(gpu.shared_per_block / (3 * sizeof(double)));
    expect_triad_in_shared<double>(n, 256);
}

TEST_F(SharedTriad, TheTriadInGlobalMemoryMatchesTheHost) {
    for (const size_t n : awkward_sizes) {
        DeviceBuffer<double> a(random_vector<double>(n, 3));
        const DeviceBuffer<double> b(random_vector<double>(n, 1));
        const DeviceBuffer<double> c(random_vector<double>(n, 2));
        triad_in_global<<<3, 64>>>(a.data(), b.data(), c.data(), n, passes);
        CUDA_CHECK_KERNEL();
        const auto expected = [](size_t i) { return triad_at(i, random_at<double>(3, i), passes); };
        EXPECT_EQ(first_mismatch(a, expected), "") << "n = " << n;
    }
}

}  // namespace
