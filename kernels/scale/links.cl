/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What the tuned kernels share: loops over links and their channels,
 * and the way that a CPU's cores divide the work. */

#include <pixel.cl>

#define FOR_EACH_LINK(step) step (0) step (1) step (2) step (3)

#define FOR_EACH_CHANNEL(c, link) \
  UNROLL \
  for (int c = 0; c < 4; c++) \
    if ((link).channels >> c & 1)

#if SHAPE_CPU
/* Claims the next @per_claim of @count pieces of work, and returns the number of the first. Returns
 * @count once all are taken, after which the caller must claim no more.
 *
 * A core that is busy elsewhere thus takes fewer. The last of the @n_workers to find no work clears
 * the counter @claimed. The counter is unsigned, so no value that a failed command leaves there
 * names a piece outside the picture. */
INLINE int
claim_work (volatile global uint *claimed, int count, int per_claim, uint n_workers)
{
  const uint n_claims = (count + per_claim - 1) / per_claim, claim = atomic_inc (claimed);

  if (claim == n_claims + n_workers - 1)
    atomic_xchg (claimed, 0);
  return claim < n_claims ? claim * per_claim : count;
}
#endif
