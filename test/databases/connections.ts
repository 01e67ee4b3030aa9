import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { inspect, promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { open } from '../../src/api/index.js';
import { sluice } from '../cli/command.js';
import { PASSWORD } from './servers.js';

export function connections({ server, db, either, isPostgres, rows, handle, pool, busy }) {
  const ENDLESS = "SELECT * FROM query('crm', 'SELECT a.id, b.name FROM big a, big b')";
  const SLEEP = `SELECT * FROM query('crm', 'SELECT ${either('pg_sleep(600)', 'sleep(600)')}')`;
  const expectBusy = (count) => expect.poll(busy, { timeout: 30_000 }).toHaveLength(count);

  test('a full read gives every row, on any number of threads', async () => {
    const sql = 'SELECT count(*), sum(length(name)), sum(id / 1) FROM crm.big';
    for (const options of [{}, { threads: 3, tuning: { alwaysParallel: true } }])
      expect(await rows(sql, [], await handle(options))).toEqual([[200000, 2088895, 20000100000]]);
  });

  test('a cursor holds the server back, and closing it stops the statement', async () => {
    const cursor = db.cursor(ENDLESS);
    expect(await cursor.fetch(5)).toHaveLength(5);
    await expectBusy(1);
    await cursor.close();
    await expectBusy(0);
  });

  test('an abort or a timeout stops a statement that sends nothing, and frees its connection', async () => {
    const db = await handle({ attach: { crm: pool() } });
    const controller = new AbortController();
    const aborted = db.query(SLEEP, [], { signal: controller.signal }).catch((error) => error.code);
    const sleepers = either(
      "pg_stat_activity WHERE wait_event = 'PgSleep'",
      "information_schema.processlist WHERE state = 'User sleep'",
    );
    await expect.poll(() => server.query(`SELECT 1 FROM ${sleepers}`), { timeout: 30_000 }).toHaveLength(1);
    controller.abort();
    expect(await aborted).toBe('ABORTED');
    await expectBusy(0);
    await expect(db.query(SLEEP, [], { timeout: 300 })).rejects.toMatchObject({ code: 'TIMEOUT' });
    await expectBusy(0);
    expect(await rows('SELECT id FROM crm.big WHERE id = 1', [], db)).toEqual([[1]]);
  });

  test('a connection that is killed in mid-read is an error', async () => {
    const cursor = db.cursor(ENDLESS);
    await cursor.fetch(5);
    const [id] = await busy();
    await server.query(either(`SELECT pg_terminate_backend(${id})`, `KILL ${id}`));
    await expect(cursor.skip(1e12)).rejects.toMatchObject({ code: 'DATABASE' });
    expect(await rows('SELECT id FROM crm.big WHERE id = 1')).toEqual([[1]]);
  });

  test('an error after some rows is an error', async () => {
    const failing = either('1 / (150000 - id)', '(SELECT 1 UNION ALL SELECT 2 FROM dual WHERE big.id > 150000)');
    await expect(rows(`SELECT count(*) FROM query('crm', 'SELECT id, ${failing} FROM big')`)).rejects.toMatchObject({
      code: 'DATABASE',
    });
  });

  test('two scans see one snapshot', async () => {
    await server.query('CREATE TABLE ledger (id integer); INSERT INTO ledger VALUES (1)');
    const many = "query('crm', 'SELECT a.id FROM big a, big b WHERE b.id <= 10')";
    const cursor = db.cursor(`SELECT id FROM ${many} UNION ALL SELECT -id FROM crm.ledger`);
    await cursor.fetch(1);
    await server.query('INSERT INTO ledger VALUES (2)');
    await cursor.skip(1_999_999);
    expect(await cursor.fetch()).toEqual([{ id: -1 }]);
  });

  test('one connection serves interleaved, abandoned and repeated reads', async () => {
    const db = await handle({ attach: { crm: pool() } });
    const side = (column) => db.table('crm.big').select('id', column).sortx('id');
    expect(await side('name').joinx(side('amount'), { on: 'id' }).skip(1e9)).toBe(200000);
    const abandoned = '(SELECT id FROM crm.big WHERE id / 1 > 0 LIMIT 2)';
    expect(await rows(`SELECT count(*) FROM (${abandoned} UNION ALL ${abandoned}) t`, [], db)).toEqual([[4]]);
    const chain =
      'WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT id + 1 FROM r JOIN crm.big ON id = n WHERE n < 4) SELECT max(n) FROM r';
    expect(await rows(chain, [], db)).toEqual([[4]]);
  });

  test('one connection serves a query made while a cursor rests, and two attachments', async () => {
    const shared = pool();
    const db = await handle({ attach: { crm: shared, again: shared } });
    const cursor = db.cursor('SELECT * FROM crm.big');
    await cursor.fetch(1);
    expect(await rows('SELECT b.name FROM crm.big a JOIN again.big b USING (id) WHERE a.id = 9', [], db)).toEqual([
      ['name 9'],
    ]);
    expect(await cursor.skip(1e9)).toBe(199_999);
  });

  test('a borrowed pool is left open and as it was', async () => {
    const own = pool({ typeCast: (_, next) => next(), namedPlaceholders: true, decimalNumbers: true });
    const settings = async () => {
      const result = await own.query(
        either(
          "SELECT current_setting('timezone') AS a, current_setting('transaction_read_only') AS b",
          'SELECT @@time_zone, @@net_write_timeout, @@sql_mode, @@sql_select_limit',
        ),
      );
      return result.rows ?? result[0];
    };
    const before = await settings();
    const db = await handle({ attach: { crm: own } });
    expect(await rows("SELECT amount FROM crm.big WHERE id = 1 AND name <> ':x'", [], db)).toEqual([[0.25]]);
    await db.close();
    expect(await settings()).toEqual(before);
    await own.query('CREATE TABLE still_writable (id integer)');
  });

  test('TLS is used and checked as the URL says', async () => {
    const encrypted = either(
      'SELECT version FROM pg_stat_ssl WHERE pid = pg_backend_pid()',
      "SHOW STATUS LIKE 'Ssl_version'",
    );
    const ask = async (options) =>
      rows(
        "SELECT * FROM query('crm', ?)",
        [encrypted],
        await handle({ attach: { crm: `${server.url.split('?')[0]}?${options}` } }),
      );
    const verifying = either('sslmode=verify-full', 'ssl-mode=verify_identity');
    expect(String(await ask(`${verifying}&${either('sslrootcert', 'ssl-ca')}=${server.certificate}`))).toContain(
      'TLSv1',
    );
    await expect(ask(verifying)).rejects.toThrow(/self.signed/);
    await expect(
      ask(`${verifying}&${either('sslrootcert', 'ssl-ca')}=${server.certificate}.gone`),
    ).rejects.toMatchObject({ code: 'DATABASE' });
  });

  test('no error or plan shows a password', async () => {
    const rude = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
    onTestFinished(() => rude.close());
    await once(rude, 'listening');
    const urls = [
      server.url.replace('owner:', 'stranger:'),
      server.url.replace(`:${server.port}`, `:${rude.address().port}`),
      server.url.replace(`:${server.port}`, ':port'),
      server.url.replace(/^\w+/, 'oracle'),
    ];
    for (const crm of urls) {
      const error = await handle({ attach: { crm } })
        .then((db) => db.query('TABLE crm.big'))
        .catch((error) => error);
      expect(error.code).toMatch(/DATABASE|INVALID_OPTION/);
      expect(inspect(error, { depth: 9 })).not.toContain(PASSWORD);
    }
    expect(String(await rows('EXPLAIN TABLE crm.big'))).not.toContain(PASSWORD);
    const { status, stderr } = await sluice(['--attach', server.url, 'SELECT 1']);
    expect([status, stderr.includes(PASSWORD)]).toEqual([2, false]);
    await expect(open({ attach: { crm: undefined } })).rejects.toMatchObject({ code: 'INVALID_OPTION' });
  });

  test('the command attaches, and ends', async () => {
    const env = {
      ...process.env,
      PGHOST: '127.0.0.1',
      PGPORT: String(server.port),
      PGUSER: 'owner',
      PGPASSWORD: PASSWORD,
    };
    const url = isPostgres ? `postgres://127.0.0.1:${server.port}/postgres` : server.url;
    const script = 'CREATE TABLE crm.copied AS SELECT id FROM crm.big WHERE id < 3; SELECT sum(id) FROM crm.copied';
    expect(await sluice(['--attach', `crm=${url}`, '--writable', 'crm', script], { env })).toMatchObject({
      stdout: 'sum\n3\n',
      status: 0,
    });
  });

  test('a forgotten cursor does not keep the process alive', async () => {
    const program = `const db = await (await import('sluice-sql')).open({ attach: { crm: process.argv[1] } });
      console.log((await db.cursor('SELECT id FROM crm.big ORDER BY id').fetch(1))[0].id)`;
    const { stdout } = await promisify(execFile)(process.execPath, ['--input-type=module', '-e', program, server.url]);
    expect(stdout).toBe('1\n');
  });
}
