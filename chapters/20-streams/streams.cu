// Streams: how do you keep the link, the SMs and the host busy at the same time?
//
// Read in this order:
//   streams_kernels.cuh    the one kernel, which runs for as long as we ask
//   streams_pipeline.cuh   a job of three stages, and three ways to put it in streams
//   streams_graph.cuh      how to capture launches as a graph
//   streams.cu             eight experiments, and main (this file)
//   streams_timeline.cuh   how events show when each stage ran
//   streams_workshop.cuh   the arrays and the streams that the experiments share
//   streams_premises.cuh   what a GPU must be like for the claims about overlap to apply
//   streams_check.cuh      how each result is checked; skip it on a first reading
//
// What to expect: cut into chunks and spread over several streams, a job takes little longer than
// its slowest stage. Chunks in one stream gain nothing. Pageable memory, or a launch in the default
// stream, silently undoes the overlap. A graph speeds up a chain of kernels only if they are short.
//
// From the top of the repository:
//   nvcc -std=c++17 -O3 -arch=native -I. chapters/*-streams/streams.cu -o streams
//   ./streams --only ladder   one experiment; --list names them all
//   scripts/emulate streams   with no GPU: checks each schedule's answer, but shows no overlap

#include <algorithm>
#include <cmath>
#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "common/bench.cuh"
#include "streams_check.cuh"
#include "streams_graph.cuh"
#include "streams_kernels.cuh"
#include "streams_pipeline.cuh"
#include "streams_premises.cuh"
#include "streams_timeline.cuh"
#include "streams_workshop.cuh"

using namespace measured;
using namespace streams;

namespace {

constexpr size_t usual_chunks = 32;
constexpr unsigned steps_for_check = 10;

// Each run starts on an idle GPU, so the time that the host takes to queue the work counts too.
// The timer's two events are in the default stream, so they enclose the work of all the others.
TimingPlan from_idle(const Bench& bench, double budget_ms) {
    TimingPlan plan = bench.plan();
    plan.warmups = 1;
    if (!bench.options.quick) plan.budget_ms = budget_ms;
    plan.before_each = [] { CUDA_CHECK(cudaDeviceSynchronize()); };
    return plan;
}

// No schedule can finish sooner than this.
double slowest_stage_ms(const Times& times) {
    return std::max({times.ms("copy_in"), times.ms("kernel"), times.ms("copy_out")});
}

// Links and GPUs vary a great deal. So a trial finds the steps at which the kernel takes as long as
// the two copies, one after the other. The job then has the same proportions on every machine.
unsigned balance_steps(Bench& bench, Workshop& shop) {
    if (bench.options.check) return steps_for_check;  // A trial would have to be timed.
    constexpr unsigned trial_steps = 1024;
    const Job job = shop.pinned(trial_steps);
    shop.check("the trial", job, shop.one_stream(job, 1));
    const Times times = bench.time(shop.stages(job), from_idle(bench, 40));
    const double copies_ms = times.ms("copy_in") + times.ms("copy_out");
    return static_cast<unsigned>(std::ceil(trial_steps * copies_ms / times.ms("kernel")));
}

// The mistake of leaving the stream out of a launch. The kernel then goes to the default stream,
// nullptr, which waits for the earlier work of all our streams, and holds up their later work.
struct KernelInDefaultStream {
    Job job;

    void copy_in(Chunk chunk, cudaStream_t stream) const { job.copy_in(chunk, stream); }
    void compute(Chunk chunk, cudaStream_t /*ignored*/) const { job.compute(chunk, nullptr); }
    void copy_out(Chunk chunk, cudaStream_t stream) const { job.copy_out(chunk, stream); }
};

// The job with no copies at all: the host and the kernel share one array of managed memory.
Times use_managed_memory(Bench& bench, const Workshop& shop, unsigned steps) {
    unsigned* states = nullptr;
    const size_t bytes = shop.whole().bytes();
    CUDA_CHECK(cudaMallocManaged(&states, bytes));
    const std::unique_ptr<void, decltype(&cudaFree)> owner(states, cudaFree);
    const Job job{nullptr, states, nullptr, steps};
    cudaStream_t stream = shop.schedules.stream(0);

    // The trip ends when the host has read from every page. That brings home any that is away.
    const auto read_back = [&] {
        CUDA_CHECK(cudaStreamSynchronize(stream));
        const volatile unsigned* pages = states;  // Volatile, or the compiler would drop the reads.
        for (size_t i = 0; i < shop.n; i += 4096 / sizeof(unsigned)) {
            [[maybe_unused]] const unsigned word = pages[i];
        }
    };
    const Work on_demand = [&] {
        job.compute(shop.whole(), stream);
        read_back();
    };
    const Work prefetched = [&] {
        prefetch(states, bytes, bench.gpu.index, stream);  // To the GPU, before the kernel asks.
        job.compute(shop.whole(), stream);
        prefetch(states, bytes, cudaCpuDeviceId, stream);  // And back, before the host does.
        read_back();
    };

    std::vector<Contender> routes{{"managed", on_demand}};
    if (attribute_of(bench.gpu, cudaDevAttrConcurrentManagedAccess) != 0) {
        routes.push_back({"managed_prefetched", prefetched});
    } else {
        bench.note("This system cannot prefetch managed memory, so that route is left out.");
    }
    return bench.check_and_time(routes, advances_in_place(states, shop.pageable_in, steps), "*",
                                from_idle(bench, 100));
}

// Experiment 1: how much of the copying can be hidden behind the kernel?
//
// Every route takes the same array to the GPU, advances it, and brings it back. The number in each
// call is how many chunks it is cut into. The stages alone and two mistakes are timed here too, so
// that they can be compared with the routes. They get tables of their own.
// Predict: the stages' times are about as 1 to 2 to 1. What can 32 chunks gain in one stream, and
// what in several?
void climb_the_ladder(Bench& bench, Workshop& shop, unsigned steps) {
    bench.begin("ladder", "The whole job, from the host and back");
    const TimingPlan plan = from_idle(bench, 100);

    const Job pinned = shop.pinned(steps);
    std::vector<Contender> rivals{
        {"pinned", shop.one_stream(pinned, 1)},
        {"one_stream", shop.one_stream(pinned, usual_chunks)},
        {"by_stage", shop.by_stage(pinned, usual_chunks)},
        {"by_chunk", shop.by_chunk(pinned, usual_chunks)},
        {"default_stream", shop.by_stage(KernelInDefaultStream{pinned}, usual_chunks)}};
    bench.check(rivals, shop.finishes(pinned));
    const std::vector<Contender> stages = shop.stages(pinned);
    rivals.insert(rivals.end(), stages.begin(), stages.end());
    const Times times = bench.time(rivals, plan);

    // The same calls again. Only the host's arrays differ: these are ordinary vectors.
    const Job pageable = shop.pageable(steps);
    const Times unpinned =
        bench.check_and_time({{"pageable", shop.one_stream(pageable, 1)},
                              {"pageable_by_stage", shop.by_stage(pageable, usual_chunks)}},
                             shop.finishes(pageable), "*", plan);
    const Times managed = use_managed_memory(bench, shop, steps);

    bench.row("pageable").time(unpinned.at("pageable"));
    for (const auto& [name, time] : managed) bench.row(name).time(time);
    for (const char* name : {"pinned", "one_stream", "by_stage", "by_chunk"}) {
        bench.row(name).time(times.at(name));
    }
    if (bench.options.check) return;  // The rest only compares times.

    bench.begin("stage", "Each stage alone, from pinned memory");
    for (const Contender& stage : stages) bench.row(stage.name).time(times.at(stage.name));

    bench.begin("mistake", "The schedule by stage, and two ways to spoil it");
    for (const char* name : {"by_stage", "default_stream"}) bench.row(name).time(times.at(name));
    bench.row("pageable_by_stage").time(unpinned.at("pageable_by_stage"));

    const double slowest_ms = slowest_stage_ms(times);
    bench.summary("slowest_stage_ms", slowest_ms);
    bench.summary("by_stage_over_slowest", times.ms("by_stage") / slowest_ms);
    bench.summary("both_over_slower_copy",
                  times.ms("both_copies") / std::max(times.ms("copy_in"), times.ms("copy_out")));

    const Premises can = measure_premises(bench, shop, steps, usual_chunks, slowest_ms, plan);
    bench.claim("Chunks in one stream gain nothing", "one_stream_over_pinned",
                times.ratio("one_stream", "pinned"), at_least(0.95));
    bench.claim("Chunks in several streams hide the copies", "overlap_speedup",
                times.ratio("pinned", "by_chunk"), at_least(1.4), can.overlap_by_chunk);
    bench.claim("The overlapped job takes little longer than its slowest stage",
                "overlap_over_slowest", times.ms("by_chunk") / slowest_ms, at_most(1.25),
                can.overlap_by_chunk);
    bench.claim("Launching in the default stream undoes the overlap", "default_stream_slowdown",
                times.ratio("default_stream", "by_stage"), at_least(1.3), can.overlap_by_stage);
    bench.claim("So does pageable memory", "pageable_slowdown",
                unpinned.ms("pageable_by_stage") / times.ms("by_stage"), at_least(1.3),
                can.lose_overlap_to_pageable);
}

// Experiment 2: when does each stage of each chunk really run?
//
// Traced puts an event before and after every operation. There are only 8 chunks, so that the
// result can be drawn.
// Predict: with a stream for each stage, which of the three is busy from start to end?
void draw_the_timelines(Bench& bench, Workshop& shop, unsigned steps) {
    bench.begin("timeline", "When each stage of each chunk ran, in milliseconds", "chunk");
    const Job job = shop.pinned(steps);
    const std::vector<Chunk> chunks = split(shop.n, 8);

    report_timeline(bench, "one_stream", shop.finishes(job), [&](std::deque<Span>& spans) {
        shop.schedules.one_stream(Traced<Job>{job, spans}, chunks);
    });
    report_timeline(bench, "by_stage", shop.finishes(job), [&](std::deque<Span>& spans) {
        shop.schedules.by_stage(Traced<Job>{job, spans}, chunks);
    });
}

// Experiment 3: are more chunks always better?
//
// The job stays the same. With more chunks, the SMs wait less for the first to come in, and the
// last goes out sooner. But the host makes more calls, and each launch has fewer blocks.
// Predict: sketch the time against the number of chunks. Do both schedules give the same curve?
void vary_the_chunks(Bench& bench, Workshop& shop, unsigned steps) {
    bench.begin("chunks", "The same job in more and more chunks", "chunks");
    const Job job = shop.pinned(steps);
    const std::vector<size_t> all = {1, 2, 4, 8, 16, 32, 64, 128, 256};

    for (const size_t pieces : bench.pick(all, {1, usual_chunks, 256}, {2, 256})) {
        if (pieces > shop.n) break;
        const Times times = bench.check_and_time(
            {{"by_stage", shop.by_stage(job, pieces)}, {"by_chunk", shop.by_chunk(job, pieces)}},
            shop.finishes(job), name_at("*", pieces), from_idle(bench, 30));
        for (const auto& [name, time] : times) bench.row(name, pieces).time(time);
    }
}

// Experiment 4: what does a small chunk cost the kernel?
//
// There are no copies here, just one launch: over the whole array, or over its first chunk. Each
// has a thread for each element, so a smaller chunk means fewer blocks. The lesson profiles these.
// Predict: does a 256th of the array take a 256th of the time?
void launch_one_chunk(Bench& bench, Workshop& shop, unsigned steps) {
    bench.begin("one_chunk", "The kernel alone, over the whole array and over one chunk");
    const Job job = shop.pinned(steps);

    for (const size_t pieces : {1, 32, 256}) {
        const std::string name = pieces == 1 ? "whole" : name_at("one_of", pieces);
        const Chunk chunk = split(shop.n, pieces).front();
        const Work launch = [&] { job.compute(chunk, nullptr); };
        bench.check(name, launch, advances_chunk(job, chunk));
        bench.row(name)
            .add("blocks", blocks_for(chunk.count, threads))
            .time(bench.time_alone(launch));
    }
}

// Experiment 5: what if the kernel is not the slowest stage?
//
// The copies and the chunks stay the same, and only the kernel's steps are scaled. The stages are
// timed again at each scale, so that the pipeline can be held against the slowest of them.
// Predict: as the kernel shrinks to nothing, at what time does the pipeline level off?
void vary_the_kernel(Bench& bench, Workshop& shop, unsigned steps) {
    bench.begin("weight", "Lighter and heavier kernels", "scale");
    const std::vector<double> all = {0.125, 0.25, 0.5, 0.75, 1, 1.5, 2};

    for (const double scale : bench.pick(all, {0.125, 1.0}, {0.5})) {
        const Job job = shop.pinned(static_cast<unsigned>(std::ceil(scale * steps)));
        const std::vector<Contender> routes{{"pinned", shop.one_stream(job, 1)},
                                            {"by_chunk", shop.by_chunk(job, usual_chunks)}};
        bench.check(routes, shop.finishes(job), name_at("*", job.steps) + "_steps");
        std::vector<Contender> rivals = shop.stages(job);
        rivals.insert(rivals.end(), routes.begin(), routes.end());
        const Times times = bench.time(rivals, from_idle(bench, 20));

        bench.row("pinned", scale).time(times.at("pinned"));
        bench.row("by_chunk", scale)
            .time(times.at("by_chunk"))
            .add("slowest_stage_ms", slowest_stage_ms(times))
            .add("both_copies_ms", times.ms("both_copies"))
            .add("over_slowest", times.ms("by_chunk") / slowest_stage_ms(times))
            .add("over_both", times.ratio("by_chunk", "both_copies"));
    }
}

// Launches four kernels of `blocks` blocks, each on its own quarter of an array. Gives how many
// times as fast they run in four streams as in one.
double gain_from_four_streams(Bench& bench, const Schedules& schedules, size_t blocks,
                              unsigned steps) {
    const size_t each = blocks * threads;
    const std::vector<unsigned> in = random_vector<unsigned>(4 * each, 2);
    DeviceBuffer<unsigned> states(in.size());
    const Job job{nullptr, states.data(), nullptr, bench.pick(steps, steps, steps_for_check)};
    const auto spread_over = [&](size_t count) {
        for (size_t k = 0; k < 4; ++k) job.compute({k * each, each}, schedules.stream(k % count));
    };
    const Times times = bench.check_and_time(
        {{"one_stream", [&] { spread_over(1); }}, {"four_streams", [&] { spread_over(4); }}},
        advances(states, in, job.steps), name_at("blocks", blocks) + "_*", from_idle(bench, 20));

    for (const auto& [name, time] : times) bench.row(name, blocks).time(time);
    return times.ratio("one_stream", "four_streams");
}

// Experiment 6: do kernels in different streams run side by side?
//
// A small kernel is one block, which takes part of one SM. It gets many steps, so that its launch
// hardly counts. A large kernel has four times the blocks that the GPU holds at once.
// Predict: what do four streams gain for four small kernels, and what for four large ones?
void share_the_sms(Bench& bench) {
    bench.begin("kernels", "Four kernels that do not depend on each other", "blocks in each");
    const Schedules schedules;
    const size_t full =
        static_cast<size_t>(bench.gpu.sm_count) * bench.gpu.threads_per_sm / threads;
    const size_t many = bench.pick<size_t>(4 * full, 4 * full, 3);

    bench.claim("Small kernels in separate streams run side by side", "small_kernels_speedup",
                gain_from_four_streams(bench, schedules, 1, 32768), at_least(2));
    bench.claim("Kernels that each fill the GPU gain little", "large_kernels_speedup",
                gain_from_four_streams(bench, schedules, many, 2048), at_most(1.25));
}

// Many short kernels, each of which needs the result of the one before.
struct Chain {
    static constexpr size_t n = 1024;  // Four blocks, so the GPU has very little to do.
    int length;
    unsigned steps;
    cudaStream_t stream;
    std::vector<unsigned> in = random_vector<unsigned>(n, 3);
    DeviceBuffer<unsigned> states = DeviceBuffer<unsigned>(n);

    Work launches = [this] {
        //! [chain]
        for (int i = 0; i < length; ++i) {  // One call by the host for each kernel.
            advance<<<n / threads, threads, 0, stream>>>(states.data(), n, steps);
        }
        //! [chain]
    };
    Graph graph = capture(stream, launches);  // The same loop, recorded once.
    Work replay = [this] { CUDA_CHECK(cudaGraphLaunch(graph.get(), stream)); };  // One call in all.

    std::vector<Contender> rivals() const { return {{"launches", launches}, {"graph", replay}}; }
    OutputCheck check() { return advances(states, in, static_cast<size_t>(length) * steps); }
};

// Experiment 7: what does a graph save on a chain of short kernels?
//
// Each kernel makes one step, so nearly all of the time goes on getting from one kernel to the
// next. The chain is timed from start to finish, on the GPU alone, and on the host alone.
// Predict: with plain launches, does the host wait for the GPU, or the GPU for the host?
void replay_a_graph(Bench& bench) {
    const Stream stream = make_stream();  // The default stream cannot be captured.
    Chain chain{bench.pick(1000, 1000, 5), 1, stream.get()};
    bench.begin("graph", "A chain of " + std::to_string(chain.length) + " short kernels");
    TimingPlan plan = from_idle(bench, 250);
    plan.runs *= 4;  // The host's speed varies from run to run.
    const Times times = bench.check_and_time(chain.rivals(), chain.check(), "*", plan);

    // A long kernel holds the GPU while the host queues the chain, so only the GPU's part is timed.
    DeviceBuffer<unsigned> spare(1);
    TimingPlan ahead = from_idle(bench, 15);
    ahead.before_each = [&] {
        CUDA_CHECK(cudaDeviceSynchronize());
        advance<<<1, 1>>>(spare.data(), 1, 1u << 20);
    };
    const Times queued = bench.time(chain.rivals(), ahead);

    std::vector<Graph> built;  // Kept, so that destroying them is not timed.
    const double build_ms =
        median_host_ms(bench, 5, [&] { built.push_back(capture(chain.stream, chain.launches)); });

    for (const auto& [name, launch] : chain.rivals()) {
        bench.row(name)
            .time(times.at(name))
            .add("host_ms", median_host_ms(bench, bench.options.quick ? 3 : 15, launch))
            .add("gpu_ms", queued.ms(name));
    }
    bench.claim("A graph runs a chain of short kernels faster than launches do", "graph_speedup",
                times.ratio("launches", "graph"), at_least(1.5));
    bench.summary("graph_gpu_speedup", queued.ratio("launches", "graph"));
    bench.summary("graph_build_ms", build_ms);
}

// Experiment 8: does a graph still pay when the kernels are long?
//
// The kernels keep their four blocks, and only their steps grow.
// Predict: does a graph save a fixed share of each kernel's time, or a fixed amount?
void lengthen_the_kernels(Bench& bench) {
    const int length = bench.pick(200, 200, 5);
    bench.begin("length", "A chain of " + std::to_string(length) + " kernels, as each grows longer",
                "steps");
    const Stream stream = make_stream();
    const unsigned most_steps = bench.pick(4096, 4096, 4);
    double speedup = 0;  // Ends as that of the longest kernels.

    for (unsigned steps = 1; steps <= most_steps; steps *= 4) {
        Chain chain{length, steps, stream.get()};
        const Times times = bench.check_and_time(
            chain.rivals(), chain.check(), name_at("*", steps) + "_steps", from_idle(bench, 15));
        for (const auto& [name, time] : times) bench.row(name, steps).time(time);
        speedup = times.ratio("launches", "graph");
    }
    bench.claim("It gains little when the kernels are long", "long_graph_speedup", speedup,
                at_most(1.25));
}

}  // namespace

int main(int argc, char** argv) try {
    // The limit keeps pinned memory to 512 MiB and managed memory to 256 MiB.
    Usage usage{"streams", "How do you keep the link, the SMs and the host busy at once?",
                "elements to send through the GPU", 1, size_t{1} << 26};
    usage.experiments = {
        {"ladder", "How much of the copying can be hidden? (Also the tables stage and mistake.)"},
        {"timeline", "When does each stage of each chunk really run?"},
        {"chunks", "Are more chunks always better?"},
        {"one_chunk", "What does a small chunk cost the kernel?"},
        {"weight", "What if the kernel is not the slowest stage?"},
        {"kernels", "Do kernels in different streams run side by side?"},
        {"graph", "What does a graph save on a chain of short kernels?"},
        {"length", "Does a graph still pay when the kernels are long?"},
    };
    Bench bench(parse_options(argc, argv, usage));
    // --quick takes an eighth of 2^26. A job much smaller than that is too short to overlap.
    const size_t n =
        bench.size(bench.options.quick ? 1 << 26 : 1 << 24, 10003, 3 * sizeof(unsigned));

    // The first five experiments share the job's arrays, and the length of its kernel.
    if (bench.wants("ladder") || bench.wants("timeline") || bench.wants("chunks") ||
        bench.wants("one_chunk") || bench.wants("weight")) {
        Workshop shop(n);
        const unsigned steps = balance_steps(bench, shop);
        bench.summary("megabytes", static_cast<double>(shop.whole().bytes()) / 1e6);
        bench.summary("steps", steps);

        if (bench.wants("ladder")) climb_the_ladder(bench, shop, steps);
        if (bench.wants("timeline")) draw_the_timelines(bench, shop, steps);
        if (bench.wants("chunks")) vary_the_chunks(bench, shop, steps);
        if (bench.wants("one_chunk")) launch_one_chunk(bench, shop, steps);
        if (bench.wants("weight")) vary_the_kernel(bench, shop, steps);
    }
    if (bench.wants("kernels")) share_the_sms(bench);
    if (bench.wants("graph")) replay_a_graph(bench);
    if (bench.wants("length")) lengthen_the_kernels(bench);
    bench.finish();
} catch (const std::exception& error) {
    return explain(error);
}
