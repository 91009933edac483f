import { SettingsForm } from "./SettingsForm";

export function Browsers() {
  return (
    <SettingsForm
      title="Exporters in browsers"
      about="Pages of these origins may send traces and scores. They can read nothing"
      settings={[
        {
          name: "browser_origins",
          input: "list",
          label: "Origins",
          about: "Such as https://shop.example. Every visitor can see a page’s key, so give it an ingest key",
        },
      ]}
    />
  );
}
