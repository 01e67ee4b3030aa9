import { SluiceError } from '../values/errors.js';
import { type Input, readPiece } from './bytes/input.js';
import { checkedEncoding } from './bytes/packing.js';
import { headOf, unpacked } from './bytes/unpacked.js';
import type { CsvOptions } from './csv/layout.js';
import { declaredTypes } from './csv/options.js';
import type { Reader } from './readers.js';
import { combineLayouts } from './text/combine.js';
import { withoutSample } from './text/field-type.js';
import { type Skipping, skippingOf } from './text/rejects.js';
import { type TextLayout, TextSource } from './text/text-source.js';

type Options = CsvOptions & { readonly encoding?: string; readonly rejects?: string };

const LONGEST_BLANK_FILE = 256;

/** The files of one call of a reader, and how they make one table. */
export class FileSet {
  private readonly inputs: readonly Input[];
  private readonly skipping: Skipping | undefined;
  private readonly options: Options;

  constructor(
    private readonly label: string,
    files: readonly Input[],
    private readonly reader: Reader,
    options: Options,
    /** Unpacks a stream to a temporary file. */
    private readonly copy: (stream: Input) => Promise<Input>,
  ) {
    const encoding = checkedEncoding(options.encoding);
    this.skipping = skippingOf(options.on_error, options.rejects);
    this.inputs = files.map((file) => unpacked(file, encoding));
    this.options = { ...options, isOneOfMany: files.length > 1 };
  }

  /** Streams are judged by their first lines. Undefined where those do not tell enough. */
  layout(): TextLayout | undefined {
    const layouts: TextLayout[] = [];
    for (const input of this.inputs) {
      const head = headOf(input);
      const found = head && (head.isHead ? this.streamLayout(input, head) : this.wholeLayout(input, head));
      if (!found) return undefined;
      layouts.push(...found);
    }
    return this.combine(layouts);
  }

  /** With each long stream copied first, so that its end can be seen. */
  async copiedLayout(): Promise<TextLayout> {
    const layouts: TextLayout[] = [];
    for (const input of this.inputs) {
      const head = headOf(input);
      const copy = head && !head.isHead ? undefined : { ...(await this.copy(input)), encoding: input.encoding };
      layouts.push(...this.wholeLayout(copy ?? input, copy ?? (head as Input)));
    }
    return this.combine(layouts);
  }

  private wholeLayout(input: Input, text: Input): TextLayout[] {
    if (this.inputs.length > 1 && isBlank(text)) return [];
    const layout = this.reader.layout(text, this.options as never);
    return [{ ...layout, files: layout.files.map((file) => ({ ...file, input: { ...input, size: text.size } })) }];
  }

  private streamLayout(input: Input, head: Input): TextLayout[] | undefined {
    try {
      const layout = this.reader.layout(head, this.options as never);
      if (layout.settle || layout.files.some(({ dataEnd }) => dataEnd !== head.size)) return undefined;
      return [{ ...layout, files: layout.files.map((file) => ({ ...file, input, dataEnd: input.size })) }];
    } catch (error) {
      // A fault on no line may come of the cut.
      if (error instanceof SluiceError && error.code === 'BAD_ROW' && error.line === undefined) return undefined;
      throw error;
    }
  }

  private combine(layouts: readonly TextLayout[]): TextLayout {
    const { skipping, options } = this;
    // Where all files are empty, the reader says what that means.
    const all = layouts.length > 0 ? layouts : [this.reader.layout(headOf(this.inputs[0]) as Input, options as never)];
    const layout = combineLayouts(
      this.label,
      all.map((each) => ({ ...each, skipping })),
    );
    if (options.isOneOfMany && !layout.files.some(({ keys }) => keys)) {
      const names = layout.columns.map(({ name }) => name);
      declaredTypes(this.label, names, { types: options.types });
    }
    return skipping && options.types ? typedByKeptRows(layout) : layout;
  }
}

/** A row that is skipped for one column must not decide the type of another, and the sample may hold such rows. */
function typedByKeptRows(layout: TextLayout): TextLayout {
  if (layout.columns.every(({ field }) => field.isDeclared)) return layout;
  return {
    ...layout,
    settle: async (sampled, execution) => {
      const settled = (await layout.settle?.(sampled, execution)) ?? sampled.layout;
      const columns = settled.columns.map(({ name, field }) => ({ name, field: withoutSample(field) }));
      const source = new TextSource({ ...settled, columns, settle: undefined }, sampled.origin);
      await source.survey(execution, [...columns.keys()]);
      return source.layout;
    },
  };
}

function isBlank(text: Input): boolean {
  const { size } = text;
  return size <= LONGEST_BLANK_FILE && readPiece(text, 0, size).buffer.toString('utf8', 0, size).trim() === '';
}
