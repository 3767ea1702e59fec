/** A small seeded generator (a 32-bit counter through an integer hash), so that a run can be repeated. */
export function seeded(seed) {
  let counter = seed >>> 0;
  function below(limit) {
    counter = (counter + 0x9e3779b9) >>> 0;
    let bits = Math.imul(counter ^ (counter >>> 16), 0x21f0aaad);
    bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
    return ((bits ^ (bits >>> 15)) >>> 0) % limit;
  }
  function shuffle(items) {
    const left = [...items];
    return items.map(() => left.splice(below(left.length), 1)[0]);
  }
  return { below, shuffle, pick: (items) => items[below(items.length)] };
}
