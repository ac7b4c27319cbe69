// A language model: how many tokens a second can one GPU write, and where does the time go?
//
// Read in this order:
//   language_model_weights.cuh     a model's sizes and matrices
//   language_model_kernels.cuh     the small operations, and the cache of keys and values
//   language_model_attention.cuh   attention for one new token
//   language_model_product.cuh     a matrix times a vector, and what step 3 fuses into it
//   language_model_decoder.cuh     the launches for one token: steps 1 to 4
//   language_model_early.cuh       step 5, in which a kernel starts before the last has ended
//   language_model_int4.cuh        step 6, with four bits for each weight
//   language_model_timeline.cuh    kernels that note when they start and end
//   language_model.cu              four experiments, and main (this file)
//   language_model_check.cuh       random weights and the reference; skip it on a first reading
//   language_model_file.cuh        reads a real model's file
//   language_model_run.cu          a second program, which runs such a model
//   language_model_text.py         makes that file, and turns text into tokens and back
//   language_model_torch.py        times our decoder beside transformers, if PyTorch is installed
//   language_model_torch.cu        the functions that it calls
//
// What to expect: each token reads every weight once, so the memory's bandwidth sets the limit.
// What keeps us from it is the time between many short kernels. The model has the shape of
// Llama 3.2 1B, but its weights are RANDOM: it writes nonsense, with the same work for each token.
//
// From the top of the repository:
//   nvcc -std=c++17 -O3 -arch=native -I. chapters/*/language_model.cu -o language_model
//   ./language_model --only steps     one experiment; --list names them all
//   scripts/emulate language_model    with no GPU: checks a tiny model, and looks for races

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <vector>

#include "common/bench.cuh"
#include "language_model_check.cuh"
#include "language_model_early.cuh"
#include "language_model_int4.cuh"
#include "language_model_timeline.cuh"

using namespace measured;
using namespace language_model;

namespace {

constexpr Shape tiny{2, 64, 96, 4, 2, 16, 101, 1, 1e-5f};  // For --check.
constexpr unsigned longest_text = 4096;

// What a pass must read: every matrix, and the keys and values up to its own position.
template <typename Matrix>
double bytes_read(const Model<Matrix>& model, unsigned position) {
    return static_cast<double>(model.matrix_bytes() +
                               cache_bytes_per_token(model.shape) * (position + 1));
}

// Every timed run is one pass, at the same position.
TimingPlan passes_at(const Bench& bench, Decoder& decoder, unsigned position) {
    TimingPlan plan = bench.plan();
    plan.before_each = [&decoder, position] { decoder.go_to(position); };
    return plan;
}

// Experiment 1: what does it save to keep the keys and values?
//
// Both ways make the token that follows a text. One goes through the whole text again, and the
// other makes a single pass, with the cache that the earlier passes left.
// Predict: after 16 tokens, how many times as long does it take with no cache?
void keep_keys_and_values(Bench& bench, const Model<Bf16Matrix>& model) {
    bench.begin("cache", "The next token, with and without a cache", "tokens so far");
    const unsigned longest = bench.pick(16u, 4u, 2u);
    const std::vector<unsigned> text = random_text(model.shape, longest);
    Decoder decoder(model.shape, longest);
    Reference<Bf16Matrix> reference(model);
    double speedup = 0;

    for (unsigned length = 1; length <= longest; ++length) {
        const std::vector<double> exact = reference.pass(text[length - 1]);
        if (length != 1 && length != 4 && length != longest) continue;
        decoder.start({text.begin(), text.begin() + length});
        const Work from_the_start = [&] {
            decoder.go_to(0);
            for (unsigned i = 0; i < length; ++i) decoder.separate(model);
        };
        const Work with_cache = [&] { decoder.separate(model); };
        const Times times = bench.check_and_time(
            {{"no_cache", from_the_start}, {"cache", with_cache}},
            must_give(decoder, length - 1, exact), "*", passes_at(bench, decoder, length - 1));
        for (const auto& [name, time] : times) {
            bench.row(name, length).time(time).rate("tokens_per_s", 1);
        }
        speedup = times.ratio("no_cache", "cache");
    }
    bench.summary("cache_tokens", longest);
    bench.claim("The cache saves a pass for each earlier token", "cache_speedup", speedup,
                between(0.75 * longest, 1.25 * longest));
}

// Experiment 2: how close does each step come to the memory's peak?
//
// Every step makes one token, after `position` earlier ones. The first four read the same bytes.
// Predict: the matrices take 2.47 GB. How many tokens a second does your GPU's memory allow? The
// int4 ones are 3.6 times smaller. Will they be 3.6 times as fast?
void improve_step_by_step(Bench& bench, const Model<Bf16Matrix>& model, unsigned position) {
    bench.begin("steps", "One token, after " + std::to_string(position) + ", on random weights");
    const Int4Copy copy(model);
    const Model<Int4Matrix>& int4 = copy.model();
    Decoder decoder(model.shape, position + 1);
    skip_to(decoder, position);

    std::vector<Contender> steps = {{"separate", [&] { decoder.separate(model); }},
                                    {"fused", [&] { decoder.fused(model); }},
                                    {"graph", as_graph(decoder, model)}};
    std::vector<Contender> int4_steps = {{"int4", as_graph(decoder, int4)}};
    const bool early = can_start_early();
    if (early) {
        steps.push_back({"early", as_graph(decoder, model, Early{})});
        int4_steps.push_back({"int4_early", as_graph(decoder, int4, Early{})});
    } else {
        bench.note("Left out early and int4_early, which need compute capability 9.0.");
    }
    const std::string best = steps.back().name, best_int4 = int4_steps.back().name;

    // The int4 kernels must be right for their own weights. What the rounding of those weights does
    // to the logits is another matter, and is reported.
    const std::vector<double> exact = exact_logits(model, decoder, position);
    bench.check(steps, must_give(decoder, position, exact));
    bench.summary("logit_error", relative_error(decoder.logits.to_host(), exact));
    bench.check(int4_steps, must_give(decoder, position, exact_logits(int4, decoder, position)));
    bench.summary("int4_logit_error", relative_error(decoder.logits.to_host(), exact));

    steps.insert(steps.end(), int4_steps.begin(), int4_steps.end());
    const Times times = bench.time(steps, passes_at(bench, decoder, position));
    const double bytes = bytes_read(model, position), int4_bytes = bytes_read(int4, position);
    for (const auto& [name, time] : times) {
        const bool is_int4 = name.rfind("int4", 0) == 0;
        bench.row(name).time(time).rate("tokens_per_s", 1).bandwidth(is_int4 ? int4_bytes : bytes);
    }

    const double peak = bench.gpu.peak_gb_per_s();
    bench.summary("position", position);
    bench.summary("gb_per_token", bytes / 1e9);
    bench.summary("int4_gb_per_token", int4_bytes / 1e9);
    bench.summary("most_tokens_per_s", peak * 1e9 / bytes);
    bench.summary("tokens_per_s", 1e3 / times.ms(best));
    bench.summary("int4_tokens_per_s", 1e3 / times.ms(best_int4));
    bench.claim("Fewer kernels make a token sooner", "fusion_speedup",
                times.ratio("separate", "fused"), at_least(1.01));
    bench.summary("graph_speedup", times.ratio("fused", "graph"));
    if (early) {
        bench.claim("Starting early hides part of the wait between kernels", "early_speedup",
                    times.ratio("graph", "early"), at_least(1.01));
    }
    bench.claim("In 16 bits, the weights are read at most of the memory's peak", "fraction_of_peak",
                times.gb_per_s(best, bytes) / peak, at_least(0.65), bench.peak_is_known());
    const double times_smaller = std::floor(100 * bytes / int4_bytes) / 100;
    bench.claim("Weights in int4 are faster, but by less than they are smaller", "int4_speedup",
                times.ratio(best, best_int4), between(1.3, times_smaller));
}

// Experiment 3: where does the time of one token go?
//
// These are the graphs of steps 4 and 5, with kernels that note the time as they start and end.
// Predict: attention reads less than 1% of the bytes. What share of the time does it take?
void record_timelines(Bench& bench, const Model<Bf16Matrix>& model, unsigned position) {
    bench.begin("timeline", "The five kernels of one layer, in microseconds", "kernel");
    const Shape& shape = model.shape;
    Decoder decoder(shape, position + 1);
    skip_to(decoder, position);
    DeviceBuffer<Stamps> stamps(fused_kernels(shape));
    std::vector<Contender> steps = {
        {"graph", as_graph(decoder, model, Stamped<InTurn>{{}, stamps.data()})}};
    if (can_start_early()) {
        steps.push_back({"early", as_graph(decoder, model, Stamped<Early>{{}, stamps.data()})});
    }
    bench.check(steps, must_give(decoder, position, exact_logits(model, decoder, position)),
                "stamped_*");
    if (bench.options.check) return;

    std::vector<std::array<double, kernel_names.size()>> added;
    for (const Contender& step : steps) {
        const Work pass = [&] {
            decoder.go_to(position);
            step.launch();
        };
        const std::vector<Stamps> timeline = median_timeline(pass, stamps);
        report_layer(bench, step.name, shape, timeline);
        added.push_back(added_us(timeline, shape));
        bench.summary(step.name + "_timeline_us", length_us(timeline));
        bench.summary(step.name + "_gaps_us", gaps_us(timeline));
    }

    bench.begin("shares", "What each kind of kernel adds to a token, over all the layers");
    const Layer<Bf16Matrix>& layer = model.layers[0];
    const std::array<size_t, kernel_names.size()> bytes = {sizeof(__nv_bfloat16) * shape.width,
                                                           shape.layers * layer.qkv.bytes(),
                                                           decoder.cache.bytes(),
                                                           shape.layers * layer.out.bytes(),
                                                           shape.layers * layer.gate_up.bytes(),
                                                           shape.layers * layer.down.bytes(),
                                                           model.last.bytes(),
                                                           decoder.logits.bytes()};
    const double peak = bench.gpu.peak_gb_per_s();
    for (size_t kind = 0; kind < bytes.size(); ++kind) {
        const double mb = static_cast<double>(bytes[kind]) / 1e6;
        Row& row = bench.row(kernel_names[kind]).add("mb", mb);
        row.add("at_peak_us", peak > 0 ? 1e3 * mb / peak : 0);
        for (size_t i = 0; i < steps.size(); ++i) row.add(steps[i].name + "_us", added[i][kind]);
    }
}

// Experiment 4: does a token take longer as the text grows?
//
// The best step in 16 bits, with a cache that is four times as long each time.
// Predict: each earlier token adds 32 KiB to the bytes that are read. What should 4,096 add?
void sweep_lengths(Bench& bench, const Model<Bf16Matrix>& model) {
    bench.begin("lengths", "One token, against the length of the text", "tokens so far");
    const unsigned longest = bench.pick(longest_text, longest_text / 16, 16u);
    for (unsigned length = 16; length <= longest; length *= 4) {
        const unsigned position = length - 1;
        Decoder decoder(model.shape, length);
        skip_to(decoder, position);
        const Work pass = fastest(decoder, model);
        bench.check(name_at("length", length), pass,
                    must_give(decoder, position, exact_logits(model, decoder, position)));
        bench.row("best", length)
            .add("cache_mb", static_cast<double>(decoder.cache.bytes()) / 1e6)
            .time(bench.time_alone(pass, passes_at(bench, decoder, position)))
            .rate("tokens_per_s", 1)
            .bandwidth(bytes_read(model, position));
    }
}

// Llama 3.2 1B, with fewer layers if it does not fit beside its copy in int4 and the cache.
Shape shape_that_fits(Bench& bench, unsigned position) {
    if (bench.options.check) return tiny;
    const size_t positions = std::max(position + 1, longest_text);
    for (Shape shape = llama_3_2_1b; shape.layers > 0; shape.layers /= 2) {
        const size_t needed =
            weight_bytes(shape) / 3 * 4 + cache_bytes_per_token(shape) * positions;
        if (needed > bench.gpu.usable_bytes()) continue;
        if (shape.layers < llama_3_2_1b.layers) {
            bench.note("Only " + std::to_string(shape.layers) + " of the 16 layers fit here.");
        }
        return shape;
    }
    throw Stop(ExitCode::no_gpu,
               "the GPU has too little free memory for even one layer. Stop the other programs on "
               "it (nvidia-smi lists them), or choose another with --device.");
}

}  // namespace

int main(int argc, char** argv) try {
    Usage usage{"language_model", "How many tokens a second can a language model write?",
                "tokens before the one that is timed", 1, 8192};
    usage.experiments = {
        {"cache", "What does it save to keep the keys and values?"},
        {"steps", "How close does each step come to the memory's peak?"},
        {"timeline", "Where does the time of one token go?"},
        {"lengths", "Does a token take longer as the text grows?"},
    };
    Bench bench(parse_options(argc, argv, usage));
    const auto position =
        static_cast<unsigned>(bench.options.size.value_or(bench.pick(128, 128, 5)));
    const RandomModel random(shape_that_fits(bench, position));

    if (bench.wants("cache")) keep_keys_and_values(bench, random.model);
    if (bench.wants("steps")) improve_step_by_step(bench, random.model, position);
    if (bench.wants("timeline")) record_timelines(bench, random.model, position);
    if (bench.wants("lengths")) sweep_lengths(bench, random.model);
    bench.finish();
} catch (const std::exception& error) {
    return explain(error);
}
