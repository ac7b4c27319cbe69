// Products too large for the emulator.

#include "common/product_check.cuh"
#include "sgemm_steps.cuh"
#include "tests/support/gpu_test.cuh"

using namespace measured;
using namespace sgemm;

namespace {

using SgemmOnGpu = GpuTest;

void expect_every_step_right(int m, int n, int k) {
    const auto a = random_matrix<float>(m, k, 1), b = random_matrix<float>(k, n, 2);
    const ProductCheck reference(a, b, {m, n, k});
    for (const Step& step : all_steps()) {
        DeviceBuffer<float> c(static_cast<size_t>(m) * n);
        step.launch({a.data(), m, k}, {b.data(), k, n}, {c.data(), m, n});
        CUDA_CHECK_KERNEL();
        EXPECT_EQ(reference.compare(c).mismatch, "")
            << step.name << " at " << m << " by " << n << " by " << k;
    }
}

TEST_F(SgemmOnGpu, EveryStepIsRightOnWholeTiles) {
    const int n = under_sanitizer() ? 128 : 256;
    expect_every_step_right(n, n, n / 4);
}

TEST_F(SgemmOnGpu, EveryStepIsRightOnLongSums) {
    if (under_sanitizer()) GTEST_SKIP() << "compute-sanitizer is too slow.";
    expect_every_step_right(9, 12, 1028);
}

TEST_F(SgemmOnGpu, EveryStepIsRightOnRandomShapes) {
    const unsigned widest = under_sanitizer() ? 140 : 300, deepest = under_sanitizer() ? 24 : 80;
    for (size_t i = 0; i < 6; ++i) {
        // Every other shape has aligned rows.
        const int unit = i % 2 == 0 ? 4 : 1;
        const auto pick = [&](int seed, unsigned most) {
            return static_cast<int>(1 + random_at<unsigned>(seed, i) % most);
        };
        expect_every_step_right(pick(1, widest), unit * pick(2, widest / unit),
                                unit * pick(3, deepest / unit));
    }
}

}  // namespace
