export const SECTIONS = {
  doctor: "Doctor",
  keys: "Keys",
  retention: "Retention",
  prices: "Prices",
  rubrics: "Judge and rubrics",
  replay: "Replay",
  gate: "Gate rules",
  alerts: "Alerts",
  jobs: "Jobs",
  audit: "Audit log",
};
