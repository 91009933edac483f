import { Modal, type ModalProps } from "@mantine/core";

/** What is inside is mounted only while it is open, so a form starts afresh. A stray click does not discard one. */
export function Dialog({ title, ...props }: ModalProps) {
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
