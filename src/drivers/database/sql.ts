import { createRequire } from 'node:module';
import type * as Kysely from 'kysely';

// Statements are trees of kysely's fragments, and only its compilers turn them into text.

export type Sql = Kysely.RawBuilder<unknown>;

/** Loads a package when it is first needed. An import would be hoisted to the start of the bundle. */
export function lazily<Module>(name: string): () => Module {
  let loaded: Module | undefined;
  return () => (loaded ??= createRequire(import.meta.url)(name) as Module);
}

const kysely = lazily<typeof Kysely>('kysely');

/** It takes fragments only: COPY has no parameters, so a value goes in as a dialect's literal. */
export function sql(strings: TemplateStringsArray, ...parts: readonly Sql[]): Sql {
  return kysely().sql(strings, ...parts);
}

export function id(...parts: readonly string[]): Sql {
  return kysely().sql.id(...parts);
}

/** For keywords, digits and what a dialect has quoted. */
export function raw(text: string | number): Sql {
  return kysely().sql.raw(String(text));
}

export function joined(parts: readonly Sql[], separator = ', '): Sql {
  return kysely().sql.join(parts, raw(separator));
}

export function compiled(statement: Sql, compiler: 'PostgresQueryCompiler' | 'MysqlQueryCompiler'): string {
  return new (kysely()[compiler])().compileQuery(statement.toOperationNode(), kysely().createQueryId()).sql;
}
