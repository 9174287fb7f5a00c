import { Cursor } from '../cursor';
import type { Elf } from '../elf';
import { CompilationUnit } from './unit';

/** The DWARF of one ELF file. Damaged data makes its readers throw a RangeError. */
export class DebugInfo {
  private readonly sections = new Map<string, Buffer>();
  #units?: CompilationUnit[];

  constructor(private readonly elf: Elf) {}

  /** `name` is what follows `.debug_`. */
  section(name: string): Buffer {
    let bytes = this.sections.get(name);
    if (!bytes) this.sections.set(name, (bytes = this.elf.debugSection(`.debug_${name}`)));
    return bytes;
  }

  get units(): CompilationUnit[] {
    if (this.#units) return this.#units;
    const units: CompilationUnit[] = [];
    const info = this.section('info');
    for (let offset = 0; offset < info.length;) {
      const unit = new CompilationUnit(this, new Cursor(info, offset));
      units.push(unit);
      offset = unit.end;
    }
    return (this.#units = units);
  }
}
