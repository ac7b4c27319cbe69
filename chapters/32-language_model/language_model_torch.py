"""Our decoder beside Hugging Face's transformers, on the same random weights.

Each makes the token that follows 128 earlier ones, with its own cache. From the top of the
repository:

    PYTHONPATH=common python3 chapters/*-language_model/language_model_torch.py
"""

from __future__ import annotations

import copy
from pathlib import Path
from typing import Any

import torch

from torch_bench import NO_GPU, Bench, graphed, launch, library, stop

try:
    import transformers
except ImportError:
    stop("it needs the package transformers.", NO_GPU)

from language_model_text import packed_shape, parts

POSITION = 128
NEEDED_BYTES = 11 << 30  # The model in 32 bits, and twice in 16.


def random_llama() -> Any:
    """The shape of Llama 3.2 1B, in 32 bits, with weights that bf16 holds exactly."""
    config = transformers.LlamaConfig(
        num_hidden_layers=16,
        hidden_size=2048,
        intermediate_size=8192,
        num_attention_heads=32,
        num_key_value_heads=8,
        vocab_size=128256,
        tie_word_embeddings=True,
        rms_norm_eps=1e-5,
    )
    with torch.device("cuda"):
        model = transformers.LlamaForCausalLM(config).eval()
    for weights in model.parameters():
        weights.copy_(weights.bfloat16())
    return model


def main() -> None:
    bench = Bench("How many tokens a second does transformers write?")
    if tuple(map(int, transformers.__version__.split(".")[:2])) < (4, 56):
        stop(f"it needs transformers 4.56 or later, not {transformers.__version__}.", NO_GPU)
    if not torch.cuda.is_bf16_supported(including_emulation=False):
        stop("it needs a GPU that computes in bf16, of compute capability 8.0 or later.", NO_GPU)
    if torch.cuda.mem_get_info()[0] < NEEDED_BYTES:
        stop(f"it needs {NEEDED_BYTES >> 30} GiB of free memory on the GPU.", NO_GPU)
    torch.set_grad_enabled(False)
    model = random_llama()
    text = torch.randint(model.config.vocab_size, (1, POSITION + 1), device="cuda")
    exact = model(text).logits[0, -1]
    for weights in model.parameters():
        weights.data = weights.data.bfloat16()

    kernels = library(Path(__file__).with_suffix(".cu"))
    our_weights = torch.cat(list(parts(model)))
    shape = torch.frombuffer(bytearray(packed_shape(model.config)), dtype=torch.uint8)
    launch(kernels.read_prompt, our_weights, shape, text.int().cpu(), POSITION + 1)
    cache = model(text[:, :-1], use_cache=True).past_key_values
    logits = torch.empty_like(exact)

    def ours() -> None:
        launch(kernels.repeat_last_pass)

    def theirs() -> torch.Tensor:
        past = copy.copy(cache)  # A pass lengthens its cache. This copies no keys or values.
        past.layers = [copy.copy(layer) for layer in cache.layers]
        logits.copy_(model(text[:, -1:], past_key_values=past).logits[0, -1])
        return logits.argmax()

    contenders = {"ours": ours, "transformers": theirs}
    try:
        contenders["transformers_graph"] = graphed(theirs)
    except RuntimeError as error:  # transformers does not promise that a pass can be recorded.
        bench.leave_out("transformers_graph_speedup", f"Its pass cannot be a graph: {error}")
    for name, work in contenders.items():
        logits.fill_(torch.nan)
        work()
        if name == "ours":
            launch(kernels.copy_logits, logits)
        # transformers rounds every vector to bf16 along the way, and we keep them in 32 bits.
        bench.check(name, logits, exact, tolerance=0.01 if name == "ours" else 0.3)
        bench.row("transformers", name).add("error", float((logits - exact).norm() / exact.norm()))

    times = bench.time(contenders, with_python=True)  # Whoever runs a model waits for Python too.
    launch(kernels.unload)
    for name, timing in times.items():
        bench.row("transformers", name).time(timing).rate("tokens_per_s", 1)
    bench.note(f"The peer is transformers {transformers.__version__}, without torch.compile.")
    bench.summary("transformers_speedup", times.ratio("transformers", "ours"))
    if "transformers_graph" in times:
        bench.claim(
            "Our decoder is faster than transformers, even when that runs as a graph",
            "transformers_graph_speedup",
            times.ratio("transformers_graph", "ours"),
            at_least=1.1,
        )
    bench.finish()


if __name__ == "__main__":
    main()
