export interface Item {
  name: string;
  price: number;
  quantity: number;
}

/** The price of all items, in cents. */
export function total(items: Item[]): number {
  return items.reduce((sum, item) => sum + item.price * item.quantity, 0);
}
