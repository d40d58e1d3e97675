import { type RefObject, useLayoutEffect, useState } from "react";

/** Below this its text is hard to read, and the graph scrolls sideways instead. */
const SMALLEST = 0.75;

/** The scale at which something `width` wide fits across the box. */
export function useFit(box: RefObject<HTMLElement | null>, width: number) {
  const [room, setRoom] = useState(Infinity);
  useLayoutEffect(() => {
    const element = box.current;
    if (!element) return;
    // The scrollbar's room is always left, or showing it could change the scale that made it show.
    const measure = () => setRoom(element.offsetWidth - 10);
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    measure();
    return () => observer.disconnect();
  }, [box]);
  return Math.max(SMALLEST, Math.min(1, room / width));
}
