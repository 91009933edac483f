import { Page } from "@/ui/Page";

export default function Experiment() {
  return <Page title="Experiment">{null}</Page>;
}
