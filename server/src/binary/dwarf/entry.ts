import { Cursor } from '../cursor';
import { ATTRIBUTE, FORM } from './constants';
import { readForm } from './forms';
import type { CompilationUnit } from './unit';

export interface Abbreviation {
  tag: number;
  hasChildren: boolean;
  attributes: { name: number; form: number; constant: number }[];
}

/** One debugging information entry: a function, a parameter, a type. */
export class Entry {
  private readonly abbreviation: Abbreviation;
  private readonly values: number[];
  private readonly firstChild: number;

  constructor(
    readonly unit: CompilationUnit,
    readonly offset: number,
  ) {
    const cursor = new Cursor(unit.bytes, offset);
    this.abbreviation = unit.abbreviation(cursor.uleb());
    this.values = this.abbreviation.attributes.map(({ form, constant }) =>
      form === FORM.implicitConst ? constant : readForm(cursor, form, unit),
    );
    this.firstChild = cursor.offset;
  }

  get tag(): number {
    return this.abbreviation.tag;
  }

  get name(): string | undefined {
    return this.holderOf(ATTRIBUTE.name)?.string(ATTRIBUTE.name);
  }

  /** This entry if it has the attribute; else the declaration or inline original that it takes it from. */
  holderOf(attribute: number): Entry | undefined {
    if (this.form(attribute) !== undefined) return this;
    return (this.reference(ATTRIBUTE.abstractOrigin) ?? this.reference(ATTRIBUTE.specification))?.holderOf(attribute);
  }

  form(attribute: number): number | undefined {
    return this.abbreviation.attributes.find(({ name }) => name === attribute)?.form;
  }

  number(attribute: number): number | undefined {
    return this.values[this.abbreviation.attributes.findIndex(({ name }) => name === attribute)];
  }

  string(attribute: number): string | undefined {
    const form = this.form(attribute);
    return form === undefined ? undefined : this.unit.string(form, this.number(attribute) ?? 0, this.unit.bytes);
  }

  /** Undefined if the attribute is missing, or is a plain number. */
  address(attribute: number): number | undefined {
    const form = this.form(attribute) ?? 0;
    const value = this.number(attribute) ?? 0;
    if (form === FORM.addr) return value;
    const isIndex = form === FORM.addrx || (form >= FORM.addrx1 && form <= FORM.addrx4);
    return isIndex ? this.unit.indexedAddress(value) : undefined;
  }

  /** Undefined also where the target is in a type unit or another file. */
  reference(attribute: number): Entry | undefined {
    const form = this.form(attribute) ?? 0;
    const value = this.number(attribute) ?? 0;
    if (form >= FORM.ref1 && form <= FORM.refUdata) return new Entry(this.unit, this.unit.start + value);
    const unit = form === FORM.refAddr ? this.unit.debug.units.find(({ end }) => value < end) : undefined;
    return unit && new Entry(unit, value);
  }

  /** The direct children that have one of these tags. The others are passed over undecoded. */
  children(...tags: number[]): Entry[] {
    const children: Entry[] = [];
    const cursor = new Cursor(this.unit.bytes, this.firstChild);
    while (this.abbreviation.hasChildren && cursor.offset < this.unit.end) {
      const offset = cursor.offset;
      const code = cursor.uleb();
      if (code === 0) break;
      const abbreviation = this.unit.abbreviation(code);
      if (tags.includes(abbreviation.tag)) children.push(new Entry(this.unit, offset));
      this.unit.skipEntry(cursor, abbreviation);
    }
    return children;
  }
}
