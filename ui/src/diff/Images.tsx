import { useState } from "react";
import type { FileChange } from "../api/generated";
import { Refusal } from "../design/states";
import { useRead } from "../state/queries";
import { imageType } from "./rows";

export function Images({ task, file }: { task: string; file: FileChange }) {
  const { path, old_path, old_blob, new_blob } = file;
  return (
    <div className="diff-images">
      {old_blob && old_blob !== new_blob && (
        <Version key={old_blob} task={task} id={old_blob} path={old_path ?? path} label="Before" />
      )}
      {new_blob && <Version key={new_blob} task={task} id={new_blob} path={path} label="After" />}
    </div>
  );
}

function Version({ task, id, path, label }: { task: string; id: string; path: string; label: string }) {
  const blob = useRead("blob", { task, id }, { staleTime: Infinity });
  const [about, setAbout] = useState<string>();
  return (
    <figure>
      <figcaption className="small">
        <span data-tone={label === "Before" ? "red" : "green"}>{label}</span> <span className="muted">{about}</span>
      </figcaption>
      <Refusal error={blob.error} />
      {blob.data !== undefined && (
        // An SVG in an <img> can run no script and load nothing.
        <img
          src={`data:${imageType(path)};base64,${blob.data}`}
          alt={`${label}: ${path}`}
          onLoad={({ currentTarget: image }) => setAbout(`${image.naturalWidth} × ${image.naturalHeight}`)}
          onError={() => setAbout("It cannot be shown as an image.")}
        />
      )}
    </figure>
  );
}
