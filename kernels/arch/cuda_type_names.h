// The names that OpenCL has for each type and width. They are macros, which cost a kernel nothing
// unless it uses them, and which hide CUDA's own float4 and its like.
typedef float4 Texel;  // what a texture gives
template <class T> using Vector2 = Vector<T, 2>;
template <class T> using Vector4 = Vector<T, 4>;
template <class T> using Vector8 = Vector<T, 8>;
template <class T> using Vector16 = Vector<T, 16>;

#define as_char(x) reinterpreted<char>(x)
#define convert_char(x) ((char)(x))
#define char2 Vector2<char>
#define make_char2 char2
#define as_char2(x) reinterpreted<char2>(x)
#define convert_char2(x) (converted<char, 2>(x))
#define char4 Vector4<char>
#define make_char4 char4
#define as_char4(x) reinterpreted<char4>(x)
#define convert_char4(x) (converted<char, 4>(x))
#define char8 Vector8<char>
#define as_char8(x) reinterpreted<char8>(x)
#define convert_char8(x) (converted<char, 8>(x))
#define char16 Vector16<char>
#define as_char16(x) reinterpreted<char16>(x)
#define convert_char16(x) (converted<char, 16>(x))

#define as_uchar(x) reinterpreted<uchar>(x)
#define convert_uchar(x) ((uchar)(x))
#define uchar2 Vector2<uchar>
#define make_uchar2 uchar2
#define as_uchar2(x) reinterpreted<uchar2>(x)
#define convert_uchar2(x) (converted<uchar, 2>(x))
#define uchar4 Vector4<uchar>
#define make_uchar4 uchar4
#define as_uchar4(x) reinterpreted<uchar4>(x)
#define convert_uchar4(x) (converted<uchar, 4>(x))
#define uchar8 Vector8<uchar>
#define as_uchar8(x) reinterpreted<uchar8>(x)
#define convert_uchar8(x) (converted<uchar, 8>(x))
#define uchar16 Vector16<uchar>
#define as_uchar16(x) reinterpreted<uchar16>(x)
#define convert_uchar16(x) (converted<uchar, 16>(x))

#define as_short(x) reinterpreted<short>(x)
#define convert_short(x) ((short)(x))
#define short2 Vector2<short>
#define make_short2 short2
#define as_short2(x) reinterpreted<short2>(x)
#define convert_short2(x) (converted<short, 2>(x))
#define short4 Vector4<short>
#define make_short4 short4
#define as_short4(x) reinterpreted<short4>(x)
#define convert_short4(x) (converted<short, 4>(x))
#define short8 Vector8<short>
#define as_short8(x) reinterpreted<short8>(x)
#define convert_short8(x) (converted<short, 8>(x))
#define short16 Vector16<short>
#define as_short16(x) reinterpreted<short16>(x)
#define convert_short16(x) (converted<short, 16>(x))

#define as_ushort(x) reinterpreted<ushort>(x)
#define convert_ushort(x) ((ushort)(x))
#define ushort2 Vector2<ushort>
#define make_ushort2 ushort2
#define as_ushort2(x) reinterpreted<ushort2>(x)
#define convert_ushort2(x) (converted<ushort, 2>(x))
#define ushort4 Vector4<ushort>
#define make_ushort4 ushort4
#define as_ushort4(x) reinterpreted<ushort4>(x)
#define convert_ushort4(x) (converted<ushort, 4>(x))
#define ushort8 Vector8<ushort>
#define as_ushort8(x) reinterpreted<ushort8>(x)
#define convert_ushort8(x) (converted<ushort, 8>(x))
#define ushort16 Vector16<ushort>
#define as_ushort16(x) reinterpreted<ushort16>(x)
#define convert_ushort16(x) (converted<ushort, 16>(x))

#define as_int(x) reinterpreted<int>(x)
#define convert_int(x) ((int)(x))
#define int2 Vector2<int>
#define make_int2 int2
#define as_int2(x) reinterpreted<int2>(x)
#define convert_int2(x) (converted<int, 2>(x))
#define int4 Vector4<int>
#define make_int4 int4
#define as_int4(x) reinterpreted<int4>(x)
#define convert_int4(x) (converted<int, 4>(x))
#define int8 Vector8<int>
#define as_int8(x) reinterpreted<int8>(x)
#define convert_int8(x) (converted<int, 8>(x))
#define int16 Vector16<int>
#define as_int16(x) reinterpreted<int16>(x)
#define convert_int16(x) (converted<int, 16>(x))

#define as_uint(x) reinterpreted<uint>(x)
#define convert_uint(x) ((uint)(x))
#define uint2 Vector2<uint>
#define make_uint2 uint2
#define as_uint2(x) reinterpreted<uint2>(x)
#define convert_uint2(x) (converted<uint, 2>(x))
#define uint4 Vector4<uint>
#define make_uint4 uint4
#define as_uint4(x) reinterpreted<uint4>(x)
#define convert_uint4(x) (converted<uint, 4>(x))
#define uint8 Vector8<uint>
#define as_uint8(x) reinterpreted<uint8>(x)
#define convert_uint8(x) (converted<uint, 8>(x))
#define uint16 Vector16<uint>
#define as_uint16(x) reinterpreted<uint16>(x)
#define convert_uint16(x) (converted<uint, 16>(x))

#define as_long(x) reinterpreted<long>(x)
#define convert_long(x) ((long)(x))
#define long2 Vector2<long>
#define make_long2 long2
#define as_long2(x) reinterpreted<long2>(x)
#define convert_long2(x) (converted<long, 2>(x))
#define long4 Vector4<long>
#define make_long4 long4
#define as_long4(x) reinterpreted<long4>(x)
#define convert_long4(x) (converted<long, 4>(x))
#define long8 Vector8<long>
#define as_long8(x) reinterpreted<long8>(x)
#define convert_long8(x) (converted<long, 8>(x))
#define long16 Vector16<long>
#define as_long16(x) reinterpreted<long16>(x)
#define convert_long16(x) (converted<long, 16>(x))

#define as_ulong(x) reinterpreted<ulong>(x)
#define convert_ulong(x) ((ulong)(x))
#define ulong2 Vector2<ulong>
#define make_ulong2 ulong2
#define as_ulong2(x) reinterpreted<ulong2>(x)
#define convert_ulong2(x) (converted<ulong, 2>(x))
#define ulong4 Vector4<ulong>
#define make_ulong4 ulong4
#define as_ulong4(x) reinterpreted<ulong4>(x)
#define convert_ulong4(x) (converted<ulong, 4>(x))
#define ulong8 Vector8<ulong>
#define as_ulong8(x) reinterpreted<ulong8>(x)
#define convert_ulong8(x) (converted<ulong, 8>(x))
#define ulong16 Vector16<ulong>
#define as_ulong16(x) reinterpreted<ulong16>(x)
#define convert_ulong16(x) (converted<ulong, 16>(x))

#define as_float(x) reinterpreted<float>(x)
#define convert_float(x) ((float)(x))
#define float2 Vector2<float>
#define make_float2 float2
#define as_float2(x) reinterpreted<float2>(x)
#define convert_float2(x) (converted<float, 2>(x))
#define float4 Vector4<float>
#define make_float4 float4
#define as_float4(x) reinterpreted<float4>(x)
#define convert_float4(x) (converted<float, 4>(x))
#define float8 Vector8<float>
#define as_float8(x) reinterpreted<float8>(x)
#define convert_float8(x) (converted<float, 8>(x))
#define float16 Vector16<float>
#define as_float16(x) reinterpreted<float16>(x)
#define convert_float16(x) (converted<float, 16>(x))

#define as_double(x) reinterpreted<double>(x)
#define convert_double(x) ((double)(x))
#define double2 Vector2<double>
#define make_double2 double2
#define as_double2(x) reinterpreted<double2>(x)
#define convert_double2(x) (converted<double, 2>(x))
#define double4 Vector4<double>
#define make_double4 double4
#define as_double4(x) reinterpreted<double4>(x)
#define convert_double4(x) (converted<double, 4>(x))
#define double8 Vector8<double>
#define as_double8(x) reinterpreted<double8>(x)
#define convert_double8(x) (converted<double, 8>(x))
#define double16 Vector16<double>
#define as_double16(x) reinterpreted<double16>(x)
#define convert_double16(x) (converted<double, 16>(x))
