// The built-in functions of OpenCL C 1.2 that CUDA lacks or means otherwise. Together they would add a
// third to the time of a short build, so the host leaves out each definition whose name the kernel
// does not use: see fixtures/device/unused_definitions.hpp.
// BEGIN ON DEMAND
#define OF_SCALAR template <class T> FUNCTION ScalarOnly<T>
#define ALSO ScalarOnly<T>
#define BITS_OF(T) (8 * (int)sizeof(T))
#define IS_SIGNED(T) (T(-1) < 0)
// Lets the function f of scalars take a vector first, and then vectors, pointers to them or scalars.
#define LANEWISE_GIVING(f, Result)                                                                   \
  template <class T, int N, class... More>                                                           \
  FUNCTION auto f(Vector<T, N> v, More... more) {                                                    \
    Vector<Result, N> all;                                                                           \
    UNROLL for (int i = 0; i < N; ++i) LANE(Result, all, i) = f(LANE(T, v, i), lane_at(more, i)...); \
    return all;                                                                                      \
  }
#define LANEWISE(f) LANEWISE_GIVING(f, T)
#define APPROXIMATE(f, instruction)                       \
  FUNCTION float f(float x) {                             \
    asm(instruction ".approx.ftz.f32 %0, %0;" : "+f"(x)); \
    return x;                                             \
  }                                                       \
  LANEWISE(f)

template <class T> FUNCTION T lane_at(T scalar, int) { return scalar; }
template <class T, int N> FUNCTION T lane_at(Vector<T, N> v, int i) { return LANE(T, v, i); }
template <class T, int N> FUNCTION T* lane_at(Vector<T, N>* v, int i) { return (T*)v + i; }

// T, in a signature that neither takes a vector nor deduces T.
template <class T> struct IfScalar { typedef T type; };
template <class T, int N> struct IfScalar<Vector<T, N>> {};
template <class T> using ScalarOnly = typename IfScalar<T>::type;

template <int bytes> struct Integers;
template <> struct Integers<1> { typedef uchar Unsigned; };
template <> struct Integers<2> { typedef ushort Unsigned; typedef short Signed; };
template <> struct Integers<4> { typedef uint Unsigned; typedef int Signed; };
template <> struct Integers<8> { typedef ulong Unsigned; typedef long Signed; };
template <class T> using Unsigned = typename Integers<sizeof(ScalarOnly<T>)>::Unsigned;

// Mathematics
OF_SCALAR acospi(T x) { return acos(x) * T(M_1_PI); }
OF_SCALAR asinpi(T x) { return asin(x) * T(M_1_PI); }
OF_SCALAR atanpi(T x) { return atan(x) * T(M_1_PI); }
OF_SCALAR atan2pi(T y, ALSO x) { return atan2(y, x) * T(M_1_PI); }
OF_SCALAR tanpi(T x) { return sinpi(x) / cospi(x); }
OF_SCALAR sincos(T x, T* cosine) {
  sincos(x, &x, cosine);
  return x;
}
OF_SCALAR fract(T x, T* whole) {
  *whole = floor(x);
  if (x == 0 || !isfinite(x)) return isnan(x) ? x : copysign(T(0), x);
  return fmin(x - *whole, nextafter(T(1), T(0)));
}
OF_SCALAR lgamma_r(T x, int* sign) {
  *sign = x > 0 ? 1 : x == floor(x) ? 0 : fmod(floor(x), T(2)) == 0 ? 1 : -1;
  return lgamma(x);
}
OF_SCALAR maxmag(T x, ALSO y) { return fabs(x) > fabs(y) ? x : fabs(y) > fabs(x) ? y : fmax(x, y); }
OF_SCALAR minmag(T x, ALSO y) { return fabs(x) < fabs(y) ? x : fabs(y) < fabs(x) ? y : fmin(x, y); }
OF_SCALAR pown(T x, int n) { return pow(x, T(n)); }
OF_SCALAR powr(T x, ALSO y) { return x < 0 ? NAN : pow(x, y); }
OF_SCALAR rootn(T x, int n) {
  const T root = pow(fabs((double)x), 1.0 / n);
  return n % 2 != 0 ? copysign(root, x) : x < 0 || n == 0 ? NAN : root;
}
template <class A, class B, class C> FUNCTION auto mad(A a, B b, C c) { return a * b + c; }
#define nan(code) quiet_nan(code)
FUNCTION float quiet_nan(uint code) { return as_float(0x7fc00000 | code); }
FUNCTION double quiet_nan(ulong code) { return as_double(0x7ff8000000000000 | code); }

// One instruction or two each, which take a subnormal number for zero.
APPROXIMATE(native_exp2, "ex2")
APPROXIMATE(native_log2, "lg2")
APPROXIMATE(native_recip, "rcp")
APPROXIMATE(native_sqrt, "sqrt")
APPROXIMATE(native_rsqrt, "rsqrt")
APPROXIMATE(native_sin, "sin")
APPROXIMATE(native_cos, "cos")
#define native_exp(x) native_exp2((x) * M_LOG2E_F)
#define native_exp10(x) native_exp2((x) * (float)(M_LN10 / M_LN2))
#define native_log(x) (native_log2(x) * M_LN2_F)
#define native_log10(x) (native_log2(x) * (float)(M_LN2 / M_LN10))
#define native_divide(x, y) ((x) * native_recip(y))
#define native_powr(x, y) native_exp2((y) * native_log2(x))
FUNCTION float native_tan(float x) { return __tanf(x); }
#define half_cos cos
#define half_divide native_divide
#define half_exp native_exp
#define half_exp2 native_exp2
#define half_exp10 native_exp10
#define half_log log
#define half_log2 log2
#define half_log10 log10
#define half_powr powr
#define half_recip native_recip
#define half_rsqrt native_rsqrt
#define half_sin sin
#define half_sqrt native_sqrt
#define half_tan tan

// Common functions
OF_SCALAR clamp(T x, ALSO least, ALSO most) { return min(max(x, least), most); }
OF_SCALAR sign(T x) { return isnan(x) ? 0 : x == 0 ? x : copysign(T(1), x); }
OF_SCALAR step_at(T x, ALSO edge) { return x < edge ? 0 : 1; }
#define step(edge, x) step_at(x, edge)
template <class Edge, class T> FUNCTION T smoothstep(Edge from, Edge to, T x) {
  const T t = clamp(T(x - from) / T(to - from), 0, 1);
  return t * t * (3 - 2 * t);
}
template <class A, class B, class C> FUNCTION auto mix(A from, B to, C share) { return from + (to - from) * share; }
template <class T> FUNCTION T degrees(T x) { return x * T(180 / M_PI); }
template <class T> FUNCTION T radians(T x) { return x * T(M_PI / 180); }
OF_SCALAR dot(T a, ALSO b) { return a * b; }
template <class T, int N> FUNCTION T dot(Vector<T, N> a, Vector<T, N> b) {
  T sum = 0;
  UNROLL for (int i = 0; i < N; ++i) sum += LANE(T, a, i) * LANE(T, b, i);
  return sum;
}

// Integers, of any width
// The least value of T, or else the greatest.
OF_SCALAR extreme_of(bool is_least) { return T(Unsigned<T>(IS_SIGNED(T)) << (BITS_OF(T) - 1)) ^ (is_least ? 0 : -1); }
template <class T> FUNCTION Unsigned<T> abs_diff(T x, ALSO y) { return x < y ? Unsigned<T>(y) - x : Unsigned<T>(x) - y; }
#define abs(x) abs_diff(x, 0)
OF_SCALAR popcount(T x) { return sizeof(T) == 8 ? __popcll(x) : __popc(Unsigned<T>(x)); }
OF_SCALAR clz(T x) { return sizeof(T) == 8 ? __clzll(x) : __clz(Unsigned<T>(x)) - (32 - BITS_OF(T)); }
OF_SCALAR rotate(T x, ALSO n) {
  return Unsigned<T>(x) << (n & (BITS_OF(T) - 1)) | Unsigned<T>(x) >> (-n & (BITS_OF(T) - 1));
}
OF_SCALAR hadd(T x, ALSO y) { return (x >> 1) + (y >> 1) + (x & y & 1); }
OF_SCALAR rhadd(T x, ALSO y) { return (x >> 1) + (y >> 1) + ((x | y) & 1); }
OF_SCALAR add_sat(T x, ALSO y) {
  const T sum = Unsigned<T>(x) + y;
  return (sum < x) == (y < 0) ? sum : extreme_of<T>(y < 0);
}
OF_SCALAR sub_sat(T x, ALSO y) {
  const T difference = Unsigned<T>(x) - y;
  return (difference > x) == (y < 0) ? difference : extreme_of<T>(y > 0);
}
OF_SCALAR mul_hi(T x, ALSO y) {
  if constexpr (sizeof(T) == 8) return IS_SIGNED(T) ? __mul64hi(x, y) : __umul64hi(x, y);
  else if constexpr (sizeof(T) == 4) return IS_SIGNED(T) ? __mulhi((int)x, (int)y) : __umulhi(x, y);
  else return (long)x * y >> BITS_OF(T);
}
OF_SCALAR mad_sat(T x, ALSO y, ALSO z) {
  const Unsigned<T> low = (ulong)x * y + z;
  const T high = mul_hi(x, y) + (low < Unsigned<T>(z)) - (z < 0);
  return high == (T(low) < 0 ? T(-1) : 0) ? low : extreme_of<T>(high < 0);
}
#define mad_hi(x, y, z) (mul_hi(x, y) + (z))
#define mul24(x, y) ((x) * (y))
#define mad24 mad
template <class T> FUNCTION auto upsample(T high, Unsigned<T> low) {
  typedef Integers<2 * sizeof(T)> Wide;
  const typename Wide::Unsigned bits = (ulong)high << BITS_OF(T) | low;
  if constexpr (IS_SIGNED(T)) return (typename Wide::Signed)bits;
  else return bits;
}
template <class T, class Condition> FUNCTION ScalarOnly<T> select(T otherwise, ALSO chosen, Condition holds) { return holds ? chosen : otherwise; }
OF_SCALAR bitselect(T otherwise, ALSO chosen, ALSO mask) {
  const auto bits = reinterpreted<Unsigned<T>, T>;
  return reinterpreted<T, Unsigned<T>>(bits(otherwise) & ~bits(mask) | bits(chosen) & bits(mask));
}

// Atomics. CUDA's take no pointer to volatile, and its atomicInc and atomicDec wrap at a bound.
template <class T> FUNCTION T* not_volatile(volatile T* p) { return (T*)p; }
#define atomic_add(p, x) atomicAdd(not_volatile(p), x)
#define atomic_sub(p, x) atomicSub(not_volatile(p), x)
#define atomic_inc(p) atomic_add(p, 1)
#define atomic_dec(p) atomic_sub(p, 1)
#define atomic_min(p, x) atomicMin(not_volatile(p), x)
#define atomic_max(p, x) atomicMax(not_volatile(p), x)
#define atomic_and(p, x) atomicAnd(not_volatile(p), x)
#define atomic_or(p, x) atomicOr(not_volatile(p), x)
#define atomic_xor(p, x) atomicXor(not_volatile(p), x)
#define atomic_xchg(p, x) atomicExch(not_volatile(p), x)
#define atomic_cmpxchg(p, expected, x) atomicCAS(not_volatile(p), expected, x)

// Loads and stores. As in OpenCL, p need only be aligned to an element, so they take one at a time.
template <int N, class T> FUNCTION Vector<T, N> vload(size_t offset, const T* p) {
  Vector<T, N> v;
  UNROLL for (int i = 0; i < N; ++i) LANE(T, v, i) = p[offset * N + i];
  return v;
}
template <int N, class T> FUNCTION void vstore(typename VectorOf<T, N>::type v, size_t offset, T* p) {
  UNROLL for (int i = 0; i < N; ++i) p[offset * N + i] = LANE(T, v, i);
}
FUNCTION float vload_half(size_t offset, const half* p) {
  float value;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(p[offset].bits));
  return value;
}
template <int N> FUNCTION Vector<float, N> vload_half(size_t offset, const half* p) {
  Vector<float, N> v;
  UNROLL for (int i = 0; i < N; ++i) LANE(float, v, i) = vload_half(offset * N + i, p);
  return v;
}
FUNCTION void vstore_half(float value, size_t offset, half* p) {
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(p[offset].bits) : "f"(value));
}
FUNCTION void vstore_half(double value, size_t offset, half* p) {
  asm("cvt.rn.f16.f64 %0, %1;" : "=h"(p[offset].bits) : "d"(value));
}
template <int N, class T> FUNCTION void vstore_half(Vector<T, N> v, size_t offset, half* p) {
  UNROLL for (int i = 0; i < N; ++i) vstore_half(LANE(T, v, i), offset * N + i, p);
}
#define vstore_half_rte vstore_half
#define vload2 vload<2>
#define vload4 vload<4>
#define vload8 vload<8>
#define vload16 vload<16>
#define vstore2 vstore<2>
#define vstore4 vstore<4>
#define vstore8 vstore<8>
#define vstore16 vstore<16>
#define vload_half2 vload_half<2>
#define vload_half4 vload_half<4>
#define vload_half8 vload_half<8>
#define vload_half16 vload_half<16>
#define vstore_half2 vstore_half<2>
#define vstore_half4 vstore_half<4>
#define vstore_half8 vstore_half<8>
#define vstore_half16 vstore_half<16>

// The same functions of vectors
LANEWISE_GIVING(abs_diff, Unsigned<T>)
LANEWISE(acos)
LANEWISE(acosh)
LANEWISE(acospi)
LANEWISE(add_sat)
LANEWISE(asin)
LANEWISE(asinh)
LANEWISE(asinpi)
LANEWISE(atan)
LANEWISE(atan2)
LANEWISE(atan2pi)
LANEWISE(atanh)
LANEWISE(atanpi)
LANEWISE(bitselect)
LANEWISE(cbrt)
LANEWISE(ceil)
LANEWISE(clamp)
LANEWISE(clz)
LANEWISE(copysign)
LANEWISE(cos)
LANEWISE(cosh)
LANEWISE(cospi)
LANEWISE(erf)
LANEWISE(erfc)
LANEWISE(exp)
LANEWISE(exp10)
LANEWISE(exp2)
LANEWISE(expm1)
LANEWISE(fabs)
LANEWISE(fdim)
LANEWISE(floor)
LANEWISE(fma)
LANEWISE(fmax)
LANEWISE(fmin)
LANEWISE(fmod)
LANEWISE(fract)
LANEWISE(frexp)
LANEWISE(hadd)
LANEWISE(hypot)
LANEWISE_GIVING(ilogb, int)
LANEWISE(ldexp)
LANEWISE(lgamma)
LANEWISE(lgamma_r)
LANEWISE(log)
LANEWISE(log10)
LANEWISE(log1p)
LANEWISE(log2)
LANEWISE(logb)
LANEWISE(mad_sat)
LANEWISE(max)
LANEWISE(maxmag)
LANEWISE(min)
LANEWISE(minmag)
LANEWISE(modf)
LANEWISE(mul_hi)
LANEWISE(native_tan)
LANEWISE(nextafter)
LANEWISE(popcount)
LANEWISE(pow)
LANEWISE(pown)
LANEWISE(powr)
LANEWISE_GIVING(quiet_nan, decltype(quiet_nan(T())))
LANEWISE(remainder)
LANEWISE(remquo)
LANEWISE(rhadd)
LANEWISE(rint)
LANEWISE(rootn)
LANEWISE(rotate)
LANEWISE(round)
LANEWISE(rsqrt)
LANEWISE(sign)
LANEWISE(sin)
LANEWISE(sincos)
LANEWISE(sinh)
LANEWISE(sinpi)
LANEWISE(sqrt)
LANEWISE(step_at)
LANEWISE(sub_sat)
LANEWISE(tan)
LANEWISE(tanh)
LANEWISE(tanpi)
LANEWISE(tgamma)
LANEWISE(trunc)
LANEWISE_GIVING(upsample, decltype(upsample(T(), 0)))
#undef OF_SCALAR
#undef ALSO
#undef BITS_OF
#undef IS_SIGNED
#undef LANEWISE
#undef LANEWISE_GIVING
#undef APPROXIMATE
// END ON DEMAND
