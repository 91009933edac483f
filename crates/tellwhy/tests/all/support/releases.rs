//! The demo's traffic, for tests of the diagnosis.

use tellwhy_demo::{Release, Traffic};
use tellwhy_model::Time;

impl super::Tellwhy {
    /// The traces are a second apart, and the last began `ago` seconds before now.
    pub fn release(&self, traffic: &mut Traffic, release: &Release, traces: i64, ago: i64) {
        let now = Time::now().0;
        let spans: Vec<_> = (0..traces)
            .flat_map(|number| {
                traffic.request(release, Time(now - (ago + traces - number) * 1_000_000_000))
            })
            .collect();
        self.ok(&[
            "import",
            &self.file("release.pb", tellwhy_ingest::encode::spans(&spans)),
        ]);
    }

    /// A plain v12, and then the candidate.
    pub fn with_releases(candidate: &Release, traces: i64) -> Self {
        let tellwhy = Self::new();
        let mut traffic = Traffic::new(7);
        traffic.is_harm_visible = false;
        tellwhy.release(&mut traffic, &Release::plain("v12"), traces, 2000);
        tellwhy.release(&mut traffic, candidate, traces, 1000);
        tellwhy
    }
}
