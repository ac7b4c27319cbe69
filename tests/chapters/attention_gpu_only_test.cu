#include <string>

#include "attention_steps.cuh"
#include "tests/support/attention_inputs.cuh"
#include "tests/support/gpu_test.cuh"

using namespace attention;
using namespace measured;

namespace {

// The parameter is a place in the ladder.
class AttentionStep : public GpuTest, public testing::WithParamInterface<int> {
protected:
    void SetUp() override {
        GpuTest::SetUp();
        if (IsSkipped()) return;
        const std::string obstacle = obstacle_to(step.needs, gpu);
        if (!obstacle.empty()) GTEST_SKIP() << step.name << " cannot run: " << obstacle;
    }

    std::string mismatch_on(Arrays arrays) const {
        const Reference reference(arrays);
        step.launch(arrays.problem());
        CUDA_CHECK_KERNEL();
        return reference.compare().mismatch;
    }

    const Step step = ladder().at(GetParam());
};

// Both widths, both masks, and three tiles, which go round the ring. The fused step's are smaller.
TEST_P(AttentionStep, IsRightAtSizesThatTheSanitizerCanTake) {
    const int length = step.needs == Needs::nothing ? 70 : 260;
    for (const Shape shape : {Shape{1, length, 64, true}, Shape{2, 40, 128, false}}) {
        EXPECT_EQ(mismatch_on(Arrays(shape)), "") << text_of(shape);
    }
}

// Around a strip, a tile and a task, and more than once round the ring.
TEST_P(AttentionStep, IsRightAtAwkwardLengths) {
    if (under_sanitizer()) GTEST_SKIP() << "too slow under the sanitizer";
    for (const int length : {1, 17, 64, 65, 127, 128, 129, 256, 300, 901}) {
        for (const int width : {64, 128}) {
            for (const bool causal : {false, true}) {
                const Shape shape{length < 200 ? 9 : 2, length, width, causal};
                EXPECT_EQ(mismatch_on(Arrays(shape)), "") << text_of(shape);
            }
        }
    }
}

TEST_P(AttentionStep, IsRightForScoresThatOverflowAnExponential) {
    if (under_sanitizer()) GTEST_SKIP() << "too slow under the sanitizer";
    for (const Shape shape : {Shape{2, 515, 64, false}, Shape{2, 515, 128, true}}) {
        for (const float deviation : {5.0f, 100.0f, 10000.0f}) {
            EXPECT_EQ(mismatch_on(Arrays(shape, deviation)), "")
                << text_of(shape) << ", " << deviation;
        }
        for (const Pattern& pattern : hard_patterns()) {
            EXPECT_EQ(mismatch_on(arrays_with(shape, pattern)), "")
                << text_of(shape) << ", " << pattern.name;
        }
    }
}

TEST_P(AttentionStep, IsRightWithMoreTasksThanTheGpuHoldsAtOnce) {
    if (under_sanitizer()) GTEST_SKIP() << "too slow under the sanitizer";
    for (const bool causal : {false, true}) {
        EXPECT_EQ(mismatch_on(Arrays({301, 260, 128, causal}, 4)), "");
        EXPECT_EQ(mismatch_on(Arrays({3, 9001, 64, causal}, 4)), "");
    }
}

// A weight of 0 does not hide a NaN, so a tile that hangs over a head must not hold the next one.
TEST_P(AttentionStep, KeepsANanOfOneHeadOutOfTheHeadBefore) {
    Arrays arrays({2, 70, 64, false});
    const size_t head = elements_in(arrays.shape) / 2;
    CUDA_CHECK(cudaMemset(arrays.v.data() + head, 0xff, head * sizeof(bf16)));
    step.launch(arrays.problem());
    CUDA_CHECK_KERNEL();
    EXPECT_EQ(first_failing(2 * head, IsFinite{arrays.out.data()}), head);
}

TEST_P(AttentionStep, RefusesOtherWidthsAndMisalignedArrays) {
    EXPECT_THROW(step.launch(Arrays({1, 8, 96, false}).problem()), Stop);
    Arrays arrays({1, 8, 64, false});
    Problem p = arrays.problem();
    p.k += 1;
    EXPECT_THROW(step.launch(p), Stop);
}

INSTANTIATE_TEST_SUITE_P(Ladder, AttentionStep, testing::Range(0, 5),
                         [](const auto& info) { return ladder().at(info.param).name; });

}  // namespace
