// The explorers' expressions, against the host's C++ compiler.
import assert from "node:assert/strict";
import { test } from "node:test";

import { Expression, InputError } from "./support/kernel_code.mjs";
import { chooser, compile, hostCompiler, scratchFile } from "./support/project.mjs";

const { parse } = Expression;

test("values follow C", () => {
  const inLane5 = {
    "1 + 2 * lane": 11n,
    "1 << lane + 1": 64n,
    "lane & 1 == 0": 0n,
    "-lane / 2": -2n,
    "-lane % 2": -1n,
    "-lane >> 1": -3n,
    "lane - 6 < 0": 1n,
    "threadIdx.x - 6": 4294967295n,
    "0 ? 1 : lane ? 2 : 3": 2n,
    "lane == 5 || 1 / (lane - 5)": 1n,
    "010 + 0x10 + 0b10 + 1'000": 1026n,
    "1 << 31": -2147483648n,
    "2147483648 * lane": 10737418240n,
    "(int)threadIdx.x - 6": -1n,
    "static_cast<std::size_t>(lane) - 6": 18446744073709551615n,
    "(int(threadIdx.x) - 6) * 2": -2n,
    "(unsigned char)(lane * 60)": 44n,
    "warpSize + blockDim.x + threadIdx.y + blockIdx.z;": 64n,
    "min(lane, 3) + max(lane, 7) + sizeof(float3)": 22n,
    "lane; // a remark": 5n,
  };
  for (const [text, value] of Object.entries(inLane5)) assert.equal(parse(text).at(5), value, text);
});

const refused = [
  ["", /Type an expression/],
  ["lane +", /Expected a number, a name or “\(” at the end/],
  ["(lane", /Expected “\)” at the end/],
  ["lane ? 1", /Expected “:”/],
  ["2 lane", /Expected an operator, not “lane”/],
  ["lane = 1", /not “=”/],
  ["--lane", /not “--”/],
  ["2 × lane", /not “×”/],
  ["1.5 * lane", /“1.5” is not an integer/],
  ["08", /leading 0 means octal/],
  ["1lL", /not an integer/],
  ["tid", /“tid” is unknown. Declare it first, as in int tid = threadIdx.x;/],
  ["threadIdx.w", /Write threadIdx.x, .y or .z/],
  ["gridDim.x", /write the grid's size as a number/],
  ["(float)lane", /whole numbers, not in float/],
  ["(long short)lane", /“long short” is not a type/],
  ["lane // 2", /not “\/”/],
  ["lane; 2", /nothing after the “;”/],
  ["constructor", /is unknown/],
  ["alert(1)", /“alert” is unknown/],
  ["32 / (lane - 5)", /In lane 5, this divides by zero/],
  ["lane % 0", /divides by zero/],
  ["2147483647 + lane", /2147483652 overflows the type int/],
  ["(-2147483647 - 1) % -1", /overflows/],
  ["lane << 30", /overflows/],
  ["1 << 32", /must be by 0 to 31/],
  ["1 >> -lane", /the shift is by -5/],
  ["-lane << 1", /cannot be shifted left/],
  ["9".repeat(900), /too large for 64 bits/],
  ["(".repeat(400) + "1" + ")".repeat(400), /nests more than 64 deep/],
  ["~".repeat(900) + "1", /nests more than 64 deep/],
  ["1+".repeat(100_000) + "1", /The most is 1000/],
];

test("each kind of faulty expression gets its own message", () => {
  for (const [text, message] of refused) {
    assert.throws(() => parse(text).at(5), { constructor: InputError, message }, text.slice(0, 40));
  }
});

test("any jumble of tokens gives a value or a message", () => {
  const { below, pick } = chooser(3);
  const pieces = [
    ..."()()+-*/%<>=!&|^~?:'.\"\\ 019xub😀",
    "lane",
    "lane",
    "threadIdx",
    "__proto__",
  ];
  for (let i = 0; i < 20000; ++i) {
    const text = Array.from({ length: below(9) }, () => pick(pieces)).join("");
    try {
      assert.equal(typeof parse(text).at(3), "bigint");
    } catch (error) {
      assert.ok(error instanceof InputError, `${text}: ${error}`);
    }
  }
});

function randomExpressions(count) {
  const { below, pick } = chooser(4);
  const operators = "* / % + - << >> < <= > >= == != & ^ | && || * / % + - << >>".split(" ");
  const edges = (
    "2147483647 2147483648 0x7fffffff 0x80000000 0XFFFFFFFF 4294967295 4294967296 037777777777 " +
    "0x7fffffffffffffff 0x8000000000000000 65'536 0b101 017 31 32 63 64"
  ).split(" ");
  const types = (
    "int,unsigned,bool,signed char,unsigned char,short int,unsigned short,long long," +
    "long unsigned int,size_t,const int"
  ).split(",");
  const suffix = () => (below(4) ? "" : pick(["u", "U", "l", "LL", "ul", "llu"]));
  const leaves = [
    () => "lane",
    () => pick(["lane", "threadIdx.x"]),
    () => below(9) + suffix(),
    () => below(9) + suffix(),
    () => pick(edges) + suffix(),
  ];
  function grow(depth) {
    const kind = depth === 0 ? 0 : below(11);
    if (kind === 10) {
      const [type, inner] = [pick(types), grow(depth - 1)];
      return pick([`(${type}) ${inner}`, `static_cast<${type}>(${inner})`]);
    }
    if (kind === 0) return pick(leaves)();
    if (kind === 1) return `${pick([..."--+~!"])} ${grow(depth - 1)}`;
    if (kind === 2) return `${grow(depth - 1)} ? ${grow(depth - 1)} : ${grow(depth - 1)}`;
    const text = `${grow(depth - 1)} ${pick(operators)} ${grow(depth - 1)}`;
    return kind < 6 ? `(${text})` : text;
  }
  return Array.from({ length: count }, () => grow(1 + below(3)));
}

// A constant expression may do nothing undefined, so the compiler also says which have no value.
// Each number seems to depend on the lane, or the compiler would fold some faults away, or stop at them.
const lanes = [0, 1, 7, 31];
const program = (expressions) => `
#include <cstdio>
#include <type_traits>
struct Index { unsigned x; };
template <typename T> constexpr T same(int, T value) { return value; }
template <typename E, int lane, auto value = E::at(lane, Index{lane})>
void show(int) {
    using T = decltype(value);
    std::printf(std::is_signed_v<T> ? "%lld/i%zu " : "%llu/u%zu ", (long long)value, 8 * sizeof(T));
}
template <typename E, int lane> void show(...) { std::printf("undefined "); }
template <typename E> void line() { ${lanes.map((lane) => `show<E, ${lane}>(0);`).join(" ")} std::puts(""); }
${expressions
  .map((text) => text.replace(/\b\d[\w']*|lane|threadIdx\.x/g, "same(lane, $&)"))
  .map(
    (text, i) =>
      `struct E${i} { static constexpr auto at(int lane, Index threadIdx) { return +(${text}); } };`,
  )
  .join("\n")}
int main() { ${expressions.map((_, i) => `line<E${i}>();`).join("\n")} }`;

test(
  "values, types and refusals are the C++ compiler's",
  { skip: !hostCompiler && "no C++ compiler" },
  () => {
    const expressions = randomExpressions(1500);
    const expected = compile(scratchFile("expressions.cpp", program(expressions)))();
    const found = expressions.map((text) => {
      const { type, at } = parse(text);
      const inLane = (lane) => {
        try {
          return `${at(lane)}/${type.signed ? "i" : "u"}${type.bits}`;
        } catch (error) {
          assert.ok(error instanceof InputError, `${text}: ${error}`);
          return "undefined";
        }
      };
      return lanes.map(inLane).join(" ");
    });
    const differences = expressions.flatMap((text, i) =>
      found[i] === expected[i].trim() ? [] : `${text}: ${found[i]}, and in C++ ${expected[i]}`,
    );
    assert.deepEqual(differences, []);
    const undefinedSomewhere = found.filter((line) => line.includes("undefined")).length;
    assert.ok(
      undefinedSomewhere > 100 && undefinedSomewhere < 750,
      "both outcomes are well covered",
    );
  },
);
