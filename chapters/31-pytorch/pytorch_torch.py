"""Is our operator right in every way that PyTorch may call it, and is it worth having?

From the top of the repository, where PyTorch has a GPU:

    PYTHONPATH=common python3 chapters/*-pytorch/pytorch_torch.py
"""

import importlib.util
import time
from functools import partial

import torch
from torch import Tensor

import pytorch_operator
from pytorch_operator import TYPES, add_rms_norm
from torch_bench import NO_GPU, Bench, graphed, stop, summarize

COLUMNS = 4096
# A few roundings of each type. The kernels take epsilon as a float, which limits the doubles.
TOLERANCE = dict(zip(TYPES, (4e-3, 3e-2, 1e-5, 1e-9)))


# [plain]
def plain(x: Tensor, residual: Tensor, weight: Tensor) -> tuple[Tensor, Tensor]:
    h = x + residual
    wide = h.to(torch.promote_types(h.dtype, torch.float32))
    scale = torch.rsqrt(wide.square().mean(-1, keepdim=True) + 1e-5)
    return (wide * scale * weight).to(h.dtype), h
    # [plain]


def built_in(x: Tensor, residual: Tensor, weight: Tensor) -> tuple[Tensor, Tensor]:
    h = x + residual
    return torch.nn.functional.rms_norm(h, weight.shape, weight, 1e-5), h


def random(*shape: int, dtype: torch.dtype = torch.float16) -> Tensor:
    return torch.randn(shape, dtype=dtype, device="cuda")


def inputs_of(*shape: int, dtype: torch.dtype = torch.float16) -> list[Tensor]:
    x, residual = random(*shape, dtype=dtype), random(*shape, dtype=dtype)
    weight = 1 + random(shape[-1], dtype=dtype).tanh() / 2
    # PyTorch finds gradients only for the tensors that ask for them.
    return [tensor.requires_grad_() for tensor in (x, residual, weight)]


def gradients_like(inputs: list[Tensor]) -> list[Tensor]:
    """dy and dh. dy leans towards x, or the sum along a row would be too small to matter."""
    x = inputs[0].detach()
    return [x * torch.randn_like(x[..., :1]).tanh() + torch.randn_like(x), torch.randn_like(x)]


def both_passes(function, inputs: list[Tensor], gradients: list[Tensor]) -> list[Tensor]:
    outputs = function(*inputs)
    # grad runs the backward pass. retain_graph keeps what was saved for it, so it can run again.
    return [*outputs, *torch.autograd.grad(outputs, inputs, gradients, retain_graph=True)]


def in_double(inputs: list[Tensor], gradients: list[Tensor]) -> list[Tensor]:
    """The right answers, with the gradients that PyTorch works out from the plain definition."""
    doubles = [tensor.detach().double().requires_grad_() for tensor in inputs]
    return [t.detach() for t in both_passes(plain, doubles, [g.double() for g in gradients])]


def check_all(bench: Bench, label: str, got: list[Tensor], want: list[Tensor]) -> None:
    for name, mine, right in zip(("y", "h", "dx", "dresidual", "dweight"), got, want):
        bench.check(f"{name} of {label}", mine, right, TOLERANCE[mine.dtype])


def check_operator(bench: Bench, label: str, inputs: list[Tensor], function=add_rms_norm) -> None:
    gradients = gradients_like(inputs)
    check_all(bench, label, both_passes(function, inputs, gradients), in_double(inputs, gradients))


def try_every_layout(bench: Bench) -> None:
    """Experiment 1: is the operator right for every type, shape and stride?"""
    for dtype in TYPES:
        for shape in [(520,), (0, 8), (3, 7), (2, 3, 520), (700, 2048), (5, 4099), (2, 20000)]:
            check_operator(bench, f"{shape} in {dtype}", inputs_of(*shape, dtype=dtype))

    # [layouts]
    matrix = random(64, 1040)
    layouts = {
        "half of each row": matrix[:, 520:],  # Strides (1040, 1).
        "a slice that is not aligned": matrix[:, 1:521],  # The same, 2 bytes past a pack's start.
        "one row, repeated": matrix[0, :520].expand(64, 520),  # Strides (0, 1).
        "one number, repeated": matrix[0, 0].expand(64, 520),  # Strides (0, 0).
        "every other column": matrix[:, ::2],  # Strides (1040, 2).
        "a transpose": random(520, 64).t(),  # Strides (1, 64).
    }
    # [layouts]
    for label, view in layouts.items():
        x, residual, weight = inputs_of(64, 520)
        awkward = view.detach().requires_grad_()
        check_operator(bench, f"x as {label}", [awkward, residual, weight])
        check_operator(bench, f"the residual as {label}", [x, awkward, weight])
        inputs, gradients = [x, residual, weight], [view, view]
        got = both_passes(add_rms_norm, inputs, gradients)
        check_all(bench, f"gradients as {label}", got, in_double(inputs, gradients))

    for wrong in [(x, residual[:1], weight), (x, residual, weight.float()), (x, x.cpu(), weight)]:
        try:
            add_rms_norm(*wrong)
        except (TypeError, ValueError):
            continue
        stop("the operator took tensors that do not go together.")


def run_pytorchs_tests(bench: Bench) -> None:
    """Experiment 2: does it keep the promises that it made to PyTorch? A failure raises."""
    # [opcheck]
    inputs = inputs_of(2, 3, 24, dtype=torch.float64)
    verdicts = torch.library.opcheck(pytorch_operator.forward, (*inputs, 1e-5))
    gradients_agree = torch.autograd.gradcheck(add_rms_norm, inputs)
    # [opcheck]
    passed = [verdict == "SUCCESS" for verdict in verdicts.values()]
    bench.claim("The operator passes opcheck", "opcheck_passes", all(passed), at_least=1)
    bench.claim("Its gradients pass gradcheck", "gradcheck_passes", gradients_agree, at_least=1)

    # With fullgraph, whatever the compiler cannot trace is an error.
    compiled = torch.compile(add_rms_norm, fullgraph=True)
    check_operator(bench, "the operator, compiled", inputs_of(6, 520), compiled)


def forget_the_stream(bench: Bench) -> None:
    """Experiment 3: what if an operator launches in the default stream, as a bare launch does?

    Predict: the input is made in another stream, behind some slow work. What does the kernel read?
    """

    def wrong_stream(*inputs: Tensor) -> tuple[Tensor, Tensor]:
        with torch.cuda.stream(torch.cuda.default_stream()):
            return add_rms_norm(*inputs)

    x, residual, weight = (tensor.detach() for tensor in inputs_of(64, COLUMNS))
    right, _ = add_rms_norm(x, residual, weight)
    busy, side = random(1 << 26), torch.cuda.Stream()

    def share_right(operator) -> float:
        late = torch.zeros_like(x)
        torch.cuda.synchronize()
        with torch.cuda.stream(side):
            for _ in range(100):
                busy.neg_()
            late.copy_(x)
            y, _ = operator(late, residual, weight)
        torch.cuda.synchronize()
        return (y == right).all(-1).float().mean().item()

    share_right(wrong_stream)  # A first run may wait for the GPU, to load a kernel or get memory.
    bench.claim(
        "In the default stream, the kernel runs before its input is ready",
        "default_stream_rows_right",
        share_right(wrong_stream),
        at_most=0,
    )
    if (share := share_right(add_rms_norm)) < 1:
        stop("the operator is wrong in a stream other than the default one.")
    bench.summary("current_stream_rows_right", share)


def race(bench: Bench, in_triton) -> None:
    """Experiment 4: is it faster than what PyTorch does by itself?

    Predict: eager PyTorch runs a kernel for each operation of `plain`. torch.compile fuses them.
    """
    is_roomy = torch.cuda.mem_get_info()[0] > 12 << 30  # The answers in double take most of it.
    rows = 37 if bench.options.check else 16384 if is_roomy else 4096
    inputs = inputs_of(rows, COLUMNS)
    gradients = gradients_like(inputs)
    right = in_double(inputs, gradients)

    forward, backward = {}, {}
    ways = {"eager": plain, "built_in": built_in, "compiled": torch.compile(plain, dynamic=False)}
    for name, function in {**ways, "ours": add_rms_norm}.items():
        check_all(bench, name, both_passes(function, inputs, gradients), right)
        forward[name] = partial(function, *inputs)
        outputs = forward[name]()
        backward[name] = partial(torch.autograd.grad, outputs, inputs, gradients, retain_graph=True)

    forward["triton"] = partial(in_triton.forward, *inputs)
    y, h, scales = forward["triton"]()
    backward["triton"] = partial(in_triton.backward, *gradients, h, inputs[2], scales)
    dx, dweight = backward["triton"]()
    check_all(bench, "triton", [y, h, dx, dx, dweight], right)

    # The timer keeps Python ahead of the GPU, so these are the times of the kernels alone.
    times = {"torch_forward": bench.time(forward), "torch_backward": bench.time(backward)}
    for experiment, of_pass in times.items():
        for name, timing in of_pass.items():
            row = bench.row(experiment, name).time(timing).rate("gb_per_s", 4 * h.nbytes / 1e9)
            row.add("over_ours_ratio", of_pass.ratio(name, "ours"))
    forward_times, backward_times = times.values()
    bench.summary("torch_rows", rows)
    bench.claim(
        "Forward, our operator is far ahead of eager PyTorch",
        "vs_eager",
        forward_times.ratio("eager", "ours"),
        at_least=2,
    )
    bench.claim(
        "Forward, it keeps up with torch.compile",
        "forward_vs_compiled",
        forward_times.ratio("compiled", "ours"),
        at_least=0.95,
    )
    bench.claim(
        "Backward, it keeps up with torch.compile",
        "backward_vs_compiled",
        backward_times.ratio("compiled", "ours"),
        at_least=0.95,
    )


def call_on_one_row(bench: Bench, in_triton) -> None:
    """Experiment 5: what does a call cost when there is almost nothing to do?

    A model that writes text has one row at a time. The host's clock times 200 calls in a row.
    Predict: the kernel takes a few microseconds. How long does Python take to launch it?
    """
    inputs = [tensor.detach() for tensor in inputs_of(1, COLUMNS)]
    right = plain(*(tensor.double() for tensor in inputs))
    ways = {
        "eager": plain,
        "built_in": built_in,
        "compiled": torch.compile(plain, dynamic=False),
        "ours": add_rms_norm,
        "triton": in_triton.forward,
    }
    calls = 200

    def many(function) -> None:
        for _ in range(calls):
            function(*inputs)

    work = {}
    for name, function in ways.items():
        check_all(bench, f"{name} on one row", function(*inputs), right)
        work["calls", name] = partial(many, function)
        work["replays", name] = graphed(work["calls", name])

    samples = {key: [] for key in work}
    for _ in range(bench.pick(9, 3, 2)):
        for key, run in work.items():
            torch.cuda.synchronize()
            start = time.perf_counter()
            run()
            torch.cuda.synchronize()
            samples[key].append(1e3 * (time.perf_counter() - start) / calls)
    timings = {key: summarize(ms) for key, ms in samples.items()}
    for key, timing in timings.items():
        bench.row(*key).time(timing)
    bench.claim(
        "On one row, a call costs far more than its kernel",
        "graph_speedup",
        timings["calls", "ours"].median_ms / timings["replays", "ours"].median_ms,
        at_least=2,
    )


def main() -> None:
    bench = Bench(__doc__.splitlines()[0])
    if not importlib.util.find_spec("triton") or not hasattr(torch.library, "custom_op"):
        stop("it needs Triton, and a PyTorch that has torch.library.custom_op.", NO_GPU)
    in_triton = importlib.import_module("pytorch_triton")

    try_every_layout(bench)
    run_pytorchs_tests(bench)
    forget_the_stream(bench)
    race(bench, in_triton)
    call_on_one_row(bench, in_triton)
    bench.finish()


if __name__ == "__main__":
    main()
