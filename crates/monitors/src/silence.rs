//! Whether a service's silence is unusual. Nights and weekends are silent too, so it is held against the same hours of
//! earlier days.

/// Traffic has stopped if each of those days had this many traces in those hours.
pub const LEAST_EXPECTED_TRACES: u64 = 20;

/// How many days ago each of them was, for a service that had sent for this many whole days before it fell silent.
pub fn days_to_compare(days_of_history: u32) -> Vec<u32> {
    match days_of_history {
        0..7 => (1..=days_of_history).collect(),
        7..14 => vec![7],
        _ => vec![7, 14],
    }
}
