// Usage: chdb.cjs SQL. Loads the package's addon alone, leaving out its query builder and streams.
const { writeFileSync } = require('node:fs');
const chdb = require('../node_modules/chdb/dist/loader.js').loadNative();

try {
  writeFileSync(1, chdb.Query(process.argv[2], 'CSVWithNames'));
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
