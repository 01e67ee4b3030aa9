import type { Node, ParsedRegex } from './syntax.js';

// An upper estimate of the work a backtracking engine does. A choice that the next character settles costs nothing;
// each loop that it does not settle adds a power of the input's length; an open choice inside a loop is exponential.

export interface Backtracking {
  /** The longest input on which the work stays within the budget; -1 if there is none. */
  readonly longestSafeInput: number;
  /** Whether the first match that backtracking finds from a position is also the longest. */
  readonly firstIsLongest: boolean;
}

/** A bit for each ASCII character, and one for all the others. */
type CharacterSet = bigint;

const BEYOND_ASCII = 1n << 128n;
const EVERYTHING = (BEYOND_ASCII << 1n) - 1n;
const STEP_BUDGET = 2e7;
/** Beyond this the engine's stack of choices may overflow. */
const LONGEST_INPUT = 1 << 20;

export function analyse({ root, ignoreCase }: ParsedRegex): Backtracking {
  const analysis = new Analysis(ignoreCase);
  analysis.visit(root, 0n, false);
  const degree = analysis.degree() + Number(!isAnchored(root, 'start'));
  let longestSafeInput = LONGEST_INPUT;
  while (longestSafeInput > 0 && analysis.ways * placements(longestSafeInput, degree) > STEP_BUDGET) {
    longestSafeInput = Math.floor(longestSafeInput * 0.8);
  }
  const isSettled = analysis.ways === 1 && analysis.openLoops === 0;
  return {
    longestSafeInput: analysis.ways > STEP_BUDGET ? -1 : longestSafeInput,
    firstIsLongest: isSettled || analysis.isFlat || isAnchored(root, 'end'),
  };
}

/** The ways to put `count` marks, in order, in an input. */
function placements(length: number, count: number): number {
  let ways = 1;
  for (let i = 1; i <= count; i++) ways *= (length + i) / i;
  return ways;
}

function isAnchored(node: Node, side: 'start' | 'end'): boolean {
  if (node.kind === 'anchor') return node.at === side;
  if (node.kind === 'capture') return isAnchored(node.body, side);
  if (node.kind === 'choice') return node.parts.every((part) => isAnchored(part, side));
  const outermost = node.kind === 'sequence' ? node.parts.at(side === 'start' ? 0 : -1) : undefined;
  return outermost !== undefined && isAnchored(outermost, side);
}

function mayBeEmpty(node: Node): boolean {
  switch (node.kind) {
    case 'characters':
      return false;
    case 'sequence':
      return node.parts.every(mayBeEmpty);
    case 'choice':
      return node.parts.some(mayBeEmpty);
    case 'capture':
      return mayBeEmpty(node.body);
    case 'repeat':
      return node.min === 0 || mayBeEmpty(node.body);
    default:
      return true;
  }
}

class Analysis {
  /** The product of the open choices that have a bounded number of options. */
  ways = 1;
  openLoops = 0;
  /** It has no alternatives, and repeats only single characters. */
  isFlat = true;
  private hasSettledLoop = false;
  private lookDegree = 0;
  private readonly sets = new Map<string, CharacterSet>();

  constructor(private readonly ignoreCase: boolean) {}

  /** The power of the input's length that one attempt may cost. */
  degree(): number {
    return this.openLoops + Number(this.hasSettledLoop) + this.lookDegree;
  }

  /** `next` is what may follow the node. */
  visit(node: Node, next: CharacterSet, isInLoop: boolean): void {
    switch (node.kind) {
      case 'sequence':
        node.parts.reduceRight((after, part) => {
          this.visit(part, after, isInLoop);
          return this.startOf(part, after);
        }, next);
        break;
      case 'choice':
        this.isFlat = false;
        if (!this.areApart(node.parts, next)) this.addOpenChoice(node.parts.length, isInLoop);
        for (const part of node.parts) this.visit(part, next, isInLoop);
        break;
      case 'repeat': {
        const { body, min, max } = node;
        const again = this.startOf(body, 0n);
        if (body.kind !== 'characters') this.isFlat = false;
        if (max > min && (mayBeEmpty(body) || (again & next) !== 0n)) this.addOpenChoice(max - min + 1, isInLoop);
        else if (max > 1 && (max > min || isInLoop)) this.hasSettledLoop = true;
        this.visit(body, max > 1 ? again | next : next, isInLoop || max > 1);
        break;
      }
      case 'capture':
        this.visit(node.body, next, isInLoop);
        break;
      case 'look': {
        // A lookaround is never re-entered once it has an answer, so the costs of several add up.
        const inner = new Analysis(this.ignoreCase);
        inner.visit(node.body, EVERYTHING, false);
        this.lookDegree = Math.max(this.lookDegree, inner.degree());
        this.ways *= inner.ways;
        break;
      }
      case 'backreference':
        this.hasSettledLoop = true;
    }
  }

  private addOpenChoice(options: number, isInLoop: boolean): void {
    if (isInLoop) this.ways = Number.POSITIVE_INFINITY;
    else if (Number.isFinite(options)) this.ways *= options;
    else this.openLoops++;
  }

  /** Whether no input fits two of the branches, judged by their first character or their leading run of them. */
  private areApart(branches: readonly Node[], next: CharacterSet): boolean {
    // A branch that may be empty can fit wherever a later one does.
    if (branches.slice(0, -1).some(mayBeEmpty)) return false;
    const leads = branches.map((branch) => {
      const parts = branch.kind === 'sequence' ? branch.parts : [];
      const end = parts.findIndex((part) => part.kind !== 'characters');
      const run = end < 0 ? parts : parts.slice(0, end);
      return run.length > 0 ? run.map((part) => this.startOf(part, 0n)) : [this.startOf(branch, next)];
    });
    const differ = (a: CharacterSet[], b: CharacterSet[]) => a.some((set, i) => i < b.length && (set & b[i]) === 0n);
    return leads.every((lead, i) => leads.slice(0, i).every((earlier) => differ(lead, earlier)));
  }

  /** The characters that the node, followed by `next`, may start with. */
  private startOf(node: Node, next: CharacterSet): CharacterSet {
    switch (node.kind) {
      case 'characters':
        return this.setOf(node.source);
      case 'sequence':
        return node.parts.reduceRight((after, part) => this.startOf(part, after), next);
      case 'choice':
        return node.parts.reduce((set, part) => set | this.startOf(part, next), 0n);
      case 'capture':
        return this.startOf(node.body, next);
      case 'repeat':
        return this.startOf(node.body, next) | (node.min === 0 ? next : 0n);
      case 'anchor':
        return next;
      default:
        return EVERYTHING;
    }
  }

  private setOf(source: string): CharacterSet {
    let set = this.sets.get(source);
    if (set !== undefined) return set;
    set = /\^|\\[upP]|\\x[89a-f]/.test(source) ? BEYOND_ASCII : 0n;
    const matcher = new RegExp(source, this.ignoreCase ? 'iu' : 'u');
    for (let code = 0; code < 128; code++) if (matcher.test(String.fromCharCode(code))) set |= 1n << BigInt(code);
    this.sets.set(source, set);
    return set;
  }
}
