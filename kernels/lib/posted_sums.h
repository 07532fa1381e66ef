// Sums as notices of lookback_board.h.
//
//   REAL          float or double
//   NOTICE_BITS   the bits of a REAL
#include "lookback_board.h"

typedef union {
  REAL sum;
  Notice bits;
} PostedSum;

// The bits are inverted, so the one sum that would read as "not yet" is a NaN; another stands in.
FUNCTION void post_sum(__global Notice* place, REAL sum) {
  PostedSum posted;
  posted.sum = sum;
  post(place, ~posted.bits == 0 ? 1 : ~posted.bits);
}

FUNCTION REAL sum_in(Notice notice) {
  PostedSum posted;
  posted.bits = ~notice;
  return posted.sum;
}
