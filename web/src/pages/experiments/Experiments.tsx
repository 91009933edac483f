import { Page } from "@/ui/Page";

export default function Experiments() {
  return <Page title="Experiments">{null}</Page>;
}
