//! When a figure is news: it has crossed a limit, it has drifted, or traffic has stopped. The store measures the
//! figures, and the server raises the alerts.

mod drift;
mod metric;
mod monitor;
mod silence;

pub use drift::{Day, Drift};
pub use metric::{Metric, MetricUnit, Window};
pub use monitor::{Figure, Monitor};
pub use silence::{LEAST_EXPECTED_TRACES, days_to_compare};
