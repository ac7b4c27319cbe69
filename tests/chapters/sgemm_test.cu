#include <string>
#include <utility>
#include <vector>

#include "common/product_check.cuh"
#include "sgemm_any_size.cuh"
#include "tests/support/gpu_test.cuh"
#include "tests/support/stop.hpp"

using namespace measured;
using namespace sgemm;

namespace {

using Sgemm = GpuTest;

// The steps with a thread for each element, and the steps with a patch for each thread.
std::vector<Step> steps_with_tile(bool small) {
    std::vector<Step> steps;
    for (const Step& step : all_steps()) {
        if ((step.tile_rows == side) == small) steps.push_back(step);
    }
    return steps;
}

void expect_right(const std::vector<Step>& steps, ProductShape shape) {
    const auto [m, n, k] = shape;
    const auto a = random_matrix<float>(m, k, 1), b = random_matrix<float>(k, n, 2);
    const ProductCheck reference(a, b, shape);
    ASSERT_FALSE(steps.empty());
    for (const Step& step : steps) {
        DeviceBuffer<float> c(static_cast<size_t>(m) * n);
        step.launch({a.data(), m, k}, {b.data(), k, n}, {c.data(), m, n});
        CUDA_CHECK_KERNEL();
        EXPECT_EQ(reference.compare(c).mismatch, "")
            << step.name << " at " << m << " by " << n << " by " << k;
    }
}

TEST_F(Sgemm, EveryStepMultipliesOneByOne) {
    expect_right(all_steps(), {1, 1, 1});
}

TEST_F(Sgemm, ElementStepsCrossTheEdgesOfTilesAndSlices) {
    expect_right(steps_with_tile(true), {33, 35, 37});
}

TEST_F(Sgemm, PatchStepsCrossBothEdgesOfATileWithAlignedRows) {
    expect_right(steps_with_tile(false), {129, 132, 12});
}

// Enough slices to come back to the first buffer, and a last one that is cut short.
TEST_F(Sgemm, PatchStepsGoThroughSeveralSlices) {
    expect_right(steps_with_tile(false), {5, 8, 36});
}

TEST_F(Sgemm, PatchStepsTakeTheGeneralPathIfEitherWidthIsOdd) {
    expect_right(steps_with_tile(false), {131, 4, 3});
    expect_right(steps_with_tile(false), {3, 7, 12});
}

TEST_F(Sgemm, AMatrixThatStartsOffAlignmentTakesTheGeneralPath) {
    // Each 4 by 4 matrix starts one float into its buffer. B is twice the identity.
    std::vector<float> twice(17, 0);
    for (int i = 0; i < 4; ++i) twice[1 + 5 * i] = 2;
    const DeviceBuffer<float> a = random_buffer<float>(17, 1), b(twice);
    DeviceBuffer<float> c(17);
    all_steps().back().launch({a.data() + 1, 4, 4}, {b.data() + 1, 4, 4}, {c.data() + 1, 4, 4});
    CUDA_CHECK_KERNEL();
    std::vector<float> expected = a.to_host(1, 16);
    for (float& value : expected) value *= 2;
    EXPECT_EQ(first_mismatch(c.to_host(1, 16), expected), "");
}

// With few SMs, small products have whole rounds, runs that cross tiles, and tiles of many runs.
TEST_F(Sgemm, AnySizeIsRightHoweverTheTilesAreShared) {
    const std::vector<std::pair<int, ProductShape>> cases = {
        {1, {1, 1, 1}},     {1, {128, 256, 8}}, {1, {5, 132, 100}}, {2, {129, 131, 83}},
        {2, {3, 132, 100}}, {3, {7, 4, 412}},   {4, {3, 321, 5}}};
    for (const auto& [sms, shape] : cases) {
        Device few = gpu;
        few.sm_count = sms;
        const auto [m, n, k] = shape;
        const auto a = random_matrix<float>(m, k, 1), b = random_matrix<float>(k, n, 2);
        DeviceBuffer<float> c(static_cast<size_t>(m) * n);
        AnySize any_size(few);
        any_size.multiply({a.data(), m, k}, {b.data(), k, n}, {c.data(), m, n});
        CUDA_CHECK_KERNEL();
        EXPECT_EQ(ProductCheck(a, b, shape).compare(c).mismatch, "")
            << m << " by " << n << " by " << k << " on " << sms << " SMs";
    }
}

TEST(SgemmWaves, TheUsefulShareFallsWhenTilesSpillIntoANewRound) {
    Device h100;
    h100.sm_count = 132;
    EXPECT_DOUBLE_EQ(useful_share(h100, 1408, 1408), 121.0 / 132);
    EXPECT_DOUBLE_EQ(useful_share(h100, 1536, 1536), 144.0 / 264);
    EXPECT_DOUBLE_EQ(useful_share(h100, 64, 128), 0.5 / 132);
    EXPECT_DOUBLE_EQ(useful_share(h100, 2432, 2432, 2), 361.0 / 528);
}

TEST(SgemmLaunch, RefusesMoreRowsThanAGridHolds) {
    const Step naive = all_steps().front();
    EXPECT_EQ(naive.grid_for({nullptr, 65535 * side, 1}).y, 65535u);
    EXPECT_TRUE(says(stop_from([&] { naive.grid_for({nullptr, 65535 * side + 1, 1}); }),
                     "naive takes at most 2097120 rows"));
}

}  // namespace
