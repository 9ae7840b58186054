import { useEffect, useState } from 'react';

const PAUSE_MS = 250;

/** The value as it was when the typing last paused. */
export function useDebounced<Value>(value: Value): Value {
  const [settled, settle] = useState(value);
  useEffect(() => {
    const timer = setTimeout(settle, PAUSE_MS, value);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}
