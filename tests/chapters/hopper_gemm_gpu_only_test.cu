// Every step of the ladder, on a Hopper GPU. On any other, these tests are skipped.

#include <string>
#include <utility>
#include <vector>

#include "hopper_gemm_launch.cuh"
#include "tests/support/gpu_test.cuh"

using namespace hopper_gemm;
using namespace measured;

namespace {

std::vector<Step> every_step() {
    std::vector<Step> steps = ladder();
    for (const auto& more : {single_steps(), persistent_steps()}) {
        steps.insert(steps.end(), more.begin(), more.end());
    }
    return steps;
}

class HopperGemm : public testing::Test {
protected:
    void SetUp() override {
        try {
            gpu = open_hopper(0);
        } catch (const Stop& stop) {
            if (stop.code() != ExitCode::no_gpu) throw;
            GTEST_SKIP() << stop.what();
        }
    }

    static void expect_right(ProductShape shape, const std::vector<Step>& steps = every_step()) {
        const auto a = random_matrix<bf16>(shape.m, shape.k, 1);
        const auto b = random_matrix<bf16>(shape.k, shape.n, 2);
        DeviceBuffer<bf16> c(std::size_t{1} * shape.m * shape.n);
        const ProductCheck check(a, b, shape, StoredB::k_by_n, 0x1p26);
        for (const Step& step : steps) {
            c.poison();
            const Work launch = prepare(step, a.data(), b.data(), c.data(), shape);
            launch();
            CUDA_CHECK_KERNEL();
            EXPECT_EQ(check.compare(c).mismatch, "")
                << step.name << " at " << shape.m << " x " << shape.n << " x " << shape.k;
        }
    }

    Device gpu;
};

TEST_F(HopperGemm, WholeTiles) {
    if (under_sanitizer()) GTEST_SKIP() << "too slow under the sanitizer";
    expect_right({256, 256, 64});
}

TEST_F(HopperGemm, LessThanOneBox) {
    expect_right({1, 8, 8});
}

// With three rows of tiles, one block of the last cluster lies wholly outside the matrix.
TEST_F(HopperGemm, RectanglesThatAreNoMultipleOfATile) {
    expect_right({257, 72, 72});
    expect_right({65, 264, 56});
}

TEST_F(HopperGemm, SeveralLapsOfTheRing) {
    expect_right({100, 72, 12 * tile_depth + 8});
}

TEST_F(HopperGemm, RowsThatTheTmaCannotTake) {
    const ProductShape shapes[] = {{1, 1, 1}, {33, 131, 64}, {130, 64, 67}};
    for (const ProductShape shape : shapes) {
        expect_right(shape, {ladder().back(), step_for(shape, gpu)});
    }
}

// A block's second tile starts in the middle of the ring, while its first is still being stored.
// With one slice, all the boxes of that tile leave at once; with five, one by one.
TEST_F(HopperGemm, BlocksThatTakeSeveralTiles) {
    std::vector<Step> persistent;
    for (Step step : every_step()) {
        step.most_clusters = 2;
        if (step.grid == Grid::persistent) persistent.push_back(step);
    }
    expect_right({4 * tile_rows + 1, wide + 8, 8}, persistent);
    expect_right({4 * tile_rows + 1, 8, 4 * tile_depth + 8}, persistent);
}

// C is a column of tiles, one for each SM or three. With one row more, they need another round.
TEST_F(HopperGemm, TheChosenStepIsRightOnBothSidesOfEachBorder) {
    if (under_sanitizer()) GTEST_SKIP() << "too slow under the sanitizer";
    const std::pair<std::vector<Step>, int> kinds[] = {{single_steps(), 1},
                                                       {persistent_steps(), 3}};
    for (const auto& [tiles, rounds] : kinds) {
        for (const Step& tile : tiles) {
            const ProductShape full{rounds * gpu.sm_count * tile.rows, tile.columns, 72};
            const ProductShape over{full.m + 1, full.n, full.k};
            EXPECT_EQ(step_for(full, gpu).name, tile.name);
            expect_right(full, {step_for(full, gpu)});
            expect_right(over, {step_for(over, gpu)});
        }
    }
}

// C lies inside a larger array: 8 elements in, which suits the TMA, or 1, which does not.
TEST_F(HopperGemm, NothingOutsideCIsWritten) {
    const ProductShape shape{17, 24, 16};
    const std::size_t size = std::size_t{1} * shape.m * shape.n;
    const std::vector<bf16> ones(size, bf16(1.0f));
    const DeviceBuffer<bf16> a(ones);
    const DeviceBuffer<bf16> b(ones);
    DeviceBuffer<bf16> around(size * 32);
    for (const std::size_t offset : {8, 1}) {
        bf16* c = around.data() + offset;
        EXPECT_EQ(suits_tma(a.data(), b.data(), c, shape), offset == 8);
        std::vector<float> expected(around.size());
        std::fill_n(&expected[offset], size, static_cast<float>(shape.k));
        // Each way of storing.
        for (const Step& step : {ladder().front(), ladder().back(), step_for(shape, gpu)}) {
            around.zero();
            const Work launch = prepare(step, a.data(), b.data(), c, shape);
            launch();
            const std::vector<bf16> written = around.to_host();
            EXPECT_EQ(first_mismatch(std::vector<float>(written.begin(), written.end()), expected),
                      "")
                << step.name << " at offset " << offset;
        }
    }
}

TEST_F(HopperGemm, AMapOfUnalignedRowsIsRefusedWithTheRule) {
    const DeviceBuffer<bf16> matrix(81);
    try {
        tensor_map(matrix.data(), 9, 9, tile_rows);
        FAIL() << "rows of 18 bytes were accepted";
    } catch (const Stop& stop) {
        EXPECT_NE(std::string(stop.what()).find("multiple of 16 bytes"), std::string::npos);
    }
}

TEST(HopperGemmNeeds, OlderAndNewerGpusAreToldWhatIsNeeded) {
    EXPECT_NO_THROW(require_hopper("H100", 9, 0));
    const std::pair<int, int> others[] = {{7, 5}, {8, 9}, {10, 0}, {12, 0}};
    for (const auto& [major, minor] : others) {
        try {
            require_hopper("other GPU", major, minor);
            ADD_FAILURE() << major << "." << minor << " was accepted";
        } catch (const Stop& stop) {
            const std::string message = stop.what();
            EXPECT_EQ(stop.code(), ExitCode::no_gpu);
            EXPECT_NE(message.find("needs compute capability 9.0"), std::string::npos);
            EXPECT_NE(message.find("other GPU has " + std::to_string(major)), std::string::npos);
        }
    }
}

}  // namespace
