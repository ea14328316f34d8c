/** Returns a seeded generator of integers from 0 to below `limit`. */
export function createRandomInt(seed: number): (limit: number) => number {
  let state = seed * 7919 + 1;
  return (limit) => Math.floor(((state = (state * 48271) % 2147483647) / 2147483647) * limit);
}
