#include <algorithm>
#include <climits>
#include <iterator>
#include <numeric>
#include <vector>

#include "scan_check.cuh"
#include "scan_launches.cuh"
#include "scan_messages.cuh"
#include "tests/support/gpu_test.cuh"

using namespace measured;
using namespace scan;

namespace {

using Scan = GpuTest;
constexpr size_t large_tile = LargeTile::size;

std::vector<unsigned> running_sums(std::vector<unsigned> values) {
    std::partial_sum(values.begin(), values.end(), values.begin());
    return values;
}

// Each scan runs twice on one Scanner, so that a status left over from the first run would show.
template <typename Method>
void expect_scans(Method method, size_t tile) {
    for (const size_t n : {size_t{1}, size_t{2}, size_t{31}, size_t{33}, size_t{1000}, tile - 1,
                           tile, tile + 1, 3 * tile + 131}) {
        Scanner scanner(n);
        for (const int seed : {1, 2}) {
            const auto values = random_vector<unsigned>(n, seed);
            const DeviceBuffer<unsigned> in(values);
            DeviceBuffer<unsigned> out(n);
            (scanner.*method)(in.data(), out.data(), n);
            CUDA_CHECK_KERNEL();
            EXPECT_EQ(first_mismatch(out.to_host(), running_sums(values)), "") << n << " elements";
        }
    }
}

TEST_F(Scan, DoublingEndsInTheOutputAfterAnOddOrEvenNumberOfPasses) {
    for (const size_t n : awkward_sizes) {
        const auto values = random_vector<unsigned>(n, 1);
        const DeviceBuffer<unsigned> in(values);
        DeviceBuffer<unsigned> out(n), spare(n);
        Scanner(n).doubling(in.data(), out.data(), n, spare.data());
        CUDA_CHECK_KERNEL();
        EXPECT_EQ(first_mismatch(out.to_host(), running_sums(values)), "") << n << " elements";
    }
}

TEST_F(Scan, ThreePassesTakeAnySize) {
    expect_scans(&Scanner::three_passes, SmallTile::size);
}

TEST_F(Scan, TheMiddlePassCarriesItsSumFromTileToTile) {
    const auto values = random_vector<unsigned>(2 * large_tile + 5, 1);
    DeviceBuffer<unsigned> totals(values);
    scan_totals<<<1, threads>>>(totals.data(), totals.size());
    CUDA_CHECK_KERNEL();
    EXPECT_EQ(first_mismatch(totals.to_host(), running_sums(values)), "");
}

TEST_F(Scan, TheChainTakesAnySize) {
    expect_scans(&Scanner::chained, SmallTile::size);
}

unsigned early_flags(bool fenced, unsigned blocks, unsigned first_ticket, unsigned flag) {
    const size_t count = size_t{blocks} * threads;
    DeviceBuffer<unsigned> messages(std::vector<unsigned>(count, 0));
    DeviceBuffer<unsigned> flags(std::vector<unsigned>(count, flag));
    DeviceBuffer<unsigned> tickets(std::vector<unsigned>{first_ticket});
    DeviceBuffer<unsigned> early(std::vector<unsigned>{0});
    pass_messages_wrong_unless_fenced<<<blocks, threads>>>(fenced, messages.data(), flags.data(),
                                                           tickets.data(), early.data());
    CUDA_CHECK_KERNEL();
    return early.to_host()[0];
}

TEST_F(Scan, FencedMessagesArriveBeforeTheirFlags) {
    EXPECT_EQ(early_flags(true, 6, 0, 0), 0u);
}

// No test can make a flag overtake, so here a lone receiver finds its flags already set.
TEST_F(Scan, AFlagWithNoMessageIsCounted) {
    EXPECT_EQ(early_flags(false, 1, 1, 1), threads);
}

TEST_F(Scan, OnePassTakesAnySizeWithSmallOrLargeTiles) {
    expect_scans(&Scanner::one_pass<small_rows>, SmallTile::size);
    expect_scans(&Scanner::one_pass<large_rows>, large_tile);
}

TEST_F(Scan, OnePassWorksInPlaceOnMoreTilesThanAWarpSeesAtOnce) {
    const auto values = random_vector<unsigned>(size_t{35} * SmallTile::size + 3, 1);
    DeviceBuffer<unsigned> data(values);
    Scanner scanner(data.size());
    scanner.one_pass<small_rows>(data.data(), data.data(), data.size());
    CUDA_CHECK_KERNEL();
    EXPECT_EQ(first_mismatch(data.to_host(), running_sums(values)), "");
}

__global__ void look_back_once(const Status* statuses, unsigned index, unsigned* sums) {
    sums[threadIdx.x] = look_back(statuses, index);
}

// How far a real launch looks back is up to timing, so these statuses are laid out beforehand.
TEST_F(Scan, LookBackStopsAtTheNearestPrefixHoweverFarItIs) {
    constexpr unsigned tiles = 100;
    constexpr size_t words = sizeof(Status) / sizeof(Word);
    const auto totals = random_vector<unsigned>(tiles, 1);
    const auto prefixes = running_sums(totals);
    for (const unsigned unfinished : {0u, 1u, 31u, 32u, 33u, 64u, 99u, 100u}) {
        std::vector<Word> board(tiles * words);
        for (size_t i = 0; i < tiles; ++i) {
            const bool finished = i + unfinished < tiles && (tiles - unfinished - i) % 3 == 1;
            board[i * words] = finished ? pack(prefix, prefixes[i]) : pack(own_total, totals[i]);
        }
        const DeviceBuffer<Word> statuses(board);
        DeviceBuffer<unsigned> sums(lanes);
        look_back_once<<<1, lanes>>>(reinterpret_cast<const Status*>(statuses.data()), tiles,
                                     sums.data());
        CUDA_CHECK_KERNEL();
        EXPECT_EQ(sums.to_host(), std::vector<unsigned>(lanes, prefixes.back())) << unfinished;
    }
}

TEST_F(Scan, CompactionKeepsTheOrderWhetherItKeepsNoneSomeOrAll) {
    for (const size_t n : {0u, 1u, 33u, 1000u, keep_tile, 2 * keep_tile + 131}) {
        const auto values = random_vector<unsigned>(n, 1);
        const DeviceBuffer<unsigned> in(values);
        Scanner scanner(n);
        for (const unsigned limit : {0u, UINT_MAX / 3, UINT_MAX}) {
            std::vector<unsigned> wanted;
            std::copy_if(values.begin(), values.end(), std::back_inserter(wanted),
                         [&](unsigned value) { return value < limit; });
            DeviceBuffer<unsigned> out(wanted.size()), kept(1);
            scanner.compact(in.data(), out.data(), n, limit, kept.data());
            CUDA_CHECK_KERNEL();
            EXPECT_EQ(kept.to_host()[0], wanted.size());
            EXPECT_EQ(out.to_host(), wanted) << n << " elements below " << limit;
        }
    }
}

TEST_F(Scan, TheProofFindsTheFirstWrongSum) {
    const auto values = random_vector<unsigned>(1000, 1);
    const DeviceBuffer<unsigned> in(values);
    for (const size_t wrong_from : {0, 517, 999, 1000}) {
        auto sums = running_sums(values);
        for (size_t i = wrong_from; i < sums.size(); ++i) ++sums[i];
        const DeviceBuffer<unsigned> out(sums);
        EXPECT_EQ(first_failing(sums.size(), IsScanned{in.data(), out.data()}), wrong_from);
    }
}

TEST_F(Scan, TheCheckOfACompactionSeesAWrongOrderCountOrTail) {
    const DeviceBuffer<unsigned> in(std::vector<unsigned>{3, 9, 1, 7});
    const auto is_right = [&](const std::vector<unsigned>& output, unsigned count) {
        DeviceBuffer<unsigned> out(output), kept(std::vector<unsigned>{count}), work(in.size());
        return must_be_compacted(in.data(), in.size(), 5, out, kept, work).mismatch().empty();
    };
    EXPECT_TRUE(is_right({3, 1, UINT_MAX, UINT_MAX}, 2));
    EXPECT_FALSE(is_right({1, 3, UINT_MAX, UINT_MAX}, 2));
    EXPECT_FALSE(is_right({3, 1, UINT_MAX, UINT_MAX}, 3));
    EXPECT_FALSE(is_right({3, 1, UINT_MAX, 7}, 2));
}

// An answer to the exercise may use the chapter's records like variables, with fences of its own.
__global__ void count_along(unsigned* tickets, Link* links) {
    const unsigned index = atomicAdd(tickets, 1);
    while (index > 0 && links[index - 1].ready == 0) continue;
    __threadfence();
    links[index].prefix = 1 + (index > 0 ? links[index - 1].prefix : 0);
    __threadfence();
    links[index].ready = 1;
}

TEST_F(Scan, AFlagMayBeUsedLikeAVariable) {
    constexpr size_t blocks = 5, words = sizeof(Link) / sizeof(unsigned);
    DeviceBuffer<unsigned> tickets(std::vector<unsigned>{0});
    DeviceBuffer<unsigned> links(std::vector<unsigned>(blocks * words, 0));
    count_along<<<blocks, 1>>>(tickets.data(), reinterpret_cast<Link*>(links.data()));
    CUDA_CHECK_KERNEL();
    EXPECT_EQ(links.to_host()[(blocks - 1) * words], blocks);
}

TEST_F(Scan, RefusesTooManyElementsAndMisalignedArrays) {
    DeviceBuffer<unsigned> data(8);
    Scanner scanner(4);
    EXPECT_THROW(scanner.one_pass<large_rows>(data.data(), data.data(), 5), Stop);
    EXPECT_THROW(scanner.one_pass<large_rows>(data.data() + 1, data.data(), 4), Stop);
    EXPECT_THROW(scanner.three_passes(data.data(), data.data() + 2, 4), Stop);
    EXPECT_THROW(scanner.compact(data.data(), data.data(), size_t{1} << 32, 0, data.data()), Stop);
}

}  // namespace
