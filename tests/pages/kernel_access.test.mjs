// Declarations and accesses in the banks and sectors explorers, against the host's compiler and nvcc.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";

import {
  CTypes,
  Declarations,
  Expression,
  InputError,
  KernelAccess,
  KernelScope,
} from "./support/kernel_code.mjs";
import {
  chooser,
  compile,
  hostCompiler,
  isFull,
  nvcc,
  run,
  scratchFile,
} from "./support/project.mjs";

const usualLaunch = { blockDim: [32, 8, 1], blockIdx: [2, 0, 0], warp: 3 };

function accessOf(code, text, { launch = usualLaunch, shared = code.includes("__shared__") } = {}) {
  const scope = new KernelScope(launch);
  Declarations.read(code, scope);
  const active = Array.from({ length: 32 }, (_, lane) => lane < scope.laneCount);
  const memory = { bytes: 2 ** 40, name: "the memory", shared };
  const value = Expression.parseValue(text, scope);
  return value.kind === "number"
    ? KernelAccess.ofIndex(value, 4, active, memory)
    : KernelAccess.ofPlace(value, active, memory);
}

test("the ways in which kernels write an access", () => {
  // The byte that lane 5 asks for. It is thread (5, 3) of block 2.
  for (const [code, text, byte] of [
    ["float tile[32][33]", "tile[threadIdx.x][threadIdx.y];", 672],
    ["__shared__ double t[16][17];", "t[threadIdx.y][threadIdx.x % 16]", 448],
    ["#define N 32 + 1 // no brackets\nfloat t[N * 2][N];", "t[lane][0]", 660],
    ["constexpr int N = 32, M = N + 1;\n/* two\nlines */ float t[N][M]", "t[lane][N - 1]", 784],
    ["const float* __restrict__ in, float* out, int n", "out[lane]", 20],
    ["float4* v\nint i = blockIdx.x * blockDim.x + threadIdx.x", "v[i].z", 1112],
    ["extern __shared__ __align__(16) unsigned char raw[];", "((double*)raw)[lane]", 40],
    ["float* in; const auto* v = reinterpret_cast<const float4*>(in);", "v[lane]", 80],
    ["float* in; float* row = in + threadIdx.y * 100;", "*(row + lane)", 1220],
    ["float t[8][64];", "*reinterpret_cast<float2*>(&t[1][2 * lane])", 296],
    ["typedef struct { char c; double d; } P; P* p;", "(p + lane)->d", 88],
    ["typedef struct P { short a[3]; } P; struct P p[32];", "p[lane].a[2]", 34],
    ["using T = half2; T* h; int lane = threadIdx.x % 4;", "h[lane].y", 6],
    ["struct Arrays { float *x, *y; }; Arrays s;", "s.y[lane]", 20],
    ["struct P { float x; } __align__(8); P* p;", "p[lane].x", 40],
  ]) {
    assert.equal(accessOf(code, text).requests[0][5], byte, `${code} ${text}`);
  }
});

test("each kind of faulty code gets its own message", () => {
  const doubling = [..."abcdefghijklmnopqrst"].map(
    (name, i, all) => `#define ${name} ${all[i + 1]} ${all[i + 1]}`,
  );
  for (const [code, text, message] of [
    ["float t[32][32];", "t[0][lane + 1]", /lane 31 this index is 32, which is outside.*0 to 31/],
    ["float t[32][32];", "t[lane - 1][0]", /lane 0 this index is -1/],
    ["struct P { int a[2]; } *p;", "p[0].a[lane]", /lane 2 this index is 2/],
    ["float t[32];", "((float4*)t)[lane]", /Lane 8 .* outside the 128 bytes of “t”/],
    ["float* in;", "in[lane - 1]", /byte -4, which is before the start of “in”/],
    ["float* in;", "((float4*)(in + 1))[lane]", /multiple of 16.*misaligned address/],
    ["float t[4][4];", "t[0]", /a whole array, float\[4\]/],
    ["float* in;", "in + lane", /This is an address/],
    ["float* in;", "in[0][0]", /this is one float/],
    ["float* in;", "in.x", /Pick an element first/],
    ["float3* p;", "p[0].w", /float3 has no “w”. It has x, y, z/],
    ["float* in; int* order;", "in[order[lane]]", /what is stored in “order”/],
    ["float* rows[32];", "rows[lane][0]", /different pointers/],
    ["float* in; int n;", "in[n]", /“n” has no value/],
    ["float* in;", "in[0] = in[1]", /one access at a time/],
    ["", "tile[0]", /as in float tile\[1024\];/],
    ["", "tile[lane][0]", /as in float tile\[32\]\[32\];/],
    ["", "float t[4]", /under Declarations/],
    ["float* in; float v = in[0];", "0", /An access goes in its own box/],
    ["float* in; float4* v = in;", "0", /needs reinterpret_cast<float4\*>/],
    ["int i = 0; i += 1;", "0", /Only declarations go here/],
    ["int i = 0; int i = 1;", "0", /already has a meaning/],
    ["int q = 32 / lane;", "0", /In lane 0, this divides by zero/],
    ["int n = blockDim.x; float t[n];", "0", /cannot use blockDim.x/],
    ["float t[0];", "0", /must be 1 or more/],
    ["float t[1 << 30][1 << 30];", "0", /larger than 1 TiB/],
    ["float t[4] float u[4]", "0", /Expected “;”/],
    ["struct alignas(12) P { int a; };", "0", /power of two/],
    ["__align__(16) struct P { int a; };", "0", /write struct alignas/],
    ["struct P { int a, a; };", "0", /already has a member “a”/],
    ["struct P { int a;", "0", /Expected “}” at the end/],
    ["struct P { int a[100]; } *p;", "p[lane]", /100 requests.*Pick one member/],
    ["#define AT(i) i", "0", /only the form #define N 32/],
    [`${doubling.join("\n")}\na`, "0", /more than 2000 words/],
  ]) {
    assert.throws(
      () => accessOf(code, text),
      { constructor: InputError, message },
      `${code} ${text}`,
    );
  }
  assert.throws(
    () => accessOf("__shared__ float s[32];", "s[0]", { shared: false }),
    /banks explorer/,
  );
});

test("any damage to some code gives addresses or a message", () => {
  const { below, pick } = chooser(5);
  const code =
    "#define N 4 \n typedef struct alignas ( 8 ) P { float a [ N ] , * q ; } Q ; using R = Q ; " +
    "extern __shared__ R s [ ] ; auto p = & s [ 1 ] ; int i = min ( lane , sizeof ( P ) ) ;";
  const text = "( ( P * ) p + i ) -> a [ threadIdx . y ]";
  const words = `${code} ${text} __proto__ constructor 0 - ? : /* //`.split(" ");
  const damaged = (whole) =>
    whole
      .split(" ")
      .map((word) => (below(40) ? word : pick(["", pick(words), `${word} ${pick(words)}`])))
      .join(" ");
  let answered = 0;
  for (let i = 0; i < 3000; ++i) {
    const tried = [damaged(code), damaged(text)];
    try {
      assert.ok(
        accessOf(...tried)
          .requests.flat()
          .every(Number.isSafeInteger),
      );
      ++answered;
    } catch (error) {
      assert.ok(error instanceof InputError, `${tried.join("\n")}: ${error.stack}`);
    }
  }
  assert.ok(answered > 100);
});

/** Some structs, an array or a pointer, a launch, and an access that stays inside every array. */
function randomCase({ below, pick }) {
  const xyz = (count) =>
    [..."xyzw".slice(0, count)].map((name) => ({ name, lengths: [], type: {} }));
  const types = [
    ..."char,bool,short,unsigned,long long,float,double,uint16_t"
      .split(",")
      .map((name) => ({ name })),
    { name: "float3", members: xyz(3) },
    { name: "float4", members: xyz(4) },
  ];
  const lengthsUpTo = (most) => Array.from({ length: below(most + 1) }, () => 1 + below(3));
  const brackets = (lengths) =>
    lengths.map((length) => pick([`[${length}]`, `[N + ${length} - 3]`])).join("");
  const aligned = () => (below(4) ? "" : pick(["alignas(32) ", `__align__(${pick([2, 8, 16])}) `]));
  const lines = ["constexpr int N = 3;"];
  for (let count = below(3); count > 0; --count) {
    const members = Array.from({ length: 1 + below(4) }, (_, i) => ({
      name: `m${i}`,
      type: pick(types),
      lengths: below(3) ? [] : lengthsUpTo(2),
    }));
    const body = members.map(
      ({ name, type, lengths }) => `${aligned()}${type.name} ${name}${brackets(lengths)};`,
    );
    lines.push(`struct ${aligned()}S${count} { ${body.join(" ")} };`);
    types.push(...Array(6).fill({ name: `S${count}`, members }));
  }
  lines.push("int i = blockIdx.x * blockDim.x + threadIdx.x;");
  const terms = "i,threadIdx.x,(int)threadIdx.y,threadIdx.z,blockDim.y,blockIdx.z,warpSize".split(
    ",",
  );
  const indexes = (lengths) =>
    lengths
      .map((length) => `[(${pick(terms)} * ${1 + below(5)} + ${pick(terms)}) % ${length}]`)
      .join("");
  let type = pick(types);
  const lengths = below(3) ? [1 + below(33), ...lengthsUpTo(2)] : undefined;
  lines.push(lengths ? `static ${type.name} a${brackets(lengths)};` : `const ${type.name}* a;`);
  let text = `a${indexes(lengths ?? [100])}`;
  while (type.members) {
    const member = pick(type.members);
    text += `.${member.name}${indexes(member.lengths)}`;
    type = member.type;
  }
  const blockDim = [1 + below(40), 1 + below(6), 1 + below(3)];
  const warps = Math.ceil((blockDim[0] * blockDim[1] * blockDim[2]) / 32);
  const launch = {
    blockDim,
    blockIdx: [below(9), below(9), below(9)],
    warp: pick([below(warps), warps - 1]),
  };
  return { code: lines.join("\n"), text, launch };
}

// The program walks over the block's threads in order, and prints for those of the chosen warp.
const program = (cases) => `
#include <cstdint>
#include <cstdio>
#define __align__(n) __attribute__((aligned(n)))
struct uint3 { unsigned x, y, z; };
struct float3 { float x, y, z; };
struct alignas(16) float4 { float x, y, z, w; };
constexpr int warpSize = 32;
char memory[1 << 26];
template <typename T> void allocate(const T*& pointer) { pointer = (const T*)memory; }
template <typename T, int length> void allocate(T (&)[length]) {}
using Kernel = void(uint3, uint3, uint3);
void launch(Kernel* kernel, uint3 blockDim, uint3 blockIdx, int warp) {
    int thread = 0;
    for (unsigned z = 0; z < blockDim.z; ++z)
        for (unsigned y = 0; y < blockDim.y; ++y)
            for (unsigned x = 0; x < blockDim.x; ++x)
                if (thread++ / 32 == warp) kernel({x, y, z}, blockDim, blockIdx);
    std::puts("");
}
int main() { ${cases
  .map(
    ({ code, text, launch }) => `
    launch([](uint3 threadIdx, uint3 blockDim, uint3 blockIdx) {
        ${code}
        allocate(a);
        std::printf("%td+%zu ", (char*)&${text} - (char*)a, sizeof ${text});
    }, {${launch.blockDim}}, {${launch.blockIdx}}, ${launch.warp});`,
  )
  .join("")} }`;

test("addresses are the C++ compiler's", { skip: !hostCompiler && "no C++ compiler" }, () => {
  const choices = chooser(6);
  const cases = Array.from({ length: isFull ? 3000 : 300 }, () => randomCase(choices));
  const expected = compile(scratchFile("accesses.cpp", program(cases)))();
  cases.forEach(({ code, text, launch }, i) => {
    const { requests, width } = accessOf(code, text, { launch });
    const found = requests[0].flatMap((address) => (address === null ? [] : `${address}+${width}`));
    assert.equal(
      found.join(" "),
      expected[i].trim(),
      `${code}\n${text}\n${JSON.stringify(launch)}`,
    );
  });
});

// The bytes of each request, in global and in shared memory. Those for shared memory are from the
// machine code that CUDA 13.0 makes for sm_75 and sm_90, since ptxas joins loads after the PTX.
const wholeStructs = [
  ["{ float x, y, z; }", [4, 4, 4], [4, 4, 4]],
  ["{ float x, y, z, w; }", [4, 4, 4, 4], [16]],
  ["{ float a, b; }", [4, 4], [8]],
  ["{ float a[6]; }", [4, 4, 4, 4, 4, 4], [8, 8, 8]],
  ["{ double a, b; }", [8, 8], [16]],
  ["{ char a, b, c, d; }", [1, 1, 1, 1]],
  ["__align__(16) { float x, y, z; }", [16]],
  ["alignas(8) { float a[6]; }", [8, 8, 8]],
  ["alignas(32) { float a[8]; }", [16, 16]],
  ["{ float4 a, b; }", [16, 16]],
];

test("a whole struct goes in pieces, with a warning where the compiler may choose others", () => {
  for (const [body, ...expected] of wholeStructs) {
    expected.forEach((pieces, shared) => {
      const code = `struct S ${body}`.replace(/S (.*?){/, "$1 S {") + " p[32];";
      const { requests, width, certain } = accessOf(code, "p[lane]", { shared: Boolean(shared) });
      assert.deepEqual([requests.map(() => width), certain], [pieces, true], body);
    });
  }
  const shifted = accessOf(
    "struct S { float a, b; }; __shared__ float s[99];",
    "((S*)(s + 1))[lane]",
  );
  assert.deepEqual([shifted.width, shifted.certain], [4, false]);
  for (const members of ["char c; double d;", "char a, b, c, d;", "float4 v; float w;"]) {
    assert.equal(accessOf(`__shared__ struct { ${members} } s[32];`, "s[lane]").certain, false);
  }
});

test(
  "CUDA's types, and the pieces of a struct, are nvcc's",
  { skip: !nvcc && "no CUDA Toolkit" },
  () => {
    const layouts = [...CTypes.builtIn].map(([name, { bytes, align }]) => {
      const check = `static_assert(sizeof(${name}) == ${bytes} && alignof(${name}) == ${align}, "${name}");`;
      return /_\d+a$/.test(name) ? `#if __CUDACC_VER_MAJOR__ >= 13\n${check}\n#endif` : check;
    });
    const kernels = wholeStructs.map(
      ([body], i) => `struct ${body.replace("{", `S${i} {`)};
      extern "C" __global__ void copy${i}(const S${i}* in, S${i}* out) { out[threadIdx.x] = in[threadIdx.x]; }`,
    );
    const headers = ["cstddef", "cstdint", "cuda_bf16.h", "cuda_fp16.h"].map(
      (name) => `#include <${name}>`,
    );
    const source = scratchFile("structs.cu", [...headers, ...layouts, ...kernels].join("\n"));
    run(nvcc, ["-std=c++17", "-w", "-ptx", source, "-o", `${source}.ptx`]);
    const entries = fs.readFileSync(`${source}.ptx`, "utf8").split(".entry ");
    wholeStructs.forEach(([body, pieces], i) => {
      const ptx = entries.find((entry) => entry.startsWith(`copy${i}(`));
      const loads = [...ptx.matchAll(/ld\.global(?:\.v(\d))?\.[a-z](\d+)/g)];
      assert.deepEqual(
        loads.map(([, count = 1, bits]) => (count * bits) / 8),
        pieces,
        body,
      );
    });
  },
);
