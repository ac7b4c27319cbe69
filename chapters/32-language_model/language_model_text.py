"""Turns a Hugging Face checkpoint of the Llama family into a model's file, and text into tokens.

It needs PyTorch, and transformers 4.56 or later, but no GPU. CHECKPOINT is a local folder.
The lesson, under "Run a real model", gives the limits and says which models were tried.

    python3 language_model_text.py convert CHECKPOINT llama.bin
    prompt=$(python3 language_model_text.py encode CHECKPOINT "Once upon a time")
    language_model_run llama.bin 50 $prompt | python3 language_model_text.py decode CHECKPOINT
"""

from __future__ import annotations

import argparse
import itertools
import json
import struct
import sys
import tempfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

try:
    import torch
    import transformers
except ImportError as missing:
    sys.exit(f"error: {missing}. Install what this needs: pip install torch transformers")

SIGNATURE = b"MEASLM01"  # language_model_file.cuh describes the file.
FIXED_ROPE = ("default", "linear", "llama3")  # The kinds that only change the frequencies, once.


class RefusalError(Exception):
    """Says why the script cannot go on."""


def packed_shape(config: Any) -> bytes:
    """The struct Shape of language_model_weights.cuh."""
    sizes = [config.num_hidden_layers, config.hidden_size, config.intermediate_size]
    sizes += [config.num_attention_heads, config.num_key_value_heads, config.head_dim]
    sizes += [config.vocab_size, bool(config.tie_word_embeddings)]
    return struct.pack("<8If", *sizes, config.rms_norm_eps)


def parts(model: Any) -> Iterator[torch.Tensor]:
    """The bytes of the weights, in the order of model_at() in language_model_weights.cuh."""

    def vector(values: torch.Tensor) -> torch.Tensor:
        return values.detach().float().view(torch.uint8)

    def matrix(values: torch.Tensor) -> torch.Tensor:
        return values.detach().bfloat16().flatten().view(torch.uint8)

    def paired(linear: Any) -> torch.Tensor:
        # transformers turns number i of a head together with number i + head_size / 2. Our kernels
        # turn neighbours. Queries and keys are reordered alike, so no score changes.
        halves = linear.weight.view(-1, 2, model.config.head_dim // 2, linear.in_features)
        return halves.transpose(1, 2).flatten(0, 2)

    yield vector(model.model.rotary_emb.inv_freq)  # Any scaling of RoPE is in these already.
    yield matrix(model.model.embed_tokens.weight)
    for layer in model.model.layers:
        heads, mlp = layer.self_attn, layer.mlp
        yield vector(layer.input_layernorm.weight)
        yield matrix(torch.cat([paired(heads.q_proj), paired(heads.k_proj), heads.v_proj.weight]))
        yield matrix(heads.o_proj.weight)
        yield vector(layer.post_attention_layernorm.weight)
        yield matrix(torch.stack([mlp.gate_proj.weight, mlp.up_proj.weight], dim=1))
        yield matrix(mlp.down_proj.weight)
    yield vector(model.model.norm.weight)
    if not model.config.tie_word_embeddings:
        yield matrix(model.lm_head.weight)


def faults(config: Any) -> Iterator[str]:
    """What the kernels cannot run. The sizes are as in shape_fault() of language_model_file.cuh."""
    rope = getattr(config, "rope_parameters", None) or config.rope_scaling or {}
    if (kind := rope.get("rope_type", "default")) not in FIXED_ROPE:
        yield f"its RoPE is '{kind}', and must be one of {', '.join(FIXED_ROPE)}"
    if config.hidden_act != "silu":
        yield f"its hidden_act is '{config.hidden_act}', and must be 'silu'"
    for name in ("attention_bias", "mlp_bias", "quantization_config"):
        if getattr(config, name, None):
            yield f"it has {name}"
    if config.head_dim not in (8, 16, 32, 64, 128, 256):
        yield f"its head_dim is {config.head_dim}, and must be a power of two from 8 to 256"
    heads, key_heads = config.num_attention_heads, config.num_key_value_heads
    for name, size, step, most in (
        ("num_hidden_layers", config.num_hidden_layers, 1, 1024),
        ("hidden_size", config.hidden_size, 32, 1 << 17),
        ("intermediate_size", config.intermediate_size, 32, 1 << 17),
        ("num_attention_heads", heads, 1, 1024),
        ("num_attention_heads * head_dim", heads * config.head_dim, 32, 1 << 17),
        ("vocab_size", config.vocab_size, 1, 1 << 24),
        ("max_position_embeddings", config.max_position_embeddings, 1, (1 << 32) - 1),
    ):
        if size % step or not step <= size <= most:
            multiple = f"a multiple of {step} " if step > 1 else ""
            yield f"its {name} is {size}, and must be {multiple}from {step} to {most}"
    if key_heads < 1 or heads % key_heads:
        yield f"its num_key_value_heads is {key_heads}, and must divide its {heads} heads"
    if not 0 <= config.rms_norm_eps < 1:
        yield f"its rms_norm_eps is {config.rms_norm_eps}, and must be from 0 to less than 1"


def load(checkpoint: Path) -> Any:
    try:
        settings = json.loads((checkpoint / "config.json").read_bytes())
        kind = settings["model_type"]
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise RefusalError(f"{checkpoint} has no usable config.json ({error}).") from error
    if kind != "llama":
        raise RefusalError(f"{checkpoint} is a '{kind}' model. Only 'llama' is supported.")
    damaged = f"{checkpoint} is damaged or incomplete. Fetch it again."
    try:
        config = transformers.LlamaConfig.from_dict(settings)
        if found := list(faults(config)):
            raise RefusalError(f"{checkpoint} is not supported: {'; '.join(found)}.")
        model, report = transformers.LlamaForCausalLM.from_pretrained(
            checkpoint,
            config=config,
            dtype=torch.bfloat16,
            local_files_only=True,
            use_safetensors=True,  # The older format can run code as it is loaded.
            ignore_mismatched_sizes=True,  # So that they are reported, and named below.
            output_loading_info=True,
        )
    except RefusalError:
        raise
    except Exception as error:  # Each library underneath has exceptions of its own.
        raise RefusalError(f"{damaged} {type(error).__name__}: {error}") from error
    for key in ("missing_keys", "unexpected_keys", "mismatched_keys"):
        if report[key]:  # transformers would carry on, with random numbers in their place.
            raise RefusalError(f"{damaged} It has {key}, such as {min(report[key])}.")
    for name, weights in model.named_parameters():
        if not weights.isfinite().all():
            raise RefusalError(f"{damaged} {name} has numbers that are not finite.")
    # A checkpoint may hold a last matrix of its own, whatever its config.json says.
    model.config.tie_word_embeddings = model.lm_head.weight is model.model.embed_tokens.weight
    return model


def convert(checkpoint: Path, path: Path) -> None:
    if path.exists():
        raise RefusalError(f"{path} exists already. Remove it, or choose another name.")
    if not path.parent.is_dir():
        raise RefusalError(f"there is no folder {path.parent}. Make it, or choose another.")
    model = load(checkpoint)
    longest = struct.pack("<I", model.config.max_position_embeddings)
    header = SIGNATURE + packed_shape(model.config) + longest
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:  # The file appears only if whole.
        draft, checksum = Path(scratch, path.name), zlib.adler32(b"")
        with draft.open("wb") as file:
            for data in itertools.chain([header], (p.numpy().tobytes() for p in parts(model))):
                file.write(data)
                checksum = zlib.adler32(data, checksum)
            file.write(struct.pack("<I", checksum))
        draft.replace(path)


def tokenizer_of(checkpoint: Path) -> Any:
    if not any(checkpoint.glob("tokenizer.*")):
        raise RefusalError(f"{checkpoint} has no tokenizer.json. Fetch the whole checkpoint.")
    try:
        return transformers.AutoTokenizer.from_pretrained(
            checkpoint, local_files_only=True, trust_remote_code=False
        )
    except Exception as error:
        raise RefusalError(f"the tokenizer of {checkpoint} cannot be loaded: {error}") from error


def decode(checkpoint: Path, words: list[str]) -> str:
    """The text, up to the token with which the model says that it has finished."""
    tokenizer = tokenizer_of(checkpoint)
    for word in words:
        if not word.isdecimal() or int(word) >= len(tokenizer):
            raise RefusalError(f"'{word}' is no token. They go from 0 to {len(tokenizer) - 1}.")
    tokens = itertools.takewhile(lambda token: token != tokenizer.eos_token_id, map(int, words))
    return str(tokenizer.decode(list(tokens), skip_special_tokens=True))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, purpose: str) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=purpose)
        added.add_argument("checkpoint", type=Path, help="the folder that holds config.json")
        return added

    command("convert", "write the model's file").add_argument("file", type=Path)
    command("encode", "print the tokens of a text").add_argument("text")
    command("decode", "print the text of the tokens on standard input")
    options = parser.parse_args()
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        if not options.checkpoint.is_dir():
            raise RefusalError(f"{options.checkpoint} is no folder. Download the checkpoint first.")
        if options.command == "convert":
            convert(options.checkpoint, options.file)
        elif options.command == "encode":
            print(*tokenizer_of(options.checkpoint).encode(options.text))
        else:
            words = sys.stdin.buffer.read().decode("utf-8-sig", errors="replace").split()
            print(decode(options.checkpoint, words))
    except (RefusalError, OSError) as error:
        parser.exit(2, f"error: {error}\n")


if __name__ == "__main__":
    main()
