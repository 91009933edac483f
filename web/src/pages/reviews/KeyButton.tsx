import { Button, Kbd, type ButtonProps, type ElementProps } from "@mantine/core";
import styles from "./Review.module.css";

interface Props extends ButtonProps, ElementProps<"button", keyof ButtonProps> {
  hotkey?: string;
}

/** A button that shows its key. A click leaves the focus where it was, so that Enter still sends. */
export function KeyButton({ hotkey, ...props }: Props) {
  const key = hotkey && (
    <Kbd size="xs" aria-hidden>
      {hotkey}
    </Kbd>
  );
  return (
    <Button
      variant="default"
      size="xs"
      classNames={{ section: styles.key }}
      aria-keyshortcuts={hotkey}
      rightSection={key}
      onMouseDown={(event) => event.preventDefault()}
      {...props}
    />
  );
}
