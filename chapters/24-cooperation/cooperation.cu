// Cooperation: what does it cost for threads to work together, and how far apart may they be?
//
// Read in this order:
//   cooperation_kernels.cuh    groups and their barriers, a shared atomic, orders and scopes
//   cooperation_launches.cuh   the largest grid for common/cooperative.cuh's launch, and a graph
//   cooperation_cluster.cuh    one more kind of group, for newer GPUs; skip it on a first reading
//   cooperation_solver.cuh     a solver, by launches, by a graph and by a barrier of the grid
//   cooperation.cu             six experiments, and main (this file)
//   cooperation_check.cuh      how the outputs are checked; skip it on a first reading
//
// What to expect: a warp or a block meets inside its SM, in tens of nanoseconds. A grid meets in
// L2, and takes about a microsecond, which is less than a launch and near a graph's cost for each
// kernel. A relaxed flag sometimes overtakes its message, and with release and acquire it never
// does. A solver that runs as one kernel wins on a small plate, and gains nothing on a large one.
//
// From the top of the repository:
//   nvcc -std=c++17 -O3 -arch=native -I. chapters/*-cooperation/cooperation.cu -o cooperation
//   ./cooperation --only barriers    one experiment; --list names them all
//   scripts/emulate cooperation      with no GPU: counts the atomics, and looks for races

#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <vector>

#include "common/bench.cuh"
#include "cooperation_check.cuh"
#include "cooperation_cluster.cuh"
#include "cooperation_kernels.cuh"
#include "cooperation_launches.cuh"
#include "cooperation_solver.cuh"

using namespace measured;
using namespace cooperation;

namespace {

constexpr int seed = 1;

// Adds to `row` the time of one of `count` equal steps, with its spread. Gives that time.
double add_time_of_each(Row& row, const std::string& metric, double per_ms, const Timing& time,
                        double count) {
    const double scale = per_ms / count;
    row.add(metric, scale * time.median_ms)
        .add(metric + "_low", scale * time.low_ms)
        .add(metric + "_high", scale * time.high_ms);
    return scale * time.median_ms;
}

// Experiment 1: what does each kind of barrier cost?
//
// A round is a store, a barrier and a load. There is one block for each SM, or nearly, so that no
// block waits for a turn to run. Only `full_grid` has more: all that the GPU can hold. The cheap
// barriers get more rounds, so that the one launch around them hardly counts.
// Predict: a load takes some 30 cycles from shared memory, and 300 from L2. A barrier of the grid
// is an atomic and a load in L2. How many rounds of a block take as long as one of the grid?
void time_barriers(Bench& bench) {
    bench.begin("barriers", "One round: store, wait for the group, load");
    const unsigned few = bench.pick(1000, 200, 4), many = bench.pick(20000, 20000, 5);
    const unsigned blocks = bench.gpu.sm_count;
    const unsigned clustered = std::max(blocks / cluster_blocks, 1u) * cluster_blocks;
    const unsigned full = resident_blocks(trade_in_grid, threads, bench.gpu);
    const size_t most_threads = size_t{std::max(full, clustered)} * threads;
    const std::vector<unsigned> values = random_vector<unsigned>(most_threads, seed);
    const DeviceBuffer<unsigned> input(values);
    DeviceBuffer<unsigned> output(most_threads), scratch(2 * most_threads);
    const unsigned* in = input.data();
    unsigned *out = output.data(), *slots = scratch.data();

    // A launch for each round. `few` is even, so the last one writes to `out`.
    const auto queue_rounds = [&](cudaStream_t stream, bool host_waits) {
        const unsigned* from = in;
        for (unsigned round = 0; round < few; ++round) {
            unsigned* to = round % 2 == 0 ? slots : out;
            trade_once<<<blocks, threads, 0, stream>>>(from, to);
            if (host_waits) CUDA_CHECK(cudaStreamSynchronize(stream));
            from = to;
        }
    };
    const Graph graph = capture([&](cudaStream_t stream) { queue_rounds(stream, false); });

    std::vector<Contender> kinds;
    std::map<std::string, unsigned> rounds_of;
    const auto add = [&](const std::string& name, unsigned grid, unsigned group_size,
                         unsigned rounds, const Work& launch) {
        const std::vector<unsigned> used(values.begin(), values.begin() + grid * threads);
        const auto mismatch = [&] {
            return first_mismatch(output.to_host(0, used.size()), traded(used, group_size, rounds));
        };
        const auto prepare = [&] {
            output.poison();
            scratch.poison();
        };
        bench.check(name, launch, {prepare, mismatch});
        kinds.push_back({name, launch});
        rounds_of[name] = rounds;
    };
    const unsigned all = blocks * threads;
    add("warp", blocks, 32, many, [&] { trade_in_warps<<<blocks, threads>>>(in, out, many); });
    add("block", blocks, threads, many,
        [&] { trade_in_blocks<<<blocks, threads>>>(in, out, many); });
    if (has_clusters()) {
        add("cluster", clustered, cluster_threads, few,
            [&] { launch_clusters<Through::shared_memory>(clustered, in, out, slots, few); });
        add("cluster_global", clustered, cluster_threads, few,
            [&] { launch_clusters<Through::global_memory>(clustered, in, out, slots, few); });
        add("cluster_bare", clustered, 1, many,
            [&] { launch_clusters<Through::nothing>(clustered, in, out, slots, many); });
    } else {
        bench.note("Clusters are left out. They need a GPU, and a build, for capability 9.0.");
    }
    add("grid", blocks, all, few,
        [&] { launch_cooperative(trade_in_grid, blocks, threads, in, out, slots, few); });
    add("full_grid", full, full * threads, few,
        [&] { launch_cooperative(trade_in_grid, full, threads, in, out, slots, few); });
    add("graph", blocks, all, few, [&] { CUDA_CHECK(cudaGraphLaunch(graph.get(), nullptr)); });
    add("launch", blocks, all, few, [&] { queue_rounds(nullptr, false); });
    add("host_waits", blocks, all, few, [&] { queue_rounds(nullptr, true); });

    TimingPlan plan = bench.plan();
    plan.budget_ms /= 2;
    std::map<std::string, double> ns;
    for (const auto& [name, time] : bench.time(kinds, plan)) {
        ns[name] = add_time_of_each(bench.row(name), "round_ns", 1e6, time, rounds_of[name]);
    }
    bench.summary("full_grid_blocks", full);
    bench.claim("A grid takes many times as long to meet as a block", "grid_over_block",
                ns["grid"] / ns["block"], at_least(5));
    bench.claim("A barrier of the grid costs less than a launch", "launch_over_grid",
                ns["launch"] / ns["grid"], at_least(1.1));
    bench.summary("graph_over_grid", ns["graph"] / ns["grid"]);
    bench.summary("full_over_grid", ns["full_grid"] / ns["grid"]);
}

// Experiment 2: when does it pay for the lanes of a warp to share an atomic?
//
// There is a thread for each item, and half of the items join a queue, which their key chooses.
// Predict: with one queue, how many atomics does a warp make in each kernel? And with 4,096?
void join_queues(Bench& bench) {
    bench.begin("queues", "Taking places in queues", "queues");
    const size_t n = bench.pick(1 << 22, 1 << 22, 2051);
    const std::vector<unsigned> host_keys = random_vector<unsigned>(n, seed);
    const DeviceBuffer<unsigned> keys(host_keys);
    DeviceBuffer<unsigned> places(n);
    const unsigned blocks = blocks_for(n, threads), most_queues = 4096;

    for (unsigned queues = 1; queues <= most_queues; queues *= bench.pick(4, 64, 64)) {
        DeviceBuffer<unsigned> lengths(queues);
        const auto with = [&](auto kernel) -> Work {
            return [&, kernel] {
                kernel<<<blocks, threads>>>(keys.data(), places.data(), n, lengths.data(), queues);
            };
        };
        const Work only_queue = [&] {
            join_the_only_queue<<<blocks, threads>>>(keys.data(), places.data(), n, lengths.data());
        };
        std::vector<Contender> rivals = {{"each", with(join_each)},
                                         {"together", with(join_together)}};
        if (queues == 1) rivals.push_back({"compiler", only_queue});
        TimingPlan plan = bench.plan();
        plan.before_each = [&] { lengths.zero(); };
        const Times times = bench.check_and_time(rivals, must_be_queued(host_keys, places, lengths),
                                                 name_at("*", queues), plan);
        for (const auto& [name, time] : times) {
            bench.row(name, queues).time(time).add("speedup", times.ratio("each", name));
        }
        const double speedup = times.ratio("each", "together");
        if (queues == 1) {
            bench.claim("With one queue, a shared atomic is much faster", "one_queue_speedup",
                        speedup, at_least(2));
            bench.summary("compiler_speedup", times.ratio("each", "compiler"));
        } else if (queues == most_queues) {
            bench.claim("With thousands of queues, it gains little or nothing",
                        "many_queues_speedup", speedup, at_most(1.25));
        }
    }
    bench.summary("items", static_cast<double>(n));
}

constexpr auto relaxed = cuda::memory_order_relaxed, acquire = cuda::memory_order_acquire,
               release = cuda::memory_order_release, acq_rel = cuda::memory_order_acq_rel,
               seq_cst = cuda::memory_order_seq_cst;
constexpr auto block_scope = cuda::thread_scope_block, device_scope = cuda::thread_scope_device,
               system_scope = cuda::thread_scope_system;

// Experiment 3: which orders and scopes keep a flag behind its message?
//
// Each message has a sending thread in one block, and a receiving thread in another. The fault is
// rare, so there are millions of messages, and they are sent several times. No time is taken.
// Predict: only one of the five versions is right. Will all the other four be caught?
void run_litmus_tests(Bench& bench) {
    bench.begin("litmus", "Flags that were seen before their messages");
    const unsigned count = bench.pick(1u << 22, 1u << 22, 3 * threads);
    const unsigned repeats = bench.pick(16, 2, 1), patience = 1000;
    DeviceBuffer<unsigned> messages(count), flags(count), tickets(1);
    DeviceBuffer<Tally> tally(1);

    const auto test = [&](const std::string& name, auto kernel) {
        const Work send = [&] {
            for (unsigned repeat = 0; repeat < repeats; ++repeat) {
                for (DeviceBuffer<unsigned>* words : {&messages, &flags, &tickets}) words->zero();
                kernel<<<2 * count / threads, threads>>>(messages.data(), flags.data(),
                                                         tickets.data(), patience, tally.data());
            }
        };
        bench.check(name, send, must_be_sent(messages, flags, tally));
        const Tally seen = tally.to_host()[0];
        bench.row(name)
            .add("early", seen.early)
            .add("waited", seen.waited)
            .add("gave_up", seen.gave_up);
        return seen;
    };
    test("relaxed", send_wrong_unless_ordered<relaxed, relaxed, device_scope>);
    test("acquire_only", send_wrong_unless_ordered<relaxed, acquire, device_scope>);
    test("release_only", send_wrong_unless_ordered<release, relaxed, device_scope>);
    test("block_scope", send_wrong_unless_ordered<release, acquire, block_scope>);
    const Tally right =
        test("release_acquire", send_wrong_unless_ordered<release, acquire, device_scope>);

    const double sent = static_cast<double>(count) * repeats;
    bench.summary("messages", sent);
    // A receiver that gave up has tested nothing.
    const Premise were_received = bench.premise("Most receivers gave up", "share_received",
                                                1 - right.gave_up / sent, at_least(0.5));
    bench.claim("With release and acquire, no flag overtakes its message", "early_when_ordered",
                right.early, at_most(0), were_received);
}

// Experiment 4: what does each order cost, at each scope?
//
// One warp has the GPU to itself, so this is the least that an atomic can take from start to end.
// Predict: a release must wait until the store before it can be seen throughout its scope. The
// threads of a block share L1, and those of the device share L2. Which scopes make it wait?
void time_scopes(Bench& bench) {
    bench.begin("scopes", "One round: a store, and then an atomic addition");
    const unsigned rounds = bench.pick(2000, 500, 3);
    DeviceBuffer<unsigned> entries(32 * rounds), counters(32);
    const auto with = [&](auto kernel) -> Work {
        return [&, kernel] { kernel<<<1, 32>>>(entries.data(), counters.data(), rounds); };
    };
    const std::vector<Contender> forms = {
        {"block_relaxed", with(write_and_count<relaxed, block_scope>)},
        {"block_acq_rel", with(write_and_count<acq_rel, block_scope>)},
        {"block_seq_cst", with(write_and_count<seq_cst, block_scope>)},
        {"device_relaxed", with(write_and_count<relaxed, device_scope>)},
        {"device_acq_rel", with(write_and_count<acq_rel, device_scope>)},
        {"device_seq_cst", with(write_and_count<seq_cst, device_scope>)},
        {"system_relaxed", with(write_and_count<relaxed, system_scope>)},
        {"system_acq_rel", with(write_and_count<acq_rel, system_scope>)},
        {"system_seq_cst", with(write_and_count<seq_cst, system_scope>)},
    };
    OutputCheck counted = must_match(entries, [](size_t i) { return i / 32; });
    counted.prepare = [&] {
        entries.poison();
        counters.zero();
    };
    TimingPlan plan = bench.plan();
    plan.budget_ms /= 4;
    const Times times = bench.check_and_time(forms, counted, "*", plan);
    for (const auto& [name, time] : times) {
        add_time_of_each(bench.row(name), "round_ns", 1e6, time, rounds);
    }
    bench.claim("A relaxed atomic costs about the same at any scope", "relaxed_system_over_block",
                times.ratio("system_relaxed", "block_relaxed"), between(0.75, 1.33));
    bench.claim("Keeping order across the device takes time", "ordered_over_relaxed",
                times.ratio("device_acq_rel", "device_relaxed"), at_least(1.3));
    bench.summary("device_over_block", times.ratio("device_acq_rel", "block_acq_rel"));
    bench.summary("default_over_relaxed", times.ratio("system_seq_cst", "device_relaxed"));
}

// Checks and times the three solvers on one plate, and adds their rows at point `x` of a sweep.
Times race_solvers(Bench& bench, unsigned side, StopRule rule, unsigned x, const char* labels) {
    const DeviceBuffer<float> heat = random_buffer<float>(size_t{side} * side, seed);
    const Plate plate{heat.data(), side};
    const Solution solution = reference_solution(plate, rule);
    Solver solver(plate, rule, bench.gpu);
    unsigned sweeps = 0;
    TimingPlan plan = bench.plan();
    plan.warmups = 1;  // The check has run each one already.
    plan.budget_ms /= 4;
    Times times = bench.check_and_time(
        {{"launches", [&] { sweeps = solver.by_launches(); }},
         {"graph", [&] { sweeps = solver.by_graph(); }},
         {"grid_barrier", [&] { sweeps = solver.by_grid_barrier(); }}},
        must_be_solved(solver.temperatures, sweeps, solution), name_at(labels, x), plan);
    for (const auto& [name, time] : times) {
        Row& row = bench.row(name, x).add("sweeps", solution.sweeps);
        add_time_of_each(row, "sweep_us", 1e3, time, solution.sweeps);
    }
    return times;
}

// Experiment 5: which barrier is best for a solver that must decide when to stop?
//
// The plate is small, so a sweep takes less time than a launch. Each time is that of a whole
// solution, up to the moment when the host knows that it is done, divided by its sweeps.
// Predict: asking the GPU a question costs the host about 10 microseconds. What does that add to a
// sweep, if it asks after every 2? And after every 128?
void solve_in_batches(Bench& bench) {
    bench.begin("batches", "Solving a small plate", "sweeps in a batch");
    const unsigned side = bench.pick(256, 256, 33);
    const float tolerance = bench.pick(1e-3f, 1e-2f, 0.7f);
    for (unsigned batch = 2; batch <= bench.pick(128u, 128u, 8u); batch *= 4) {
        const Times times = race_solvers(bench, side, {tolerance, batch}, batch, "*_batch");
        if (batch == 2) {
            bench.claim("With short batches, one kernel beats a graph that the host steers",
                        "short_batch_speedup", times.ratio("graph", "grid_barrier"), at_least(1.3));
            bench.summary("short_batch_vs_launches", times.ratio("launches", "grid_barrier"));
        } else if (batch == 128) {
            bench.summary("long_batch_speedup", times.ratio("graph", "grid_barrier"));
            bench.summary("long_batch_vs_launches", times.ratio("launches", "grid_barrier"));
        }
    }
    bench.summary("small_side", side);
}

// Experiment 6: on how large a plate does the barrier stop mattering?
//
// Each side is twice the one before. The tolerance is loose, so that one long batch meets it.
// Predict: a sweep moves 12 bytes for each cell. At the speed of a copy, which plate takes ten
// times as long as a launch?
void solve_larger_plates(Bench& bench) {
    bench.begin("plates", "Solving plates of each size", "side");
    // The heaters, and two arrays each for the solver and its reference.
    const size_t cells = bench.size(size_t{1} << 24, size_t{47} * 47, 5 * sizeof(float));
    const auto largest = static_cast<unsigned>(std::sqrt(static_cast<double>(cells)));
    std::vector<unsigned> sides = {largest};
    while (sides.back() >= 128) sides.push_back(sides.back() / 2);
    std::reverse(sides.begin(), sides.end());

    const StopRule rule = bench.options.check ? StopRule{0.9f, 4} : StopRule{0.3f, 128};
    std::vector<Times> times;
    times.reserve(sides.size());
    for (const unsigned side : sides) {
        times.push_back(race_solvers(bench, side, rule, side, "*_side"));
    }
    bench.summary("large_side", largest);
    const Premise is_large =
        bench.premise("The largest plate is too small to hide a launch", "large_over_small",
                      times.back().ms("launches") / times.front().ms("launches"), at_least(10));
    bench.claim("On a large plate, one kernel gains little or nothing", "large_plate_speedup",
                times.back().ratio("launches", "grid_barrier"), at_most(1.15), is_large);
}

}  // namespace

int main(int argc, char** argv) try {
    Usage usage{"cooperation", "What does it cost for threads to work together?",
                "cells of the largest plate"};
    usage.max_size = size_t{1} << 26;  // More would keep one launch running for seconds.
    usage.experiments = {
        {"barriers", "What does each kind of barrier cost?"},
        {"queues", "When does it pay for the lanes of a warp to share an atomic?"},
        {"litmus", "Which orders and scopes keep a flag behind its message?"},
        {"scopes", "What does each order cost, at each scope?"},
        {"batches", "Which barrier is best for a solver that must decide when to stop?"},
        {"plates", "On how large a plate does the barrier stop mattering?"},
    };
    Bench bench(parse_options(argc, argv, usage));
    if (bench.wants("barriers")) time_barriers(bench);
    if (bench.wants("queues")) join_queues(bench);
    if (bench.wants("litmus")) run_litmus_tests(bench);
    if (bench.wants("scopes")) time_scopes(bench);
    if (bench.wants("batches")) solve_in_batches(bench);
    if (bench.wants("plates")) solve_larger_plates(bench);
    bench.finish();
} catch (const std::exception& error) {
    return explain(error);
}
