import { Page } from "@/ui/Page";

export default function Dataset() {
  return <Page title="Dataset">{null}</Page>;
}
