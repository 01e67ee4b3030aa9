const MOST_CACHED = 2000;

type Factory = (values: readonly unknown[]) => unknown;

const factories = new Map<string, Factory>();
let compiledCount = 0;

/** The source of one generated function. Names and literals enter it as bound values, never as text. */
export class Program {
  private readonly lines: string[] = [];
  private readonly values: unknown[] = [];
  private readonly roles: string[] = [];
  private names = 0;

  /**
   * The name under which the code sees a value. V8 tunes a function to what it has called, so programs share their
   * compiled code only when the roles of their values agree as well as their source.
   */
  bind(value: unknown, role = ''): string {
    this.roles.push(role);
    return `k${this.values.push(value) - 1}`;
  }

  name(prefix: string): string {
    return `${prefix}${this.names++}`;
  }

  line(code: string): void {
    this.lines.push(code);
  }

  block(head: string, body: () => void): void {
    this.line(`${head} {`);
    body();
    this.line('}');
  }

  /** Keeps a place for lines that are known only later. */
  placeholder(): (code: string) => void {
    const index = this.lines.push('') - 1;
    return (code) => {
      this.lines[index] += `${code}\n`;
    };
  }

  compile<F>(...parameters: string[]): F {
    const bindings = this.values.map((_, i) => `const k${i} = values[${i}];`);
    const source = [
      "'use strict';",
      ...bindings,
      `return function generated(${parameters}) {`,
      ...this.lines,
      '};',
    ].join('\n');
    const key = `${this.roles}\n${source}`;
    let factory = factories.get(key);
    if (!factory) {
      if (factories.size >= MOST_CACHED) factories.clear();
      // The number keeps V8's own cache, which goes by source alone, from merging programs.
      factory = new Function('values', `${source} // ${compiledCount++}`) as Factory;
      factories.set(key, factory);
    }
    return factory(this.values) as F;
  }
}
