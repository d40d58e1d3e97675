// The size of the text that is being reviewed. It outlives the window.

import { ZoomIn, ZoomOut } from "lucide-react";
import { spell } from "../commands/keys";
import { useCommands } from "../commands/registry";
import { Button, IconButton } from "../design/Button";
import { REVIEW_KEYS } from "../review/keys";
import { useRemembered } from "../state/remembered";

const PERCENTS = [80, 90, 100, 110, 125, 150, 175, 200];

export const useZoom = () => useRemembered(({ reviewZoom }) => (PERCENTS.includes(reviewZoom) ? reviewZoom : 100));

/** In whole pixels, or the tints of neighbouring lines would show seams. */
export const lineHeightAt = (zoom: number) => Math.round((20 * zoom) / 100);

function setZoom(reviewZoom?: number) {
  if (reviewZoom) useRemembered.setState({ reviewZoom });
}

export function Zoom() {
  const zoom = useZoom();
  const larger = PERCENTS.find((percent) => percent > zoom);
  const smaller = PERCENTS.findLast((percent) => percent < zoom);
  const { zoomIn, zoomOut, resetZoom } = REVIEW_KEYS;
  useCommands([
    { ...zoomIn, run: () => setZoom(larger) },
    { ...zoomOut, run: () => setZoom(smaller) },
    { ...resetZoom, run: () => setZoom(100) },
  ]);
  return (
    <div className="diff-zoom">
      <IconButton
        icon={ZoomOut}
        label={`Zoom out (${spell(zoomOut)})`}
        disabled={!smaller}
        onClick={() => setZoom(smaller)}
      />
      {zoom !== 100 && (
        <Button kind="quiet" title={`Reset the zoom (${spell(resetZoom)})`} onClick={() => setZoom(100)}>
          {zoom}%
        </Button>
      )}
      <IconButton
        icon={ZoomIn}
        label={`Zoom in (${spell(zoomIn)})`}
        disabled={!larger}
        onClick={() => setZoom(larger)}
      />
    </div>
  );
}
