// The index arithmetic and the copies of the tensor_cores chapter. Its products need a real GPU,
// and are in tensor_cores_gpu_only_test.cu.
#include <algorithm>
#include <array>
#include <cstdint>
#include <set>
#include <utility>
#include <vector>

#include "tensor_cores_choice.cuh"
#include "tensor_cores_kernels.cuh"
#include "tests/support/gpu_test.cuh"

using namespace measured;
using namespace tensor_cores;

namespace {

using Bits = std::uint16_t;

// The most chunks of one 8 x 8 matrix that share their four banks.
template <typename Layout>
unsigned worst_conflict() {
    unsigned worst = 0;
    for (unsigned top = 0; top < Layout::rows; top += 8) {
        for (unsigned column = 0; column < Layout::columns; column += chunk) {
            std::array<unsigned, 8> in_banks{};
            for (unsigned row = top; row < top + 8; ++row) {
                worst = std::max(worst, ++in_banks[Layout::offset(row, column) / chunk % 8]);
            }
        }
    }
    return worst;
}

// Every number has its own place, chunks stay whole and aligned, and the pattern repeats after 8
// rows.
template <typename Layout>
void expect_sound_layout() {
    std::vector<int> uses(Layout::size);
    for (unsigned row = 0; row < Layout::rows; ++row) {
        for (unsigned column = 0; column < Layout::columns; ++column) {
            const unsigned offset = Layout::offset(row, column);
            ASSERT_EQ(++uses.at(offset), 1);
            ASSERT_EQ(offset, Layout::offset(row, column / chunk * chunk) + column % chunk);
            ASSERT_EQ(offset % chunk, column % chunk);
            ASSERT_EQ(offset, row / 8 * 8 * Layout::pitch + Layout::offset(row % 8, column));
        }
    }
}

template <template <unsigned, unsigned> class Layout>
void expect_tiles_with_conflicts_of(unsigned ways) {
    using Slice = Tiles<Bits, Layout>;
    expect_sound_layout<typename Slice::A>();
    expect_sound_layout<typename Slice::B>();
    EXPECT_EQ(worst_conflict<typename Slice::A>(), ways);
    EXPECT_EQ(worst_conflict<typename Slice::B>(), ways);
}

TEST(TensorCoresLayouts, PlainRowsPutAllEightChunksInTheSameBanks) {
    expect_tiles_with_conflicts_of<Plain>(8);
}

TEST(TensorCoresLayouts, PaddingRemovesTheConflict) {
    expect_tiles_with_conflicts_of<Padded>(1);
}

TEST(TensorCoresLayouts, ASwizzleRemovesItAndWastesNothing) {
    expect_tiles_with_conflicts_of<Swizzled>(1);
    EXPECT_EQ((worst_conflict<Swizzled<depth, 256>>()), 1u);
    EXPECT_EQ(sizeof(Tiles<Bits, Swizzled>), sizeof(Tiles<Bits, Plain>));
}

TEST(TensorCoresLayouts, HalfSlicesHaveNoConflictEither) {
    using Slice = Tiles<Bits, Swizzled, block_side, depth / 2>;
    expect_sound_layout<Slice::A>();
    expect_sound_layout<Slice::B>();
    EXPECT_EQ(worst_conflict<Slice::A>(), 1u);
    EXPECT_EQ(worst_conflict<Slice::B>(), 1u);
}

// The shared memory of an SM, in KiB: 100 on 8.6, 8.9 and 12.0, 164 on 8.0, and 228 on 9.0.
TEST(TensorCoresStages, AreHalvedWhereTwoRingsWouldNotFit) {
    EXPECT_EQ(stage_depth_for(228 << 10), depth);
    EXPECT_EQ(stage_depth_for(164 << 10), depth / 2);
    EXPECT_EQ(stage_depth_for(100 << 10), depth / 2);
    const size_t ring = stages * sizeof(Tiles<Bits, Swizzled, block_side, depth / 2>);
    EXPECT_LE(2 * (ring + 1024), size_t{100} << 10);
}

// PTX: register q of ldmatrix takes its row r from the address of lane 8 q + r. And mma wants A's
// quarters in the order upper left, lower left, upper right, lower right.
TEST(TensorCoresLanes, NameTheQuartersInTheOrderThatMmaWants) {
    const Place corners[] = {{0, 0}, {8, 0}, {0, 8}, {8, 8}};
    for (unsigned lane = 0; lane < 32; ++lane) {
        EXPECT_EQ(chunk_named_by(lane).row, corners[lane / 8].row + lane % 8);
        EXPECT_EQ(chunk_named_by(lane).column, corners[lane / 8].column);
    }
}

TEST(TensorCoresLanes, HoldEverySumOnce) {
    std::set<std::pair<unsigned, unsigned>> held;
    for (unsigned lane = 0; lane < 32; ++lane) {
        for (unsigned i = 0; i < 4; ++i) {
            const Place place = sum_held_by(lane, i);
            EXPECT_TRUE(place.row < 16 && place.column < 8);
            held.insert({place.row, place.column});
        }
    }
    EXPECT_EQ(held.size(), 16u * 8);
    EXPECT_EQ(sum_held_by(5, 0).row, 1u);
    EXPECT_EQ(sum_held_by(5, 0).column, 2u);
    EXPECT_EQ(sum_held_by(5, 3).row, 9u);
    EXPECT_EQ(sum_held_by(5, 3).column, 3u);
}

TEST(TensorCoresOrder, BlocksTakeEveryTileOnce) {
    for (const unsigned down : {1u, 15u, 16u, 17u, 37u}) {
        for (const unsigned across : {1u, 2u, 19u}) {
            std::set<std::pair<unsigned, unsigned>> taken;
            for (unsigned block = 0; block < down * across; ++block) {
                const Place tile = tile_of(block, down, across);
                EXPECT_TRUE(tile.row < down && tile.column < across);
                taken.insert({tile.row, tile.column});
            }
            EXPECT_EQ(taken.size(), down * across);
        }
    }
}

struct TileSize {
    unsigned height, width;
};

// Which of four tiles is chosen, by its height.
unsigned chosen_height(int m, int n, int sm_count) {
    const std::vector<TileSize> tiles = {{32, 64}, {96, 64}, {128, 256}, {192, 192}};
    return choose_tile(tiles, m, n, sm_count).height;
}

TEST(TensorCoresChoice, TakesTheSmallestTileThatNeedsOneRound) {
    EXPECT_EQ(chosen_height(1, 1, 132), 32u);
    EXPECT_EQ(chosen_height(12 * 32, 11 * 64, 132), 32u);
    EXPECT_EQ(chosen_height(12 * 96, 11 * 64, 132), 96u);
    EXPECT_EQ(chosen_height(2048, 2048, 132), 128u);
}

// At 3072, tiles of 32 by 64 would waste the least area, but they copy the most.
TEST(TensorCoresChoice, TakesALargerTileOnlyIfItSavesEnoughRounds) {
    EXPECT_EQ(chosen_height(3072, 3072, 132), 192u);  // 2 rounds, in place of 3.
    EXPECT_EQ(chosen_height(3072, 3072, 114), 128u);  // 3 either way.
    EXPECT_EQ(chosen_height(8192, 8192, 132), 128u);  // 15 would replace 16.
    EXPECT_EQ(chosen_height(1 << 30, 1 << 30, 132), 192u);
}

using TensorCoresCopies = GpuTest;

template <typename Layout>
__global__ void fill_tile(Bits* tile, Matrix<const Bits> matrix, Place corner, unsigned parts) {
    for (unsigned part = 0; part < parts; ++part) {
        copy_tile<Layout, threads>(tile, matrix, corner, ThroughRegisters{}, part, parts);
    }
}

template <typename Layout>
void expect_tile_with_zeros_past_the_edge(unsigned parts) {
    constexpr unsigned rows = 141, columns = 152;
    const auto values = random_vector<Bits>(size_t{rows} * columns, 1);
    const DeviceBuffer<Bits> matrix(values);
    for (const Place corner : {Place{0, 0}, Place{128, 128}, Place{0, 192}}) {
        DeviceBuffer<Bits> tile(Layout::size);
        fill_tile<Layout><<<1, threads>>>(
            tile.data(), Matrix<const Bits>{matrix.data(), rows, columns}, corner, parts);
        CUDA_CHECK_KERNEL();
        const std::vector<Bits> copied = tile.to_host();
        for (unsigned i = 0; i < Layout::rows * Layout::columns; ++i) {
            const Place in_tile = {i / Layout::columns, i % Layout::columns};
            const unsigned row = corner.row + in_tile.row, column = corner.column + in_tile.column;
            ASSERT_EQ(copied[Layout::offset(in_tile.row, in_tile.column)],
                      row < rows && column < columns ? values[row * columns + column] : 0)
                << "row " << row << ", column " << column;
        }
    }
}

TEST_F(TensorCoresCopies, ATileHoldsZerosPastTheEdge) {
    expect_tile_with_zeros_past_the_edge<Padded<block_side, depth>>(1);
}

TEST_F(TensorCoresCopies, ThreeUnequalPartsMakeAWholeTile) {
    expect_tile_with_zeros_past_the_edge<Swizzled<depth, block_side>>(3);
}

TEST_F(TensorCoresCopies, RowsOfFourChunksMakeAWholeTile) {
    expect_tile_with_zeros_past_the_edge<Swizzled<block_side, depth / 2>>(1);
}

TEST_F(TensorCoresCopies, FewerPassesThanPartsMakeAWholeTile) {
    expect_tile_with_zeros_past_the_edge<Swizzled<32, depth>>(3);
}

TEST_F(TensorCoresCopies, ThreeStripsMakeAWholeTile) {
    expect_sound_layout<Swizzled<depth, 192>>();
    EXPECT_EQ((worst_conflict<Swizzled<depth, 192>>()), 1u);
    expect_tile_with_zeros_past_the_edge<Swizzled<depth, 192>>(3);
}

TEST_F(TensorCoresCopies, PaddingKeepsEveryValueAndAddsZeros) {
    for (const unsigned columns : {1u, 31u, 257u}) {
        constexpr unsigned rows = 3, padded_rows = 16;
        const unsigned pitch = (columns + 15) / 16 * 16;
        const auto values = random_vector<Bits>(size_t{rows} * columns, 1);
        const DeviceBuffer<Bits> from(values);
        DeviceBuffer<Bits> to(size_t{padded_rows} * pitch);
        pad_with_zeros<<<padded_rows, 32>>>(Matrix<const Bits>{from.data(), rows, columns},
                                            Matrix<Bits>{to.data(), padded_rows, pitch});
        CUDA_CHECK_KERNEL();
        const auto expected = [&](size_t i) -> Bits {
            return i / pitch < rows && i % pitch < columns ? values[i / pitch * columns + i % pitch]
                                                           : 0;
        };
        EXPECT_EQ(first_mismatch(to, expected), "") << columns << " columns";
    }
}

}  // namespace
