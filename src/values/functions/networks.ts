import type { FunctionDescriptor, Overload } from '../descriptors.js';
import { quoted } from '../errors.js';
import { type Text, textOf } from '../text.js';
import { BOOLEAN } from '../types.js';
import { constantText, invalidArgument, rememberingLast } from './define.js';

/** An address, and how many of its leading bits count. */
interface Network {
  /** One 32-bit word for IPv4, four for IPv6. */
  readonly words: readonly number[];
  readonly prefix: number;
}

const ZERO = 0x30;
const POINT = 0x2e;

/** -1 unless it is four numbers up to 255 with points between. */
function parseIpv4({ bytes: { buffer }, start, end }: Text): number {
  let address = 0;
  let at = start;
  for (let part = 0; part < 4; part++) {
    if (part > 0 && buffer[at++] !== POINT) return -1;
    const first = at;
    let value = 0;
    while (at < end && (buffer[at] ^ ZERO) <= 9) value = value * 10 + (buffer[at++] ^ ZERO);
    if (at === first || value > 255) return -1;
    address = address * 256 + value;
  }
  return at === end ? address : -1;
}

function parseIpv6(source: string): number[] | undefined {
  const hex = source.replace(/(?<=:)\d+\.[\d.]+$/, (dotted) => {
    const address = parseIpv4(textOf(dotted));
    return address < 0 ? dotted : `${(address >>> 16).toString(16)}:${(address & 0xffff).toString(16)}`;
  });
  const [head, tail, surplus] = hex.split('::').map((half) => (half === '' ? [] : half.split(':')));
  const missing = 8 - head.length - (tail?.length ?? 0);
  if (surplus || (tail ? missing < 1 : missing !== 0)) return undefined;
  const groups = [...head, ...Array<string>(missing).fill('0'), ...(tail ?? [])];
  if (!groups.every((group) => /^[\da-f]{1,4}$/i.test(group))) return undefined;
  return [0, 2, 4, 6].map((i) => Number.parseInt(groups[i] + groups[i + 1].padStart(4, '0'), 16));
}

function parseNetwork(text: Text): Network | undefined {
  const plain = parseIpv4(text);
  if (plain >= 0) return { words: [plain], prefix: 32 };
  const [, address = '', length] = /^([\da-f:.]{2,45})(?:\/(\d{1,3}))?$/i.exec(text.toString()) ?? [];
  const ipv4 = parseIpv4(textOf(address));
  const words = ipv4 >= 0 ? [ipv4] : parseIpv6(address);
  if (!words) return undefined;
  const prefix = Number(length ?? 32 * words.length);
  return prefix <= 32 * words.length ? { words, prefix } : undefined;
}

function parseSubnet(text: Text): Network {
  return parseNetwork(text) ?? invalidArgument(`${quoted(text.toString())} is not a subnet such as 10.0.0.0/8`);
}

/** A server that listens on both families logs an IPv4 client as ::ffff:a.b.c.d. */
function unmapped(network: Network): Network {
  const { words, prefix } = network;
  const isMapped = prefix >= 96 && words[0] === 0 && words[1] === 0 && words[2] === 0xffff;
  return isMapped ? { words: [words[3]], prefix: prefix - 96 } : network;
}

function isWithin(given: Network, subnet: Network, isStrict: boolean): boolean {
  const inner = subnet.words.length === 1 ? unmapped(given) : given;
  if (inner.words.length !== subnet.words.length || inner.prefix < subnet.prefix + Number(isStrict)) return false;
  for (let i = 0; 32 * i < subnet.prefix; i++) {
    if (Math.clz32(inner.words[i] ^ subnet.words[i]) < Math.min(subnet.prefix - 32 * i, 32)) return false;
  }
  return true;
}

function containment(subnetAt: 0 | 1, isStrict: boolean): Overload[] {
  const implement: Overload['implement'] = (site) => {
    const written = constantText(site, subnetAt);
    const constant = written && parseSubnet(written);
    const subnetFor = rememberingLast(parseSubnet);
    const test = (address: Text, subnet: Text) => {
      const network = parseNetwork(address);
      return network ? isWithin(network, constant ?? subnetFor(subnet), isStrict) : null;
    };
    return subnetAt === 1 ? test : (subnet: Text, address: Text) => test(address, subnet);
  };
  return [{ parameters: ['text', 'text'], returns: BOOLEAN, implement }];
}

export const networkFunctions: readonly FunctionDescriptor[] = [
  {
    names: ['ip_in_subnet', '<<='],
    summary:
      'Whether an IPv4 or IPv6 address is in a subnet. NULL for text that is no address. `::ffff:a.b.c.d` is in the IPv4 subnets of `a.b.c.d`.',
    example: [`ip_in_subnet('10.1.2.3', '10.0.0.0/8')`, 'true'],
    overloads: containment(1, false),
  },
  {
    names: ['<<'],
    summary: 'The same, but false for the subnet itself.',
    example: [`'2001:db8::1' << '2001:db8::/32'`, 'true'],
    overloads: containment(1, true),
  },
  {
    names: ['>>='],
    summary: 'Whether a subnet holds an address.',
    example: [`'10.0.0.0/8' >>= '11.0.0.1'`, 'false'],
    overloads: containment(0, false),
  },
  {
    names: ['>>'],
    summary: 'The same, but false for the subnet itself.',
    example: [`'10.0.0.0/8' >> '10.0.0.0/8'`, 'false'],
    overloads: containment(0, true),
  },
];
