import type { ReactNode } from "react";
import { WriteButton } from "./controls";

function showModal(dialog: HTMLDialogElement | null): void {
  if (dialog && !dialog.open) dialog.showModal();
}

interface DialogProps {
  title: string;
  className?: string;
  onClose: () => void;
  children: ReactNode;
}

/** Open while it is rendered. The browser keeps the focus inside it, and closes it on Escape. */
export function Dialog({ title, className, onClose, children }: DialogProps) {
  return (
    <dialog ref={showModal} aria-label={title} className={className} onClose={onClose}>
      <h2>{title}</h2>
      {children}
    </dialog>
  );
}

interface FormDialogProps extends DialogProps {
  action: string;
  isDangerous?: boolean;
  isPending: boolean;
  isBlocked?: boolean;
  onSubmit: () => void;
}

export function FormDialog({
  action,
  isDangerous,
  isPending,
  isBlocked,
  onSubmit,
  children,
  ...dialog
}: FormDialogProps) {
  return (
    <Dialog {...dialog}>
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          onSubmit();
        }}
      >
        {children}
        <footer className="row">
          <button type="button" onClick={dialog.onClose}>
            Cancel
          </button>
          <WriteButton type="submit" className={isDangerous ? "danger" : "primary"} disabled={isPending || isBlocked}>
            {action}
          </WriteButton>
        </footer>
      </form>
    </Dialog>
  );
}
