/**
 * How many records in a row, up to `most`, begin before `stop` and have in each of their `lines` the number of fields
 * that `widths` gives. `rowEnds` is as `listRecords` leaves it, with a row for each line.
 */
export function countRegularGroups(rowEnds: u32, most: i32, widths: u32, lines: u32, stop: u32): i32 {
  let row = rowEnds;
  let first = load<u32>(row);
  for (let count = 0; count < most; count++) {
    if (load<u32>(first - 4) + 1 >= stop) return count;
    for (let line: u32 = 0; line < lines << 2; line += 4, row += 4) {
      const next = load<u32>(row, 4);
      if (next - first !== load<u32>(widths + line) << 2) return count;
      first = next;
    }
  }
  return most;
}
