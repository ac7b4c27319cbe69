// Radix sort: how close can a sort that fits in a chapter come to NVIDIA's?
//
// Read in this order:
//   radix_sort_kernels.cuh    five ways to move each key to its place, and one wrong way
//   radix_sort_passes.cuh     the launches that make up a pass, and the passes that make a sort
//   radix_sort_any_size.cuh   one block for a small array, and the rule that chooses
//   radix_sort.cu             five experiments, and main (this file)
//   radix_sort_check.cuh      how a sort is checked; skip it on a first reading
//
// What to expect: sorting by one bit at a time takes 32 passes. Eight bits at a time take four, but
// scatter their stores, and can be slower still. Sorting each tile in shared memory mends the
// stores. Looking back then saves a read of the keys in each pass, and brings the sort near CUB.
//
// From the top of the repository:
//   nvcc -std=c++17 -O3 -arch=native -I. chapters/*-radix_sort/radix_sort.cu -o radix_sort
//   ./radix_sort --only steps     one experiment; --list names them all
//   scripts/emulate radix_sort    with no GPU: counts each step's sectors, and looks for races

#include <algorithm>
#include <cub/device/device_radix_sort.cuh>
#include <string>
#include <vector>

#include "common/bench.cuh"
#include "common/sweep_score.hpp"
#include "radix_sort_any_size.cuh"
#include "radix_sort_check.cuh"
#include "radix_sort_passes.cuh"

using namespace measured;
using namespace radix_sort;

namespace {

struct NamedStep {
    std::string name;
    Step step;
};

// The five steps of the lesson.
std::vector<NamedStep> ladder() {
    return {{"split", Step::split},
            {"by_warp", Step::by_warp},
            {"by_block", Step::by_block},
            {"ballots", Step::ballots},
            {"one_sweep", Step::one_sweep}};
}

// Random keys, and all that it takes to sort the first n of them.
struct Problem {
    size_t capacity;
    DeviceBuffer<Key> in = random_buffer<Key>(capacity, 1);
    DeviceBuffer<Key> out = DeviceBuffer<Key>(capacity);
    Sorter<program_rows> sorter = Sorter<program_rows>(capacity);

    // The input, the output, a spare array for our sort and for each form of CUB, and the tables.
    static constexpr size_t bytes_per_key = 5 * sizeof(Key) + 1;
};

// CUB's sort, with its scratch memory. Size sets the width of its offsets.
template <typename Size>
Work cub_sort(const Key* in, Key* out, size_t n) {
    return cub_work([=](void* storage, size_t& bytes) {
        //! [peer]
        return cub::DeviceRadixSort::SortKeys(storage, bytes, in, out, static_cast<Size>(n));
        //! [peer]
    });
}

// Checks and times any other `sorts`, our `steps` and both forms of CUB, on n keys. The faster form
// is called "cub".
Times race(Bench& bench, Problem& problem, const std::vector<NamedStep>& steps, size_t n,
           const std::string& labels, const TimingPlan& plan, std::vector<Contender> sorts = {}) {
    const Key* in = problem.in.data();
    Key* out = problem.out.data();
    for (const NamedStep& named : steps) {
        sorts.push_back(  // NOLINT(*-inefficient-vector-operation)
            {named.name, [&, step = named.step] { problem.sorter.sort(step, in, out, n); }});
    }
    sorts.push_back({"cub_32", cub_sort<unsigned>(in, out, n)});
    sorts.push_back({"cub_64", cub_sort<size_t>(in, out, n)});
    Times times = bench.check_and_time(sorts, must_be_sorted(in, problem.out, n), labels, plan);
    times.add("cub", times.at(times.ms("cub_32") < times.ms("cub_64") ? "cub_32" : "cub_64"));
    return times;
}

// A sort's speed is told in billions of keys a second.
Row& add_speed(Row& row, const Timing& timing, size_t n) {
    return row.time(timing).rate("gkeys_per_s", static_cast<double>(n) / 1e9);
}

// Experiment 1: does each sort keep ties in order, and what happens if a pass does not?
//
// Equal keys look the same in either order. So the sorts see only the upper half of each key, in
// two passes, and the lower half records where the key began. No time is taken.
// Predict: one more sort, called wrong, hands out places with atomicAdd. Does it only shuffle the
// ties, or does it also leave different keys out of order?
void show_stability(Bench& bench) {
    const size_t n = bench.pick(65536, 65536, 1003);
    bench.begin("stability", "Sorting " + std::to_string(n) +
                                 " keys by their upper half: neighbours out of order");
    // The upper half takes only 256 values, so ties abound. The lower half is the key's position.
    std::vector<Key> keys = random_vector<Key>(n, 2);
    for (unsigned i = 0; i < n; ++i) keys[i] = (keys[i] & 0x0F0F0000) | i;
    const DeviceBuffer<Key> in(keys);
    // A stable sort by the upper half alone must therefore put the whole keys in order.
    std::sort(keys.begin(), keys.end());

    DeviceBuffer<Key> out(n);
    Sorter<program_rows> sorter(n);
    std::vector<NamedStep> steps = ladder();
    steps.push_back({"wrong", Step::wrong});
    for (const NamedStep& named : steps) {
        const Work from_byte_2 = [&] { sorter.sort(named.step, in.data(), out.data(), n, 2); };
        // Even the wrong sort must lose no key, and must order the byte of its last pass.
        const bool is_wrong = named.step == Step::wrong;
        bench.check(
            "ties_" + named.name, from_byte_2,
            is_wrong ? must_be_sorted(in.data(), out, n, 0xFF000000) : must_match(out, keys));

        const std::vector<Key> sorted = out.to_host();
        int ties = 0, others = 0;
        for (size_t i = 1; i < n; ++i) {
            const bool is_tie = sorted[i - 1] >> 16 == sorted[i] >> 16;
            if (sorted[i - 1] > sorted[i]) ++(is_tie ? ties : others);
        }
        bench.row(named.name).add("ties_reversed", ties).add("keys_reversed", others);
        if (named.step == Step::one_sweep) bench.summary("ties_reversed", ties);
        if (is_wrong) bench.summary("wrong_keys_reversed", others);
    }
    bench.claim("The last sort is stable", "ties_reversed", at_most(0));
    bench.claim("Passes that are not stable do not sort", "wrong_keys_reversed", at_least(1));
}

// Experiment 2: what does each step gain, and how near to CUB is the last?
//
// A block takes a tile of 8,192 keys. It has 256 threads, one for each value of a digit, except in
// by_warp, where one warp walks through the tile so as to keep its rows in order.
// Predict: a pass reads the keys twice and writes them once. By that count, what should by_warp
// gain over split? Then count the sectors that one of its stores touches, with random digits.
void climb_the_ladder(Bench& bench, Problem& problem, const Premise& blocks_overlap) {
    const size_t n = problem.capacity;
    bench.begin("steps", "Sorting " + std::to_string(n) + " random keys");
    const Times times = race(bench, problem, ladder(), n, "sort_*", bench.plan());
    for (const auto& [name, time] : times) {
        if (name != "cub") add_speed(bench.row(name), time, n);
    }

    bench.summary("keys", static_cast<double>(n));
    if (const double peak = bench.gpu.peak_gb_per_s(); peak > 0) {
        // One read of the keys to count them, then a read and a write in each pass.
        const double floor_ms =
            (1 + 2 * passes) * static_cast<double>(problem.in.bytes()) / peak / 1e6;
        bench.summary("floor_ms", floor_ms);
        bench.summary("share_of_limit", floor_ms / times.ms("one_sweep"));
    }

    // Fewer trips promise by_warp a speedup of 8. If a large L2 joins its scattered stores, it gets
    // most of that, and leaves little to mend.
    const Premise scattering_costs =
        bench.premise("Scattered stores cost little on this GPU", "by_warp_speedup",
                      times.ratio("split", "by_warp"), at_most(5));

    bench.summary("ballots_speedup", times.ratio("by_block", "ballots"));
    bench.claim("Four good passes beat 32 splits", "total_speedup",
                times.ratio("split", "one_sweep"), at_least(3));
    bench.claim("Sorting each tile before storing it pays", "by_block_speedup",
                times.ratio("by_warp", "by_block"), at_least(1.1), scattering_costs);
    bench.claim("One sweep is no slower than counting first", "one_sweep_speedup",
                times.ratio("ballots", "one_sweep"), at_least(0.95), blocks_overlap);
    bench.claim("The last sort is within reach of CUB", "vs_peer", times.ratio("cub", "one_sweep"),
                at_least(0.7), blocks_overlap);
}

// Experiment 3: where does the time of one pass go?
//
// A pass first counts the digits and scans the counts, and then moves the keys. These are the
// launches of the first pass, with the two halves timed apart. The lesson profiles the move.
// Predict: counting reads the keys, and moving reads and writes them. If the memory were the only
// limit, what share of a pass would the counting take?
void take_one_pass_apart(Bench& bench, Problem& problem) {
    bench.begin("pass", "The two halves of the first pass");
    const size_t n = problem.capacity;
    const Key* in = problem.in.data();
    TimingPlan plan = bench.plan();
    plan.runs = std::min(plan.runs, 10);

    for (const NamedStep& named : ladder()) {
        const Work count = [&] { problem.sorter.count(named.step, in, n, 0); };
        const Work move = [&] { problem.sorter.move(named.step, in, problem.out.data(), n, 0); };
        const Key first_digit = (1u << bits_per_pass(named.step)) - 1;
        count();
        bench.check(named.name, move, must_be_sorted(in, problem.out, n, first_digit));
        const Times times = bench.time({{"count", count}, {"move", move}}, plan);
        bench.row(named.name)
            .add("count_ms", times.ms("count"))
            .time(times.at("move"))
            .bandwidth(2.0 * static_cast<double>(problem.in.bytes()));
    }
}

// Experiment 4: how many keys does the last sort need, and what should a small array get instead?
//
// The number of keys doubles each time. The tiles stay the same, so a million keys make only 128
// blocks. However few the keys, step 5 queues six kernels and five memsets.
// Predict: for a thousand keys, which is faster, step 5 or CUB?
void vary_the_size(Bench& bench, Problem& problem, const Premise& blocks_overlap) {
    bench.begin("sizes", "The last sort and CUB, against the number of keys", "keys");
    std::vector<size_t> sizes;
    for (size_t n = 1024; n < problem.capacity; n *= 2) sizes.push_back(n);
    sizes.push_back(problem.capacity);
    if (bench.options.check) sizes.resize(1);

    std::vector<double> vs_peer;
    for (const size_t n : sizes) {
        const Work any_size = [&] {
            sort_any_size(problem.sorter, problem.in.data(), problem.out.data(), n);
        };
        const Times times = race(bench, problem, {{"one_sweep", Step::one_sweep}}, n, "sizes_*",
                                 bench.plan(), {{"any_size", any_size}});
        for (const char* name : {"one_sweep", "any_size"}) {
            add_speed(bench.row(name, static_cast<double>(n)), times.at(name), n)
                .add("vs_cub", times.ratio("cub", name));
        }
        add_speed(bench.row("cub", static_cast<double>(n)), times.at("cub"), n);
        vs_peer.push_back(times.ratio("cub", "any_size"));
        if (n != sizes.front()) continue;
        bench.summary("smallest_vs_cub", times.ratio("cub", "one_sweep"));
        bench.claim("One block sorts a small array faster than a pass for each digit",
                    "one_block_speedup", times.ratio("one_sweep", "any_size"), at_least(1.5));
    }
    summarize_sweep(bench, vs_peer);
    bench.claim("Over all sizes, the sort is within reach of CUB", "vs_peer_mean", at_least(0.8),
                blocks_overlap);
}

__global__ void keep_bits(Key* keys, size_t n, Key mask) {
    if (thread_index() < n) keys[thread_index()] &= mask;
}

// Experiment 5: does the speed depend on the keys?
//
// The launches stay the same, and each round clears two more bits of every digit, until all the
// keys are equal. That wears the keys away, so this experiment comes last.
// Predict: by_block finds equal digits with one match, and ballots with eight votes. Which of the
// two does the same work whatever the digits are?
void vary_the_digits(Bench& bench, Problem& problem) {
    const size_t n = std::min<size_t>(problem.capacity, bench.pick(1 << 26, 1 << 26, 1003));
    bench.begin("digits", "Sorting " + std::to_string(n) + " keys whose digits take fewer values",
                "values");
    const std::vector<NamedStep> steps = {
        {"by_block", Step::by_block}, {"ballots", Step::ballots}, {"one_sweep", Step::one_sweep}};
    TimingPlan plan = bench.plan();
    plan.runs = std::min(plan.runs, 10);

    const unsigned most = bench.pick(digits, digits, 2u);
    for (unsigned values = most; values >= 1; values /= 4) {
        const Key mask = (values - 1) * 0x01010101;  // The same low bits of all four bytes.
        keep_bits<<<blocks_for(n, threads), threads>>>(problem.in.data(), n, mask);
        const Times times = race(bench, problem, steps, n, "digits_*", plan);
        for (const NamedStep& named : steps) {
            add_speed(bench.row(named.name, values), times.at(named.name), n);
        }
        add_speed(bench.row("cub", values), times.at("cub"), n);
    }
}

}  // namespace

int main(int argc, char** argv) try {
    // The largest size keeps CUB's 32-bit offsets from wrapping. Our own are 64 bits wide.
    Usage usage{"radix_sort", "How close can a sort that fits in a chapter come to NVIDIA's?",
                "32-bit keys to sort", 1, 4'000'000'000};
    usage.experiments = {
        {"stability", "Does each sort keep ties in order, and what happens if a pass does not?"},
        {"steps", "What does each step gain, and how near to CUB is the last?"},
        {"pass", "Where does the time of one pass go?"},
        {"sizes", "How many keys does the last sort need, and what should a small array get?"},
        {"digits", "Does the speed depend on the keys?"},
    };
    Bench bench(parse_options(argc, argv, usage));
    // The size for --check is one whole tile and part of another.
    const size_t n = bench.size(size_t{1} << 28, 10003, Problem::bytes_per_key);
    // While one block of step 5 looks back or waits at a barrier, another must keep the SM busy.
    const Premise blocks_overlap = bench.premise(
        "An SM of this GPU has room for only one of our tiles", "one_sweep_blocks_per_sm",
        resources_of(one_sweep<program_rows>, bench.gpu, threads).blocks_per_sm, at_least(2));

    if (bench.wants("stability")) show_stability(bench);
    Problem problem{n};
    if (bench.wants("steps")) climb_the_ladder(bench, problem, blocks_overlap);
    if (bench.wants("pass")) take_one_pass_apart(bench, problem);
    if (bench.wants("sizes")) vary_the_size(bench, problem, blocks_overlap);
    if (bench.wants("digits")) vary_the_digits(bench, problem);
    bench.finish();
} catch (const std::exception& error) {
    return explain(error);
}
