/** Reads little-endian values in order. 64-bit ones become numbers, which is exact for every user-space address. */
export class Cursor {
  constructor(
    readonly bytes: Buffer,
    public offset = 0,
  ) {}

  skip(count: number): this {
    this.offset += count;
    return this;
  }

  byte(): number {
    const value = this.bytes[this.offset++];
    if (value === undefined) throw new RangeError('Read past the end of a section');
    return value;
  }

  unsigned(size: number): number {
    const at = this.offset;
    this.offset += size;
    if (size === 8) return this.bytes.readUInt32LE(at) + this.bytes.readUInt32LE(at + 4) * 2 ** 32;
    return this.bytes.readUIntLE(at, size);
  }

  uleb(): number {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      const byte = this.byte();
      value += (byte & 0x7f) * scale;
      if (byte < 0x80) return value;
    }
  }

  sleb(): number {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      const byte = this.byte();
      if (byte < 0x80) return value + (byte & 0x40 ? byte - 0x80 : byte) * scale;
      value += (byte & 0x7f) * scale;
    }
  }

  string(): string {
    const start = this.offset;
    return this.bytes.toString('utf8', start, this.skipString().offset - 1);
  }

  skipString(): this {
    while (this.byte() !== 0);
    return this;
  }
}

export function stringAt(table: Buffer, offset: number): string {
  return offset < table.length ? new Cursor(table, offset).string() : '';
}
