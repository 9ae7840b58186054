import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import type { ProtectionProblem } from '../../../../shared/api/protection.ts';
import { localText } from '../../lib/language.ts';
import { useShortPath } from '../../lib/use-short-path.ts';

export function ProblemText({ problem: { code, path, detail, consent } }: { problem: ProtectionProblem }): ReactNode {
  const { t } = useTranslation('protection');
  const shortPath = useShortPath();
  const values = { detail, path: shortPath(path), consent: consent ? localText(consent) : '' };
  return t(`problems.${consent ? 'untrusted' : code}`, values);
}
