import { testDatabase } from './suite.js';

await testDatabase('postgres');
