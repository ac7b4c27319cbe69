// Attention: how do we compute with a matrix that is too large to store?
//
// Read in this order:
//   attention_problem.cuh       what attention computes, and which block takes which rows
//   attention_three_calls.cuh   step 1: two products by cuBLAS, with a softmax between them
//   attention_kernels.cuh       that softmax, and step 2: one kernel that never stores a score
//   attention_ptx.cuh           two instructions, beside those of common/mma_ptx.cuh
//   attention_strip.cuh         the online softmax, in the registers of the tensor cores
//   attention_mma.cuh           steps 3 and 4: mma.sync, and skipping the masked tiles
//   attention_hopper_ptx.cuh    a few more, beside those of common/hopper_ptx.cuh
//   attention_hopper.cuh        steps 5 and 6: wgmma, and the softmax hidden behind the products
//   attention_steps.cuh         how each step is launched, and which GPUs can run it
//   attention.cu                five experiments, and main (this file)
//   attention_check.cuh         the reference in double precision; skip it on a first reading
//   attention_torch.py          optional: steps 4 and 6 beside PyTorch's own kernels
//   attention_torch.cu          the function that this script calls
//
// What to expect: step 1 spends its time moving scores, and its memory grows with the square of the
// length. Step 2 needs no such memory, but has no tensor cores, and may well be slower. From step 3
// we have both, and what is left is to keep the tensor cores from waiting for the softmax.
//
// Steps 3 and 4 need compute capability 8.0 or later. Steps 5 and 6 need 9.0 exactly, and the
// -gencode below is for them alone. A GPU leaves out by name what it cannot run.
//
// From the top of the repository:
// clang-format off
//   nvcc -std=c++17 -O3 -arch=native -gencode arch=compute_90a,code=sm_90a -I. chapters/*-attention/attention.cu -o attention -lcublas
// clang-format on
//   ./attention --only ladder    one experiment; --list names them all
//   scripts/emulate attention    with no GPU: checks step 2, and counts its accesses

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "attention_check.cuh"
#include "attention_steps.cuh"
#include "attention_three_calls.cuh"
#include "common/bench.cuh"

using namespace attention;
using namespace measured;

namespace {

// What every experiment works with.
struct Lab {
    Bench& bench;
    Cublas cublas;
    std::vector<Step> steps;  // Those that this GPU can run.
    Shape shape;              // The usual one, with no mask.
    bool has_step_1 = true;

    // The premise of a claim about a step that some GPUs cannot run.
    Premise can_run(Needs needs) const {
        const std::string obstacle = obstacle_to(needs, bench.gpu);
        return obstacle.empty() ? Premise{} : Premise{"A step is left out: " + obstacle + "."};
    }
};

// Our steps, each ready to work on these arrays. With no mask, step 4 is step 3 over again.
std::vector<Contender> contenders_for(const std::vector<Step>& steps, Arrays& arrays) {
    std::vector<Contender> contenders;
    for (const Step& step : steps) {
        if (step.name == "skipping" && !arrays.shape.causal) continue;
        contenders.push_back({step.name, [step, &arrays] { step.launch(arrays.problem()); }});
    }
    return contenders;
}

Contender three_calls(const Lab& lab, Arrays& arrays, Squares& room) {
    return {"three_calls", [&] { attend_in_three_calls(lab.cublas, arrays.problem(), room); }};
}

// Below compute capability 8.0 there is no hardware for bf16, and cuBLAS may refuse it. So try.
bool cublas_takes_bf16(const Lab& lab) try {
    Arrays arrays({1, 8, 128, false});
    Squares room(arrays.shape);
    three_calls(lab, arrays, room).launch();
    CUDA_CHECK_KERNEL();
    return true;
} catch (const Stop& stop) {
    if (!stop.is_unsupported()) throw;
    return false;
}

// Every step works on the same random heads. Each is checked, and then they are timed in turn.
Times race(Lab& lab, Shape shape, const std::string& labels) {
    Arrays arrays(shape);
    Reference reference(arrays);
    Squares room(shape);
    std::vector<Contender> contenders = contenders_for(lab.steps, arrays);
    if (lab.has_step_1) contenders.insert(contenders.begin(), three_calls(lab, arrays, room));
    const Times times = lab.bench.check_and_time(contenders, reference.must_be_right(), labels);
    for (const auto& [name, time] : times) {
        Row& row = lab.bench.row(name).time(time).rate("tflop_per_s", tflop_in(shape));
        if (lab.has_step_1) row.add("vs_three_calls", times.ratio("three_calls", name));
    }
    return times;
}

// Claims that `fast` is at least so many times as fast as `slow`, if this GPU can run both.
void claim_gain(Lab& lab, const std::string& sentence, const std::string& name, const Times& times,
                const std::string& slow, const std::string& fast, double gain, Needs needs) {
    if (times.has(slow) && times.has(fast)) lab.bench.summary(name, times.ratio(slow, fast));
    lab.bench.claim(sentence, name, at_least(gain), lab.can_run(needs));
}

std::string heads_in(Shape shape) {
    return std::to_string(shape.heads) + (shape.heads == 1 ? " head of " : " heads of ") +
           std::to_string(shape.length) + " by " + std::to_string(shape.width);
}

// Experiment 1: what does each step of the ladder gain?
//
// From step 2, a block takes some rows of one head: 32 in step 2, and 128 after that.
// Predict: step 1 moves 12 bytes for each score, and does 512 operations with it. How many TFLOP/s
// does your GPU's memory allow? Step 2 moves no scores, and has only FP32. Which is faster?
void climb_the_ladder(Lab& lab) {
    Bench& bench = lab.bench;
    bench.begin("ladder", "The ladder, on " + heads_in(lab.shape));
    const Times times = race(lab, lab.shape, "step_*");
    const double score_bytes = 2.0 * Squares::bytes_for(lab.shape);  // Written once, and read once.
    bench.summary("score_gb", score_bytes / 1e9);
    if (lab.has_step_1) {
        bench.summary("score_gb_per_s", times.gb_per_s("three_calls", score_bytes));
        bench.summary("fused_speedup", times.ratio("three_calls", "fused"));
    }
    bench.summary("tflop_per_s", 1e3 * tflop_in(lab.shape) / times.ms((times.end() - 1)->first));
    claim_gain(lab, "On the tensor cores, one kernel beats three calls", "mma_speedup", times,
               "three_calls", "mma", 1.3, Needs::mma);
    claim_gain(lab, "The TMA and wgmma beat mma.sync", "wgmma_gain", times, "mma", "wgmma", 1.2,
               Needs::wgmma);
    claim_gain(lab, "It pays to hide the softmax behind the products", "overlap_gain", times,
               "wgmma", "overlapped", 1.02, Needs::wgmma);
}

// Experiment 2: a causal mask hides half of the scores. Does it save half of the time?
//
// Steps 1 to 3 compute every score, and then hide some. From step 4 a block stops at the diagonal.
// Predict: a head has 32 by 32 squares of 128 by 128 scores. How many have a score that is seen?
void hide_the_future(Lab& lab) {
    Shape shape = lab.shape;
    shape.causal = true;
    lab.bench.begin("causal", "The same with a causal mask, counting only the half that is seen");
    const Times times = race(lab, shape, "causal_*");
    claim_gain(lab, "Skipping the masked tiles saves nearly half of the time", "skipping_gain",
               times, "mma", "skipping", 1.6, Needs::mma);
}

// Experiment 3: how do memory and time grow with the length?
//
// Step 1 and this GPU's last step work on 16 heads, for as long as they fit and are quick enough.
// Predict: at what length do the scores and weights of step 1, 6 bytes each, fill your GPU?
void lengthen(Lab& lab) {
    Bench& bench = lab.bench;
    bench.begin("length", "Step 1 and the last step (" + lab.steps.back().name + ")", "length");
    bench.summary("free_mib", bench.gpu.free_bytes / 0x1p20);
    Step last = lab.steps.back();
    last.name = "one_kernel";
    const std::vector<int> usual = {512, 1024, 2048, 4096, 8192, 16384, 32768};
    double slowest_ms = 0;
    for (const int length : bench.pick(usual, {512, 1024, 2048}, {1, 33})) {
        const Shape shape{bench.pick(16, 16, 1), length, 128, false};
        const size_t least = Arrays::bytes_for(shape), most = least + Squares::bytes_for(shape);
        const auto report = [&](const std::string& name, size_t bytes, const Times& times) {
            Row& row = bench.row(name, length).add("memory_mib", bytes / 0x1p20);
            if (times.has(name)) row.time(times.at(name)).rate("tflop_per_s", tflop_in(shape));
        };
        const std::string at_length = " at a length of " + std::to_string(length);
        Times times;
        // Twice the length takes four times as long.
        if (slowest_ms > 40 || least > bench.gpu.usable_bytes() / 2) {
            bench.note("Nothing is run" + at_length + ": it is too much for this GPU.");
        } else {
            Arrays arrays(shape);
            Reference reference(arrays);
            std::vector<Contender> contenders = contenders_for({last}, arrays);
            std::optional<Squares> room;
            if (most > bench.gpu.usable_bytes()) {
                bench.note("three_calls is left out" + at_length + ": it does not fit in memory.");
            } else if (lab.has_step_1) {
                contenders.push_back(three_calls(lab, arrays, room.emplace(shape)));
            }
            times = bench.check_and_time(contenders, reference.must_be_right(),
                                         name_at("length", length) + "_*");
            for (const auto& [name, time] : times)
                slowest_ms = std::max(slowest_ms, time.median_ms);
        }
        report("three_calls", most, times);
        report("one_kernel", least, times);
    }
}

// Experiment 4: what happens with heads that are half as wide?
//
// There are twice as many of them, so the products do the same work.
// Predict: how many exponentials are there now? Which way do the TFLOP/s go?
void narrow_the_heads(Lab& lab) {
    Bench& bench = lab.bench;
    bench.begin("width", "The same products, in heads of two widths", "width");
    std::vector<double> last_ms;
    for (const int width : {64, 128}) {
        const Shape shape{lab.shape.heads * 128 / width, lab.shape.length, width, false};
        Arrays arrays(shape);
        Reference reference(arrays);
        const Times times =
            bench.check_and_time(contenders_for(lab.steps, arrays), reference.must_be_right(),
                                 name_at("width", width) + "_*");
        for (const auto& [name, time] : times) {
            bench.row(name, width).time(time).rate("tflop_per_s", tflop_in(shape));
        }
        last_ms.push_back((times.end() - 1)->second.median_ms);
    }
    bench.claim("Narrow heads take longer over the same products", "narrow_slowdown",
                last_ms[0] / last_ms[1], at_least(1.05), lab.can_run(Needs::wgmma));
}

// Experiment 5: do large scores cost accuracy, or time?
//
// The queries grow until the scores have a standard deviation of 1000. In FP32, exp overflows
// at 89. Predict: as the scores grow, one key takes nearly all the weight. Does the error grow?
void enlarge_the_scores(Lab& lab) {
    Bench& bench = lab.bench;
    bench.begin("scores",
                "The last step (" + lab.steps.back().name + "), on larger and larger scores",
                "deviation");
    double worst = 0;
    for (const int deviation :
         bench.pick<std::vector<int>>({1, 10, 100, 1000}, {1, 1000}, {1000})) {
        Arrays arrays(lab.shape, static_cast<float>(deviation));
        Reference reference(arrays);
        const std::vector<Contender> steps = contenders_for(lab.steps, arrays);
        bench.check(steps, reference.must_be_right(), name_at("deviation", deviation) + "_*");
        const double error = reference.compare().relative_error;  // Of the last to be checked.
        worst = std::max(worst, error);
        bench.row("one_kernel", deviation)
            .time(bench.time_alone(steps.back().launch))
            .rate("tflop_per_s", tflop_in(lab.shape))
            .add("relative_error", error);
    }
    bench.claim("However large the scores, the error is that of rounding to bf16", "worst_error",
                worst, at_most(0x1p-8));
}

// 4 texts of 16 heads each on a large GPU, and one text on a small one. Fewer if step 1 needs it.
Shape usual_shape(const Bench& bench) {
    const int length = bench.options.size.value_or(bench.pick(4096, 2048, 70));
    const int heads = bench.gpu.sm_count >= 100 ? 64 : 16;
    Shape shape{bench.pick(heads, heads / 2, 1), length, 128, false};
    const auto fits = [&] {
        return Arrays::bytes_for(shape) + Squares::bytes_for(shape) <= bench.gpu.usable_bytes();
    };
    // A longer text gets fewer heads, so that no launch takes much longer than usual.
    while (shape.heads > 1 && (!fits() || tflop_in(shape) > 0.01 * heads)) shape.heads /= 2;
    if (fits()) return shape;
    throw Stop(ExitCode::bad_usage, "at a length of " + std::to_string(length) +
                                        ", the scores of one head do not fit in this GPU's free "
                                        "memory. Choose a smaller --size.");
}

}  // namespace

int main(int argc, char** argv) try {
    Usage usage{"attention", "How do we compute with a matrix that is too large to store?",
                "tokens in a text", 1, 16384};
    usage.experiments = {
        {"ladder", "What does each step of the ladder gain?"},
        {"causal", "A causal mask hides half of the scores. Does it save half of the time?"},
        {"length", "How do memory and time grow with the length?"},
        {"width", "What happens with heads that are half as wide?"},
        {"scores", "Do large scores cost accuracy, or time?"},
    };
    Bench bench(parse_options(argc, argv, usage));
    Lab lab{bench, {}, {}, usual_shape(bench)};
    if (bench.gpu.major < 8 && !bench.options.check && !cublas_takes_bf16(lab)) {
        lab.has_step_1 = false;
        bench.note("three_calls is left out: cuBLAS cannot multiply bf16 on this GPU.");
    }
    for (const Step& step : ladder()) {
        const std::string obstacle = obstacle_to(step.needs, bench.gpu);
        if (obstacle.empty()) {
            lab.steps.push_back(step);
        } else {
            bench.note(step.name + " is left out: " + obstacle + ".");
        }
    }
    bench.summary("heads", lab.shape.heads);
    bench.summary("length", lab.shape.length);

    if (bench.wants("ladder")) climb_the_ladder(lab);
    if (bench.wants("causal")) hide_the_future(lab);
    if (bench.wants("length")) lengthen(lab);
    if (bench.wants("width")) narrow_the_heads(lab);
    if (bench.wants("scores")) enlarge_the_scores(lab);
    bench.finish();
} catch (const std::exception& error) {
    return explain(error);
}
