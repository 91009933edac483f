import {
  convertCssVariables,
  createTheme,
  DEFAULT_THEME,
  defaultCssVariablesResolver,
  MantineProvider,
  mergeMantineTheme,
} from "@mantine/core";
import type { ReactNode } from "react";
import { singleClick } from "@/ui/singleClick";

// Locking the scroll would add a <style> element, which the content security policy refuses.
const overlay = { defaultProps: { lockScroll: false } };

const theme = createTheme({
  fontFamily: "Inter, system-ui, sans-serif",
  fontFamilyMonospace: "'JetBrains Mono', ui-monospace, monospace",
  fontSizes: { xs: "0.75rem", sm: "0.8125rem", md: "0.8125rem", lg: "0.9375rem", xl: "1.125rem" },
  headings: { fontWeight: "600" },
  defaultRadius: 6,
  respectReducedMotion: true,
  primaryColor: "iris",
  primaryShade: { light: 7, dark: 6 },
  // prettier-ignore
  colors: {
    iris: ["#f1f0ff", "#e2e0ff", "#c9c6ff", "#b0abff", "#a09afc", "#7b72f0", "#6157e6", "#5146d9", "#4338bd", "#372e9c"],
    dark: ["#e7e8ec", "#c4c6cf", "#a0a3b0", "#8d909e", "#2e3039", "#24262d", "#1b1c22", "#15161b", "#101114", "#0b0c0e"],
  },
  components: {
    Modal: overlay,
    Drawer: overlay,
    Spotlight: overlay,
    Button: { defaultProps: singleClick },
    Tooltip: { defaultProps: { openDelay: 250, multiline: true, maw: 360, fz: "xs" } },
    ActionIcon: { defaultProps: { variant: "subtle", color: "gray" } },
    Select: { defaultProps: { allowDeselect: false, checkIconPosition: "right" } },
  },
});

// For the same reason the theme's variables go in a constructed sheet, and not in the provider's <style>.
const sheet = new CSSStyleSheet();
sheet.replaceSync(convertCssVariables(defaultCssVariablesResolver(mergeMantineTheme(DEFAULT_THEME, theme)), ":root"));
document.adoptedStyleSheets.push(sheet);

export function Theme({ children }: { children: ReactNode }) {
  return (
    <MantineProvider theme={theme} defaultColorScheme="auto" withCssVariables={false} withGlobalClasses={false}>
      {children}
    </MantineProvider>
  );
}
