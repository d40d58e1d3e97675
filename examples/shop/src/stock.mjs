export const canSell = (stock, { item, count }) => (stock[item] ?? 0) >= count;
