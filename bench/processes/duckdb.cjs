// Usage: duckdb.cjs SQL [SETTING=VALUE…]. The bindings beneath @duckdb/node-api start sooner than its wrapper classes.
const duckdb = require('@duckdb/node-bindings');

async function main(sql, ...settings) {
  const config = duckdb.create_config();
  for (const setting of settings) duckdb.set_config(config, ...setting.split('='));
  await duckdb.query(await duckdb.connect(await duckdb.open(':memory:', config)), sql);
}

main(...process.argv.slice(2)).catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});
