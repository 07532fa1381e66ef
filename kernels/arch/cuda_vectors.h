// OpenCL's vector types, and their conversions, for a CUDA compiler. CUDA's own
// have no operators, and stop at four elements.
//
// A union would give each lane both its names, but makes the compiler's code worse.
template <class T, int N> struct VectorLanes;
template <class T> struct VectorLanes<T, 2> { T x, y; };
template <class T> struct VectorLanes<T, 4> { T x, y, z, w; };
template <class T> struct VectorLanes<T, 8> { T s0, s1, s2, s3, s4, s5, s6, s7; };
template <class T> struct VectorLanes<T, 16> { T s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, sa, sb, sc, sd, se, sf; };

template <class T, int N>
struct alignas(sizeof(T) * N < 16 ? sizeof(T) * N : 16) Vector : VectorLanes<T, N> {
  Vector() = default;
  __device__ Vector(T scalar) { UNROLL for (int i = 0; i < N; ++i) LANE(T, *this, i) = scalar; }
  template <class... More>
  __device__ constexpr Vector(T first, T second, More... more) : VectorLanes<T, N>{first, second, T(more)...} {}
#define VECTOR_OPERATOR(op)                                               \
  friend __device__ Vector operator op(Vector a, Vector b) {              \
    UNROLL for (int i = 0; i < N; ++i) LANE(T, a, i) op##= LANE(T, b, i); \
    return a;                                                             \
  }                                                                       \
  __device__ void operator op##=(Vector b) { *this = *this op b; }
  VECTOR_OPERATOR(+) VECTOR_OPERATOR(-) VECTOR_OPERATOR(*) VECTOR_OPERATOR(/) VECTOR_OPERATOR(%)
  VECTOR_OPERATOR(&) VECTOR_OPERATOR(|) VECTOR_OPERATOR(^) VECTOR_OPERATOR(<<) VECTOR_OPERATOR(>>)
  __device__ Vector operator-() const { return *this * T(-1); }
  __device__ Vector operator~() const { return *this ^ T(-1); }
};
template <class T, int N>
struct VectorOf {
  typedef Vector<T, N> type;
};
template <class T>
struct VectorOf<T, 1> {
  typedef T type;
};

template <class To, class From>
FUNCTION To reinterpreted(From from) {
  static_assert(sizeof(To) == sizeof(From), "as_TYPE takes a value of the same size");
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}
template <class To, int N, class From>
FUNCTION Vector<To, N> converted(Vector<From, N> from) {
  Vector<To, N> to;
  UNROLL for (int i = 0; i < N; ++i) LANE(To, to, i) = (To)LANE(From, from, i);
  return to;
}

struct half {
  ushort bits;
};
