import { useSyncExternalStore } from "react";

/** State that outlives the components that show it. It is in memory only. */
export function createStore<Value>(value: Value) {
  const listeners = new Set<() => void>();
  const get = () => value;

  function set(next: Value) {
    value = next;
    listeners.forEach((listener) => listener());
  }

  function subscribe(listener: () => void) {
    listeners.add(listener);
    return () => void listeners.delete(listener);
  }

  return { get, set, useValue: () => useSyncExternalStore(subscribe, get) };
}
