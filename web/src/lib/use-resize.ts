import { type RefObject, useEffectEvent, useLayoutEffect, useRef } from 'react';

/** Gives a ref, and calls back when its element first has a size and whenever that changes. */
export function useResize<Target extends HTMLElement = HTMLElement>(
  onResize: (element: Target) => void,
): RefObject<Target | null> {
  const ref = useRef<Target>(null);
  const notify = useEffectEvent(() => ref.current && onResize(ref.current));
  useLayoutEffect(() => {
    const observer = new ResizeObserver(() => notify());
    if (ref.current) observer.observe(ref.current);
    return () => observer.disconnect();
  }, []);
  return ref;
}
