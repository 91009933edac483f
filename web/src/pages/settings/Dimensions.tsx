import { SettingsForm } from "./SettingsForm";

const UNSET = "The usual attributes";

export function Dimensions() {
  return (
    <>
      <SettingsForm
        title="Your own dimensions"
        about="The attribute or tag that each is read from in new traces. Stored traces keep what they have"
        table="dimensions"
        settings={[
          { name: "tenant", input: "text", label: "Tenant", unset: UNSET, about: "Such as attr.metadata.customer" },
          { name: "feature", input: "text", label: "Feature", unset: UNSET, about: "Such as tag.feature" },
          { name: "release", input: "text", label: "Release", unset: UNSET, about: "Such as attr.app.build" },
        ]}
      />
      <SettingsForm
        title="Calendar"
        about="Where a day, a week and a month begin, in filters, groups and bills"
        settings={[{ name: "time_zone", input: "text", label: "Time zone", about: "Such as Europe/Berlin or UTC" }]}
      />
    </>
  );
}
