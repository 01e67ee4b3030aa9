/** Seeded random values from a 32-bit counter passed through an integer hash. */
export class Random {
  constructor(seed) {
    this.counter = scramble(seed) | 0;
  }

  /** From 0 up to, and not including, 1. */
  fraction() {
    this.counter = (this.counter + 0x9e3779b9) | 0;
    return scramble(this.counter) / 2 ** 32;
  }

  below(limit) {
    return Math.floor(this.fraction() * limit);
  }

  chance(probability) {
    return this.fraction() < probability;
  }

  pick(values) {
    return values[this.below(values.length)];
  }

  /** Favours the first values: of 200, the first comes up one time in six. */
  pickSkewed(values) {
    const x = this.fraction();
    return values[Math.floor(x * x * x * values.length)];
  }
}

/** Mixes the bits of a 32-bit integer, one to one. */
export function scramble(value) {
  let x = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  x = Math.imul(x ^ (x >>> 13), 0xc2b2ae35);
  return (x ^ (x >>> 16)) >>> 0;
}
