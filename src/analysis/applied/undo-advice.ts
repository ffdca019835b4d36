/**
 * Decides when a lever's loss is reason to undo it. Most levers cost first and save later, so early losses are usual.
 */

const SMALLEST_LOSS_USD = 0.01;
const ENOUGH_CONVERSATIONS = 5;
/** A loss over this, and over a week of the predicted saving, is too dear to wait for more conversations. */
const LARGE_LOSS_USD = 2;
const WEEKS_IN_MONTH = 30 / 7;

/**
 * Whether a loss is repeated or large, even with every assumption in the lever's favour, as in `bestUsd`. `acted` is
 * the number of conversations in which the lever acted.
 */
export function shouldAdviseUndo(bestUsd: number, acted: number, predictedMonthlyUsd = 0): boolean {
  const loss = -bestUsd;
  if (loss >= Math.max(LARGE_LOSS_USD, predictedMonthlyUsd / WEEKS_IN_MONTH)) return true;
  return loss >= SMALLEST_LOSS_USD && acted >= ENOUGH_CONVERSATIONS;
}
