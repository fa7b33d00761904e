/**
 * Reads the types that a Go program keeps for reflection, which is what it decodes its files by. The offsets are those
 * of Go's package internal/abi, for a 64-bit ELF file.
 */
import { readFileSync } from 'node:fs';

const KINDS = [
  ...['invalid', 'bool', 'int', 'int8', 'int16', 'int32', 'int64', 'uint', 'uint8', 'uint16', 'uint32', 'uint64'],
  ...['uintptr', 'float32', 'float64', 'complex64', 'complex128', 'array', 'chan', 'func', 'interface', 'map'],
  ...['pointer', 'slice', 'string', 'struct'],
];
const TYPE = { flags: 20, kind: 23, name: 40, pointerToIt: 44, size: 48 };
const HAS_METHODS = 1;
/** What follows a type's common part, before its package and methods. */
const EXTRA_BYTES: Partial<Record<string, number>> = { pointer: 8, slice: 8, struct: 32 };
const NAME = { isExported: 1, hasTag: 2, isEmbedded: 8 };

export interface GoField {
  readonly name: string;
  readonly tag: string;
  readonly isEmbedded: boolean;
  readonly type: GoType;
}

export class GoProgram {
  /** The named structs that the program points to, by package and name. */
  readonly structs = new Map<string, GoType>();
  /** Types refer to names and to each other by their distance from here. */
  readonly base: number;

  private readonly bytes: Buffer;
  private readonly sections: { name: string; address: number; offset: number; size: number }[];

  constructor(path: string) {
    const bytes = (this.bytes = readFileSync(path));
    const long = (offset: number) => Number(bytes.readBigUInt64LE(offset));
    const headers = Array.from({ length: bytes.readUInt16LE(60) }, (_, index) => long(40) + 64 * index);
    const titles = long(long(40) + 64 * bytes.readUInt16LE(62) + 24);
    this.sections = headers.map((header) => {
      const title = titles + bytes.readUInt32LE(header);
      const name = bytes.toString('utf8', title, bytes.indexOf(0, title));
      return { name, address: long(header + 16), offset: long(header + 24), size: long(header + 32) };
    });

    const links = this.sections.find(({ name }) => name.endsWith('.typelink'));
    const types = this.sections.find(({ name }) => name === (links?.name.replace('.typelink', '') || '.rodata'));
    if (!links || !types) throw new Error(`${path} has no Go types`);
    this.base = types.address;
    for (let link = links.address; link < links.address + links.size; link += 4) {
      const type = new GoType(this, this.base + this.at(link).readInt32LE());
      if (type.kind === 'pointer' && type.element.kind === 'struct') this.structs.set(type.element.name, type.element);
    }
  }

  at(address: number): Buffer {
    const section = this.sections.find(
      (one) => one.address > 0 && address >= one.address && address < one.address + one.size,
    );
    if (!section) throw new Error(`Nothing is at ${address.toString(16)}`);
    return this.bytes.subarray(section.offset + address - section.address);
  }

  pointerAt(address: number): number {
    return Number(this.at(address).readBigUInt64LE());
  }

  /** A byte of flags, then the name and perhaps a tag, each after its length as a varint. */
  nameAt(address: number): { flags: number; name: string; tag: string } {
    const bytes = this.at(address);
    const flags = bytes.readUInt8();
    let offset = 1;
    const text = () => {
      let length = 0;
      for (let shift = 0, more = true; more; shift += 7) {
        const byte = bytes.readUInt8(offset++);
        length |= (byte & 127) << shift;
        more = byte > 127;
      }
      return bytes.toString('utf8', offset, (offset += length));
    };
    return { flags, name: text(), tag: flags & NAME.hasTag ? text() : '' };
  }
}

export class GoType {
  constructor(
    private readonly program: GoProgram,
    private readonly address: number,
  ) {}

  get kind(): string {
    return KINDS[this.program.at(this.address).readUInt8(TYPE.kind) & 31] ?? 'other';
  }

  /** Such as `k8s.io/api/core/v1.Pod`. */
  get name(): string {
    const short = this.relativeName(this.address + TYPE.name);
    return this.trailer ? `${this.relativeName(this.trailer)}.${short.replace(/^[^.]*\./, '')}` : short;
  }

  /** What a pointer points to, or what a slice or a map holds. */
  get element(): GoType {
    return new GoType(this.program, this.program.pointerAt(this.address + TYPE.size + (this.kind === 'map' ? 8 : 0)));
  }

  /** Those that are exported or embedded. */
  get fields(): GoField[] {
    const { program, address } = this;
    const [first, length] = [program.pointerAt(address + TYPE.size + 8), program.pointerAt(address + TYPE.size + 16)];
    return Array.from({ length }, (_, index) => first + 24 * index).flatMap((field) => {
      const { flags, name, tag } = program.nameAt(program.pointerAt(field));
      const type = new GoType(program, program.pointerAt(field + 8));
      const isEmbedded = Boolean(flags & NAME.isEmbedded);
      return flags & NAME.isExported || isEmbedded ? { name, tag, type, isEmbedded } : [];
    });
  }

  /** Whether it has its own way to be read from JSON, so that its fields say nothing of its format. */
  get decodesItself(): boolean {
    const { program } = this;
    const distance = program.at(this.address).readInt32LE(TYPE.pointerToIt);
    const trailer = distance && new GoType(program, program.base + distance).trailer;
    if (!trailer) return false;
    const [length, first] = [program.at(trailer).readUInt16LE(4), trailer + program.at(trailer).readUInt32LE(8)];
    return Array.from({ length }, (_, index) => this.relativeName(first + 16 * index)).includes('UnmarshalJSON');
  }

  /** Where its package and its methods are listed, if they are. */
  private get trailer(): number | undefined {
    const extra = EXTRA_BYTES[this.kind];
    const hasOne = this.program.at(this.address).readUInt8(TYPE.flags) & HAS_METHODS;
    return hasOne && extra ? this.address + TYPE.size + extra : undefined;
  }

  private relativeName(address: number): string {
    const { program } = this;
    const distance = program.at(address).readInt32LE();
    return distance ? program.nameAt(program.base + distance).name : '';
  }
}
