/** The line that an index of the text is on. */
const lineOf = (text, index) => text.slice(0, index).split(/\r\n?|\n/).length;

/** The field at `at`: its value and its end. Undefined where its quote never closes. */
function fieldAt(text, at) {
  const bareEnd = (from) => {
    let end = from;
    while (end < text.length && !',\r\n'.includes(text[end])) end++;
    return end;
  };
  if (text[at] !== '"') return { value: text.slice(at, bareEnd(at)) || null, end: bareEnd(at) };
  let close = text.indexOf('"', at + 1);
  while (close >= 0 && text[close + 1] === '"') close = text.indexOf('"', close + 2);
  if (close < 0) return undefined;
  const [inside, end] = [text.slice(at + 1, close), bareEnd(close + 1)];
  if (end === close + 1) return { value: inside.replaceAll('""', '"'), end };
  return /[\r\n]/.test(inside) ? undefined : { value: text.slice(at, end), end };
}

/**
 * Reads comma-separated text with a header of `width` names, sharing no code with the product.
 * Each row is its fields, its line and its raw text. `fault` is the first bad row's place.
 */
export function referenceRead(text, width) {
  const rows = [];
  for (let at = 0, line = 1; at < text.length; ) {
    const start = at;
    const fields = [];
    do {
      const field = fieldAt(text, at);
      if (!field) return { rows, fault: { line: lineOf(text, at), column: fields.length + 1 } };
      fields.push(field.value);
      at = field.end + 1;
    } while (text[at - 1] === ',');
    const raw = text.slice(start, at - 1);
    if (text.startsWith('\r\n', at - 1)) at++;
    const surplus = fields.findIndex((value, i) => i >= width && value);
    if (surplus >= 0) return { rows, fault: { line, column: surplus + 1 } };
    const isBlank = width > 1 && /^(,*|[ \t]*)$/.test(raw);
    if (start > 0 && !isBlank) rows.push([...Array.from({ length: width }, (_, i) => fields[i] ?? null), line, raw]);
    line += lineOf(raw, raw.length);
  }
  return { rows };
}
