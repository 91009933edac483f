import { Button, type ButtonProps } from "@mantine/core";
import { createLink } from "@tanstack/react-router";
import type { Ref } from "react";

export const LinkButton = createLink((props: ButtonProps & { ref?: Ref<HTMLAnchorElement> }) => (
  <Button component="a" variant="default" size="xs" td="none" {...props} />
));
