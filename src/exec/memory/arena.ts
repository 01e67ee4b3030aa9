const PAGE_BYTES = 1 << 16;
const LOCK = 0;
const FIRST_FREE = 1;
const HIGH_WATER = 2;
const STORED_PAGES = 3;
const HEADER = 4;

/** An arena as it travels to another thread. */
export interface ArenaMemory {
  readonly pages: SharedArrayBuffer;
  /** The header, then each page's owner: 0 when free, negated when the page is stored data. */
  readonly control: Int32Array;
}

declare const WebAssembly: {
  Memory: new (limits: { initial: number; maximum: number; shared: true }) => { buffer: SharedArrayBuffer };
};

/** V8 sends a view to another thread with 32-bit offsets and lengths. */
export const LARGEST_ARENA = 2 ** 32 - PAGE_BYTES;

/** A WebAssembly memory is mapped without a claim on swap. A few plain blocks of this size would make starting a child process fail. */
function reserve(pages: number): SharedArrayBuffer {
  return new WebAssembly.Memory({ initial: pages, maximum: pages, shared: true }).buffer;
}

/** Runs `action` while no other thread holds the lock in `words[0]`. It is held for microseconds. */
export function locked<T>(words: Int32Array, action: () => T): T {
  while (Atomics.compareExchange(words, LOCK, 0, 1) !== 0) Atomics.wait(words, LOCK, 1, 0.05);
  try {
    return action();
  } finally {
    Atomics.store(words, LOCK, 0);
  }
}

/**
 * A handle's memory budget: one block that all its threads and queries take pages from. The system commits a page when
 * it is first touched, and low pages are reused first, so the process holds no more than its peak need, whenever the
 * garbage collector runs.
 */
export class Arena {
  private readonly control: Int32Array;

  constructor(readonly memory: ArenaMemory) {
    this.control = memory.control;
  }

  static create(budget: number): Arena {
    const count = Math.floor(budget / PAGE_BYTES);
    const control = new Int32Array(new SharedArrayBuffer(4 * (HEADER + count)));
    return new Arena({ pages: reserve(count), control });
  }

  /** Working memory, not zeroed; nothing if the budget is spent. */
  allocate(bytes: number, owner: number): Uint8Array | undefined {
    return locked(this.control, () => this.claim(bytes, owner));
  }

  /** Memory for data that could go to disk instead. It may take half of the budget, so that work can always go on. */
  allocateStored(bytes: number, owner: number): Uint8Array | undefined {
    return locked(this.control, () => {
      const pages = this.control[STORED_PAGES] + Math.ceil(bytes / PAGE_BYTES);
      const region = 2 * pages <= this.control.length - HEADER ? this.claim(bytes, -owner) : undefined;
      if (region) this.control[STORED_PAGES] = pages;
      return region;
    });
  }

  /** Gives back working memory. Memory from elsewhere is left to the garbage collector. */
  free(region: Uint8Array): void {
    if (!(region.buffer instanceof SharedArrayBuffer)) return;
    const first = region.byteOffset / PAGE_BYTES;
    locked(this.control, () => {
      for (let page = first; page < first + Math.ceil(region.length / PAGE_BYTES); page++)
        this.control[HEADER + page] = 0;
      this.control[FIRST_FREE] = Math.min(this.control[FIRST_FREE], first);
    });
  }

  freeAll(owner: number): void {
    const control = this.control;
    locked(control, () => {
      for (let page = control[HIGH_WATER] - 1; page >= 0; page--) {
        if (Math.abs(control[HEADER + page]) === owner) {
          if (control[HEADER + page] < 0) control[STORED_PAGES]--;
          control[HEADER + page] = 0;
          control[FIRST_FREE] = Math.min(control[FIRST_FREE], page);
        }
        if (page === control[HIGH_WATER] - 1 && control[HEADER + page] === 0) control[HIGH_WATER] = page;
      }
    });
  }

  get usedBytes(): number {
    return this.control.subarray(HEADER, HEADER + this.control[HIGH_WATER]).filter(Boolean).length * PAGE_BYTES;
  }

  private claim(bytes: number, owner: number): Uint8Array | undefined {
    const control = this.control;
    const wanted = Math.ceil(bytes / PAGE_BYTES);
    while (control[HEADER + control[FIRST_FREE]]) control[FIRST_FREE]++;
    for (let page = control[FIRST_FREE], run = 0; HEADER + page < control.length; page++) {
      run = control[HEADER + page] === 0 ? run + 1 : 0;
      if (run < wanted) continue;
      for (let taken = page - run + 1; taken <= page; taken++) control[HEADER + taken] = owner;
      control[HIGH_WATER] = Math.max(control[HIGH_WATER], page + 1);
      return new Uint8Array(this.memory.pages, (page - run + 1) * PAGE_BYTES, bytes);
    }
    return undefined;
  }
}
