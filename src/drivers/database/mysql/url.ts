import { readFileSync } from 'node:fs';
import type { PoolOptions } from 'mysql2';
import { SluiceError } from '../../../values/errors.js';
import { CONNECT_MILLISECONDS } from '../server.js';

const MODES = ['disabled', 'required', 'verify_ca', 'verify_identity'];

/** The TLS options are those of the `mysql` client. mysql2 reads the rest of the URL. */
export function poolOptions(text: string): PoolOptions {
  const url = new URL(text);
  const take = (name: string): string | undefined => {
    const value = url.searchParams.get(name);
    url.searchParams.delete(name);
    return value ?? undefined;
  };
  const [ca, cert, key] = ['ssl-ca', 'ssl-cert', 'ssl-key'].map(take).map((path) => path && readFileSync(path, 'utf8'));
  const written = take('ssl-mode') ?? take('sslmode') ?? (ca ? 'verify_ca' : cert ? 'required' : 'disabled');
  const mode = written.toLowerCase();
  if (!MODES.includes(mode)) throw new SluiceError('INVALID_OPTION', `ssl-mode must be one of ${MODES.join(', ')}`);
  const ssl = { ca, cert, key, rejectUnauthorized: mode !== 'required', verifyIdentity: mode === 'verify_identity' };
  return {
    uri: url.href,
    ...(mode !== 'disabled' && { ssl }),
    ...(!url.searchParams.has('connectTimeout') && { connectTimeout: CONNECT_MILLISECONDS }),
    flags: ['-LOCAL_FILES'],
  };
}
