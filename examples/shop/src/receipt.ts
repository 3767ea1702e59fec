import { type Item, total } from "./cart";

export function receipt(items: Item[]): string {
  const amount: string = total(items);
  return `${items.length} items, ${amount} cents`;
}
