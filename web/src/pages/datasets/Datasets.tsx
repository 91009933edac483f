import { Page } from "@/ui/Page";

export default function Datasets() {
  return <Page title="Datasets">{null}</Page>;
}
