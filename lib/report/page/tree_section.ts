/** Merged stacks: as a chart in which a frame's width is its processes, and as an outline. */

import { BlockList, rowsCovered } from "../blocks.ts";
import type { Tree, TreeNode } from "../model.ts";
import { linearAxis, rowAxis } from "./chart/axes.ts";
import { BlockView } from "./chart/block_view.ts";
import { filledBlocks, heightForRows } from "./chart/blocks.ts";
import { addChart } from "./chart/chart.ts";
import { FONT_PIXELS, wrap } from "./chart/text.ts";
import { CATEGORIES } from "./colours.ts";
import { sum } from "./d3.ts";
import { element, notesOf, panel, terms, titleOf } from "./dom.ts";
import { formatCount, formatNumber } from "./format.ts";
import { COUNT } from "./quantities.ts";
import { resetButton } from "./time_bar.ts";
import { Zoom } from "./zoom.ts";

const KEYS = [
  { name: "half the processes or more", colour: CATEGORIES[5], under: Infinity },
  { name: "under half", colour: CATEGORIES[1], under: 0.5 },
  { name: "under a tenth", colour: CATEGORIES[3], under: 0.1 },
];
const MOST_FACT_LETTERS = 200;

/** `key` begins the names of its settings in the address. */
export function addTreeSection(section: HTMLElement, tree: Tree, key: string): void {
  section.append(element("h2", "", tree.kind), ...notesOf([tree]));
  if (tree.roots.length === 0) return section.append(element("p", "", "None was found."));
  addIcicle(section, tree, key);
  panel(section, "Outline, the outermost frame first").append(...tree.roots.map(branchOf));
}

function addIcicle(section: HTMLElement, tree: Tree, key: string): void {
  const list = new BlockList(), nodes: TreeNode[] = [];
  const place = (siblings: readonly TreeNode[], left: number, depth: number) => {
    for (const node of siblings) {
      const right = left + widthOf(node);
      list.add(left, right, depth, 1, nodes.push(node) - 1);
      place(node.children, left, depth + 1);
      left = right;
    }
  };
  place(tree.roots, 0, 0);
  const blocks = list.sorted(), width = sum(tree.roots, widthOf), depth = rowsCovered(blocks);
  const total = sum(tree.roots, ({ count }) => count) || 1;
  const classOf = (node: number) =>
    KEYS.findLastIndex(({ under }) => nodes[node]!.count / total < under);
  const xZoom = new Zoom(`${key}.stacks`, 0, width, 1);
  const yZoom = new Zoom(`${key}.depth`, 0, depth, 1);
  const view = new BlockView(blocks, xZoom, yZoom);
  const nodeOf = (block: number) => nodes[blocks.items[block]!]!;
  const abridged = (text: string) =>
    text.length > MOST_FACT_LETTERS ? `${text.slice(0, MOST_FACT_LETTERS)}…` : text;
  const layer = filledBlocks(view, {
    leastPixels: 3,
    colouring: () => ({ colours: KEYS.map(({ colour }) => colour), classOf }),
    label(node, roomPixels) {
      const [first = "", ...rest] = wrap(nodes[node]!.frame, roomPixels - FONT_PIXELS);
      return rest.length === 0 ? first : first.length > 2 ? `${first.trimEnd()}…` : "";
    },
    details(block) {
      const { frame, count, facts } = nodeOf(block);
      const rows = [
        ["Frame", frame] as const,
        ["Processes", formatNumber(count)] as const,
        ...facts,
      ];
      return rows.map(([label, value]) => [label, abridged(value)]);
    },
  });
  const rowOf = (block: number) => {
    const { frame, count, facts } = nodeOf(block);
    const { Ranks = "", Hosts = "" } = Object.fromEntries(facts);
    return [blocks.rows[block]!, frame, count, Ranks, Hosts];
  };
  addChart(section, {
    title: titleOf(tree),
    controls: [resetButton(xZoom, yZoom)],
    xZoom,
    yZoom,
    scene: () => ({
      x: linearAxis(COUNT, xZoom.min, xZoom.max, "stacks"),
      y: rowAxis(yZoom, String, "depth"),
      heightPixels: heightForRows(1.3 * depth, 480),
      keys: KEYS,
      layers: [layer],
      rows: () => [
        ["depth", "frame", "processes", "ranks", "hosts"],
        ...Array.from(view.inView(), rowOf),
      ],
    }),
  });
}

/** A process may have several threads, so a frame's callees may be wider than its processes. */
function widthOf({ count, children }: TreeNode): number {
  return Math.max(1, count, sum(children, widthOf));
}

/** Frames that the same processes go through, one after the other, stand in one column. */
function branchOf(first: TreeNode): HTMLElement {
  const frames: string[] = [];
  let last = first;
  while (last.children.length === 1 && last.children[0]!.count === first.count) {
    frames.push((last = last.children[0]!).frame);
  }
  const count = element("span", "hint", formatCount(first.count, "process", "processes"));
  const branch = element(
    "details",
    "branch",
    element("summary", "", element("code", "", first.frame), " ", count),
    ...frames.map((frame) => element("code", "", frame)),
    element("dl", "hint", ...terms(first.facts)),
    ...last.children.map(branchOf),
  );
  branch.open = true;
  return branch;
}
