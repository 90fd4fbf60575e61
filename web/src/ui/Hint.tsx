import { use } from "react";
import { Link } from "wouter";
import { adaptHint, type Remedy } from "../text/hints";
import { paths } from "../text/paths";
import { EngineText } from "./EngineText";
import { HasPages } from "./links";

function RemedyControl({ remedy }: { remedy: Remedy }) {
  if (remedy.kind === "rejects") return <Link to={paths.rejects(remedy.view)}>Show the rows</Link>;
  return remedy.kind === "runs" ? (
    <Link to={paths.runs()}>Show the runs</Link>
  ) : (
    <Link to={paths.load()}>Load files</Link>
  );
}

export function Hint({ hint }: { hint: string }) {
  const { text, remedies } = adaptHint(hint);
  return (
    <>
      {text && (
        <p className="message muted">
          <EngineText text={text} />
        </p>
      )}
      {use(HasPages) && remedies.length > 0 && (
        <div className="row wrap">
          {remedies.map((remedy, index) => (
            <RemedyControl key={index} remedy={remedy} />
          ))}
        </div>
      )}
    </>
  );
}
