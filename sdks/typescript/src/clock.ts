let origin = performance.timeOrigin;

/** Milliseconds since 1970, with a fraction. OpenTelemetry has whole ones, in which quick stages lose their order. */
export function now(): number {
  const elapsed = performance.now();
  const wall = Date.now();
  // The machine slept, or its clock was set.
  if (Math.abs(origin + elapsed - wall) > 50) origin = wall - elapsed;
  return origin + elapsed;
}
