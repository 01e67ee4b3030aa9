import type { TypeName } from '@pgsql/types';
import { constant, type Expr } from '../../plan/expressions.js';
import { integer, literal, type Typer } from '../../plan/typing.js';
import { unsupported } from '../../values/errors.js';
import { exactLiteral } from '../../values/exact.js';
import { typeNamed } from '../../values/type-names.js';
import { type DecimalType, decimal, INTEGER, INTERVAL, listOf, type SqlType, TEXT } from '../../values/types.js';
import { integerOf, stringsOf } from '../syntax/nodes.js';

/** The fields of `INTERVAL '1' DAY TO HOUR`, by their bits in its type modifier. */
const INTERVAL_FIELDS = { year: 2, month: 1, day: 3, hour: 10, minute: 11, second: 12 };
const ALL_INTERVAL_FIELDS = 0x7fff;
const FRACTION_DIGITS = 6;

export function bindType({ names, typmods = [], arrayBounds = [] }: TypeName): SqlType {
  const element = typeNamed(
    stringsOf(names).at(-1) ?? '',
    typmods.map((node) => integerOf(node) ?? -1),
  );
  return arrayBounds.reduce<SqlType>((type) => listOf(type), element);
}

/** A cast to a type as it is written, where a modifier may also limit digits, length or fields. */
export function castTo(typer: Typer, expr: Expr, written: TypeName, lenient = false): Expr {
  const type = bindType(written);
  const modifier = integerOf(written.typmods?.[0]);
  if (type.kind === 'decimal' && modifier === undefined) return castToAnyDecimal(typer, expr, type, lenient);
  if (type.kind === 'interval' && modifier !== undefined && modifier !== ALL_INTERVAL_FIELDS) {
    const fields = Object.entries(INTERVAL_FIELDS).flatMap(([name, bit]) => (modifier & (1 << bit) ? [name] : []));
    const unit = fields.length > 1 ? `${fields[0]} to ${fields.at(-1)}` : fields[0];
    return typer.call('interval_of', typer.cast(expr, TEXT), literal(unit));
  }
  const cast = typer.cast(expr, type, lenient);
  if (modifier === undefined) return cast;
  if (type.kind === 'list' && type.element.kind !== 'decimal')
    throw unsupported('a length or precision in a cast to a list');
  if (type.kind === 'text') return typer.call('left', cast, integer(modifier));
  if (type.kind.startsWith('time') && modifier < FRACTION_DIGITS) return roundedSeconds(typer, cast, modifier);
  if (type.kind !== 'decimal') return cast;
  if (!lenient) return typer.call('check_precision', cast, integer(modifier));
  const bound = exactLiteral(`1e${modifier - type.scale}`);
  if (!bound) return cast;
  return typer.when(
    typer.call('<', typer.call('abs', cast), constant(bound.value, bound.type)),
    cast,
    constant(null, type),
  );
}

/** A bare `numeric` keeps the scale of whatever has one. */
function castToAnyDecimal(typer: Typer, expr: Expr, type: DecimalType, lenient: boolean): Expr {
  const number =
    expr.kind === 'constant' && typeof expr.value === 'string' ? exactLiteral(expr.value.trim()) : undefined;
  const value = number ? constant(number.value, number.type) : expr;
  if (value.type.kind === 'decimal') return value;
  return typer.cast(value, value.type.kind === 'integer' ? decimal(0) : type, lenient);
}

function roundedSeconds(typer: Typer, time: Expr, digits: number): Expr {
  const unit = 10 ** (FRACTION_DIGITS - digits);
  const micros = typer.cast(typer.call('extract', literal('microseconds'), time), INTEGER);
  const excess = typer.call(
    '-',
    typer.call('%', typer.call('+', micros, integer(unit / 2)), integer(unit)),
    integer(unit / 2),
  );
  return typer.call('-', time, typer.call('*', typer.cast(literal('1 microsecond'), INTERVAL), excess));
}
