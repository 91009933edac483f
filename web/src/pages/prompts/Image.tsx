import type { Schemas } from "@/api/client";
import { Media } from "@/text/Media";

/** By its address or its data URL. As in a trace, an address is never loaded. */
export const Image = ({ url }: { url: string }) => (
  <Media block={{ kind: "image", text: url } as Schemas["BlockView"]} />
);
