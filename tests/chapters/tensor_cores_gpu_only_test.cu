#include <cmath>
#include <string>
#include <vector>

#include "common/product_bench.cuh"
#include "tensor_cores_steps.cuh"
#include "tests/support/gpu_test.cuh"

using namespace measured;
using namespace tensor_cores;

namespace {

// Less than a square; whole tiles; ragged but aligned; each side misaligned alone, and all at once;
// and from one slice to more than twice round the ring of stages.
std::vector<ProductShape> shapes() {
    // Aligned, and round the ring; and misaligned, with a second row of tiles.
    if (under_sanitizer()) return {{33, 64, 208}, {129, 37, 19}};
    return {{1, 1, 1},     {128, 256, 128}, {144, 48, 16}, {130, 264, 72},
            {33, 64, 208}, {48, 132, 32},   {48, 64, 67},  {129, 257, 451}};
}

template <typename In>
void expect_right_at_every_shape(const std::vector<Step<In>>& steps) {
    for (const ProductShape shape : shapes()) {
        Factors<In> factors(shape);
        const ProductCheck check(factors.a.values(), factors.b.values(), shape);
        DeviceBuffer<float> c(static_cast<size_t>(shape.m) * shape.n);
        for (const Step<In>& step : steps) {
            c.poison();
            multiply(step, factors, c.data());
            EXPECT_EQ(check.compare(c).mismatch, "") << step.name << " at " << shape_name(shape);
        }
    }
}

// The product of a row of `terms` copies of `a`, and a column of ones.
template <typename In, typename Sum>
float sum_of_copies(float a, int terms) {
    Factors<In> factors({1, 1, terms}, DeviceBuffer<In>(std::vector<In>(terms, In(a))),
                        DeviceBuffer<In>(std::vector<In>(terms, In(1.0f))));
    DeviceBuffer<Sum> c(1);
    multiply(direct_step<In, Sum>(""), factors, c.data());
    CUDA_CHECK_KERNEL();
    return static_cast<float>(c.to_host()[0]);
}

using TensorCores = GpuTest;

class TensorCoresInBf16 : public GpuTest {
protected:
    void SetUp() override {
        GpuTest::SetUp();
        if (IsSkipped()) return;
        const std::string obstacle = obstacle_to(bf16_steps().front(), gpu);
        if (!obstacle.empty()) GTEST_SKIP() << "bf16 cannot run: " << obstacle;
    }
};

TEST_F(TensorCores, EveryFp16StepRunsAndIsRightAtEveryShape) {
    for (const auto& step : fp16_steps()) ASSERT_EQ(obstacle_to(step, gpu), "");
    expect_right_at_every_shape(fp16_steps());
}

TEST_F(TensorCores, SumsInFp16StopGrowingWhereSumsInFp32GoOn) {
    EXPECT_EQ((sum_of_copies<fp16, fp16>(1, 1000)), 1000);
    EXPECT_EQ((sum_of_copies<fp16, float>(1, 40000)), 40000);
    // From 32768, fp16 counts in steps of 32, and a square adds at most 16 at once.
    EXPECT_LE((sum_of_copies<fp16, fp16>(1, 40000)), 32768);
}

TEST_F(TensorCores, AnOlderGpuIsToldWhatBf16Needs) {
    Device older = gpu;
    older.major = 7;
    older.minor = 5;
    for (const auto& step : bf16_steps()) {
        EXPECT_EQ(obstacle_to(step, older),
                  "it needs compute capability 8.0, and this GPU has 7.5");
    }
}

TEST_F(TensorCoresInBf16, EveryNarrowStepIsRightAtEveryShape) {
    auto steps = bf16_steps();
    steps.pop_back();
    expect_right_at_every_shape(steps);
}

TEST_F(TensorCoresInBf16, HalfSlicesAreRightAtEveryShape) {
    std::vector<Step<bf16>> with_rings;
    for (const auto& step : bf16_steps(depth / 2)) {
        if (step.name == "pipelined" || step.name == "interleaved") with_rings.push_back(step);
    }
    ASSERT_EQ(with_rings.size(), 2u);
    expect_right_at_every_shape(with_rings);
}

TEST_F(TensorCoresInBf16, AnSmHoldsTwoBlocksOfEachNarrowRing) {
    for (const auto& step : bf16_steps(stage_depth_for(gpu.shared_per_sm))) {
        if (step.name != "pipelined" && step.name != "interleaved") continue;
        CUDA_CHECK(cudaFuncSetAttribute(step.kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                        static_cast<int>(step.dynamic_shared)));
        EXPECT_GE(resources_of(step.kernel, gpu, threads, step.dynamic_shared).blocks_per_sm, 2)
            << step.name;
    }
}

TEST_F(TensorCoresInBf16, WideTilesAreRightAtEveryShape) {
    const std::string obstacle = obstacle_to(bf16_steps().back(), gpu);
    if (!obstacle.empty()) GTEST_SKIP() << "wide_tiles cannot run: " << obstacle;
    expect_right_at_every_shape<bf16>({bf16_steps().back()});
}

TEST_F(TensorCoresInBf16, OnlyWideTilesNeedMoreThan99KiB) {
    Device smaller = gpu;
    smaller.shared_per_block = 99 << 10;
    for (const auto& step : bf16_steps()) {
        EXPECT_EQ(obstacle_to(step, smaller),
                  step.name == "wide_tiles"
                      ? "it needs 144 KiB of shared memory for a block, and this GPU allows 99"
                      : "");
    }
}

TEST_F(TensorCoresInBf16, EveryTileSizeIsRightAtEveryShape) {
    expect_right_at_every_shape(tile_sizes(gpu));
}

TEST_F(TensorCoresInBf16, TileSizesGrowAndFitTheGpu) {
    Device smaller = gpu;
    smaller.shared_per_sm = 100 << 10;
    smaller.shared_per_block = 99 << 10;
    for (const Device& device : {gpu, smaller}) {
        unsigned area = 0;
        for (const auto& step : tile_sizes(device)) {
            EXPECT_EQ(obstacle_to(step, device), "");
            EXPECT_GT(step.height * step.width, area) << step.name;
            area = step.height * step.width;
        }
        EXPECT_GE(area, block_side * block_side);
    }
}

// C is a column of tiles, one for each SM. With one row more, they would need a second round.
TEST_F(TensorCoresInBf16, TheChosenStepIsRightOnBothSidesOfEachBorder) {
    if (under_sanitizer()) GTEST_SKIP() << "too slow under the sanitizer";
    for (const auto& tile : tile_sizes(gpu)) {
        for (const int more : {0, 1}) {
            const ProductShape shape{gpu.sm_count * static_cast<int>(tile.height) + more,
                                     static_cast<int>(tile.width), 24};
            const Step<bf16> step = step_for<bf16>(shape, gpu);
            if (more == 0) EXPECT_EQ(step.name, tile.name);
            Factors<bf16> factors(shape);
            const ProductCheck check(factors.a.values(), factors.b.values(), shape, StoredB::k_by_n,
                                     0x1p22);
            DeviceBuffer<float> c(static_cast<size_t>(shape.m) * shape.n);
            c.poison();
            multiply(step, factors, c.data());
            EXPECT_EQ(check.compare(c).mismatch, "") << step.name << " at " << shape_name(shape);
        }
    }
}

TEST_F(TensorCoresInBf16, HoldsNumbersThatOverflowFp16) {
    EXPECT_EQ((sum_of_copies<bf16, float>(0x1p20f, 32)), 0x1p25f);
    EXPECT_TRUE(std::isinf(sum_of_copies<fp16, float>(0x1p20f, 32)));
}

}  // namespace
