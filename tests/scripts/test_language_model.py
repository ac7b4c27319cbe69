"""Small checkpoints that transformers saves, through the converter and the chapter's kernels.

They run on the GPU if there is one, and otherwise on the emulator.
"""

from __future__ import annotations

import contextlib
import importlib.util
import io
import json
import sys
import unittest
from unittest import mock

from support import BUILD, ScratchTest, run

from measured.course.project import ROOT
from measured.setup.toolkit import has_gpu

CHAPTER = next(ROOT.glob("chapters/*-language_model"))
HAS_TRANSFORMERS = all(map(importlib.util.find_spec, ("torch", "transformers")))
if HAS_TRANSFORMERS:
    sys.path.append(str(CHAPTER))
    import tokenizers
    import torch
    import transformers

    import language_model_text

PROMPT = [1, 17, 5, 60, 33]
LLAMA3_ROPE = {
    "rope_type": "llama3",
    "factor": 8.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 32,
}


def run_model(*arguments):
    if has_gpu():
        return run(BUILD / "bin/language_model_run", *arguments)
    emulate = [sys.executable, ROOT / "scripts/emulate", "--fast", "-D", "NO_EARLY_START"]
    return run(*emulate, CHAPTER / "language_model_run.cu", "--", *arguments)


@unittest.skipUnless(HAS_TRANSFORMERS, "needs PyTorch and transformers")
class CheckpointTest(ScratchTest):
    def setUp(self):
        super().setUp()
        self.checkpoint, self.file = self.scratch / "checkpoint", self.scratch / "model.bin"

    def save(self, shard_size="1GB", **settings):
        """Gives the model that was saved, as transformers loads it in 32 bits."""
        sizes = {"hidden_size": 64, "intermediate_size": 96, "num_hidden_layers": 2}
        sizes |= {"num_attention_heads": 4, "vocab_size": 307, "max_position_embeddings": 128}
        # With weights of the usual size, a random model only repeats one token.
        config = transformers.LlamaConfig(**sizes | settings, initializer_range=0.15)
        torch.manual_seed(1)
        model = transformers.LlamaForCausalLM(config)
        for name, weights in model.named_parameters():
            if "norm" in name:
                weights.data.uniform_(0.5, 1.5)
        model.bfloat16().save_pretrained(self.checkpoint, max_shard_size=shard_size)
        return transformers.LlamaForCausalLM.from_pretrained(self.checkpoint, dtype=torch.float32)

    def script(self, command, *arguments, stdin=b""):
        """Its exit code, and all that it printed."""
        words = ["language_model_text.py", command, str(self.checkpoint), *map(str, arguments)]
        printed, code = io.StringIO(), 0
        with (
            mock.patch.multiple(sys, argv=words, stdin=io.TextIOWrapper(io.BytesIO(stdin))),
            contextlib.redirect_stdout(printed),
            contextlib.redirect_stderr(printed),
        ):
            try:
                language_model_text.main()
            except SystemExit as stopped:
                code = stopped.code
        return code, printed.getvalue()

    def assert_agrees(self, model):
        self.assertEqual(self.script("convert", self.file), (0, ""))
        logits_file = self.scratch / "logits"
        outcome = run_model(self.file, 50, *PROMPT, "--logits", logits_file)
        self.assertEqual(outcome.returncode, 0, outcome.stderr)
        theirs = model.generate(
            torch.tensor([PROMPT]),
            max_new_tokens=50,
            do_sample=False,
            eos_token_id=None,
            output_logits=True,
            return_dict_in_generate=True,
        )
        tokens = theirs.sequences[0, len(PROMPT) :].tolist()
        self.assertGreater(len(set(tokens)), 10)
        self.assertEqual(
            [int(line) for line in outcome.stdout.splitlines() if line.isdecimal()], tokens
        )
        logits = torch.frombuffer(bytearray(logits_file.read_bytes()), dtype=torch.float32)
        torch.testing.assert_close(logits.view(50, -1), torch.cat(theirs.logits), atol=0.01, rtol=0)

    def assert_refused(self, words):
        code, printed = self.script("convert", self.file)
        self.assertEqual(code, 2, printed)
        self.assertIn(words, printed)
        self.assertEqual(list(self.scratch.iterdir()), [self.checkpoint])

    @contextlib.contextmanager
    def changed(self, name, change):
        path = self.checkpoint / name
        before = path.read_bytes()
        path.write_bytes(change(before))
        yield
        path.write_bytes(before)

    def test_a_plain_model_in_several_files_agrees(self):
        self.assert_agrees(self.save(shard_size="50KB"))

    def test_grouped_heads_tied_embeddings_and_scaled_rope_agree(self):
        self.assert_agrees(
            self.save(
                num_key_value_heads=2,
                head_dim=64,
                tie_word_embeddings=True,
                rope_scaling=dict(LLAMA3_ROPE),
            )
        )

    def test_one_key_head_of_128_and_linear_rope_agree(self):
        rope = {"rope_type": "linear", "factor": 4.0}
        self.assert_agrees(
            self.save(num_attention_heads=2, num_key_value_heads=1, head_dim=128, rope_scaling=rope)
        )

    def test_what_the_model_cannot_take_is_refused(self):
        self.save()
        self.script("convert", self.file)
        for arguments, words in [
            ((self.file, 5, 307), "the token 307 is out of range"),
            ((self.file, 128, 1), "would have 129 tokens, and this model takes at most 128"),
            ((self.checkpoint / "model.safetensors", 5, 1), "is not a model's file"),
        ]:
            outcome = run_model(*arguments)
            self.assertNotEqual(outcome.returncode, 0)
            self.assertIn(words, outcome.stderr)

    def test_other_architectures_are_refused_by_name(self):
        self.save()
        for settings, words in [
            ({"model_type": "qwen2"}, "is a 'qwen2' model"),
            ({"attention_bias": True}, "it has attention_bias"),
            ({"hidden_act": "gelu"}, "its hidden_act is 'gelu'"),
            ({"head_dim": 100}, "its head_dim is 100"),
            ({"intermediate_size": 100}, "its intermediate_size is 100"),
            ({"quantization_config": {"quant_method": "gptq"}}, "it has quantization_config"),
            ({"rope_scaling": {"type": "dynamic", "factor": 2.0}}, "its RoPE is 'dynamic'"),
            ({"num_hidden_layers": 3}, "missing_keys, such as model.layers.2."),
            ({"num_hidden_layers": 1}, "unexpected_keys, such as model.layers.1."),
            ({"intermediate_size": 128}, "mismatched_keys"),
        ]:

            def change(old, settings=settings):
                return json.dumps(json.loads(old) | settings).encode()

            with self.subTest(words), self.changed("config.json", change):
                self.assert_refused(words)

    def test_sizes_are_refused_just_past_their_limits_before_any_weight_is_read(self):
        self.checkpoint.mkdir()
        for name, allowed, refused, others in [
            ("num_hidden_layers", 1024, 1025, {}),
            ("hidden_size", 1 << 17, (1 << 17) + 32, {}),
            ("intermediate_size", 1 << 17, (1 << 17) + 32, {}),
            ("num_attention_heads", 1024, 2048, {"head_dim": 8}),
            ("num_key_value_heads", 16, 5, {}),
            ("vocab_size", 1 << 24, (1 << 24) + 1, {}),
            ("max_position_embeddings", (1 << 32) - 1, 1 << 32, {}),
            ("rms_norm_eps", 0.5, 1.0, {}),
        ]:
            with self.subTest(name):
                settings = {"model_type": "llama", "head_dim": 64} | others
                config = transformers.LlamaConfig.from_dict(settings | {name: allowed})
                self.assertEqual(list(language_model_text.faults(config)), [])
                self.write("checkpoint/config.json", json.dumps(settings | {name: refused}))
                self.assert_refused(f"is not supported: its {name} is {refused}, and must")

    def test_a_damaged_checkpoint_is_refused(self):
        self.save()
        for name, change, words in [
            ("config.json", lambda old: old[:-9], "no usable config.json"),
            ("model.safetensors", lambda old: old[:-9], "is damaged or incomplete"),
            ("model.safetensors", lambda old: old[:-2] + b"\xff\xff", "not finite"),
        ]:
            with self.subTest(words), self.changed(name, change):
                self.assert_refused(words)

    def test_a_config_saved_on_windows_gives_the_same_file_and_none_is_overwritten(self):
        self.save()
        self.script("convert", self.file)
        self.assertIn("exists already", self.script("convert", self.file)[1])
        with self.changed("config.json", lambda old: b"\xef\xbb\xbf" + old.replace(b"\n", b"\r\n")):
            self.assertEqual(self.script("convert", self.scratch / "again"), (0, ""))
        self.assertEqual((self.scratch / "again").read_bytes(), self.file.read_bytes())

    def test_text_goes_to_tokens_and_back(self):
        self.checkpoint.mkdir()
        self.assertIn("has no tokenizer.json", self.script("encode", "a")[1])
        words = tokenizers.Tokenizer(tokenizers.models.WordLevel({"</s>": 0, "once": 1, "é": 2}))
        words.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
        tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=words, eos_token="</s>")
        tokenizer.save_pretrained(self.checkpoint)
        self.assertEqual(self.script("encode", "é once"), (0, "2 1\n"))
        self.assertEqual(self.script("decode", stdin=b"\xef\xbb\xbf2\r\n1\r\n0 1"), (0, "é once\n"))
        self.assertIn("'3' is no token", self.script("decode", stdin=b"3")[1])
