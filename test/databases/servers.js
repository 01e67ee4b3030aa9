// Throwaway servers on loopback, from the installed binaries. The benchmark uses them too.
import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  chownSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import mysql from 'mysql2/promise';
import pg from 'pg';

export const PASSWORD = 's3cret-w0rd';
const HOST = '127.0.0.1';
const DEBIAN_POSTGRES = '/usr/lib/postgresql';
const run = promisify(execFile);

export function findProgram(name, ...folders) {
  return [...folders, ...(process.env.PATH ?? '').split(delimiter), '/usr/sbin']
    .map((folder) => join(folder, name))
    .find(existsSync);
}

const versions = existsSync(DEBIAN_POSTGRES) ? readdirSync(DEBIAN_POSTGRES).sort((a, b) => b - a) : [];
const initdb = findProgram('initdb', ...versions.map((version) => join(DEBIAN_POSTGRES, version, 'bin')));
const mysqld = process.env.SLUICE_MYSQLD ?? findProgram('mariadbd') ?? findProgram('mysqld');

/** What to install for each server that is not there. */
export const MISSING = { postgres: initdb ? undefined : 'postgresql', mysql: mysqld ? undefined : 'mariadb-server' };

async function freePort() {
  const server = createServer().listen(0, HOST);
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** A folder with a self-signed certificate, and the account that owns it: neither server runs as root. */
async function makeHome() {
  const folder = mkdtempSync(join(tmpdir(), 'sluice-server-'));
  const idOf = (flag) => Number(execFileSync('id', [flag, 'nobody']));
  const account = process.getuid?.() === 0 ? { uid: idOf('-u'), gid: idOf('-g') } : {};
  if (account.uid) chownSync(folder, account.uid, account.gid);
  const options = { ...account, cwd: folder };
  const request = `req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=localhost -addext subjectAltName=IP:${HOST},DNS:localhost`;
  await run('openssl', request.split(' '), options);
  return { folder, options, certificate: join(folder, 'cert.pem'), key: join(folder, 'key.pem') };
}

/** Starts a server, and gives its first connection and a way to stop it. */
async function launch(program, args, { folder, options }, signal, connect) {
  const child = spawn(program, args, { ...options, stdio: ['ignore', 'ignore', 'pipe'] });
  const exited = once(child, 'exit');
  const kill = () => child.kill(signal);
  let log = '';
  child.stderr.on('data', (data) => {
    log = (log + data).slice(-2000);
  });
  process.on('exit', kill);
  async function stop() {
    process.off('exit', kill);
    kill();
    await exited;
    rmSync(folder, { recursive: true, force: true });
  }
  for (const deadline = Date.now() + 60_000; child.exitCode === null && Date.now() < deadline; await sleep(50)) {
    const admin = await connect().catch(() => {});
    if (admin) return { admin: admin.on('error', () => {}), stop };
  }
  await stop();
  throw new Error(`${program} did not start:\n${log}`);
}

/** In Tokyo, with settings that print values in unusual ways. */
async function startPostgres() {
  const home = await makeHome();
  const [data, passwordFile] = [join(home.folder, 'data'), join(home.folder, 'password')];
  writeFileSync(passwordFile, PASSWORD);
  const setUp = ['-D', data, '-U', 'owner', `--pwfile=${passwordFile}`, '-A', 'md5', '-E', 'UTF8', '--no-locale', '-N'];
  await run(initdb, setUp, home.options);
  const port = await freePort();
  const settings = {
    listen_addresses: HOST,
    port,
    unix_socket_directories: '',
    fsync: 'off',
    ssl: 'on',
    ssl_cert_file: home.certificate,
    ssl_key_file: home.key,
    timezone: 'Asia/Tokyo',
    datestyle: 'German',
    intervalstyle: 'sql_standard',
    bytea_output: 'escape',
    extra_float_digits: -3,
  };
  const args = ['-D', data, ...Object.entries(settings).flatMap(([name, value]) => ['-c', `${name}=${value}`])];
  const url = `postgres://owner:${PASSWORD}@${HOST}:${port}/postgres`;
  const { admin, stop } = await launch(
    join(dirname(realpathSync(initdb)), 'postgres'),
    args,
    home,
    'SIGQUIT',
    async () => {
      const client = new pg.Client(url);
      await client.connect();
      return client;
    },
  );
  const query = async (text) => [await admin.query({ text, rowMode: 'array' })].flat().at(-1).rows;
  return { kind: 'postgres', url, port, certificate: home.certificate, query, stop };
}

/** Nine hours east of UTC, with a collation that ignores case and accents. */
async function startMysql() {
  const home = await makeHome();
  const socketPath = join(home.folder, 'socket');
  const common = ['--no-defaults', `--datadir=${join(home.folder, 'data')}`];
  const isMariaDb = (await run(mysqld, ['--version'])).stdout.includes('MariaDB');
  if (isMariaDb) {
    const installer = findProgram('mariadb-install-db', dirname(mysqld));
    const setUp = ['--auth-root-authentication-method=normal', '--skip-test-db', '--innodb-log-file-size=16M'];
    await run(installer, [...common, ...setUp], home.options);
  } else await run(mysqld, [...common, '--initialize-insecure'], home.options);
  const port = await freePort();
  const args = [
    ...common,
    ...[`--bind-address=${HOST}`, `--port=${port}`, `--socket=${socketPath}`, '--skip-name-resolve'],
    ...[`--ssl-cert=${home.certificate}`, `--ssl-key=${home.key}`, '--default-time-zone=+09:00'],
    ...['--character-set-server=utf8mb4', '--collation-server=utf8mb4_general_ci'],
    ...['--innodb-flush-log-at-trx-commit=0', '--innodb-buffer-pool-size=1G', '--skip-log-bin'],
    ...(isMariaDb ? [] : ['--mysqlx=off']),
  ];
  const { admin, stop } = await launch(mysqld, args, home, 'SIGKILL', () =>
    mysql.createConnection({ socketPath, user: 'root', multipleStatements: true, rowsAsArray: true }),
  );
  const query = async (text) => (await admin.query(text))[0];
  await query(
    `CREATE DATABASE main; USE main; CREATE USER owner IDENTIFIED BY '${PASSWORD}'; GRANT ALL ON *.* TO owner`,
  );
  // Without TLS, MySQL's login needs the server's key.
  const key = isMariaDb ? '' : readFileSync(join(home.folder, 'data', 'public_key.pem'), 'utf8');
  return {
    kind: 'mysql',
    url: `mysql://owner:${PASSWORD}@${HOST}:${port}/main${key && `?serverPublicKey=${encodeURIComponent(key)}`}`,
    port,
    certificate: home.certificate,
    query,
    stop,
  };
}

export const START = { postgres: startPostgres, mysql: startMysql };
