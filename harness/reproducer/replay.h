/* What main needs beside the driver: arguments, files, and comparing outputs. */
#include <math.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_WRONG = 1, EXIT_USAGE = 2, POISON = 0xff, STAGING_BYTES = 32 << 20, MAX_QUEUES = 16 };

static inline void stop(int status, const char* format, ...) {
  va_list values;
  va_start(values, format);
  vfprintf(stderr, format, values);
  va_end(values);
  fputc('\n', stderr);
  exit(status);
}

static inline FILE* open_file(const char* name, const char* mode) {
  FILE* file = fopen(name, mode);
  if (!file) perror(name);
  if (!file) stop(EXIT_USAGE, "run this in the reproducer's own folder");
  return file;
}

static inline void read_exactly(void* to, size_t bytes, FILE* file) {
  if (fread(to, 1, bytes, file) != bytes) stop(EXIT_USAGE, "a data file is cut short");
}

static inline char* pageable(size_t bytes) {
  char* memory = (char*)malloc(bytes + 4096);
  if (!memory) stop(EXIT_USAGE, "the host has no room for %zu bytes", bytes);
  return memory + 4096 - (uintptr_t)memory % 4096;
}

/* With a zero after the last byte. */
static inline char* read_whole(const char* name, size_t* bytes) {
  FILE* file = open_file(name, "rb");
  fseek(file, 0, SEEK_END);
  *bytes = (size_t)ftell(file);
  rewind(file);
  char* text = pageable(*bytes + 1);
  read_exactly(text, *bytes, file);
  text[*bytes] = 0;
  fclose(file);
  return text;
}

static inline void load(char* host, size_t bytes, const char* name) {
  FILE* file = open_file(name, "rb");
  read_exactly(host, bytes, file);
  fclose(file);
}

/* A kernel's arguments, and the sizes of a launch. */
typedef struct {
  uint64_t bits;
  size_t size;
} Arg;
typedef struct {
  size_t n[3];
} Dim;

static inline Dim dim(size_t x, size_t y, size_t z) {
  Dim size = {{x, y, z}};
  return size;
}

static inline Arg arg_of(const void* value, size_t size) {
  Arg arg = {0, size};
  memcpy(&arg.bits, value, size);
  return arg;
}

typedef struct {
  size_t size;
  int digits;
  double (*at)(const char*, size_t);
} Type;
/* f32(1.5f) is an argument, and of_f32 the type of an array. A narrow real is given by its bits. */
#define DEFINE_TYPE(name, T, value_of)                                     \
  static inline Arg name(T value) { return arg_of(&value, sizeof value); } \
  static inline double name##_at(const char* data, size_t i) {             \
    return value_of(((const T*)data)[i]);                                  \
  }                                                                        \
  static inline Type of_##name(void) {                                     \
    Type type = {sizeof(T), sizeof(T) == 8 ? 17 : 10, name##_at};          \
    return type;                                                           \
  }
#define DEFINE_INTEGERS(bits)                 \
  DEFINE_TYPE(i##bits, int##bits##_t, (double)) \
  DEFINE_TYPE(u##bits, uint##bits##_t, (double))

static inline double narrow_value(unsigned bits, int exponent_bits, int fraction_bits) {
  const unsigned one = 1U << fraction_bits;
  const unsigned sign = one << exponent_bits;
  const unsigned magnitude = bits % sign;
  const int exponent = (int)(magnitude / one);
  const int bias = (1 << (exponent_bits - 1)) - 1;
    double size = ldexp(magnitude % one + (exponent > 0 ? one : 0),
                      (exponent > 0 ? exponent : 1) - bias - fraction_bits);
/* f8 has no infinity, and only its last pattern is not a number. */
  if (magnitude >= (sign == 0x80 ? sign - 1 : sign - one))
    size = magnitude == sign - one ? INFINITY : NAN;
  return bits < sign ? size : -size;
}
#define F16_VALUE(bits) narrow_value(bits, 5, 10)
#define BF16_VALUE(bits) narrow_value(bits, 8, 7)
#define F8_VALUE(bits) narrow_value(bits, 4, 3)

DEFINE_TYPE(f64, double, (double))
DEFINE_TYPE(f32, float, (double))
DEFINE_TYPE(f16, uint16_t, F16_VALUE)
DEFINE_TYPE(bf16, uint16_t, BF16_VALUE)
DEFINE_TYPE(f8, uint8_t, F8_VALUE)
DEFINE_INTEGERS(8)
DEFINE_INTEGERS(16)
DEFINE_INTEGERS(32)
DEFINE_INTEGERS(64)

#define LAUNCH(queue, kernel, groups, group_size, ...)                                   \
  do {                                                                                   \
    Arg args[] = {{0, 0}, __VA_ARGS__};                                                  \
    launch(queue, kernel, groups, group_size, args + 1, sizeof args / sizeof *args - 1); \
  } while (0)

/* A number or a part of a name. With neither: the device that failed if it is here, or the first.
 */
static inline int choose_device(const char* wanted, char names[][256], int count, int failed_index,
                                const char* failed_name) {
  int chosen = -1;
  if (!wanted) {
    if (failed_index < count && strstr(names[failed_index], failed_name)) chosen = failed_index;
    for (int i = 0; i < count && chosen < 0; ++i)
      if (strstr(names[i], failed_name)) chosen = i;
    if (chosen < 0) chosen = 0;
  } else if (*wanted && strlen(wanted) < 3 && strspn(wanted, "0123456789") == strlen(wanted)) {
    chosen = atoi(wanted);
  } else {
    for (int i = 0; i < count && chosen < 0; ++i)
      if (strstr(names[i], wanted)) chosen = i;
  }
  if (chosen < 0 || chosen >= count) {
    for (int i = 0; i < count; ++i) fprintf(stderr, "device %d: %s\n", i, names[i]);
    stop(EXIT_USAGE,
         count ? "give one of these numbers, or a part of a name" : "there is no device");
  }
  printf("device %d: %s\n", chosen, names[chosen]);
  return chosen;
}

#ifdef __CUDACC__
#include "replay_cuda.h"
#else
#include "replay_opencl.h"
#endif

/* Inputs and outputs pass through one pinned buffer, as they do in assay. */
static inline char* staging(void) {
  static char* memory;
  if (!memory) memory = pinned(STAGING_BYTES);
  return memory;
}

static inline size_t piece_of(size_t left) {
  return left < STAGING_BYTES ? left : (size_t)STAGING_BYTES;
}

static inline void write_from_file(Buffer to, size_t offset, size_t bytes, const char* name) {
  FILE* file = open_file(name, "rb");
  for (size_t done = 0; done < bytes; done += STAGING_BYTES) {
    read_exactly(staging(), piece_of(bytes - done), file);
    write_buffer(0, to, offset + done, piece_of(bytes - done), staging());
    finish(0);
  }
  fclose(file);
}

static inline const char* read_piece(Buffer from, size_t offset, size_t bytes) {
  memset(staging(), POISON, bytes);
  read_buffer(0, from, offset, bytes, staging());
  finish(0);
  return staging();
}

/* An output is in `buffer`, or else at `host`. */
static inline void save(Buffer buffer, const char* host, size_t bytes, const char* name) {
  FILE* file = open_file(name, "wb");
  for (size_t done = 0; done < bytes; done += STAGING_BYTES) {
    const size_t piece = piece_of(bytes - done);
    fwrite(buffer ? read_piece(buffer, done, piece) : host + done, 1, piece, file);
  }
  if (ferror(file) || fclose(file) != 0) stop(EXIT_USAGE, "cannot write %s", name);
  printf("saved %s\n", name);
}

/* A file of expected values is a list of blocks. After one that has_values come a value and a
   tolerance for each element. Any other has a hash, of all its values if its tolerance is 0, and
   else of its infinities beside a sum of the rest. */
typedef struct {
  uint64_t first, count, has_values, hash;
  double sum, tolerance;
} Block;

static inline int block_is_right(const Block* block, const char* data, Type type) {
  uint64_t hash = 0;
  double sum = 0;
  for (size_t i = 0; i < block->count; ++i) {
    const double value = type.at(data, i) + 0.0; /* -0 counts as 0 */
    const double hashed = block->tolerance == 0 || isinf(value) ? value : 0;
    hash = (hash ^ f64(hashed).bits) * 0x9e3779b97f4a7c15u + 1;
    hash ^= hash >> 32;
    sum += isinf(value) ? 0 : value;
  }
  return hash == block->hash && (block->tolerance == 0 || fabs(sum - block->sum) <= block->tolerance);
}

static int is_wrong;

static inline void expect(const char* array, Buffer buffer, const char* host, size_t count,
                          Type type, const char* name) {
  FILE* file = open_file(name, "rb");
  const char* piece = host;
  size_t piece_start = host ? 0 : SIZE_MAX;
  size_t values = 0, wrong_values = 0, blocks = 0, wrong_blocks = 0;
  Block block;
  while (fread(&block, sizeof block, 1, file) == 1) {
    const size_t offset = block.first * type.size;
    if (buffer && offset - offset % STAGING_BYTES != piece_start) {
      piece_start = offset - offset % STAGING_BYTES;
      piece = read_piece(buffer, piece_start, piece_of(count * type.size - piece_start));
    }
    const char* data = piece + (offset - piece_start);
    if (!block.has_values) {
      ++blocks;
      if (!block_is_right(&block, data, type) && wrong_blocks++ < 3)
        printf("%s[%zu] to %s[%zu] are not all right\n", array, (size_t)block.first, array,
               (size_t)(block.first + block.count - 1));
      continue;
    }
    for (size_t i = 0; i < block.count; ++i, ++values) {
      double expected[2];
      read_exactly(expected, sizeof expected, file);
      const double got = type.at(data, i);
      if (got == expected[0] || (isnan(got) && isnan(expected[0]))) continue;
      if (isfinite(got - expected[0]) && fabs(got - expected[0]) <= expected[1]) continue;
      if (wrong_values++ < 3)
        printf("%s[%zu] is %.*g, expected %.*g (tolerance %.3g)\n", array, (size_t)block.first + i,
               type.digits, got, type.digits, expected[0], expected[1]);
    }
  }
  fclose(file);
  if (values == 0) stop(EXIT_USAGE, "%s is cut short", name);
  printf("%s: %zu wrong of %zu elements compared", array, wrong_values, values);
  if (blocks) printf(", and %zu of %zu blocks that sum up the rest", wrong_blocks, blocks);
  if (!blocks && values < count) printf(", out of %zu", count);
  putchar('\n');
  if (wrong_values || wrong_blocks) is_wrong = 1;
}

/* The number of rounds that the command line asks for. */
static inline long start(int argc, char** argv) {
  setvbuf(stdout, NULL, _IONBF, 0); /* so that the last line tells where a crash was */
  char* end = NULL;
  const long rounds = argc > 2 ? strtol(argv[2], &end, 10) : 1;
  if (argc > 3 || rounds < 1 || (end && *end) || (argc > 1 && argv[1][0] == '-'))
    stop(EXIT_USAGE, "usage: %s [DEVICE [ROUNDS]]", argv[0]);
  return rounds;
}
