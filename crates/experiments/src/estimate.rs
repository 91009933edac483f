//! A mean over items, with its 95% interval.

use tellwhy_diagnose::single_reach;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Estimate {
    pub mean: f64,
    /// Half the interval's width. `None` for a single item.
    pub reach: Option<f64>,
    pub items: usize,
    pub is_constant: bool,
}

impl Estimate {
    /// `width` is that of the values' scale. Where all values are the same, Student's interval has
    /// no width at all. Yet up to 3 in n other items may differ, and by that much.
    pub(crate) fn of(values: &[f64], width: f64) -> Option<Self> {
        let mean = crate::run::mean(values.iter().copied())?;
        let count = values.len() as f64;
        let is_constant = values
            .iter()
            .all(|value| (value - mean).abs() <= 1e-9 * width);
        let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
        let reach = (values.len() > 1).then(|| match is_constant {
            true => width * (3.0 / count).min(1.0),
            false => single_reach(count - 1.0) * (squares / (count - 1.0) / count).sqrt(),
        });
        Some(Self {
            mean,
            reach,
            items: values.len(),
            is_constant,
        })
    }

    pub(crate) fn interval(self) -> Option<[f64; 2]> {
        self.reach
            .map(|reach| [self.mean - reach, self.mean + reach])
    }
}
