export const SECTIONS = {
  doctor: "Doctor",
  keys: "Keys",
  retention: "Retention",
  dimensions: "Dimensions",
  prices: "Prices",
  rubrics: "Judge and rubrics",
  replay: "Replay",
  gate: "Gate rules",
  alerts: "Alerts",
  forwarding: "Forwarding",
  jobs: "Jobs",
  audit: "Audit log",
};
