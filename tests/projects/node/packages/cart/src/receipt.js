import { format } from "@shop/money/format";
import { total } from "./total.js";

export function receipt(items) {
  return `Total: ${format(total(items))}`;
}
