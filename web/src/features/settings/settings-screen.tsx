import { useIsFetching } from '@tanstack/react-query';
import { useLocation } from '@tanstack/react-router';
import { type ReactNode, useEffect, useRef } from 'react';
import { useTranslation } from 'react-i18next';
import { Page } from '../../ui/layout/page.tsx';
import { AboutSection } from './about-section.tsx';
import { AppearanceSection } from './appearance-section.tsx';
import { FailuresSection } from './failures-section.tsx';
import { ProblemsSection } from './problems-section.tsx';
import { RootsSection } from './roots-section.tsx';
import { StoresSection } from './stores-section.tsx';

/** The router scrolls to a `#section` before the sections above it have their height, so do it again once they do. */
function useScrollToSection(): void {
  const hash = useLocation({ select: (location) => location.hash });
  const loading = useIsFetching({ predicate: (query) => query.state.data === undefined }) > 0;
  const reached = useRef('');
  useEffect(() => {
    if (loading || reached.current === hash) return;
    const frame = requestAnimationFrame(() => {
      reached.current = hash;
      document.getElementById(hash)?.scrollIntoView();
    });
    return () => cancelAnimationFrame(frame);
  }, [hash, loading]);
}

/** `children` are the sections that other features add. */
export function SettingsScreen({ children }: { children: ReactNode }): ReactNode {
  const { t } = useTranslation();
  useScrollToSection();
  return (
    <Page title={t('nav.settings')} layout="narrow">
      <AppearanceSection />
      <StoresSection />
      <FailuresSection />
      <ProblemsSection />
      <RootsSection />
      {children}
      <AboutSection />
    </Page>
  );
}
