import { Modal, type ModalProps } from "@mantine/core";
import { useEffect } from "react";
import { createStore } from "@/lib/store";

const openDialogs = createStore(0);

/** What lies under a dialog leaves the keyboard to it. */
export const useIsDialogOpen = () => openDialogs.useValue() > 0;

/** What is inside is mounted only while it is open, so a form starts afresh. A stray click does not discard one. */
export function Dialog({ title, ...props }: ModalProps) {
  useEffect(() => {
    if (!props.opened) return;
    openDialogs.set(openDialogs.get() + 1);
    return () => openDialogs.set(openDialogs.get() - 1);
  }, [props.opened]);

  return (
    <Modal
      size="lg"
      title={<b>{title}</b>}
      closeOnClickOutside={false}
      closeButtonProps={{ "aria-label": "Close" }}
      transitionProps={{ exitDuration: 0 }}
      {...props}
    />
  );
}
