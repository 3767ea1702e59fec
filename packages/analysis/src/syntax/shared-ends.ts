/** The engine compares a stretch of this length much faster than a loop compares its characters. */
const STRIDE = 2048;

/** How many characters two texts share at their starts. */
export function sharedHead(one: string, other: string): number {
  const most = Math.min(one.length, other.length);
  let head = 0;
  while (head + STRIDE <= most && one.slice(head, head + STRIDE) === other.slice(head, head + STRIDE)) head += STRIDE;
  while (head < most && one.charCodeAt(head) === other.charCodeAt(head)) head++;
  return head;
}

/** How many characters two texts share at their ends. */
export function sharedTail(one: string, other: string): number {
  const most = Math.min(one.length, other.length);
  let tail = 0;
  const strideOf = (text: string) => text.slice(text.length - tail - STRIDE, text.length - tail);
  while (tail + STRIDE <= most && strideOf(one) === strideOf(other)) tail += STRIDE;
  while (tail < most && one.charCodeAt(one.length - 1 - tail) === other.charCodeAt(other.length - 1 - tail)) tail++;
  return tail;
}

/** What two texts share at their starts, and what the rest shares at its end. Undefined unless that is more than half. */
export function sharedEnds(before: string, after: string): { head: number; tail: number } | undefined {
  const head = sharedHead(before, after);
  const tail = sharedTail(before.slice(head), after.slice(head));
  return 2 * (head + tail) > Math.max(before.length, after.length) ? { head, tail } : undefined;
}
