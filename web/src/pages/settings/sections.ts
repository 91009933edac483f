export const SECTIONS = {
  doctor: "Doctor",
  keys: "Keys",
  retention: "Retention",
  prices: "Prices",
  rubrics: "Judge and rubrics",
  alerts: "Alerts",
  audit: "Audit log",
};
