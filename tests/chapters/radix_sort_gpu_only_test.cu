// Sizes that the emulator cannot reach: many blocks at once, and positions that outgrow 32 bits.
#include <algorithm>
#include <vector>

#include "common/output_check.cuh"
#include "radix_sort_passes.cuh"
#include "tests/support/gpu_test.cuh"

using namespace measured;
using namespace radix_sort;

namespace {

using RadixSortAtScale = GpuTest;

TEST_F(RadixSortAtScale, EveryStepIsStableWhenBlocksRunTogether) {
    const size_t n = under_sanitizer() ? 20'011 : 200'003;
    std::vector<Key> keys = random_vector<Key>(n, 1);
    // The lower bytes hold the position, so a stable pass on the top one orders the whole keys.
    for (unsigned i = 0; i < n; ++i) keys[i] = (keys[i] & 0xFF000000) | i;
    const DeviceBuffer<Key> in(keys);
    std::sort(keys.begin(), keys.end());
    DeviceBuffer<Key> out(n);
    Sorter<program_rows> sorter(n);
    for (const Step step :
         {Step::split, Step::by_warp, Step::by_block, Step::ballots, Step::one_sweep}) {
        out.poison();
        sorter.sort(step, in.data(), out.data(), n, 3);
        CUDA_CHECK_KERNEL();
        EXPECT_EQ(first_mismatch(out.to_host(), keys), "") << "step " << static_cast<int>(step);
    }
}

// Multiplying shuffles the numbers below a prime n, so sorted key i must be i / copies.
__global__ void fill_shuffled(Key* keys, size_t n, unsigned copies) {
    for (size_t i = thread_index(); i < n; i += thread_count()) {
        keys[i] = static_cast<Key>(i * 1'327'217'885 % n / copies);
    }
}

struct IsInItsPlace {
    const Key* keys;
    unsigned copies;

    __device__ bool operator()(size_t i) const { return keys[i] == i / copies; }
};

class HugeRadixSort : public GpuTest, public testing::WithParamInterface<size_t> {};

TEST_P(HugeRadixSort, PutsEveryKeyInItsPlace) {
    if (under_sanitizer()) GTEST_SKIP() << "compute-sanitizer is too slow for billions of keys.";
    const size_t n = GetParam(), bytes = n * (3 * sizeof(Key) + 1);
    if (bytes > gpu.usable_bytes()) GTEST_SKIP() << "needs " << (bytes >> 30) << " GiB";
    DeviceBuffer<Key> in(n), out(n);
    Sorter<program_rows> sorter(n);
    // With 512 copies of each key, all n share their top digit, so one count reaches n.
    for (const unsigned copies : {2, 512}) {
        fill_shuffled<<<4096, threads>>>(in.data(), n, copies);
        out.poison();
        sorter.sort(Step::one_sweep, in.data(), out.data(), n);
        EXPECT_EQ(first_failing(n, IsInItsPlace{out.data(), copies}), n)
            << "the first misplaced key, with copies = " << copies;
    }
}

// The first primes after 2^31 and 2^32.
INSTANTIATE_TEST_SUITE_P(Primes, HugeRadixSort,
                         testing::Values(size_t{2'147'483'659}, size_t{4'294'967'311}));

}  // namespace
