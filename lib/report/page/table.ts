/** Tables: plain ones, and long ones that a reader can sort. */

import { readSetting, writeSetting } from "./address.ts";
import { quickselect, range } from "./d3.ts";
import { button, type Child, element } from "./dom.ts";
import { formatCount, formatNumber } from "./format.ts";
import { positionsWhere } from "./search.ts";

const ROWS_AT_FIRST = 50, MORE_ROWS = 500;
const COLLATOR = new Intl.Collator("en", { numeric: true });

/** The first cell of each row is its heading. */
export function table(className: string, header: Child[], rows: Child[][]): HTMLElement {
  const head = element("tr", "", ...header.map((cell) => element("th", "", cell)));
  const body = element("tbody", "", ...rows.map(rowOf));
  return element("div", "scroller", element("table", className, element("thead", "", head), body));
}

function rowOf([first = "", ...cells]: Child[]): HTMLTableRowElement {
  return element("tr", "", element("th", "", first), ...cells.map((it) => element("td", "", it)));
}

export interface Column {
  readonly name: string;
  /** What it is sorted by. NaN comes last either way. */
  value(row: number): number | string;
  /** What it shows, if that is not the value. */
  cell?(row: number): Child;
}

export function numberColumn(
  name: string,
  value: (row: number) => number,
  format: (value: number) => string,
): Column {
  return { name, value, cell: (row) => Number.isNaN(value(row)) ? "–" : format(value(row)) };
}

export interface Listing {
  /** What a row is. */
  readonly noun: string;
  readonly rowCount: number;
  readonly columns: readonly Column[];
  /** A column's name, behind `-` for the largest first. Without it, rows keep their order. */
  readonly usualOrder?: string;
  /** Gives the test of which rows belong in the table now. */
  filter?(): (row: number) => boolean;
}

export class SortableTable {
  readonly element = element("div");
  #order: string;
  #limit = ROWS_AT_FIRST;

  /** The address keeps the order under `key`. */
  constructor(
    private readonly key: string,
    private readonly className: string,
    private listing: Listing,
  ) {
    this.#order = readSetting(key) ?? listing.usualOrder ?? "";
    this.show();
  }

  show(listing = this.listing): void {
    this.listing = listing;
    const { columns, noun } = listing;
    const rows = positionsWhere([0, listing.rowCount], listing.filter?.() ?? (() => true));
    const cells = this.#firstOf(rows)
      .map((row) => columns.map((it) => it.cell?.(row) ?? String(it.value(row))));
    const scroller = table(
      `sortable ${this.className}`,
      columns.map((it) => this.#heading(it)),
      cells,
    );
    scroller.querySelectorAll("thead th").forEach((heading, at) => {
      heading.ariaSort = ["descending", "none", "ascending"][this.#direction(columns[at]!) + 1]!;
    });
    for (const cell of scroller.querySelectorAll("td")) {
      const column = columns[cell.cellIndex]!;
      cell.dataset.label = column.name;
      cell.classList.toggle("words", !this.#isNumeric(column));
    }
    const footer = element("p", "hint", formatCount(rows.length, noun));
    if (rows.length > cells.length) {
      footer.append(
        `, the first ${formatNumber(cells.length)} shown `,
        button("Show more", () => {
          this.#limit += MORE_ROWS;
          this.show();
        }),
      );
    }
    this.#replaceWith(scroller, footer);
  }

  /** The reader keeps the focus and the place that they had scrolled to. */
  #replaceWith(scroller: HTMLElement, footer: HTMLElement): void {
    const buttons = () => [...this.element.querySelectorAll("button")];
    const focused = buttons().findIndex((it) => it === document.activeElement);
    const { scrollLeft = 0, scrollTop = 0 } = this.element.firstElementChild ?? {};
    this.element.replaceChildren(scroller, footer);
    scroller.scrollTo(scrollLeft, scrollTop);
    buttons()[focused]?.focus({ preventScroll: true });
  }

  #isNumeric(column: Column): boolean {
    return this.listing.rowCount > 0 && typeof column.value(0) === "number";
  }

  #direction({ name }: Column): number {
    return this.#order === name ? 1 : this.#order === `-${name}` ? -1 : 0;
  }

  #heading(column: Column): HTMLElement {
    return button(column.name, () => {
      // Numbers begin with the largest.
      const isDescending = this.#direction(column) === 0
        ? this.#isNumeric(column)
        : this.#direction(column) > 0;
      this.#order = isDescending ? `-${column.name}` : column.name;
      writeSetting(this.key, this.#order === this.listing.usualOrder ? undefined : this.#order);
      this.show();
    });
  }

  /** The rows that are shown. Sorting all the others too would take most of the time to open. */
  #firstOf(rows: Int32Array): number[] {
    const count = Math.min(this.#limit, rows.length);
    const column = this.listing.columns.find((it) => this.#direction(it) !== 0);
    if (column === undefined || count === 0) return [...rows.subarray(0, count)];
    const places = range(rows.length);
    const compare = comparison(
      places.map((at) => column.value(rows[at]!)),
      this.#direction(column),
    );
    quickselect(places, count - 1, 0, places.length - 1, (a, b) => compare(Number(a), Number(b)));
    return places.slice(0, count).sort(compare).map((at) => rows[at]!);
  }
}

/** Compares two positions in `values`. Equal values keep their order. */
function comparison(values: readonly (number | string)[], direction: number) {
  return (one: number, other: number): number => {
    const a = values[one]!, b = values[other]!;
    const order = typeof a === "string" || typeof b === "string"
      ? direction * COLLATOR.compare(`${a}`, `${b}`)
      : Number(Number.isNaN(a)) - Number(Number.isNaN(b)) || direction * (a - b);
    return order || one - other;
  };
}
