//! An incident with a planted cause, and a mock that is both its model and its judge.

use serde_json::Value as Json;
use tellwhy_bench_proof::{Incident, grade_in};

use super::{Answer, Mock, verdict};

const JUDGE: &str = "gpt-4.1-nano";
const TRACES: usize = 80;

impl super::Tellwhy {
    /// Its traces have scores by the built-in rubric.
    pub fn plant(&self, incident: &Incident) -> Mock {
        let rubrics = self.json(&["rubrics"]);
        self.plant_scored_by(incident, rubrics["rubrics"][0]["id"].as_str().unwrap())
    }

    pub fn plant_scored_by(&self, incident: &Incident, rubric_id: &str) -> Mock {
        let spans = incident
            .traffic(TRACES, [rubric_id, JUDGE])
            .concat()
            .concat();
        self.ok(&[
            "import",
            &self.file("incident.pb", tellwhy_ingest::encode::spans(&spans)),
        ]);
        let incident = incident.clone();
        let mock = Mock::start(move |_, request: &Json| {
            // Seeded by the request, so that the order of the calls changes nothing.
            let digest = tellwhy_model::sha256(request.to_string().as_bytes());
            let mut rng =
                fastrand::Rng::with_seed(u64::from_be_bytes(*digest.first_chunk().unwrap()));
            match request["model"] == JUDGE {
                true => verdict(
                    1 + (4.0
                        * grade_in(request["messages"][1]["content"].as_str().unwrap()).unwrap())
                    .round() as u8,
                ),
                false => Answer::saying(
                    incident.answer(request, true, &mut rng) + " FRESH for ada@example.com",
                ),
            }
        });
        self.ok(&[
            "settings",
            &format!("endpoints.mock.url={}", mock.url),
            "endpoints.mock.models=gpt-4*",
            "endpoints.mock.calls_a_minute=600000",
            &format!("judge.model={JUDGE}"),
            "judge.rate=0",
            "alerts.enabled=false",
        ]);
        mock
    }
}
