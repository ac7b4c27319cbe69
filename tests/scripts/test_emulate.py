"""scripts/emulate, as a student uses it."""

import json
import re
import shlex
import shutil
import unittest
from concurrent.futures import ThreadPoolExecutor

from support import ScratchTest, full_disk, run

from measured.emulator.compiler import Compiler
from measured.emulator.evidence import EMULATE
from measured.errors import CommandError

HELLO = """\
__global__ void k() { printf("hello\\n"); }
int main() { k<<<1, 1>>>(); cudaDeviceSynchronize(); }
"""

# Each comment gives what its line must count, as cost/requests.
COUNTED = """\
#include <algorithm>
struct Particle { float x, y, z; };
__constant__ float table[32];
__device__ float fetch(const float* from) {
    return *from;  // global_load 8/2
}
__device__ float depth(const float* from, int n) {
    return n == 0 ? *from : depth(from, n - 1);  // global_load 4/1
}
__global__ void count(float* a, Particle* p, double2* wide) {
    __shared__ double2 tile[256];
    const int t = threadIdx.x;
    float sum = table[t], local[2] = {1, 2};
    for (int round = 0; round < 2; ++round) {
        for (int k = 0; k <= (t / 16 + round) % 2; ++k) {
            sum += a[32 * k + t];  // global_load 12/4
        }
        sum += a[t] + local[round];  // global_load 8/2
    }
    for (int k = 0; k < 3000 * (t % 2); ++k) sum += 1;
    sum += fetch(a + t) + fetch(a + t) + depth(a + t, 3);
    sum += std::min(a[t], 1.0f);  // global_load 8/2
    if (t < 16) sum = __shfl_xor_sync(0xffff, sum, 1);
    const auto length = [](Particle q) { return q.x + q.y; };
    sum += length(p[t]);  // global_load 36/3
    tile[8 * t] = wide[t];  // global_load 16/1 shared_store 32/1
    __syncwarp();
    const double* either = t < 8 ? &wide[t].x : &tile[8 * t].x;
    sum += *either;  // global_load 4/1 shared_load 24/1
    sum += __ldg(a + t + 1);  // global_load 5/1
    atomicAdd(a + 100, sum);
}
int main() {
    char* m;
    cudaMalloc(&m, 4096);
    cudaMemset(m, 0, 4096);
    count<<<1, 32>>>((float*)m, (Particle*)(m + 1024), (double2*)(m + 2048));
}
"""


class EmulateTest(ScratchTest):
    def emulate(self, source, *options, **environment):
        self.write("my program.cu", source)
        command = [EMULATE, "--json", "report.json", "my program.cu", *options]
        outcome = run(*command, cwd=self.scratch, **environment)
        self.report = json.loads((self.scratch / "report.json").read_text(encoding="utf-8"))
        return outcome

    def in_kernel(self, body, *options, launch="<<<2, 64>>>", before=None):
        """Line 2 is `body`."""
        main = f"int main() {{ int* a; cudaMalloc(&a, 512); cudaMemset(a, 0, 512); k{launch}(a); }}"
        top = f"{before}\n#line 1\n" if before else ""
        return self.emulate(f"{top}__global__ void k(int* a) {{\n{body}\n}}\n{main}\n", *options)

    def quick_compiler(self, level="-O0"):
        """A CXX that compiles programs at `level`, and the library unoptimized, which is sooner."""
        script = f'case " $* " in *" -shared "*) exec g++ "$@" -O0;; esac\nexec g++ "$@" {level}\n'
        return shlex.join(["sh", str(self.write("cxx", script))])

    def assert_errors(self, *expected):
        found = [(error["kind"], error["line"]) for error in self.report["errors"]]
        self.assertEqual(found, list(expected))


class Counts(EmulateTest):
    def test_lanes_are_grouped_into_the_requests_that_a_warp_would_make(self):
        self.assert_ended(self.emulate(COUNTED), 0)
        (launch,) = self.report["launches"]
        counted = {
            (line["line"], name.rpartition("_")[0], cost, line[re.sub("[a-z]+$", "requests", name)])
            for line in launch["lines"]
            for name, cost in line.items()
            if cost and name.endswith(("sectors", "wavefronts"))
        }
        wanted = {
            (number, traffic, int(cost), int(requests))
            for number, line in enumerate(COUNTED.splitlines(), 1)
            for traffic, cost, requests in re.findall(r"(\w+) (\d+)/(\d+)", line)
        }
        self.assertEqual(counted, wanted)
        atomics = [launch[f"global_atomic_{part}"] for part in ("operations", "ideal", "requests")]
        self.assertEqual(atomics, [32, 1, 1])
        loads = sum(cost for _, traffic, cost, _ in wanted if traffic == "global_load")
        self.assertEqual((launch["kernel"], launch["global_load_sectors"]), ("count", loads))

    def test_repeated_launches_share_a_listing_and_times_are_dummies(self):
        outcome = self.emulate("""
            #include "common/chapter.cuh"
            __global__ void k(long long* t) { *t = -clock64(); *t += clock(); }
            int main() {
                measured::DeviceBuffer<long long> t(1);
                measured::TimingPlan plan;
                plan.runs = 3;
                double ms = measured::time_gpu([&] { k<<<1, 1>>>(t.data()); }, plan).median_ms;
                printf("%g ms, %lld cycles\\n", ms, t.to_host()[0]);
            }""")
        self.assert_ended(
            outcome, 0, "1 ms, 1000 cycles", "Launch 1, and 4 more like it: k<<<1, 1>>>"
        )
        self.assertEqual(len(self.report["launches"]), 5)


class Findings(EmulateTest):
    def test_a_finding_names_kernel_file_line_block_and_thread(self):
        body = "if (blockIdx.y == 2 && threadIdx.z == 1 && threadIdx.x == 3) a[128] = 0;"
        outcome = self.in_kernel(body, launch="<<<dim3(1, 3), dim3(4, 1, 2)>>>")
        self.assert_ended(outcome, 1, "my program.cu:2: out_of_bounds", "thread (3, 0, 1)")
        (error,) = self.report["errors"]
        found = [error[key] for key in ("kernel", "file", "line", "block", "thread")]
        self.assertEqual(found, ["k", "my program.cu", 2, [0, 2, 0], [3, 0, 1]])

    def test_faults_that_would_hang_or_crash_are_findings(self):
        for kind, body in [
            ("endless", "while (a[0] == 0) __syncthreads();"),
            ("endless", "while (true) {}"),
            ("crash", "a[threadIdx.x] = 1 / a[127] + 7 / a[127];"),
            ("crash", "__trap();"),
            ("out_of_bounds", "a[threadIdx.x - 1] = 0;"),
            ("invalid_pointer", "a = nullptr; a[threadIdx.x] = 0;"),
            ("misaligned", "atomicAdd((unsigned long long*)(a + 1), 1ull);"),
            ("divergent_barrier", "if (threadIdx.x < 16) __syncwarp(); __syncthreads();"),
            (
                "divergent_barrier",
                "for (int i = 0; i <= threadIdx.x; ++i) __syncthreads(); *a = 0;",
            ),
            ("race", "*(volatile int*)a += 1;"),
        ]:
            with self.subTest(body):
                self.assert_ended(self.in_kernel(body, "--max-steps", "100000"), 1)
                self.assert_errors((kind, 2))

    def test_a_thread_that_leaves_a_loop_and_ends_holds_up_no_barrier(self):
        loop = "for (int i = threadIdx.x; i < 100; i += 64) { __syncthreads(); a[i] = 1; }"
        self.assert_ended(self.in_kernel(loop, launch="<<<1, 64>>>"), 0)

    def test_the_hosts_misuse_of_device_memory_is_found(self):
        outcome = self.emulate("""int main() {
            int host[4], *device;
            cudaMalloc(&device, 16);
            cudaMemcpy(host, device, 16, cudaMemcpyHostToDevice);
            cudaFree(host);
            memset(device, 0, 16);
        }""")
        self.assert_ended(outcome, 1, "The program was stopped")
        self.assert_errors(*(("invalid_pointer", line) for line in (4, 5, 6)))

    def test_an_invalid_launch_is_noted_even_if_the_program_does_not_look(self):
        outcome = self.in_kernel("", launch="<<<1, 2048>>>")
        self.assert_ended(outcome, 0, "my program.cu:4: note", "cudaErrorInvalidValue")
        self.assertEqual(self.report["launches"], [])


class Refusals(EmulateTest):
    def test_a_cooperative_block_that_waits_for_a_later_one_is_no_fault(self):
        program = """__device__ int arrived;
        __global__ void k() { atomicAdd(&arrived, 1); while (atomicAdd(&arrived, 0) < 2) {} }
        int main() { cudaLaunchCooperativeKernel(k, 2, 1, nullptr); cudaDeviceSynchronize(); }"""
        outcome = self.emulate(program, "--max-steps", "100000")
        self.assert_ended(outcome, 2, "only in grid.sync()")
        self.assert_errors(("unsupported", 2))

    def test_what_is_unsupported_is_refused_by_name(self):
        for name, body in [
            ("inline PTX", 'asm volatile("trap;");'),
            ("cuBLAS", "#include <cublas_v2.h>"),
            ("CUB", "#include <cub/cub.cuh>"),
            ("cudaTextureObject_t", "cudaTextureObject_t texture;"),
            ("__dp4a", "*a = __dp4a(1, 2, 3);"),
            ("malloc in a kernel", "a = (int*)malloc(4);"),
            ("a kernel launches a kernel", "k<<<1, 1>>>(a);"),
        ]:
            with self.subTest(name):
                self.assert_ended(self.in_kernel(body), 2, name)
                self.assert_errors(("unsupported", 2))

    def test_device_code_may_not_call_the_hosts_library(self):
        for name, body in [("rand", "*a = rand();"), ("std::sort", "std::sort(a, a + 2);")]:
            with self.subTest(name):
                outcome = self.in_kernel(body, before="#include <algorithm>")
                self.assert_ended(outcome, 2, f"calls {name}, which belongs to the host")
                self.assert_errors(("not_built", 2))

    def test_a_compile_error_shows_the_students_own_line(self):
        self.assert_ended(self.in_kernel("a[0] = b;"), 2, "my program.cu:2:", "a[0] = b;")
        self.assert_errors(("not_built", 2))

    def test_bad_usage_names_its_cause(self):
        program = self.write("a.cu", HELLO)
        for phrase, words in [
            ("no file", [self.scratch / "missing.cu"]),
            ("UTF-8", [self.write("wide.cu", HELLO.encode("utf-16"))]),
            ("whole number", ["--max-steps", "1e6", program]),
            ("seconds above 0", ["--time-limit", "nan", program]),
            ("needs --debug", ["--kernel", "k", program]),
            ("need --kernel", ["--debug", "--thread", "3", program]),
            ("not a position", ["--debug", "--kernel", "k", "--block", "-1", program]),
            ("not allowed with", ["--fast", "--debug", program]),
            ("would overwrite", ["--json", program, program]),
            ("No such file", ["--json", self.scratch / "missing/a.json", program]),
        ]:
            with self.subTest(phrase):
                self.assert_ended(run(EMULATE, *words), 2, phrase)
        self.assert_ended(run(EMULATE, program, CXX="no-such-compiler"), 2, "was not found")

    def test_a_full_disk_is_not_blamed_on_the_program(self):
        with full_disk(), self.assertRaisesRegex(CommandError, "too little room.*TMPDIR"):
            Compiler().run(["-x", "c++", "-fsyntax-only", "-"], "cut short")

    def test_a_compiler_that_counts_wrongly_is_refused(self):
        outcome = self.emulate(HELLO, CXX=self.quick_compiler("-O1"))
        self.assert_ended(outcome, 2, "cannot be trusted to count", "it gives")

    @unittest.skipUnless(shutil.which("clang++"), "needs clang++")
    def test_clang_is_refused(self):
        self.assert_ended(self.emulate(HELLO, CXX="clang++"), 2, "clang++ cannot be trusted")


class Running(EmulateTest):
    def test_arguments_reach_the_program_and_its_failure_is_status_1(self):
        source = 'int main(int, char** v) { printf("[%s][%s]\\n", v[1], v[2]); return STATUS; }'
        outcome = self.emulate(source, "-DSTATUS=2", "--", "--json", "a b")
        self.assert_ended(outcome, 1, "[--json][a b]", "exit status 2")
        self.assertEqual(self.report["exit_status"], 2)

    def test_a_header_saved_on_windows_is_reported_by_its_own_lines(self):
        kernel = "// caf\xe9\r\n__global__ void k(int* a) {\r\n  *a = 1;  // \x1b[2J\r\n}\r\n"
        self.write('d\xe9j\xe0 "vu"/k.cuh', b"\xef\xbb\xbf" + kernel.encode("cp1252"))
        source = '#include "k.cuh"\r\nint main() { k<<<1, 1>>>(nullptr); }'
        outcome = self.emulate(source, "-I", 'd\xe9j\xe0 "vu"')
        self.assert_ended(outcome, 1, '"vu"/k.cuh:3: invalid_pointer', "3 | *a = 1;")
        self.assertNotIn("\x1b", outcome.stdout)

    def test_an_installed_toolkit_does_not_hide_the_emulators_headers(self):
        for header in ("cuda_runtime.h", "cuda_runtime_api.h"):
            self.write(f"toolkit/{header}", "#error the toolkit's")
        source = "#include <cuda_runtime_api.h>\n" + HELLO
        self.assert_ended(self.emulate(source, "-Itoolkit", CPATH="toolkit"), 0, "hello")

    def test_the_names_that_nvidias_samples_look_for_are_there(self):
        guards = (
            "#if !defined(__DRIVER_TYPES_H__) || !defined(__CUDA_RUNTIME_H__)\n#error\n#endif\n"
        )
        mode = "static_assert(cudaComputeModeProhibited == 2);\n"
        self.assert_ended(self.emulate(guards + mode + HELLO), 0, "hello")

    def test_several_files_make_one_program_and_each_keeps_its_own_names(self):
        kernel = "static __global__ void k(int* a) {{ __shared__ int s; s = {}; a[{}] = s; }}\n"
        self.write("other.cu", kernel.format(2, 2) + "void other(int* a) { k<<<1, 1>>>(a); }")
        self.write("host.cpp", "struct float2 { int own; };\nint seven() { return float2{7}.own; }")
        source = (
            kernel.format(1, 0)
            + """void other(int*); int seven();
            int main() {
                int* a; cudaMallocManaged(&a, 8);
                k<<<1, 1>>>(a); other(a); cudaDeviceSynchronize();
                printf("%d and %d\\n", a[0], seven());
            }"""
        )
        outcome = self.emulate(source, "other.cu", "host.cpp")
        self.assert_ended(outcome, 1, "1 and 7", "other.cu:1: out_of_bounds", "found 1 fault")

    def test_first_runs_may_overlap_and_need_no_cache(self):
        program = self.write("a.cu", HELLO)
        caches = [self.scratch / "cache", self.scratch / "cache", program / "not a folder"]
        compiler = self.quick_compiler()

        def with_cache(cache):
            return run(EMULATE, program, CXX=compiler, MEASURED_EMULATOR_CACHE=str(cache))

        with ThreadPoolExecutor() as pool:
            for outcome in pool.map(with_cache, caches):
                self.assert_ended(outcome, 0, "hello")
        self.assertEqual(len(list(caches[0].iterdir())), 1)
        self.assert_ended(with_cache(caches[0]), 0, "hello")
