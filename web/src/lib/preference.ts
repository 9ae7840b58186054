import { useSyncExternalStore } from 'react';

/** A choice that this browser remembers. */
export interface Preference<Value extends string> {
  get(): Value;
  set(value: Value): void;
  subscribe(listener: () => void): () => void;
}

/** The first of `choices` is the default. */
export function preference<const Value extends string>(name: string, choices: [Value, ...Value[]]): Preference<Value> {
  const key = `rewindow.${name}`;
  const listeners = new Set<() => void>();
  let current = choices.find((choice) => choice === localStorage.getItem(key)) ?? choices[0];
  return {
    get: () => current,
    set(value) {
      current = value;
      localStorage.setItem(key, value);
      for (const listener of listeners) listener();
    },
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}

export function usePreference<Value extends string>({ get, subscribe }: Preference<Value>): Value {
  return useSyncExternalStore(subscribe, get);
}
