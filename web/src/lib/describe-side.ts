import { t } from 'i18next';
import type { Side } from '../../../shared/model.ts';

/** Why a side is inferred or unknown. Undefined when it is exact. */
export function doubtAbout(side: Side): string | undefined {
  if (side.state === 'unknown') return t(`unknownReasons.${side.reason}`);
  if (side.certainty === 'exact') return undefined;
  return side.reason ? t(`inferredReasons.${side.reason}`) : t('certainty.inferredHint');
}
