#include "common/product_check.cuh"

#include <cmath>
#include <cstring>
#include <vector>

#include "tests/support/gpu_test.cuh"
#include "tests/support/stop.hpp"

using namespace measured;

namespace {

using ProductChecks = GpuTest;

// Eight significant bits, like bfloat16.
struct Short {
    unsigned short bits;
    Short() = default;
    __host__ __device__ explicit Short(float value) {
        unsigned wide = 0;
        memcpy(&wide, &value, sizeof wide);
        bits = static_cast<unsigned short>((wide + 0x8000) >> 16);
    }
    __host__ __device__ explicit operator float() const {
        const unsigned wide = static_cast<unsigned>(bits) << 16;
        float value = 0;
        memcpy(&value, &wide, sizeof value);
        return value;
    }
};

template <typename T>
struct Product {
    ProductShape shape;
    DeviceBuffer<T> a = random_matrix<T>(shape.m, shape.k, 1);
    DeviceBuffer<T> b = random_matrix<T>(shape.k, shape.n, 2);

    // The first `terms` terms of each element, added in FP32 on the host.
    std::vector<T> on_host(int terms, StoredB stored = StoredB::k_by_n) const {
        const std::vector<T> left = a.to_host();
        const std::vector<T> right = b.to_host();
        std::vector<T> c;
        for (int row = 0; row < shape.m; ++row) {
            for (int column = 0; column < shape.n; ++column) {
                float sum = 0;
                for (int i = 0; i < terms; ++i) {
                    const int at =
                        stored == StoredB::k_by_n ? i * shape.n + column : column * shape.k + i;
                    sum +=
                        static_cast<float>(left[row * shape.k + i]) * static_cast<float>(right[at]);
                }
                c.push_back(static_cast<T>(sum));
            }
        }
        return c;
    }
};

TEST(Rounding, IsHalfAStepOfTheLastBit) {
    EXPECT_EQ(rounding_to<float>().relative, 0x1p-24);
    EXPECT_EQ(rounding_to<Short>().relative, 0x1p-8);
}

template <typename T>
void expect_one_dropped_term_to_show(ProductShape shape) {
    const Product<T> product{shape};
    const ProductCheck check(product.a, product.b, shape);
    const auto right = check.compare(DeviceBuffer<T>(product.on_host(shape.k)));
    EXPECT_EQ(right.mismatch, "");
    EXPECT_LE(right.tolerance_used, 1);
    EXPECT_GT(right.relative_error, 0);
    const auto wrong = check.compare(DeviceBuffer<T>(product.on_host(shape.k - 1)));
    EXPECT_NE(wrong.mismatch, "");
    EXPECT_GT(wrong.tolerance_used, 1);
    EXPECT_GT(wrong.relative_error, right.relative_error);
}

TEST_F(ProductChecks, PassRoundingAndCatchOneDroppedTerm) {
    const ProductShape shapes[] = {{1, 1, 1}, {9, 7, 33}, {3, 4, 8192}};
    for (const ProductShape shape : shapes) {
        expect_one_dropped_term_to_show<float>(shape);
        expect_one_dropped_term_to_show<Short>(shape);
    }
}

TEST_F(ProductChecks, TellBFromItsTranspose) {
    const Product<float> product{{5, 7, 3}};
    const DeviceBuffer<float> c(product.on_host(3, StoredB::n_by_k));
    EXPECT_EQ(
        ProductCheck(product.a, product.b, product.shape, StoredB::n_by_k).compare(c).mismatch, "");
    EXPECT_NE(ProductCheck(product.a, product.b, product.shape).compare(c).mismatch, "");
}

TEST_F(ProductChecks, OfASampleCatchAnEdgeAPatchAndAnyNaN) {
    const Product<float> product{{50, 70, 2}};
    const ProductCheck check(product.a, product.b, product.shape, StoredB::k_by_n, 0);
    const auto after_adding = [&](float fault, int top, int left, int side) {
        std::vector<float> c = product.on_host(2);
        for (int i = 0; i < side * side; ++i) c[(top + i / side) * 70 + left + i % side] += fault;
        return check.compare(DeviceBuffer<float>(c)).mismatch;
    };
    EXPECT_EQ(after_adding(0, 0, 0, 1), "");
    EXPECT_TRUE(says(after_adding(0.01f, 49, 33, 1), "row 49, column 33"));
    EXPECT_TRUE(says(after_adding(0.01f, 20, 69, 1), "row 20, column 69"));
    EXPECT_NE(after_adding(0.01f, 16, 32, 16), "");
    EXPECT_TRUE(says(after_adding(NAN, 21, 22, 1), "row 21, column 22 is NaN"));
}

TEST_F(ProductChecks, OfAThinProductCompareEveryElement) {
    const Product<float> product{{1, 40, 2}};
    const ProductCheck check(product.a, product.b, product.shape, StoredB::k_by_n, 0);
    EXPECT_EQ(check.compare(DeviceBuffer<float>(product.on_host(2))).mismatch, "");
}

TEST_F(ProductChecks, StopAtUnwrittenOutputAndAtAWrongSize) {
    const Product<float> product{{2, 3, 4}};
    const ProductCheck check(product.a, product.b, product.shape);
    EXPECT_TRUE(says(stop_from([&] { check.require("idle", DeviceBuffer<float>(6)); }),
                     "idle is wrong: row 0, column 0 is NaN or infinite, or was never written"));
    EXPECT_TRUE(says(stop_from([&] { check.compare(DeviceBuffer<float>(5)); }),
                     "C has 5 elements, and the product needs 2 by 3"));
}

}  // namespace
