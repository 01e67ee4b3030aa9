import { testDatabase } from './suite.js';

await testDatabase('mysql');
