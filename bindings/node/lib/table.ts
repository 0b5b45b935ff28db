/**
 * Entries that come and go quickly. A `Map` would keep them, and their turns in the core, until a full
 * collection: each table that it outgrows still points to its entries and to the next table.
 */
export class Table<T> {
  size = 0;
  readonly #entries: Record<number, T> = Object.create(null);

  get(key: number | undefined): T | undefined {
    return key === undefined ? undefined : this.#entries[key];
  }

  set(key: number, value: T): void {
    if (!(key in this.#entries)) this.size++;
    this.#entries[key] = value;
  }

  delete(key: number): boolean {
    if (!(key in this.#entries)) return false;
    this.size--;
    return delete this.#entries[key];
  }
}
