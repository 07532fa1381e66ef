// Stands for the standard headers that a .cu file includes, since NVRTC has none of the host's.
#include "cuda_constants.h"

typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long long int64_t;
typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef unsigned uint32_t;
typedef unsigned long long uint64_t;
typedef unsigned long long uintptr_t;
typedef unsigned uint;
namespace std {
using ::int8_t, ::int16_t, ::int32_t, ::int64_t, ::uint8_t, ::uint16_t, ::uint32_t, ::uint64_t, ::uintptr_t, ::size_t;
using ::abs, ::ceil, ::cos, ::erf, ::exp, ::exp2, ::fabs, ::floor, ::fma, ::fmax, ::fmin, ::isfinite, ::isinf, ::isnan;
using ::log, ::log2, ::max, ::min, ::pow, ::round, ::sin, ::sqrt, ::tanh;
}
