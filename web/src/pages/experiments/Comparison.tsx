import { Page } from "@/ui/Page";

export default function Comparison() {
  return <Page title="Comparison">{null}</Page>;
}
