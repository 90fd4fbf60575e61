import { FileUp } from "lucide-react";
import { useRef, useState } from "react";
import { plainName } from "../text/names";
import { Field, Input, WriteButton } from "../ui/controls";
import { PageHeader } from "../ui/layout";
import { Empty } from "../ui/states";
import { chooseFiles, useBatch } from "./dropped";
import "./files.css";
import { Reading } from "./Reading";
import { Uploading } from "./Uploading";

/** Without a chosen folder, the files get one that is named after the first. */
function Loader({ files, chosenFolder }: { files: File[]; chosenFolder: string }) {
  const [isUploaded, setUploaded] = useState(false);
  const name = plainName(files[0]?.name.replace(/(\.[a-z]\w*)+$/i, "") ?? "");
  const folder = chosenFolder.trim().replace(/^\/?(Files\/)?|\/$/g, "") || `uploads/${name}`;
  // The lake ignores files whose names start with . _ or ~, and reads the other characters as a glob pattern.
  const paths = files.map((file) => `${folder}/${file.name.replace(/^[._~]+/, "").replace(/[*?[\]{}\\]/g, "_")}`);
  if (!isUploaded) return <Uploading files={files} paths={paths} onDone={() => setUploaded(true)} />;
  return <Reading folder={folder} paths={paths} name={name} />;
}

export function LoadPage() {
  const batch = useBatch();
  const [folder, setFolder] = useState("");
  const picker = useRef<HTMLInputElement>(null);
  return (
    <div className="page">
      <PageHeader
        title="Load files"
        summary={
          batch?.files.map(({ name }) => name).join(", ") ?? "Turn CSV, JSON, Parquet or Excel files into a table"
        }
      >
        {batch && <button onClick={() => chooseFiles([])}>Start again</button>}
      </PageHeader>
      {batch ? (
        <Loader key={batch.number} files={batch.files} chosenFolder={folder} />
      ) : (
        <div className="drop-zone">
          <Empty icon={FileUp} title="Drop files on any page">
            <p>
              You see their rows and types before anything is loaded. Files that come together must have the same
              columns.
            </p>
            <input
              ref={picker}
              type="file"
              multiple
              hidden
              aria-label="Files"
              onChange={(event) => chooseFiles([...(event.target.files ?? [])])}
            />
            <WriteButton className="primary" onClick={() => picker.current?.click()}>
              Choose files
            </WriteButton>
            <Field label="Folder below Files" hint="To add files to a view of files, give its folder">
              <Input placeholder="Named after the first file" value={folder} onChange={setFolder} />
            </Field>
          </Empty>
        </div>
      )}
    </div>
  );
}
