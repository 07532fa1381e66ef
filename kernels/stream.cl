// The four STREAM kernels. Each work-item moves one vector of WIDTH elements of type ELEMENT.
typedef VECTOR(ELEMENT, WIDTH) Pack;

#define COPY(b, c, q) (b)
#define SCALE(b, c, q) ((q) * (b))
#define ADD(b, c, q) ((b) + (c))
#define TRIAD(b, c, q) ((b) + (q) * (c))

KERNEL void stream(__global ELEMENT* restrict a, __global const ELEMENT* restrict b,
                   __global const ELEMENT* restrict c, ELEMENT q, ulong n) {
  const ulong pack = get_global_id(0);
  if (pack < n / WIDTH) {
    ((__global Pack*)a)[pack] =
        OPERATION(((__global const Pack*)b)[pack], ((__global const Pack*)c)[pack], q);
  } else {
    for (ulong i = pack * WIDTH; i < n; ++i) a[i] = OPERATION(b[i], c[i], q);
  }
}
