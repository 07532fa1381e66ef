// Read-only images of four floats to a texel: OpenCL's images, and CUDA's texture objects.
//
//   IMAGE                     the type of such a kernel parameter
//   READ_TEXEL(image, x, y)   the float4 at these whole coordinates
#ifdef IS_OPENCL

#define IMAGE __read_only image2d_t
__constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
#define READ_TEXEL(image, x, y) read_imagef(image, nearest, (int2)(x, y))

#else

#define IMAGE cudaTextureObject_t
#define READ_TEXEL(image, x, y) as_float4(tex2D<Texel>(image, (float)(x), (float)(y)))

#endif
