import { type Item, total } from "./cart";

export function amountDue(items: Item[], shipping: number): number {
  return total(items) + shipping;
}
