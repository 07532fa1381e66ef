// The built-in functions that the dialect covers, each with the host's answer.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <limits>
#include <numbers>
#include <string>
#include <vector>

namespace assay::test::dialect {

/// Of x, y and z, in the kernel and on the host.
template <class Number>
struct Call {
  std::string expression;
  std::function<Number(Number x, Number y, Number z)> expected;
  double tolerance = 0;  ///< relative, beyond the type's
};
#define CALL(expression, expected, ...)                                                         \
  {                                                                                             \
#expression,                                                                                \
        []([[maybe_unused]] Number x, [[maybe_unused]] Number y,                                \
           [[maybe_unused]] Number z) -> Number { return expected; } __VA_OPT__(, ) __VA_ARGS__ \
  }
#define LIKE_C(expression) CALL(expression, std::expression)

/// With x in (0, 1), y in (1, 3) and z in (-4, 4). `t` is a variable of their type.
inline std::vector<Call<double>> real_calls() {
  using Number = double;
  using std::numbers::pi;
  return {LIKE_C(acos(x)),
          LIKE_C(acosh(y)),
          LIKE_C(asin(x)),
          LIKE_C(asinh(z)),
          LIKE_C(atan(z)),
          LIKE_C(atan2(z, y)),
          LIKE_C(atanh(x)),
          LIKE_C(cbrt(z)),
          LIKE_C(ceil(z)),
          LIKE_C(copysign(x, z)),
          LIKE_C(cos(z)),
          LIKE_C(cosh(z)),
          LIKE_C(erf(z)),
          LIKE_C(erfc(z)),
          LIKE_C(exp(z)),
          LIKE_C(exp2(z)),
          LIKE_C(expm1(z)),
          LIKE_C(fabs(z)),
          LIKE_C(fdim(z, x)),
          LIKE_C(floor(z)),
          LIKE_C(fma(x, y, z)),
          LIKE_C(fmax(x, z)),
          LIKE_C(fmin(x, z)),
          LIKE_C(fmod(z, y)),
          LIKE_C(hypot(y, z)),
          LIKE_C(log(x)),
          LIKE_C(log2(x)),
          LIKE_C(log10(x)),
          LIKE_C(log1p(x)),
          LIKE_C(logb(z)),
          LIKE_C(max(x, z)),
          LIKE_C(min(x, z)),
          LIKE_C(nextafter(x, y)),
          LIKE_C(pow(y, z)),
          LIKE_C(remainder(z, y)),
          LIKE_C(rint(z)),
          LIKE_C(round(z)),
          LIKE_C(sin(z)),
          LIKE_C(sinh(z)),
          LIKE_C(sqrt(y)),
          LIKE_C(tan(x)),
          LIKE_C(tanh(z)),
          LIKE_C(trunc(z)),
          LIKE_C(ldexp(z, 3)),
          LIKE_C(tgamma(y)),
          LIKE_C(lgamma(y)),
          CALL(acospi(x), std::acos(x) / pi),
          CALL(asinpi(x), std::asin(x) / pi),
          CALL(atanpi(z), std::atan(z) / pi),
          CALL(atan2pi(z, y), std::atan2(z, y) / pi),
          CALL(cospi(z), std::cos(pi * z)),
          CALL(sinpi(z), std::sin(pi * z)),
          CALL(tanpi(x / 4), std::tan(pi * x / 4)),
          CALL(exp10(z), std::pow(10, z)),
          CALL(rsqrt(y), 1 / std::sqrt(y)),
          CALL(mad(x, y, z), x * y + z),
          CALL(maxmag(y, z), std::abs(z) > y ? z : y),
          CALL(minmag(y, z), std::abs(z) < y ? z : y),
          CALL(pown(z, (WHOLE)3), z * z * z),
          CALL(powr(y, z), std::pow(y, z)),
          CALL(rootn(z, (WHOLE)3), std::cbrt(z)),
          CALL(fract(z, &t), z - std::floor(z)),
          CALL((fract(z, &t), t), std::floor(z)),
          CALL(modf(z, &t), z - std::trunc(z)),
          CALL(sincos(z, &t), std::sin(z)),
          CALL((sincos(z, &t), t), std::cos(z)),
          CALL(frexp(z, &whole), z / std::exp2(std::logb(z) + 1)),
          CALL(remquo(z, y, &whole), std::remainder(z, y)),
          CALL(TO_T(ilogb(z)), std::logb(z)),
          CALL((lgamma_r(z, &whole), TO_T(whole)), std::tgamma(z) < 0 ? -1 : 1),
          CALL(fmin(nan(NAN_CODE), x), x),
          CALL(clamp(z, x, y), std::clamp(z, x, y)),
          CALL(clamp(z, (ELEMENT)0, (ELEMENT)1), std::clamp(z, 0.0, 1.0)),
          CALL(degrees(z), z * 180 / pi),
          CALL(radians(z), z * pi / 180),
          CALL(mix(y, z, x), y + (z - y) * x),
          CALL(step(x, z), z < x ? 0 : 1),
          CALL(step((ELEMENT)1, z), z < 1 ? 0 : 1),
          CALL(sign(z), z < 0 ? -1 : 1),
          CALL(smoothstep((ELEMENT)0, (ELEMENT)1, x), x * x * (3 - 2 * x)),
          CALL(smoothstep(x, y, y + x), 1),
          CALL(bitselect(x, z, -(x - x)), std::copysign(x, z))};
}

inline std::vector<Call<double>> approximate_calls() {
  using Number = double;
  std::vector<Call<double>> calls;
  for (const char* prefix : {"native_", "half_"}) {
    for (const Call<double>& call : std::vector<Call<double>>{
             LIKE_C(cos(x)), LIKE_C(sin(x)), LIKE_C(tan(x)), LIKE_C(exp(z)), LIKE_C(exp2(z)),
             LIKE_C(log(y)), LIKE_C(log2(y)), LIKE_C(log10(y)), LIKE_C(sqrt(y)),
             CALL(exp10(x), std::pow(10, x)), CALL(divide(z, y), z / y), CALL(recip(y), 1 / y),
             CALL(rsqrt(y), 1 / std::sqrt(y)), CALL(powr(y, x), std::pow(y, x))})
      calls.push_back({prefix + call.expression, call.expected, 1e-3});
  }
  return calls;
}

__extension__ using Wide = __int128;
__extension__ using UnsignedWide = unsigned __int128;

template <class T>
Wide saturated(Wide value) {
  return std::clamp<Wide>(value, std::numeric_limits<T>::min(), std::numeric_limits<T>::max());
}

template <class T>
std::vector<Call<Wide>> integer_calls() {
  using Number = Wide;
  using U = std::make_unsigned_t<T>;
  constexpr int bits = 8 * sizeof(T);
  // The product of two of 64 bits needs all 128, with or without a sign.
  using Product = std::conditional_t<std::is_signed_v<T>, Wide, UnsignedWide>;
  static constexpr auto most = static_cast<Product>(std::numeric_limits<T>::max());
  return {CALL(AS_T(abs(x)), x < 0 ? -x : x),
          CALL(AS_T(abs_diff(x, y)), x < y ? y - x : x - y),
          CALL(add_sat(x, y), saturated<T>(x + y)),
          CALL(sub_sat(x, y), saturated<T>(x - y)),
          CALL(hadd(x, y), (x + y) >> 1),
          CALL(rhadd(x, y), (x + y + 1) >> 1),
          CALL(clamp(x, (T)min(y, z), (T)max(y, z)), std::clamp(x, std::min(y, z), std::max(y, z))),
          CALL(clz(x), std::countl_zero(U(x))),
          CALL(popcount(x), std::popcount(U(x))),
          CALL(mul_hi(x, y), Product(x) * y >> bits),
          CALL(mad_hi(x, y, z), (Product(x) * y >> bits) + z),
          CALL(mad_sat(x, y, z), saturated<T>(std::min<Product>(Product(x) * y + z, most))),
          CALL(rotate(x, y), std::rotl(U(x), y & (bits - 1))),
          CALL(bitselect(x, y, z), (x & ~z) | (y & z)),
          CALL((x & y | ~z) ^ x >> 3, ((x & y) | ~z) ^ (x >> 3))};
}

#undef CALL
#undef LIKE_C

}  // namespace assay::test::dialect
