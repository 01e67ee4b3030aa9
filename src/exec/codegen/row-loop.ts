import {
  type Call,
  type Cast,
  type Column,
  type Expr,
  fromPlain,
  type Membership,
  overloadOf,
} from '../../plan/expressions.js';
import { implementationOf } from '../../plan/typing.js';
import type { Settings } from '../../values/descriptors.js';
import { SluiceError } from '../../values/errors.js';
import { unpackValue } from '../../values/packing.js';
import { Text } from '../../values/text.js';
import { storageOf, typeName } from '../../values/types.js';
import { Program } from './compile.js';
import { membershipTest } from './membership.js';

/**
 * Writes a loop over the rows `i` of `batch`. NULL is never a value in it but a jump: the code for an expression
 * either leaves a value in a variable or runs `onNull`, so numbers stay unboxed.
 */
export class RowLoop {
  readonly program = new Program();
  private readonly prologue = this.program.placeholder();
  private readonly opened = new Set<number>();
  private readonly positions: ReadonlyMap<number, number>;

  constructor(
    columns: readonly Column[],
    private readonly settings: Settings,
  ) {
    this.positions = new Map(columns.map(({ id }, position) => [id, position]));
  }

  forEachRow(body: () => void): void {
    this.program.block('for (let i = 0, count = batch.count; i < count; i++)', body);
  }

  /** Runs `body`, which may leave early with the statement it is given. */
  escapable(body: (leave: string) => void): void {
    const label = this.program.name('block');
    this.program.block(`${label}:`, () => body(`break ${label};`));
  }

  /** Writes the code for an expression, and names the variable that holds its value. */
  value(expr: Expr, onNull: string): string {
    switch (expr.kind) {
      case 'column':
        return this.column(expr, onNull);
      case 'constant':
        if (expr.value === null) this.program.line(onNull);
        return this.program.bind(fromPlain(expr.value));
      case 'call':
      case 'cast':
        return this.call(expr, onNull);
      case 'and':
      case 'or':
        return this.logic(expr.args, expr.kind === 'or', onNull);
      case 'case':
        return this.choice(expr.args, onNull);
      case 'coalesce':
        return this.firstValue(expr.args, onNull);
      case 'in':
        return this.membership(expr, onNull);
      case 'subquery':
        throw new SluiceError('INTERNAL', 'a subquery was not turned into a join');
    }
  }

  /** The value, or `null` itself. */
  valueOrNull(expr: Expr): string {
    const result = this.variable('null');
    this.escapable((leave) => this.program.line(`${result} = ${this.value(expr, leave)};`));
    return result;
  }

  /** Goes on only where the condition is true. */
  require(condition: Expr, otherwise: string): void {
    this.program.line(`if (!${this.value(condition, otherwise)}) ${otherwise}`);
  }

  private variable(initial: string): string {
    const name = this.program.name('v');
    this.program.line(`let ${name} = ${initial};`);
    return name;
  }

  private column({ id, name, type }: Column, onNull: string): string {
    const position = this.positions.get(id);
    if (position === undefined) throw new SluiceError('INTERNAL', `the plan lost the column ${name}`);
    const vector = `c${position}`;
    const storage = storageOf(type);
    if (!this.opened.has(position)) {
      this.opened.add(position);
      this.prologue(`const ${vector} = batch.vector(${position});`);
      const arrays = storage === 'number' ? ['values'] : ['bytes', 'starts', 'ends'];
      for (const array of arrays) this.prologue(`const ${vector}${array} = ${vector}.${array};`);
    }
    if (storage === 'number') {
      const value = this.variable(`${vector}values[i]`);
      if (type.kind === 'boolean') {
        this.program.line(`if (${value} !== ${value}) ${onNull}`);
        return this.variable(`${value} !== 0`);
      }
      this.program.line(
        `if (${value} !== ${value}) { if (${vector}.isNull(i)) ${onNull} ${value} = ${vector}.wide[i]; }`,
      );
      return value;
    }
    const start = this.variable(`${vector}starts[i]`);
    this.program.line(`if (${start} < 0) ${onNull}`);
    if (storage === 'packed') return this.variable(`${this.program.bind(unpackValue)}(${vector}bytes, ${start})`);
    return this.variable(`new ${this.program.bind(Text)}(${vector}bytes, ${start}, ${vector}ends[i])`);
  }

  private call(expr: Call | Cast, onNull: string): string {
    const takesNulls = expr.kind === 'call' && overloadOf(expr).takesNulls;
    const args = expr.args.map((arg) => (takesNulls ? this.valueOrNull(arg) : this.value(arg, onNull)));
    const implementation = implementationOf(expr, this.settings);
    const types = [expr, ...expr.args].map(({ type }) => typeName(type));
    const result = this.variable(`${this.program.bind(implementation, `${implementation} ${types}`)}(${args})`);
    this.program.line(`if (${result} === null) ${onNull}`);
    return result;
  }

  /** AND and OR: one `decisive` argument settles it; failing that, a NULL argument makes it NULL. */
  private logic(args: readonly Expr[], decisive: boolean, onNull: string): string {
    const result = this.variable(`${decisive}`);
    this.escapable((settled) => {
      const sawNull = this.variable('false');
      for (const arg of args) {
        this.escapable((next) => {
          const value = this.value(arg, `{ ${sawNull} = true; ${next} }`);
          this.program.line(`if (${value} === ${decisive}) ${settled}`);
        });
      }
      this.program.line(`if (${sawNull}) ${onNull}`);
      this.program.line(`${result} = ${!decisive};`);
    });
    return result;
  }

  private choice(args: readonly Expr[], onNull: string): string {
    const result = this.variable('0');
    this.escapable((chosen) => {
      for (let i = 0; i + 1 < args.length; i += 2) {
        this.escapable((next) => {
          this.require(args[i], next);
          this.program.line(`${result} = ${this.value(args[i + 1], onNull)}; ${chosen}`);
        });
      }
      this.program.line(`${result} = ${this.value(args[args.length - 1], onNull)};`);
    });
    return result;
  }

  private firstValue(args: readonly Expr[], onNull: string): string {
    const result = this.variable('0');
    this.escapable((found) => {
      for (const arg of args)
        this.escapable((next) => this.program.line(`${result} = ${this.value(arg, next)}; ${found}`));
      this.program.line(onNull);
    });
    return result;
  }

  private membership({ args, values }: Membership, onNull: string): string {
    const test = membershipTest(values.filter((value) => value !== null).map(fromPlain), args[0].type);
    const value = this.value(args[0], onNull);
    const result = this.variable(`${this.program.bind(test, `${test}`)}(${value})`);
    if (values.includes(null)) this.program.line(`if (!${result}) ${onNull}`);
    return result;
  }
}
