// What the emulator cannot run: PTX, thousands of blocks that wait for each other, and huge arrays.
#include <climits>
#include <numeric>
#include <vector>

#include "scan_launches.cuh"
#include "scan_prefetch.cuh"
#include "tests/support/gpu_test.cuh"

using namespace measured;
using namespace scan;

namespace {

using ScanAtScale = GpuTest;
constexpr int seed = 1;

TEST_F(ScanAtScale, MoreBlocksThanFitOnTheGpuAtOnce) {
    // The sanitizers slow every block, and so every wait for one. They get a tenth as many.
    const size_t prime = under_sanitizer() ? 499'979 : 4'999'999;
    const DeviceBuffer<unsigned> in = random_buffer<unsigned>(prime, seed);
    std::vector<unsigned> sums = in.to_host();
    std::partial_sum(sums.begin(), sums.end(), sums.begin());
    const DeviceBuffer<unsigned> wanted(sums);
    DeviceBuffer<unsigned> out(prime);
    Scanner scanner(prime);
    for (const auto method :
         {&Scanner::three_passes, &Scanner::one_pass<small_rows>, &Scanner::one_pass<large_rows>}) {
        out.poison();
        (scanner.*method)(in.data(), out.data(), prime);
        CUDA_CHECK_KERNEL();
        EXPECT_EQ(first_mismatch(out, wanted), "");
    }
}

TEST_F(ScanAtScale, PrefetchingTakesAnySizeAndAnyDistance) {
    constexpr size_t tile = LargeTile::size;
    const size_t prime = under_sanitizer() ? 100'003 : 1'000'003;
    for (const size_t n : {size_t{1}, size_t{33}, tile - 1, tile, tile + 1, prime}) {
        const DeviceBuffer<unsigned> in = random_buffer<unsigned>(n, seed);
        std::vector<unsigned> sums = in.to_host();
        std::partial_sum(sums.begin(), sums.end(), sums.begin());
        Scanner scanner(n);
        for (const size_t ahead : {size_t{0}, size_t{1}, usual_tiles_ahead(gpu), n}) {
            DeviceBuffer<unsigned> out(n);
            scanner.look_back_with<large_rows>(scan_prefetching, in.data(), out.data(), n, ahead);
            CUDA_CHECK_KERNEL();
            EXPECT_EQ(first_mismatch(out.to_host(), sums), "")
                << n << " elements, " << ahead << " ahead";
        }
    }
}

// The sum of the first `count` elements of a made-up array. The second term makes the array differ
// from itself 2^32 elements later, so that an index which wraps around is noticed.
__device__ unsigned known_sum(size_t count) {
    return static_cast<unsigned>(count * count + (count >> 31) * count);
}

__device__ unsigned known_element(size_t i) {
    return known_sum(i + 1) - known_sum(i);
}

__global__ void fill_known(uint4* fours, size_t count) {
    for (size_t k = thread_index(); k < count; k += thread_count()) {
        const size_t i = 4 * k;
        fours[k] = {known_element(i), known_element(i + 1), known_element(i + 2),
                    known_element(i + 3)};
    }
}

// Past the first n, the elements must be as they were.
__global__ void find_unknown(const uint4* fours, size_t count, size_t n,
                             unsigned long long* first) {
    for (size_t k = thread_index(); k < count; k += thread_count()) {
        const uint4 four = fours[k];
        size_t i = 4 * k;
        for (const unsigned value : {four.x, four.y, four.z, four.w}) {
            if (value != (i < n ? known_sum(i + 1) : known_element(i))) {
                atomicMin(first, static_cast<unsigned long long>(i));
                return;
            }
            ++i;
        }
    }
}

// The first prime after 2^32 or, on a card with less memory, after 2^31.
TEST_F(ScanAtScale, TheLastKernelScansAHugeArrayInPlace) {
    if (under_sanitizer()) {
        GTEST_SKIP() << "compute-sanitizer is too slow for billions of elements.";
    }
    const auto fits = [&](size_t n) { return n * sizeof(unsigned) + n / 32 <= gpu.usable_bytes(); };
    const size_t n = fits(4'294'967'311) ? 4'294'967'311 : 2'147'483'659;
    if (!fits(n)) GTEST_SKIP() << "needs 9 GiB";
    DeviceBuffer<uint4> fours(n / 4 + 2);
    auto* data = reinterpret_cast<unsigned*>(fours.data());
    fill_known<<<4096, threads>>>(fours.data(), fours.size());
    Scanner scanner(n);
    scanner.look_back_with<large_rows>(scan_prefetching, data, data, n, usual_tiles_ahead(gpu));
    DeviceBuffer<unsigned long long> first(std::vector<unsigned long long>{ULLONG_MAX});
    find_unknown<<<4096, threads>>>(fours.data(), fours.size(), n, first.data());
    CUDA_CHECK_KERNEL();
    EXPECT_EQ(first.to_host()[0], ULLONG_MAX) << "the first wrong element of " << n;
}

}  // namespace
