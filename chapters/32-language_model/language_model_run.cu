// Continues a text with a real model, by the chapter's fastest kernels. It takes and prints the
// numbers of tokens. language_model_text.py makes those, and the model's file.
//
// From the top of the repository:
//   nvcc -std=c++17 -O3 -arch=native -I. chapters/*-language_model/language_model_run.cu -o run
//   ./run --help
// With no GPU, a very small model runs on the emulator. Add `--`, and then the arguments, to:
//   scripts/emulate --fast -D NO_EARLY_START chapters/*-language_model/language_model_run.cu

#include <climits>
#include <cmath>
#include <cstdio>
#include <string>
#include <vector>

#include "common/chapter.cuh"
#include "language_model_file.cuh"
#include "language_model_int4.cuh"
#ifdef NO_EARLY_START
#include "language_model_decoder.cuh"
#else
#include "language_model_early.cuh"
#endif

using namespace measured;
using namespace language_model;

namespace {

constexpr const char* help =
    "usage: language_model_run FILE COUNT TOKEN... [--int4] [--logits OUT] [--device K]\n\n"
    "Prints the COUNT tokens that the model in FILE puts after the given ones.\n\n"
    "  --int4        round the matrices to four bits first\n"
    "  --logits OUT  also write the logits behind each new token to OUT, as 32-bit floats\n"
    "  --device K    the GPU to use, counted from 0 (default: 0)\n\n"
    "exit codes: 0 done, 1 overflow or CUDA error, 2 bad usage or a bad file, 77 no usable GPU";

struct Request {
    std::vector<std::string> words;  // The file, the count and the prompt.
    bool int4 = false;
    std::string logits;
    int device = 0;
};

Request parse(int argc, char** argv) {
    Request request;
    for (int i = 1; i < argc; ++i) {
        const std::string word = argv[i];
        if (word == "--help" || word == "-h") throw Stop(ExitCode::done, help);
        if (word == "--int4") {
            request.int4 = true;
        } else if (word == "--logits" && i + 1 < argc) {
            request.logits = argv[++i];
            require_writable(request.logits);
        } else if (word == "--device" && i + 1 < argc) {
            request.device = static_cast<int>(parse_count(word, argv[++i], 0, 1023));
        } else if (word.rfind("--", 0) == 0) {
            throw Stop(ExitCode::bad_usage, word + " is no option, or lacks its value.\n" + help);
        } else {
            request.words.push_back(word);
        }
    }
    if (request.words.size() < 3) {
        throw Stop(ExitCode::bad_usage, std::string("give a file, a count and a token.\n") + help);
    }
    return request;
}

template <typename Matrix>
void write_text(const Model<Matrix>& model, const std::vector<unsigned>& prompt, unsigned count,
                const std::string& logits_path) {
    const unsigned passes = static_cast<unsigned>(prompt.size()) + count - 1;
    Decoder decoder(model.shape, passes);
#ifdef NO_EARLY_START
    const Work pass = as_graph(decoder, model);
#else
    const Work pass = fastest(decoder, model);
#endif
    std::string logits;
    decoder.start(prompt);
    for (unsigned position = 0; position < passes; ++position) {
        pass();  // The host does not wait, and never sees a token until the end.
        if (!logits_path.empty() && position + 1 >= prompt.size()) {
            const std::vector<float> latest = decoder.logits.to_host();
            logits.append(reinterpret_cast<const char*>(latest.data()), decoder.logits.bytes());
        }
    }
    const std::vector<unsigned> tokens = decoder.tokens.to_host(prompt.size(), count);

    // Once a key or a value has overflowed, it spoils every later pass, and so the last.
    for (const float logit : decoder.logits.to_host()) {
        if (std::isfinite(logit)) continue;
        throw Stop(ExitCode::failed,
                   "the logits are not finite. This model's keys or values may be too large for "
                   "the cache's fp16. Use another model.");
    }
    if (!logits_path.empty()) write_whole_file(logits_path, logits);
    for (const unsigned token : tokens) std::printf("%u\n", token);
}

}  // namespace

int main(int argc, char** argv) try {
    const Request request = parse(argc, argv);
    ModelFile file(request.words[0]);
    const Shape& shape = file.header().shape;
    const size_t count = parse_count("the count", request.words[1], 1, INT_MAX);
    std::vector<unsigned> prompt;
    for (size_t i = 2; i < request.words.size(); ++i) {
        prompt.push_back(parse_count("the token", request.words[i], 0, shape.vocabulary - 1));
    }
    const size_t length = prompt.size() + count;
    if (length > file.header().longest_text) {
        throw Stop(ExitCode::bad_usage, "the text would have " + std::to_string(length) +
                                            " tokens, and this model takes at most " +
                                            std::to_string(file.header().longest_text) +
                                            ". Give a shorter prompt or a lower count.");
    }

    const Device gpu = open_device(request.device);
    const size_t needed =
        weight_bytes(shape) / 3 * (request.int4 ? 4 : 3) + cache_bytes_per_token(shape) * length;
    if (needed > gpu.usable_bytes()) {
        throw Stop(ExitCode::bad_usage, "the model and its cache need " +
                                            std::to_string(needed >> 20) +
                                            " MiB, and the GPU has room for " +
                                            std::to_string(gpu.usable_bytes() >> 20) +
                                            ". Use a smaller model or a lower count.");
    }
    const DeviceBuffer<char> weights = file.read_weights();
    const Model<Bf16Matrix> model = model_at(weights.data(), shape);
    if (request.int4) {
        write_text(Int4Copy(model).model(), prompt, count, request.logits);
    } else {
        write_text(model, prompt, count, request.logits);
    }
} catch (const std::exception& error) {
    return explain(error);
}
