//! Intervals for shares, which hold for small samples and for shares of 0 and 1.

/// Wilson's. `z` is 1.96 for 95%.
pub fn share_interval(share: f64, size: f64, z: f64) -> [f64; 2] {
    let spread = z * z / size;
    let reach = z * ((share * (1.0 - share) / size).max(0.0) + spread / (4.0 * size)).sqrt();
    [-reach, reach].map(|reach| ((share + spread / 2.0 + reach) / (1.0 + spread)).clamp(0.0, 1.0))
}

/// Of the second estimate less the first, from the interval of each (Newcombe's method).
pub fn difference_interval(
    (old, [old_low, old_high]): (f64, [f64; 2]),
    (new, [new_low, new_high]): (f64, [f64; 2]),
) -> [f64; 2] {
    [
        new - old - (new - new_low).hypot(old_high - old),
        new - old + (new_high - new).hypot(old - old_low),
    ]
}

/// Whether a share differs between two cohorts by more than chance would make it, also as one of many that are looked at.
pub fn has_share_changed(counts: [u64; 2], sizes: [u64; 2]) -> bool {
    const Z: f64 = 3.3;
    let [old, new] = [0, 1].map(|side| {
        let share = counts[side] as f64 / sizes[side] as f64;
        (share, share_interval(share, sizes[side] as f64, Z))
    });
    let [low, high] = difference_interval(old, new);
    !sizes.contains(&0) && (low > 0.0 || high < 0.0)
}
