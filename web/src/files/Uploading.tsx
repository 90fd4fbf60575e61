import { useMutation } from "@tanstack/react-query";
import { useEffect, useEffectEvent, useState } from "react";
import { describeError, hasStatus } from "../api/client";
import { useLake } from "../api/live";
import { upload } from "../api/transfers";
import { formatBytes } from "../text/numbers";
import { WriteButton } from "../ui/controls";
import { Card } from "../ui/layout";
import { ErrorNotice } from "../ui/states";

interface UploadingProps {
  files: File[];
  /** The destination of each file, relative to Files. */
  paths: string[];
  onDone: () => void;
}

export function Uploading({ files, paths, onDone }: UploadingProps) {
  const limit = useLake().data?.limits.upload_bytes ?? Infinity;
  const [sent, setSent] = useState<number[]>([]);
  const [replaces, setReplaces] = useState(false);
  const sending = useMutation({
    mutationFn: async (signal: AbortSignal) => {
      for (const [index, file] of files.entries()) {
        if (file.size > limit)
          throw new Error(`${file.name} is larger than the server's limit of ${formatBytes(limit)}.`);
        const onProgress = (bytes: number) =>
          setSent(files.map(({ size }, other) => (other < index ? size : other === index ? bytes : 0)));
        await upload(paths[index] ?? "", file, { replaces, signal, onProgress });
      }
    },
  });
  const start = useEffectEvent((signal: AbortSignal) => sending.mutate(signal, { onSuccess: onDone }));
  useEffect(() => {
    const request = new AbortController();
    start(request.signal);
    return () => request.abort();
  }, [replaces]);
  return (
    <Card title="Uploading">
      <div className="body stack">
        {files.map(({ name, size }, index) => (
          <label key={name} className="upload">
            <span className="clipped">{name}</span>
            <progress value={sent[index] ?? 0} max={size} />
            <span className="muted">{formatBytes(size)}</span>
          </label>
        ))}
        {sending.error && (
          <ErrorNotice error={describeError(sending.error)}>
            {hasStatus(sending.error, 409) && !replaces && (
              <div>
                <WriteButton onClick={() => setReplaces(true)}>Replace it</WriteButton>
              </div>
            )}
          </ErrorNotice>
        )}
      </div>
    </Card>
  );
}
